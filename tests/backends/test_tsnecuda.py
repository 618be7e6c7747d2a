"""The adapter with the real wheel's Python layer. Only the native library is replaced.

The stand-in is reached through a C function pointer, so ctypes checks each argument against the
wheel's declarations. It reads raw memory as tsne-cuda's src/fit_tsne.cu does.
"""

import ctypes
import shutil
import subprocess
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int, c_ssize_t
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import bakeoff

adapter = pytest.importorskip("bakeoff_backends.tsnecuda")
wheel = import_module("tsnecuda.TSNE")
Arguments = wheel.TsneConfig

C_TYPES = {
    POINTER(c_float): "result points preinit_data",
    POINTER(c_ssize_t): "dims",
    c_char_p: "dump_file viz_server",
    c_bool: "dump_points use_interactive",
    c_float: "perplexity learning_rate early_exaggeration magnitude_factor theta epssq "
    "perplexity_search_epsilon pre_exaggeration_momentum post_exaggeration_momentum "
    "min_gradient_norm",
}
TYPE_OF = {name: kind for kind, names in C_TYPES.items() for name in names.split()}
EntryPoint = ctypes.CFUNCTYPE(None, *(TYPE_OF.get(name, c_int) for name in Arguments._fields))
FROM_GIVEN_POINTS = 3


@pytest.fixture
def replace_native(monkeypatch):
    def replace(function):
        callback = EntryPoint(lambda *values: function(Arguments(*values)))
        library = SimpleNamespace(pymodule_tsne=ctypes.cast(callback, ctypes.CFUNCTYPE(None)))
        monkeypatch.setattr(np.ctypeslib, "load_library", lambda name, folder: library)

    return replace


def embed(X, init, perplexity=20.0):
    return adapter.tsne(X, init, perplexity, iterations=700, learning_rate=60.0, exaggeration=5.0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_arrays_go_in_and_come_back_in_the_librarys_layout(replace_native, digits, dtype):
    def add_two_features_to_the_start(given):
        rows, features = given.dims[:2]
        # The data is stored row by row, and the embedding axis by axis.
        points = np.ctypeslib.as_array(given.points, (rows, features))
        start = np.ctypeslib.as_array(given.preinit_data, (2, rows))
        np.ctypeslib.as_array(given.result, (2, rows))[:] = start + points[:, 3:5].T

    replace_native(add_two_features_to_the_start)
    X, init = digits.astype(dtype), np.arange(400, dtype=dtype).reshape(200, 2)
    assert np.array_equal(embed(X, init), init + X[:, 3:5])
    assert np.array_equal(X, digits)


def test_the_library_is_given_the_same_problem_as_the_others(replace_native, digits):
    calls = []
    replace_native(calls.append)
    embed(digits, np.zeros((200, 2)))
    expected = {
        "perplexity": 20,
        "num_neighbors": 61,
        "learning_rate": 240,
        "early_exaggeration": 5,
        "force_magnify_iters": 250,
        "iterations": 700,
        "iterations_no_progress": 700,
        "min_gradient_norm": 0,
        "pre_exaggeration_momentum": 0.5,
        "post_exaggeration_momentum": 0.8,
        "initialization_type": FROM_GIVEN_POINTS,
        "dump_points": False,
        "use_interactive": False,
    }
    (given,) = calls
    assert {name: getattr(given, name) for name in expected} == pytest.approx(expected)


def test_three_dimensions_are_declined(digits):
    with pytest.raises(bakeoff.Unsupported, match="2-D only"):
        embed(digits, np.zeros((200, 3)))


@pytest.fixture
def replace_native_everywhere(replace_native, tmp_path, monkeypatch):
    """Give new interpreters a copy of the wheel whose library runs some lines of C."""

    def replace(body):
        replace_native(lambda given: pytest.fail("the probe must not fit in this process"))
        package, copy = Path(wheel.__file__).parent, tmp_path / "tsnecuda"
        shutil.copytree(package, copy, ignore=shutil.ignore_patterns("*.so"))
        source = f"#include <stdio.h>\n#include <stdlib.h>\nvoid pymodule_tsne() {{ {body} }}"
        compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", copy / "libtsnecuda.so"]
        subprocess.run(compiler, input=source, text=True, check=True)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    return replace


def test_the_probe_passes_once_a_fit_does(replace_native_everywhere, tmp_path):
    replace_native_everywhere(f'fclose(fopen("{tmp_path}/fitted", "w"));')
    adapter.probe()
    assert (tmp_path / "fitted").exists()


def test_a_fit_that_ends_its_process_makes_it_unavailable(replace_native_everywhere):
    replace_native_everywhere('fputs("starting\\nno device\\n", stderr); exit(1);')
    with pytest.raises(bakeoff.Unavailable, match=r"can use \(no device\).*INSTALL\.md"):
        adapter.probe()
