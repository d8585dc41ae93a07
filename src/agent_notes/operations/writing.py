"""The base classes with which an operation that changes files is declared."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any, ClassVar, TypeVar

from msgspec import Meta, Struct, structs

from agent_notes.config.dialect import Lifecycle
from agent_notes.edits.change import Change
from agent_notes.edits.outcome import Outcome
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.violation import format_violation
from agent_notes.operations.declaration import Context, Operation, Reading, Shell, nowhere

R = TypeVar("R")

MoreNotes = Annotated[tuple[str, ...], Meta(description="Other notes to treat alike.")]

SET_UP = nowhere("A person sets a project up, once, from the shell.")
FOR_PEOPLE: Mapping[Shell, str] = {Shell.AGENT: "A person sets a project up, and decides what is excused."}

_MAX_ACTIONS_BEFORE_REVIEW = 6
_MAX_DIFF_LENGTH = 1000


class Ask(Struct, frozen=True, rename="camel", omit_defaults=True):
    """An `Ask` says how an editor asks for one field. With no `choices`, the answer is typed."""

    field: str
    prompt: str
    choices: tuple[str, ...] = ()
    is_class: bool = False
    """Whether the choices are the project's classes."""
    starts_as_path: bool = False
    """Whether the answer is a path from the root, which starts as that of the current file."""
    is_note: bool = False
    """Whether the choices are the other notes."""


class Writing(Operation[R]):
    """An operation that changes files. Most are a `Write`, whose result is the plain outcome."""

    label: ClassVar[str] = ""
    """The operation's title in an editor's palette and menus."""
    subject: ClassVar[str | None] = None
    """The field that an editor fills with the current file."""
    asks: ClassVar[tuple[Ask, ...]] = ()
    """The fields that an editor asks for, which must be the next ones in order."""
    lifecycles: ClassVar[tuple[Lifecycle, ...]] = ()
    """An editor lists the operation in the menu of each note that has one of these lifecycles."""
    finality: ClassVar[str] = ""
    """A sentence on why the operation cannot be undone. An editor shows it, and asks first."""
    bypasses_editor: ClassVar[bool] = False
    """Whether the server writes to the disk, since the bytes must be exact or no buffer is concerned."""
    repeatable: ClassVar[bool] = False
    """Whether running it twice is harmless, so that a retry need not be recognised."""
    only_adds: ClassVar[bool] = False
    """Whether it leaves all that is there as it is."""
    may_add_errors: ClassVar[bool] = False
    """Whether new errors are the user's own doing, and so are listed where otherwise they are refused."""

    @classmethod
    def obstacle(cls, snapshot: Snapshot, path: str) -> str | None:
        """Return why the operation would be refused for the file `path` whatever the answers, or None."""
        return None

    @classmethod
    def answered_requests(cls, snapshot: Snapshot, path: str) -> Mapping[str, "Write"]:
        """Return whole requests for the note `path`, by title, for the menu of an editor that cannot ask."""
        return {}

    def plan(self, context: Context) -> Change:
        """Return the change without touching the disk, or raise `Refused` in the user's words."""
        raise NotImplementedError

    def result(self, done: Outcome, change: Change) -> R:
        """Return what the caller gets, once `change` has been applied or previewed."""
        raise NotImplementedError

    @property
    def only_previews(self) -> bool:
        """Whether this request writes nothing, as in a dry run."""
        return False

    def second_home(self, root: str) -> str | None:
        """Return the folder of the change's `elsewhere`, or None if the change has no such part."""
        return None

    def foreign_lock(self, change: Change) -> AbstractContextManager[None]:
        """Return a context that holds any other program's lock on the files of `change`."""
        return nullcontext()

    def identity(self) -> str | None:
        """Return a key by which the journal recognises a retry, or None if the operation is repeatable.

        Only the names of the files count, since a retry may name a file that has already moved.
        """
        request: dict[str, Any] = structs.asdict(self)
        if self.subject and isinstance(request[self.subject], str):
            request[self.subject] = os.path.basename(request[self.subject])
        if "also" in request:
            request["also"] = list(map(os.path.basename, request["also"]))
        return None if self.repeatable else ascii((self.name, request))


class Write(Writing[Outcome]):
    def result(self, done: Outcome, change: Change) -> Outcome:
        return done

    def format_for_agent(self, result: Outcome) -> Reading:
        review = [f"To review: {format_violation(violation)}" for violation in result.review]
        actions = result.actions()
        lines = [*actions[:_MAX_ACTIONS_BEFORE_REVIEW], *review, *actions[_MAX_ACTIONS_BEFORE_REVIEW:]]
        if result.diff and len(result.diff) > _MAX_DIFF_LENGTH:
            rest = f"… and {len(result.diff) - _MAX_DIFF_LENGTH:,} more characters of the diff, left out."
            result = structs.replace(result, diff=f"{result.diff[:_MAX_DIFF_LENGTH]}\n{rest}")
        return Reading(result, list(result.summary()), [*lines, *(result.diff or "").splitlines()])
