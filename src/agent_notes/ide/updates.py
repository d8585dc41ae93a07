"""This module defines the messages between the server and its worker process."""

import pickle
from typing import Literal

from msgspec import Struct

from agent_notes.guards.guard import Condition
from agent_notes.guards.preview import Preview
from agent_notes.ide.marks import Marks
from agent_notes.ide.reports import Report
from agent_notes.source.vocabulary import Names

ReportName = Literal["review", "stale"]

HEADER_BYTES = 4


class Request(Struct, frozen=True):
    number: int
    buffers: dict[str, str]
    """The text of each open file."""
    wants_sources: bool = True
    names_commands: str = ""
    report: ReportName | None = None
    """If this is set, the only answer is that report."""


class Update(Struct):
    """A part of the answer to a request. Each field that is not None replaces what was known."""

    number: int = 0
    guards: dict[str, Marks] | None = None
    objections: dict[str, Marks] | None = None
    mentions: dict[str, Marks] | None = None
    previews: dict[Condition, Preview] | None = None
    notice: str | None = None
    names: Names | None = None
    report: Report | None = None
    refusal: str | None = None
    is_last: bool = False


def encode_message(message: Request | Update) -> bytes:
    """Return the pickled message, after a header that gives its length."""
    data = pickle.dumps(message)
    return len(data).to_bytes(HEADER_BYTES) + data
