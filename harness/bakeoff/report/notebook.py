"""A run's trials as a DataFrame that a notebook shows as the run's report."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from bakeoff.analysis.ranking import summarize
from bakeoff.store.frame import to_frame
from bakeoff.store.trial import Trial


class RunFrame(pd.DataFrame):
    """One row a trial. Whatever is derived from it is a plain DataFrame, and shows as one."""

    _metadata = ["_trials"]  # noqa: RUF012 - pandas asks for a list
    _trials: Sequence[Trial] = ()

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> RunFrame:
        frame = cls(to_frame(trials))
        frame._trials = tuple(trials)
        return frame

    def _repr_html_(self) -> str | None:
        from bakeoff.report.html import fragment
        from bakeoff.report.run_page import run_page

        # After rows were dropped in place, the report would describe trials that are gone.
        if not self._trials or len(self) != len(self._trials):
            return pd.DataFrame(self)._repr_html_()  # type: ignore[operator, no-any-return]
        return fragment(run_page(summarize(self._trials), fold_cases=True))
