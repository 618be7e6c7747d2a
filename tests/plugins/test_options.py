import pytest

import bakeoff

SCALED = """
    backend = Backend("scaled", options={"factor": 1, "shift": 0})

    @hookimpl
    def entropy(p, options):
        return options["factor"] * right_entropy(p) + options["shift"]
"""


@pytest.fixture
def sweep(plugin, tmp_path):
    def run(options):
        suite = tmp_path / "suite.toml"
        suite.write_text(
            f'[[case]]\ntask = "entropy"\ndata = "dirichlet:rows=9,classes=3"\n{options}'
        )
        chosen = {"plugins": plugin("scaled", SCALED), "backends": "scaled", "trials": 1}
        return bakeoff.run(suite, **chosen, results=tmp_path / "results", report=False)

    return run


def test_each_combination_of_options_is_a_cell_that_gets_its_own_values(sweep):
    trials = sweep("options.scaled = { factor = [1, 2], shift = [0, 0.5] }")
    assert dict(zip(trials.backend, trials.status, strict=True)) == {
        "scaled[factor=1,shift=0]": "ok",
        "scaled[factor=1,shift=0.5]": "wrong",
        "scaled[factor=2,shift=0]": "wrong",
        "scaled[factor=2,shift=0.5]": "wrong",
    }


def test_an_option_that_the_backend_does_not_declare_is_bad_input(sweep):
    with pytest.raises(bakeoff.BadInput, match="Did you mean 'factor'"):
        sweep("options.scaled.factr = [1]")
