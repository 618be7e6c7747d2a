from functools import partial

import pytest
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

import bakeoff


@pytest.fixture
def solve(request):
    """``bakeoff.call`` for the backend that a test names, with ``indirect=True``."""
    module = pytest.importorskip(f"bakeoff_backends.{request.param.replace('-', '_')}")
    if module.backend.gpu:
        try:
            module.probe()
        except bakeoff.Unavailable as error:
            pytest.skip(str(error))
    with threadpool_limits(1):
        yield partial(bakeoff.call, request.param)


@pytest.fixture(scope="session")
def digits():
    """The first 200 of scikit-learn's digits."""
    return load_digits().data[:200]
