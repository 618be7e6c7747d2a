"""Gives pytest the fixture ``bakeoff``. Every pytest run loads this, so it imports nothing more."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from bakeoff.fixture import Fixture


class _Timing:
    # Asked for by name, which is how --benchmark-only and --benchmark-skip know a benchmark.
    @pytest.fixture
    def bakeoff(self, benchmark: Any) -> Fixture:
        """bakeoff(task, function, **arguments) judges the function's output, then times it."""
        from bakeoff.fixture import Fixture

        return Fixture(benchmark)


class _Judging:
    @pytest.fixture
    def bakeoff(self) -> Fixture:
        """bakeoff(task, function, **arguments) judges the function's output."""
        from bakeoff.fixture import Fixture

        return Fixture(None)


def pytest_configure(config: pytest.Config) -> None:
    can_time = hasattr(config.option, "benchmark_disable")
    config.pluginmanager.register(_Timing() if can_time else _Judging())
