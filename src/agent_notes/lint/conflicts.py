"""This module holds the merge conflict rule, which every format applies to the files that it reads."""

from collections.abc import Iterable, Iterator

from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding, Policy, Rule
from agent_notes.markdown.text import Span

_DOC = """A file holds the markers of an unresolved merge.

Until it is resolved nobody knows what the file says, so it is not checked any further, and no command
rewrites, moves or seals it. Markers inside a code block are taken as an example, unless git lists the
file as unmerged. For the archive's manifest, `an seal` resolves the conflict by keeping the seals of both
sides. For a pair's record, keep either side and run `an pair`.

    <<<<<<< HEAD
"""

RULE: Rule[None] = Rule("input/conflict", "error", lambda _: (), Policy(excusable=False), _DOC)


def report_conflicts(snapshot: Snapshot, files: Iterable[str]) -> Iterator[Finding]:
    """Yield a finding for each of the files that holds an unresolved merge conflict."""
    for path in files:
        if conflict := snapshot.conflict(path):
            yield Finding(Span.at(conflict.line), f"this file {conflict.cause}", path=path)
