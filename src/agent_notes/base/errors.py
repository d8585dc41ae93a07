"""Users are meant to see these failures, so each message names the cause and what to do."""

from agent_notes.base.wording import printable_lines


class Error(Exception):
    """The base of every error that this package raises on purpose."""

    def __init__(self, message: str) -> None:
        super().__init__(printable_lines(message))


class Refused(Error):
    """A change was not allowed, and nothing was written."""


class Unconfirmed(Refused):
    """A change would delete text for good, and the user has not agreed to that."""

    def __init__(self, losses: str) -> None:
        super().__init__(f"{losses} Commit it first, or pass --yes to delete it all the same")
        self.losses = losses


class CannotRun(Error):
    """The request could not be carried out: a bad argument, bad settings, or nothing to work on."""


class BadFile(CannotRun):
    """A file that steers the run, such as the settings, cannot be used."""

    def __init__(self, path: str, cause: str, line: int = 1) -> None:
        super().__init__(f"{path}:{line}: {cause}")
        self.path = path
        self.cause = cause
        self.line = line


class Conflicted(BadFile):
    """A file that steers the run holds an unresolved merge conflict."""


class HasSkeleton(Refused):
    """A project cannot be set up, since its notes folder has a README. `is_ours` says that `an` wrote it."""

    def __init__(self, message: str, *, is_ours: bool) -> None:
        super().__init__(message)
        self.is_ours = is_ours
