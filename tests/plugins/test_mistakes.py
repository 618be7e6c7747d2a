"""One run, in which every plugin but one has a mistake."""

import bakeoff

HEADER = "import numpy as np\nfrom bakeoff import Backend, hookimpl\n"
RIGHT = "return -np.sum(p * np.log(np.where(p > 0, p, 1)), axis=-1)"


def source(name, signature="entropy(p)", mark="@hookimpl", backend="Backend({!r})", more=""):
    declared = f"backend = {backend.format(name)}" if backend else ""
    return f"{HEADER}{declared}\n{more}\n{mark}\ndef {signature}:\n    {RIGHT}\n"


# For each plugin: how it differs from a sound one, and what its message must hold.
MISTAKES = {
    "hook": ({"signature": "entropie(p)"}, ["hook.py", "`entropie`", "rename it to `entropy`"]),
    "argument": (
        {"signature": "entropy(p, sead)"},
        ["argument.py", "`entropy`", "`sead`", "did you mean `seed`"],
    ),
    "default": (
        {"signature": "entropy(p, seed=0)"},
        ["default.py", "`entropy`", "`seed`", "remove the default"],
    ),
    "starred": ({"signature": "entropy(p, **more)"}, ["starred.py", "`more`", "plain parameters"]),
    "nameless": ({"backend": ""}, ["nameless.py", 'add `backend = Backend("NAME")`']),
    "unmarked": ({"mark": ""}, ["unmarked.py", "put `@hookimpl` above `entropy`"]),
    "untimed": ({"signature": "entropy(p, timed)"}, ["entropy takes `timed` but never called it"]),
    "listed": ({"backend": "Backend({!r}, options=['a'])"}, ["listed.py", "a default"]),
    "unparsed": ({"more": "def ("}, ["SyntaxError", "unparsed.py"]),
    "raising": ({"more": "1 / 0"}, ["ZeroDivisionError", "raising.py:4"]),
    "extending": (
        {"more": "@hookimpl\ndef bakeoff_tasks(): return ['mine']"},
        ["extending.py", "`bakeoff_tasks` must return Tasks"],
    ),
}


def run_all(folder):
    sources = {name: source(name, **changes) for name, (changes, _) in MISTAKES.items()}
    sources |= {"dying": source("dying", more="import os; os.abort()")}
    sources |= {"sound": source("sound"), "twin": source("sound")}
    for name, text in sources.items():
        (folder / f"{name}.py").write_text(text)
    trials = bakeoff.run(
        tasks="entropy",
        data="dirichlet:rows=9,classes=3",
        plugins=[folder / f"{name}.py" for name in sources],
        backends=[*MISTAKES, "dying", "sound", "sound (twin.py)", "numpy"],
        trials=1,
        results=folder / "results",
        report=False,
    )
    return trials.set_index("backend")


def test_each_mistake_is_an_error_that_names_its_fix_and_hides_no_other_plugin(tmp_path):
    rows = run_all(tmp_path)
    for name, (_, expected) in MISTAKES.items():
        assert (name, rows.status[name]) == (name, "error")
        assert [words for words in expected if words not in rows.message[name]] == [], name
    assert rows.message["sound (twin.py)"] == (
        "plugin twin.py: the backend name 'sound' is already used by sound.py; "
        "give its Backend another name"
    )
    assert list(rows.status[["dying", "sound", "numpy"]]) == ["crashed", "ok", "ok"]
