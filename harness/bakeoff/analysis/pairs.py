"""What one base process and one head process found, and how that is stored."""

from __future__ import annotations

from dataclasses import dataclass, replace

from bakeoff.store.trial import CellKey, Trial

_KEPT = (
    *("backend", "backend_version", "versions", "code_hash", "status", "message", "flags"),
    *("seconds", "cpu_seconds", "first_seconds", "peak_bytes", "metrics"),
)


@dataclass(frozen=True)
class Pair:
    """A side is None where it has no such cell, or has failed earlier.

    ``ratio`` is head's time over base's. Only ``audited`` pairs were checked for unearned times.
    ``took`` is the seconds that measuring it took.
    """

    backend: str
    base: Trial | None
    head: Trial | None
    ratio: float | None = None
    audited: bool = False
    took: float = 0.0

    @property
    def cell(self) -> CellKey:
        """Head's, as in ``Trial.cell``."""
        either = self.head or self.base
        assert either is not None
        return either.case, self.backend, either.threads

    def row(self) -> Trial | None:
        """Head's trial, with base's figures in it. Base has no rows: they are another commit's."""
        if self.head is None or self.base is None:
            return self.head
        base = {name: getattr(self.base, name) for name in _KEPT}
        base["own_seconds"] = self.base.extra.get("own_seconds")
        base |= {"ratio": self.ratio, "audited": self.audited, "took": self.took}
        return replace(self.head, extra={**self.head.extra, "base": base})

    @classmethod
    def from_row(cls, row: Trial) -> Pair:
        kept = row.extra.get("base")
        if not kept:
            return cls(row.backend, None, row)
        columns = {name: kept[name] for name in _KEPT}
        extra = {"own_seconds": kept["own_seconds"]}
        base = replace(row, **columns, known=None, misses=(), extra=extra)
        return cls(row.backend, base, row, kept["ratio"], kept["audited"], kept["took"])
