"""A subject is a piece of code whose decisions are wanted: a file, some of its lines, a name, or a change."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import citations, companions, decision_records, targets
from agent_notes.files.snapshot import Snapshot
from agent_notes.retrieval import terms
from agent_notes.source import files, names
from agent_notes.source.edits import FileEdit

_LINES_AROUND = 12


class Piece(NamedTuple):
    """A `Piece` is one file of a subject."""

    path: str
    text: str
    declared: frozenset[str] = frozenset()
    """The names by which a note may know the file."""
    cited: frozenset[str] = frozenset()
    """The main files of the notes that the file cites."""
    former_path: str | None = None
    is_known_by_path: bool = True
    """Whether a note that names the file's path counts as being about the file."""


class Signal(NamedTuple):
    """A `Signal` holds words that a note on the subject would use, and their weight beside other signals."""

    weight: float
    terms: Counter[int]


class Subject(NamedTuple):
    pieces: list[Piece]
    signals: list[Signal]
    name: str = ""
    """The name that was asked about, if it was one."""


def build_for_file(snapshot: Snapshot, path: str) -> Subject:
    """Return the subject for a whole file, from its text, its path and the notes that it cites."""
    text = files.leading_text(files.read(snapshot, path))
    declared, cited = frozenset(names.declared_compounds(text)), find_cited_notes(snapshot, path, text)
    signals = [Signal(6, terms.count_code_terms(text)), *build_path_signals(snapshot, [path], 3, 3)]
    return Subject([Piece(path, text, declared, cited)], signals)


def build_for_lines(snapshot: Snapshot, path: str, text: str, first: int, last: int) -> Subject:
    """Return the subject for lines `first` to `last` of a file, counted from 0, and the code around them."""
    lines = text.split("\n")
    asked = "\n".join(lines[first : last + 1])
    around = "\n".join(lines[max(0, first - _LINES_AROUND) : last + _LINES_AROUND + 1])
    above = "\n".join(lines[: last + 1])
    nearby_names = names.compounds(asked).union(_find_enclosing_names(above, lines[first]))
    piece = Piece(path, around, frozenset(nearby_names), find_cited_notes(snapshot, path, text))
    parts = [(3, asked), (5, around), (2, text[: files.MAX_BYTES])]
    signals = [Signal(weight, terms.count_code_terms(part)) for weight, part in parts]
    return Subject([piece], [*signals, *build_path_signals(snapshot, [path], 2, 1)])


def _find_enclosing_names(above: str, line: str) -> Iterable[str]:
    """Yield the compound names declared above a line at ever smaller indents, such as its function's."""
    indent = len(line) - len(line.lstrip()) if line.strip() else len(above)
    for name, offset in reversed(list(names.declarations(above))):
        before = above[above.rfind("\n", 0, offset) + 1 : offset]
        if (declared_indent := len(before) - len(before.lstrip())) < indent:
            indent = declared_indent
            if names.is_compound(name):
                yield name


def build_for_name(snapshot: Snapshot, name: str, declaring: dict[str, str]) -> Subject:
    """Return the subject for a name. `declaring` maps each file that declares the name to its text."""
    around = []
    for text in declaring.values():
        offset = next(offset for found, offset in names.declarations(text) if name.endswith(found))
        line = text.count("\n", 0, offset)
        around += text.split("\n")[max(0, line - _LINES_AROUND) : line + _LINES_AROUND]
    signals = [Signal(6, terms.count_code_terms(name)), Signal(3, terms.count_code_terms("\n".join(around)))]
    return Subject([], [*signals, *build_path_signals(snapshot, list(declaring), 2, 1)], name)


def build_for_change(snapshot: Snapshot, edits: Sequence[FileEdit]) -> Subject:
    """Return the subject for a change, with the files that have the most changed text first."""
    pieces, added, removed = [], Counter[int](), Counter[int]()
    for edit in sorted(edits, key=lambda edit: -len(edit.added) - len(edit.removed)):
        text = files.leading_text(edit.after or edit.before)
        touched = names.compounds(f"{edit.added}\n{edit.removed}")
        declared = touched & names.declared_compounds(f"{text}\n{edit.removed}") if touched else set()
        former = edit.old_path if edit.old_path != edit.path else None
        cited = find_cited_notes(snapshot, edit.path, f"{text}\n{edit.removed}")
        # Many notes name a manifest in passing, and few changes to it concern them.
        is_manifest = files.lists_dependencies(edit.path)
        pieces.append(Piece(edit.path, text, frozenset(declared), cited, former, not is_manifest))
        added.update(terms.count_code_terms(edit.added))
        removed.update(terms.count_code_terms(edit.removed))
    signals = [Signal(5, added + removed), Signal(3, removed)]
    return Subject(pieces, [*signals, *build_path_signals(snapshot, [edit.path for edit in edits], 2, 1)])


def build_path_signals(
    snapshot: Snapshot, sources: list[str], path_weight: float, package_weight: float
) -> list[Signal]:
    """Return two signals: the words in the paths of these files, and those in their packages' names."""
    stems = (re.sub(r"(?<=\w)\.\w+\Z", "", path) for path in sources)
    packages = (files.package_name(snapshot, path) for path in sources)
    return [
        Signal(path_weight, terms.count_code_terms(" ".join(stems))),
        Signal(package_weight, terms.count_code_terms(" ".join(packages))),
    ]


def find_cited_notes(snapshot: Snapshot, path: str, text: str) -> frozenset[str]:
    """Return the main files of the notes that a file cites and, for Markdown, of all that it links to."""
    cited = citations.find_note_citations(snapshot.dialect, text.encode(), path)
    found = [citation.path for citation in cited if not citation.is_foreign]
    found += decision_records.cited_in(snapshot, text)
    if document := paths.is_markdown(path) and snapshot.document(path):
        found += (targets.target(path, link) for link in document.facts.links)
    return frozenset(companions.main_file(snapshot, note) for note in found)
