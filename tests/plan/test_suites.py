"""From a suite's text, and the options beside it, to cases."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff import BadInput
from bakeoff.plan.cases import select_cases, suite_for
from bakeoff.plan.request import Request
from bakeoff.plan.suite import load_suite, shipped_suites
from bakeoff.plugins.extensions import Extensions

SUITE = """\
[[case]]
task = "tsne"
data = ["digits", "iris"]
params = { iterations = 500, perplexity = [5, 30.0] }
trials = 3
min = { trustworthiness = 0.9 }

[[case]]
task = ["entropy", "kl_divergence"]
name = "coin"
data = { p = [0.5, 0.5], q = [0.1, 0.9] }
threads = [2, 1]
"""
NAMES = [
    "tsne/digits/perplexity=5,iterations=500",
    "tsne/digits/perplexity=30,iterations=500",
    "tsne/iris/perplexity=5,iterations=500",
    "tsne/iris/perplexity=30,iterations=500",
    "entropy/coin",
    "kl_divergence/coin",
]
CASE = '[[case]]\ntask = "tsne"\ndata = "digits"\n'


def cases_of(folder, text, encoding="utf-8", **options):
    (folder / "suite.toml").write_bytes(text.encode(encoding))
    request, extensions = Request.of(suite=folder / "suite.toml", **options), Extensions()
    return select_cases(suite_for(request, extensions), request, extensions)


def test_lists_are_swept_and_each_case_is_named_for_what_was_set(tmp_path):
    cases = cases_of(tmp_path, SUITE)
    assert [case.name for case in cases] == NAMES
    assert [(case.trials, case.threads) for case in cases[-3:]] == [(3, (1,)), *[(5, (1, 2))] * 2]


@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "  \n\n"]),
    shouted=st.sets(
        st.sampled_from(["case", "task", "tsne", "digits", "perplexity", "min", "trust"])
    ),
)
def test_a_suite_saved_or_typed_another_way_is_the_same(
    tmp_path_factory, encoding, line_end, shouted
):
    text = SUITE.replace("\n", line_end)
    for word in shouted:
        text = text.replace(word, word.upper())
    assert [case.name for case in cases_of(tmp_path_factory.mktemp("s"), text, encoding)] == NAMES


def test_options_override_the_suite_where_the_task_has_them(tmp_path):
    cases = cases_of(tmp_path, SUITE, params=["perplexity=7"], trials=1, threads=4)
    assert [case.name for case in cases] == [
        "tsne/digits/perplexity=7,iterations=500",
        "tsne/iris/perplexity=7,iterations=500",
        *NAMES[-2:],
    ]
    assert {(case.trials, case.threads) for case in cases} == {(1, (4,))}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "lists no case"),
        ("[[case]\n", "line 1"),
        (CASE.replace("[[case]]", "[[cases]]"), "Did you mean 'case'"),
        (CASE.replace("task", "tsak"), "case 1: unknown key 'tsak'. Did you mean 'task'"),
        ('[[case]]\ntask = "tsne"', "case 1 data is missing"),
        (CASE + "trails = 3", "Did you mean 'trials'"),
        (CASE + "trials = 0", "trials must be at least 1"),
        (CASE + "trials = true", "trials must be a whole number"),
        (CASE + "params = 3", "params must be a table"),
        (CASE + "params = { perplexity = [] }", "perplexity is empty"),
        (CASE + "params = { perplexty = 3 }", "Did you mean 'perplexity'"),
        (CASE + "params = { dimensions = 4 }", "at most 3"),
        (CASE + "min = { trust = 0.9 }", "Did you mean 'trustworthiness'"),
        (CASE + "max = { seconds = nan }", "max.seconds must be a number"),
        (CASE + "max = 60", "max must be a table"),
        (CASE * 2, "case 2: two cases are named 'tsne/digits'"),
        (CASE + '[[known]]\nbackend = "a"\ncase = "*"\nstatus = "wrong"', "reason is missing"),
        (
            CASE + '[[known]]\nbackend = "a"\ncase = "*"\nstatus = "worng"\nreason = "r"',
            "Did you mean 'wrong'",
        ),
    ],
)
def test_a_fault_in_a_suite_is_named_with_its_place(tmp_path, text, words):
    with pytest.raises(BadInput, match=r"^suite\.toml") as raised:
        cases_of(tmp_path, text)
    assert words in str(raised.value)


def test_a_sweep_of_a_billion_cases_is_refused_with_the_limit(tmp_path):
    values = list(range(1, 1001))
    text = CASE + f"params = {{ perplexity = {values}, iterations = {values}, pca = {values} }}"
    with pytest.raises(BadInput, match=r"1,000,000,000 cells.*100,000"):
        cases_of(tmp_path, text)


@pytest.mark.parametrize("name", shipped_suites())
def test_every_shipped_suite_is_sound(name):
    assert select_cases(load_suite(name), Request.of(), Extensions())


def test_quick_has_every_task():
    cases = select_cases(load_suite("quick"), Request.of(), Extensions())
    assert {case.task.name for case in cases} == set(Extensions().tasks)
