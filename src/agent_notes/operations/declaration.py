"""The base classes with which an operation is declared. Those of operations that write are in `writing.py`.

One class says all that a shell needs. Its fields are the request, and give the tools' schemas, the
server's arguments and an editor's questions. Its docstring is what a model reads.
"""

import datetime
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Annotated, ClassVar, Generic, TypeVar

from msgspec import Meta, Struct, field

from agent_notes.base.steps import Progress
from agent_notes.files.snapshot import Snapshot

R = TypeVar("R")

NoteName = Annotated[str, Meta(min_length=1, description="Its path, or a part of its file name.")]


class Shell(Enum):
    """The shells that are generated from the declarations. The CLI and the API are written by hand."""

    AGENT = "agent"
    EDITOR = "editor"


class Context(Struct, frozen=True):
    """A `Context` holds what an operation works with, besides its request."""

    root: str
    snapshot: Snapshot
    """The snapshot of the operation's `home` folder."""
    now: datetime.datetime = field(default_factory=lambda: datetime.datetime.now().astimezone())
    workers: bool = False
    """Whether the operation may use all cores."""
    progress: Progress | None = None


class Reading(Struct, frozen=True):
    """A result as an agent reads it. Where room is short, `items` is cut and `head` and `tail` stay whole."""

    data: object
    head: Sequence[str] = ()
    items: Sequence[str] = ()
    tail: Sequence[str] = ()
    ok: bool = True
    keeps_all_data: bool = False
    """Whether `data` holds a user's own text, which a host must get whole."""


class Operation(Struct, Generic[R], forbid_unknown_fields=True):
    """An operation is a typed request whose result is an `R`."""

    name: ClassVar[str]
    """The name of the agent's tool. An editor's command is `an.` and this name, less `notes-`."""
    group: ClassVar[str] = "notes"
    """The format that a project must use for the operation to be offered."""
    withheld: ClassVar[Mapping[Shell, str]] = {}
    """The shells that do not offer the operation, each with the reason."""
    read_only: ClassVar[bool] = False
    destructive: ClassVar[bool] = False

    def home(self, root: str) -> str:
        """Return the folder that the operation works in, for the project at `root`."""
        return root

    def format_for_agent(self, result: R) -> Reading:
        """Put the operation's result into lines and data for an agent."""
        raise NotImplementedError


class Query(Operation[R]):
    """A query is an operation that changes no file."""

    read_only: ClassVar[bool] = True
    withheld: ClassVar[Mapping[Shell, str]] = {
        Shell.EDITOR: "An editor shows what is asked here as diagnostics, hints and symbols."
    }

    def run(self, context: Context) -> R:
        raise NotImplementedError


def nowhere(reason: str) -> Mapping[Shell, str]:
    """Return a value for `withheld` that keeps an operation from agents and editors alike."""
    return dict.fromkeys(Shell, reason)
