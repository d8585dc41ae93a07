"""This module checks append-only logs: files or sections whose `###` entries are never edited or removed."""

import re
from collections.abc import Callable, Iterator, Sequence
from operator import eq
from typing import NamedTuple, TypeVar

from agent_notes.base.patterns import lazy_regex
from agent_notes.documents import past
from agent_notes.documents.past import Past
from agent_notes.files import git
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.lint.rules import START, Finding, Project, fingerprint

T = TypeVar("T")

_DESTINATION = lazy_regex(r"\](?:\([^\])\s]*\)|: \S+$)", re.MULTILINE)
_BEFORE_DATE = lazy_regex(r"/(?=\d{4}-\d\d-\d\d-)")
_FOLDERS = lazy_regex(r"\A[\w./-]*")


class LogEntry(NamedTuple):
    line: int
    title: str
    words: str


def comparable_text(lines: Sequence[str]) -> str:
    """Return the lines without white space, link destinations and the folders before dated file names.

    Text is compared with its past in this form, since spacing may change and a move may repair a link.
    """
    # A whole page may go through this at each keystroke, so folders are matched backwards from each date.
    *before_dates, last = _BEFORE_DATE.split(_DESTINATION.sub("", "\n".join(lines)))
    kept = (_FOLDERS.sub("", piece[::-1], count=1)[::-1] for piece in before_dates)
    return "".join("".join([*kept, last]).replace(" ", "").split())


def parse_entries(document: Document, start: int, end: int) -> list[LogEntry]:
    """Return an entry for each `###` heading from line `start` up to line `end`."""
    entries = []
    for heading in document.facts.headings:
        if heading.level == 3 and start <= heading.line < end and not heading.nested:
            lines = document.lines[heading.line : document.section_end(heading)]
            entries.append(LogEntry(heading.line, heading.text, comparable_text(lines)))
    return entries


def first_lost(old: Sequence[T], new: Sequence[T], is_kept: Callable[[T, T], bool] = eq) -> T | None:
    """Return the first item of `old` that `new` does not keep in order, or None. `new` may add any."""
    remaining = iter(new)
    return next((earlier for earlier in old if not any(is_kept(earlier, other) for other in remaining)), None)


@per_layout
def read_past_versions(
    snapshot: Snapshot, base: str | None, commit: Past, folder: str, name: str
) -> dict[str, Document]:
    """Return, by path, each readable file called `name` that was below `folder` at the commit."""
    names = [other for other in git.names_at(snapshot.root, commit.ref, folder) if other.endswith(f"/{name}")]
    documents = (Document(path, data) for path, data in past.files(snapshot, base, commit, *names).items())
    return {document.path: document for document in documents if not document.problem}


def report_lost_entries(
    project: Project, folder: str, name: str, read: Callable[[Document], list[LogEntry]]
) -> Iterator[Finding]:
    """Yield a finding for each log called `name` below `folder` that has lost an entry since the base.

    `read` parses a log's entries. A log that has moved passes if it kept them all.
    """
    snapshot = project.snapshot
    earlier: dict[str, list[LogEntry]] = {}
    reported = set()
    for commit in past.commits(snapshot, project.base):
        for path, old in read_past_versions(snapshot, project.base, commit, folder, name).items():
            old_entries, document = read(old), snapshot.document(path)
            first_entries = earlier.setdefault(path, old_entries)
            was_broken_already = path in reported or _first_lost_entry(first_entries, old_entries)
            if not old_entries or was_broken_already or (document and document.data == old.data):
                continue
            if document and (lost := _first_lost_entry(old_entries, new_entries := read(document))):
                line = next((entry.line for entry in new_entries if entry.title == lost.title), 0)
                problem = f"the entry `{lost.title}` was edited or removed since {commit.name}"
                message = f"{problem}; restore it, and add a new entry"
                differing = {entry.words for entry in old_entries} ^ {entry.words for entry in new_entries}
                titles = {entry.title for entry in old_entries if entry.words in differing}
                state = [entry.words for entry in new_entries if entry.title in titles]
                evidence = fingerprint(sorted(titles), state)
                yield Finding(document.line_span(line), message, key=lost.title, path=path, evidence=evidence)
                reported.add(path)
            elif not snapshot.layout.entry(path):
                namesakes = (path for path in snapshot.layout.files(folder) if path.endswith(f"/{name}"))
                documents = map(snapshot.document, namesakes)
                if all(_first_lost_entry(old_entries, read(moved)) for moved in documents if moved):
                    problem = f"this log was removed, or moved and edited, since {commit.name}"
                    yield Finding(START, f"{problem}; restore its entries", path=path)
                    reported.add(path)


def _first_lost_entry(old: list[LogEntry], new: list[LogEntry]) -> LogEntry | None:
    """Return the first old entry that was edited or removed, or None. The last one may still grow."""
    return first_lost(
        old, new, lambda a, b: a.words == b.words or (a is old[-1] and b.words.startswith(a.words))
    )
