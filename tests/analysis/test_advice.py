from hypothesis import given
from hypothesis import strategies as st
from made_up import cell

from bakeoff.analysis.advice import advise
from bakeoff.analysis.ranking import summarize

a_case = st.tuples(st.sampled_from([None, 10, 100, 1000]), *[st.sampled_from([1.0, 2.0, 4.0])] * 3)


@given(st.lists(a_case, min_size=1, max_size=7))
def test_each_case_is_in_one_pick_whose_backends_are_all_fastest_there(cases):
    rows = [
        row
        for number, (size, *times) in enumerate(cases)
        for name, seconds in zip("abc", times, strict=True)
        for row in cell(name, seconds, f"fit/{number}", rows=size)
    ]
    (advice,) = advise(summarize(rows))
    covered = [(int(c.case[4:]), pick.backends) for pick in advice.picks for c in pick.contests]
    assert sorted(number for number, _ in covered) == list(range(len(cases)))
    for number, backends in covered:
        times = dict(zip("abc", cases[number][1:], strict=True))
        assert {times[name] for name in backends} == {min(times.values())}
    if advice.by_size:
        ends = [size for pick in advice.picks for size in sorted(set(pick.rows))]
        assert ends == sorted(set(ends))
