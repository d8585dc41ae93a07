"""The one rule that every format shares, for whichever files it reads."""

from collections.abc import Iterable, Iterator

from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding, Policy, Rule
from agent_notes.markdown.text import Span

_DOC = """A file holds the markers of an unresolved merge.

Until it is resolved nobody knows what the file says, so it is not checked any further, and no command
rewrites, moves or seals it. Markers inside a code block are taken as an example. For the archive's
manifest, `an seal` resolves the conflict by keeping the seals of both sides.

    <<<<<<< HEAD
"""

RULE: Rule[None] = Rule("input/conflict", "error", lambda _: (), Policy(excusable=False), _DOC)


def among(snapshot: Snapshot, files: Iterable[str]) -> Iterator[Finding]:
    for path in files:
        file = snapshot.file(path)
        if isinstance(file, Document) and (conflict := file.conflict):
            yield Finding(Span.at(conflict.line), f"this file {conflict.cause}", path=path)
