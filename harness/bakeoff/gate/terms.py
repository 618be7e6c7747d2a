"""What a user asked of the gate, beyond the options of a run."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from bakeoff.errors import BadInput
from bakeoff.parameter import Parameter

BUDGET = Parameter("budget", float, None, "in seconds", low=0, high=1e6)
MOST_THRESHOLD = 100.0


@dataclass(frozen=True)
class Terms:
    """``base`` and ``head`` are as typed. With no ``head``, it is the working tree."""

    base: str
    head: str | None = None
    threshold: float = 0.03
    strict: bool = False
    budget: float | None = None

    @classmethod
    def of(
        cls,
        base: str,
        head: str | None = None,
        threshold: str = "3%",
        strict: bool = False,
        budget: float | None = None,
    ) -> Terms:
        """Raises BadInput."""
        if ":" not in base:
            raise BadInput(
                "--base takes git:REV, python:PATH, with:REQUIREMENT or run:ID, "
                f"as in git:{base.strip() or 'main'}"
            )
        if head is not None and (stored_run(head) is None or stored_run(base) is None):
            raise BadInput("--head compares two stored runs: give --base run:ID --head run:ID")
        seconds = None if budget is None else BUDGET.parse(budget)
        return cls(base.strip(), head, parse_threshold(threshold), strict, seconds)

    @property
    def words(self) -> list[str]:
        """As options. The base's credentials, if it has any, are left out."""
        from bakeoff.store.privacy import scrub_paths, without_credentials

        words = ["--base", scrub_paths(without_credentials(self.base))]
        words += ["--head", scrub_paths(self.head)] if self.head else []
        if self.threshold != Terms.threshold:
            words += ["--threshold", f"{100 * self.threshold:g}%"]
        return words + ["--strict"] * self.strict


def stored_run(where: str) -> str | None:
    """The ID of ``run:ID``, which is empty for the latest. None for any other place."""
    kind, _, name = (part.strip() for part in where.partition(":"))
    if kind.lower() != "run":
        return None
    if not name:
        raise BadInput("run: needs a stored run's id, its file, or `latest`")
    return "" if name == "latest" else name


def parse_threshold(text: str) -> float:
    """A percentage, or a share below 1. Raises BadInput."""
    found = re.fullmatch(r"\s*\+?(\d+[.,]?\d*|[.,]\d+)\s*(%?)\s*", text)
    number = float(found[1].replace(",", ".")) if found else math.nan
    if found and not found[2] and number >= 1:
        raise BadInput(
            f"--threshold {text.strip()} is ambiguous; for a percentage write {number:g}%"
        )
    share = number / 100 if found and found[2] else number
    if not 0 <= share <= MOST_THRESHOLD:
        raise BadInput(
            f"--threshold takes a percentage from 0% to 10000%, such as 3%, not {text!r}"
        )
    return share
