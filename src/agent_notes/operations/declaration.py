"""How an operation is declared.

One class says all that a shell needs. Its fields are the request, and give the tools' schemas, the
server's arguments and an editor's questions. Its docstring is what a model reads.
"""

import datetime
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import Enum
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from msgspec import Meta, Struct, structs

from agent_notes.base.steps import Progress
from agent_notes.config.dialect import Lifecycle
from agent_notes.edits.change import Change
from agent_notes.edits.outcome import Outcome
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.violation import as_line

R = TypeVar("R")

NoteName = Annotated[
    str,
    Meta(
        min_length=1,
        description="Its path, or a part of its file name.",
    ),
]
MoreNotes = Annotated[tuple[str, ...], Meta(description="Other notes to treat alike.")]

_MOVES_BEFORE_REVIEW = 6
_LONGEST_DIFF = 1000


class Shell(Enum):
    """Those that a declaration drives. The CLI and the API are written by hand, for their own habits."""

    AGENT = "agent"
    EDITOR = "editor"


class Ask(Struct, frozen=True, rename="camel", omit_defaults=True):
    """How an editor asks for one field. With no `choices`, the answer is typed."""

    field: str
    prompt: str
    choices: tuple[str, ...] = ()
    is_class: bool = False
    """The choices are the project's classes."""
    starts_as_path: bool = False
    """The answer is a path from the root, and starts as that of the current file."""


class Context(Struct, frozen=True):
    """What an operation works with, besides its request."""

    root: str
    snapshot: Snapshot
    """Of the operation's `home`."""
    now: datetime.datetime
    workers: bool = False
    """Whether it may use all cores."""
    progress: Progress | None = None

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Context":
        return cls(snapshot.root, snapshot, datetime.datetime.now().astimezone())


class Reading(Struct, frozen=True):
    """How a result reads. Where room is short, `items` is cut, and `head` and `tail` stay whole."""

    data: object
    head: Sequence[str] = ()
    items: Sequence[str] = ()
    tail: Sequence[str] = ()
    ok: bool = True
    keeps_all_data: bool = False
    """For a user's own text, which a host must get whole."""


class Operation(Struct, Generic[R], forbid_unknown_fields=True):
    name: ClassVar[str]
    """As an agent's tool. In an editor it is `an.` and this, less `notes-`."""
    group: ClassVar[str] = "notes"
    """The format that a project must use for it to be offered."""
    withheld: ClassVar[Mapping[Shell, str]] = {}
    """The shells in which it makes no sense, each with the reason. It reaches all others."""
    read_only: ClassVar[bool] = False
    destructive: ClassVar[bool] = False

    def home(self, root: str) -> str:
        """The folder that it works in."""
        return root

    def reading(self, result: R) -> Reading:
        raise NotImplementedError


class Query(Operation[R]):
    read_only: ClassVar[bool] = True
    withheld: ClassVar[Mapping[Shell, str]] = {
        Shell.EDITOR: "An editor shows what is asked here as diagnostics, hints and symbols."
    }

    def run(self, context: Context) -> R:
        raise NotImplementedError


class Writing(Operation[R]):
    """Changes files. Most operations are a `Write`, whose result is the plain outcome."""

    label: ClassVar[str] = ""
    """In an editor's palette."""
    subject: ClassVar[str | None] = None
    """The field that an editor fills with the current file."""
    asks: ClassVar[tuple[Ask, ...]] = ()
    """The fields that an editor asks for, which must be the next ones in order."""
    lifecycles: ClassVar[tuple[Lifecycle, ...]] = ()
    """The notes in whose menu an editor lists it."""
    finality: ClassVar[str] = ""
    """Why it cannot be undone, in a sentence. An editor says so, and asks first."""
    bypasses_editor: ClassVar[bool] = False
    """Whether the server writes it to the disk, since its bytes must be exact or no buffer is concerned."""
    repeatable: ClassVar[bool] = False
    """Whether running it twice is harmless, so that a retry need not be known for one."""
    only_adds: ClassVar[bool] = False
    """Whether it leaves all that is there as it is."""
    may_add_errors: ClassVar[bool] = False
    """Whether new errors are the user's own doing, and so are listed where otherwise they are refused."""

    @classmethod
    def obstacle(cls, snapshot: Snapshot, path: str) -> str | None:
        """Return why it would be refused for the subject `path` whatever the answers, if that is known."""
        return None

    def plan(self, context: Context) -> Change:
        """Touches no disk, and refuses in the user's words."""
        raise NotImplementedError

    def result(self, done: Outcome, change: Change) -> R:
        raise NotImplementedError

    @property
    def only_previews(self) -> bool:
        return False

    def second_home(self, root: str) -> str | None:
        """The folder of its change's `elsewhere`."""
        return None

    def guarding(self, change: Change) -> AbstractContextManager[None]:
        """Holds any lock of another program's while the change is written."""
        return nullcontext()

    def identity(self) -> str | None:
        """The same when the same command is run again. A retry may name a file that has already moved."""
        request: dict[str, Any] = structs.asdict(self)
        if self.subject and isinstance(request[self.subject], str):
            request[self.subject] = os.path.basename(request[self.subject])
        if "also" in request:
            request["also"] = list(map(os.path.basename, request["also"]))
        return None if self.repeatable else ascii((self.name, request))


class Write(Writing[Outcome]):
    def result(self, done: Outcome, change: Change) -> Outcome:
        return done

    def reading(self, result: Outcome) -> Reading:
        review = [f"To review: {as_line(violation)}" for violation in result.review]
        actions = result.actions()
        lines = [*actions[:_MOVES_BEFORE_REVIEW], *review, *actions[_MOVES_BEFORE_REVIEW:]]
        if result.diff and len(result.diff) > _LONGEST_DIFF:
            rest = f"… and {len(result.diff) - _LONGEST_DIFF:,} more characters of the diff, left out."
            result = structs.replace(result, diff=f"{result.diff[:_LONGEST_DIFF]}\n{rest}")
        return Reading(result, list(result.summary()), [*lines, *(result.diff or "").splitlines()])


def nowhere(reason: str) -> Mapping[Shell, str]:
    return dict.fromkeys(Shell, reason)


SET_UP = nowhere("A person sets a project up, once, from the shell.")
FOR_PEOPLE: Mapping[Shell, str] = {Shell.AGENT: "A person sets a project up, and decides what is excused."}
