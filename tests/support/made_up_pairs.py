"""Pairs of processes with chosen figures."""

from made_up import cell

from bakeoff.analysis.comparison import Comparison, Rules, compare_pairs
from bakeoff.analysis.pairs import Pair


def around(ratio, spread=0.001, count=8):
    return [ratio * (1 + spread * (-1) ** number) for number in range(count)]


def pairs(ratios, base=None, head=None, backend="mine", case="fit/toy"):
    """``base`` and ``head`` hold columns, or a list of them with one for each pair."""

    def side(columns, number, seconds):
        given = columns[number] if isinstance(columns, list) else columns or {}
        return cell(backend, [seconds], case, **given)[0]

    return [
        Pair(backend, side(base, number, 0.01), side(head, number, 0.01 * ratio), ratio, True)
        for number, ratio in enumerate(ratios)
    ]


def every_verdict(word="mine", strict=False):
    """A comparison with one cell of each verdict, and ``word`` wherever a user's text can go."""
    rules, wrong = Rules(strict=strict, cells=7), {"status": "wrong", "message": word}
    cells = {
        "same": (around(1.0), None, None),
        "slower": (around(1.2, 0.01), None, None),
        "faster": (around(0.7, 0.01), None, None),
        "inconclusive": (around(1.02, 0.05), None, None),
        "worse": (around(0.9), {"metrics": {"loss": 1.0}}, {"metrics": {"loss": 2.0}}),
        "broken": ([1.0], None, wrong),
        "new": ([1.0], wrong, None),
    }
    found = [
        compare_pairs(pairs(*given, word, f"fit/{name}"), rules) for name, given in cells.items()
    ]
    return Comparison(f"git:{word}", "the working tree", rules, found)
