import pytest

from bakeoff.errors import BadInput
from bakeoff.gate.terms import Terms


@pytest.mark.parametrize("typed", ["2.5%", " 2,5 % ", "0.025", "+2.5%", ".025"])
def test_a_threshold_is_read_as_people_type_it(typed):
    assert Terms.of("git:main", threshold=typed).threshold == pytest.approx(0.025)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"threshold": "5"}, "write 5%"),
        ({"threshold": "1.05"}, "ambiguous"),
        ({"threshold": "-3%"}, "from 0%"),
        ({"threshold": "nan"}, "from 0%"),
        ({"budget": -1.0}, "budget"),
        ({"base": "main"}, "as in git:main"),
        ({"head": "run:abc"}, "two stored runs"),
        ({"base": "run:", "head": "run:abc"}, "needs a stored run"),
    ],
)
def test_bad_terms_are_refused_with_their_cause(given, cause):
    with pytest.raises(BadInput, match=cause):
        Terms.of(**{"base": "git:main", **given})


def test_the_stored_command_holds_no_password():
    words = Terms.of("with:lib @ git+https://me:hunter2@example.com/lib").words
    assert "example.com/lib" in words[1] and "hunter2" not in words[1]
