"""When one of `recall`, `search` and `why` finds nothing, this module says which of the others would."""

import contextlib
from collections.abc import Iterator
from typing import Literal

from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.steps import finish
from agent_notes.base.wording import count, printable
from agent_notes.files.snapshot import Snapshot
from agent_notes.retrieval import queries, reasons
from agent_notes.source import names

Asked = Literal["recall", "search", "why"]

_MAX_QUOTED_LENGTH = 80


def suggest(snapshot: Snapshot, asked: Asked, text: str, *, archived: bool, workers: bool) -> Iterator[str]:
    """Yield a sentence for each search, other than the one that was `asked`, that finds `text`."""
    text = " ".join(text.split())
    if not text:
        return
    if asked != "why":
        yield from suggest_why(snapshot, text, archived=archived, workers=workers)
    if asked != "search" and queries.search(snapshot, text, (), (), 1, archived=archived, workers=workers):
        yield f"{_spell('search', text)} finds notes with those words."
    if asked == "recall":
        return
    if queries.recall(snapshot, text, 1, archived=archived, by_meaning=False, workers=workers):
        yield f"{_spell('recall', text)} finds a rejected idea with those words."


def suggest_why(snapshot: Snapshot, text: str, *, archived: bool, workers: bool) -> Iterator[str]:
    """Yield a sentence if `text` is a file or a compound name, and `why` has a strong result for it."""
    if snapshot.exists(text) or (" " not in text and names.is_compound(text)):
        with contextlib.suppress(CannotRun):  # The code has no such name.
            found = finish(reasons.find_reasons(snapshot, [text], None, archived=archived, fork=workers))
            if strong := sum(result.strong for result in found):
                yield f"{_spell('why', text)} finds {count(strong, 'note')} behind that code."


def _spell(search: Asked, text: str) -> str:
    return printable(command(search, text) if len(text) <= _MAX_QUOTED_LENGTH else command(search))
