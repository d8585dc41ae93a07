"""The notes behind a file: those that it cites, and those that link to or mention it or its folder."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import citations, targets
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import index

_CITED, _LINKED, _MENTIONED, _NAMED, _FOLDER = 1.0, 0.9, 0.8, 0.6, 0.5
_FARTHER = 0.6
_ENDS = r"(?![\w/-]|\.\w)"


class Tie(NamedTuple):
    score: float
    path: str
    place: Place
    line: int | None
    """Where the note speaks of the file. None where it is the file that speaks of the note."""


def ties(snapshot: Snapshot, path: str, lifecycles: Collection[Lifecycle]) -> list[Tie]:
    """One for each note, the closest tie first and then the newest note."""
    files = index.files(snapshot)
    found = [Tie(_CITED, cited, files[cited], None) for cited in _cited(snapshot, path) if cited in files]
    subjects = _subjects(snapshot, path)
    for source, place in files.items():
        document = snapshot.document(source) if place.lifecycle in lifecycles else None
        if document:
            found += (Tie(score, source, place, line) for score, line in _references(document, subjects))
    found.sort(key=lambda tie: (tie.score, tie.place.date or "", tie.path == tie.place.path), reverse=True)
    best: dict[str, Tie] = {}
    for tie in found:
        if path not in files or tie.place != files[path]:
            best.setdefault(tie.place.path, tie)
    return list(best.values())


def _cited(snapshot: Snapshot, path: str) -> Iterator[str]:
    yield from (
        citation.path
        for citation in citations.of_notes(snapshot.dialect, snapshot.data(path) or b"")
        if not citation.is_foreign
    )
    if document := paths.is_markdown(path) and snapshot.document(path):
        yield from (targets.target(path, link) for link in document.facts.links)


class _Subject(NamedTuple):
    name: str
    with_contents: bool
    linked: float
    mentioned: float
    pattern: re.Pattern[str]


def _subjects(snapshot: Snapshot, path: str) -> list[_Subject]:
    if snapshot.is_folder(path):
        return [
            _Subject(
                path, True, _LINKED, _MENTIONED, _mention(path, r"(?![\w-]|\.\w)" if "/" in path else "/")
            )
        ]
    subjects = [_Subject(path, False, _LINKED, _MENTIONED, _mention(path, _ENDS))]
    name = paths.name(path)
    if name != path and "." in name and sum(paths.name(file) == name for file in all_files(snapshot)) == 1:
        subjects.append(_Subject(name, False, 0, _NAMED, _mention(name, _ENDS)))
    folder, score = paths.parent(path), _FOLDER
    while folder and (score == _FOLDER or "/" in folder):
        # Without a slash, a folder's name is too often just a word.
        subjects.append(
            _Subject(
                folder, False, score, score, _mention(folder, f"/?{_ENDS}" if "/" in folder else f"/{_ENDS}")
            )
        )
        folder, score = paths.parent(folder), score * _FARTHER
    return subjects


def _mention(name: str, end: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w./-])(?:\.?/)?{re.escape(name)}{end}", re.ASCII)


def _references(document: Document, subjects: list[_Subject]) -> Iterator[tuple[float, int]]:
    for link in document.facts.links:
        target = targets.target(document.path, link)
        for subject in subjects:
            if (
                subject.linked
                and link.path
                and (target == subject.name or (subject.with_contents and paths.within(target, subject.name)))
            ):
                yield subject.linked, link.span.line
    for subject in subjects:
        if subject.name.encode(errors="replace") in document.data and (
            found := subject.pattern.search(document.text)
        ):
            yield subject.mentioned, document.text.count("\n", 0, found.start())
