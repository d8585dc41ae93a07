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

Asked = Literal["recall", "search", "why"]

_MAX_QUOTED_LENGTH = 80


def suggest(snapshot: Snapshot, asked: Asked, text: str, *, archived: bool, workers: bool) -> Iterator[str]:
    """Yield a sentence for each search, other than the one that was `asked`, that finds `text`."""
    text = " ".join(text.split())
    if not text:
        return

    def spell(name: Asked) -> str:
        return printable(command(name, text) if len(text) <= _MAX_QUOTED_LENGTH else command(name))

    if asked != "why" and " " not in text:
        with contextlib.suppress(CannotRun):  # It is neither a file nor a name in the code.
            found = finish(reasons.find_reasons(snapshot, [text], None, archived=archived, fork=workers))
            if strong := sum(result.strong for result in found):
                yield f"{spell('why')} finds {count(strong, 'note')} behind that code."
    if asked != "search" and queries.search(snapshot, text, (), (), 1, archived=archived, workers=workers):
        yield f"{spell('search')} finds notes with those words."
    if asked == "recall":
        return
    if queries.recall(snapshot, text, 1, archived=archived, by_meaning=False, workers=workers):
        yield f"{spell('recall')} finds a rejected idea with those words."
