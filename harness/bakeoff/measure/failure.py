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


class NotBuilt(Failure):
    """The backend's environment, or its revision of the repository, could not be built."""

    def __init__(self, message: str) -> None:
        super().__init__(Status.ERROR, message)
        self.args = (message,)


class Absent(Failure):
    """The plugin, or a module of the repository that it needs, is not in that revision."""

    def __init__(self, message: str) -> None:
        super().__init__(Status.UNAVAILABLE, message)
        self.args = (message,)
