"""How a cell ends when it is not ``ok``."""

from __future__ import annotations

from bakeoff.store.trial import Status


class Failure(Exception):
    """``missing`` names a module or distribution, where installing it is the cure."""

    def __init__(self, status: Status, message: str, missing: str | None = None) -> None:
        super().__init__(status, message, missing)
        self.status = status
        self.message = message
        self.missing = missing
