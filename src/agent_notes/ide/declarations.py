"""Where the code that a note quotes is.

Many files may declare one name, and none may be the one that is meant, as with a dependency's function.
So each place is weighed by what else the note says: the files that it names, and the names that it quotes.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.base.wording import count
from agent_notes.documents import tails, targets
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.mentions import Quote
from agent_notes.ide import navigation
from agent_notes.ide.navigation import Location
from agent_notes.lint.rules import START
from agent_notes.markdown.text import Span, searchable
from agent_notes.source import files, names, usage

_MOST_PLACES = 20
_MOST_NAMESAKES = 3
"""A path that may mean more files than this says nothing of what a note is about."""
_ENTRY_POINTS = ("readme", "doc", "__init__", "index", "mod", "lib", "main")
_TEST = re.compile(r"(?i)(?:^|[/_.-])(?:tests?|specs?|mocks?|fixtures?|testdata)[/_.-]")
_COMMENT_OR_ANNOTATION = re.compile(r"\s*(?://|/\*|\*|#|--|@)")
_MOST_LINES = 12


class Subject:
    """What a note is about in the code."""

    def __init__(self, snapshot: Snapshot, document: Document) -> None:
        quotes = list(mentions.quotes(document))
        self.paths = {targets.target(document.path, link) for link in document.facts.links if link.path}
        for quote in quotes:
            if quote.path and len(meant := tails.ending_in(snapshot, quote.path)) <= _MOST_NAMESAKES:
                self.paths.update(meant)
        self.paths = {path for path in self.paths if path and files.is_code(snapshot, path)}
        self._folders = {paths.parent(path) for path in self.paths if not snapshot.is_folder(path)} - {""}
        self._names = {name for quote in quotes for name in quote.names if names.is_compound(name)}

    def nearness(self, path: str) -> int:
        """Return 4 for a file that the note names, 2 for one in a folder that it names, 1 for a neighbour."""
        if path in self.paths:
            return 4
        if any("/" in folder and folder in self.paths for folder in paths.upward(paths.parent(path))):
            return 2
        return int(paths.parent(path) in self._folders or paths.parent(path) in self.paths)

    def evidence(self, path: str, text: str, quote: Quote) -> int:
        """Return how much ties a file to the note, besides the code span that is asked about."""
        held = {name for name in self._names.difference(quote.names) if name in text}
        declared = held.intersection(name for name, _ in names.declarations(text)) if held else ()
        return self.nearness(path) + min(len(held), 3) + 2 * min(len(declared), 2)


class _Candidate(NamedTuple):
    is_related: bool
    is_sure: bool
    """Whether it is a declaration or a field, and not a key in some literal."""
    is_product: bool
    """Whether it is outside the tests, or in a test that the note names."""
    evidence: int
    location: Location


def quote_at(document: Document, at: Span) -> Quote | None:
    quotes = mentions.on_line(document, at.line)
    return next((one for one in quotes if one.span.column - 1 <= at.column <= one.span.end_column), None)


def find(snapshot: Snapshot, document: Document, at: Span) -> Steps[list[Location]]:
    """Return the likeliest places of what the code span at the cursor names."""
    if not (quote := quote_at(document, at)):
        return []
    subject = Subject(snapshot, document)
    if found := _by_path(snapshot, subject, quote, quote.path or ""):
        return found
    parts = len(re.findall(r"\w+", quote.text[: max(0, at.column - quote.span.column) + 1]))
    # On the first part of `store.pack`, which may be only a variable, the whole is the better answer.
    for length in dict.fromkeys(
        (min(max(1, parts), len(quote.names)), len(quote.names)) if quote.names else ()
    ):
        if found := (yield from _by_name(snapshot, subject, quote, quote.names[:length])):
            return found
    return _by_path(snapshot, subject, quote, quote.text)


def _by_path(snapshot: Snapshot, subject: Subject, quote: Quote, path: str) -> list[Location]:
    meant = tails.ending_in(snapshot, path)
    if not quote.path and len(meant) > 1:  # A bare word may be the name of a folder, and may be chance.
        meant = [one for one in meant if subject.nearness(one)]
    nearest = max(map(subject.nearness, meant), default=0)
    found = [_in_path(snapshot, quote, one) for one in meant if subject.nearness(one) == nearest]
    return list(filter(None, found))[:_MOST_PLACES]


def _in_path(snapshot: Snapshot, quote: Quote, path: str) -> Location | None:
    if snapshot.is_folder(path):
        inside = [file for file in tails.files_in(snapshot, path) if not files.is_generated(file)]
        return Location(min(inside, key=lambda file: _as_entry_point(path, file)), START) if inside else None
    if line := re.search(r"(?::|#L)(\d+)", quote.text):
        return Location(path, Span.at(max(0, int(line[1]) - 1)))
    if quote.names and quote.text.partition(":")[2]:
        declared = _declaration(searchable(files.read(snapshot, path)), quote.names[-1])
        return Location(path, declared[0] if declared else START)
    return Location(path, START)


def _as_entry_point(folder: str, file: str) -> tuple[int, bool, int, str]:
    """An editor opens only files, so a folder stands for the one that a reader would open first."""
    stems, stem = (
        (*_ENTRY_POINTS, paths.name(folder).casefold()),
        paths.name(file).partition(".")[0].casefold(),
    )
    return (
        file.count("/"),
        bool(_TEST.search(paths.name(file))),
        stems.index(stem) if stem in stems else len(stems),
        file,
    )


def _by_name(snapshot: Snapshot, subject: Subject, quote: Quote, parts: list[str]) -> Steps[list[Location]]:
    *owners, name = parts
    whole = re.compile(r"\b" + r"(?:\??\.|::|->|#)".join(map(re.escape, quote.names)) + r"\b")
    declared, used = list[_Candidate](), list[_Candidate]()
    for holder in usage.holders(snapshot, name):
        yield None
        if not holder:
            continue
        path, text = holder
        declaration, use = _declaration(text, name), whole.search(text)
        if not declaration and not use:
            continue
        evidence = subject.evidence(path, text, quote)
        is_product = path in subject.paths or not _TEST.search(path)
        if declaration and (not owners or _belongs_to(owners[-1], path, text, declaration[0], evidence)):
            is_related = bool(evidence or owners)
            declared.append(
                _Candidate(is_related, declaration[1], is_product, evidence, Location(path, declaration[0]))
            )
        elif use and (evidence or len(quote.names) > 1):
            used.append(
                _Candidate(
                    bool(evidence),
                    False,
                    is_product,
                    evidence,
                    Location(path, _span(text, use.start(), use[0])),
                )
            )
    sure = [one for one in declared if one.is_sure]
    # A name of several words that only one file declares is that file's, whatever else the note says.
    if len(sure) == 1 and names.is_compound(name):
        return [sure[0].location]
    if related := [one for one in declared if one.is_related]:
        return _best(related)
    is_telling = names.is_compound(name) or (len(sure) == 1 and not subject.paths)
    return _best(used) or (_best(sure) if is_telling else [])


def _belongs_to(owner: str, path: str, text: str, declaration: Span, evidence: int) -> bool:
    """Return whether a declaration may be a member of `owner`: a type, a module, or a variable."""
    word = re.compile(rf"(?<![A-Za-z0-9]){re.escape(owner)}(?![a-z0-9])", re.IGNORECASE)
    line = text.split("\n", declaration.line + 1)[declaration.line]
    if word.search(path) or word.search(line[: declaration.column]):
        return True
    is_declared = any(name.casefold() == owner.casefold() for name, _ in names.declarations(text))
    is_imported = re.search(rf"(?m)^.*(?:import|require|use|\").*\b{re.escape(owner)}\b[\"';)]*$", text)
    is_member = declaration.column > 0 and line[:1].isspace()
    return is_declared or bool(evidence and is_member and owner[0].islower() and not is_imported)


def _best(candidates: list[_Candidate]) -> list[Location]:
    best = max((one[:-1] for one in candidates), default=None)
    return [one.location for one in candidates if one[:-1] == best][:_MOST_PLACES]


def _declaration(text: str, name: str) -> tuple[Span, bool] | None:
    """Return where a file declares a name or has it as a field, and whether that is sure."""
    if span := usage.declaration(text, name):
        return span, True
    spans = [_span(text, offset, name) for found, offset in names.fields(text) if found == name]
    lines = text.split("\n") if spans else []
    # In a literal, a key's line ends in a comma. In Rust a field's does too, but it has a type.
    is_typed = re.compile(r"[^,]*$|\s*pub\b|.*:\s*(?:[A-Z]\w*(?:<.*>)?|[iuf]\d+|[iu]size|bool),$")
    sure = next((span for span in spans if is_typed.match(lines[span.line])), None)
    return (sure or spans[0], bool(sure)) if spans else None


def _span(text: str, offset: int, found: str) -> Span:
    column = offset - text.rfind("\n", 0, offset) - 1
    return Span.on(text.count("\n", 0, offset), column, column + len(found))


def hover(snapshot: Snapshot, found: list[Location]) -> tuple[list[str], list[str]]:
    """Return paragraphs of plain text about the first of the places, and its lines of code."""
    (path, span), *others = found
    if paths.is_markdown(path):
        return navigation.hover(snapshot, path), []
    more = f", and {count(len(others), 'other place')}" if others else ""
    if span == START:
        return [f"{path}{more}"], []
    return [f"{path}:{span.line + 1}{more}"], _excerpt(snapshot, found[0])


def _excerpt(snapshot: Snapshot, place: Location) -> list[str]:
    """Return a declaration's lines: the comment above it, and its head until the brackets are closed."""
    lines, first = searchable(files.read(snapshot, place.path)).split("\n"), place.span.line
    if first >= len(lines):
        return []
    while first > max(0, place.span.line - _MOST_LINES) and _COMMENT_OR_ANNOTATION.match(lines[first - 1]):
        first -= 1
    shown = [*lines[first : place.span.line], *_head(lines[place.span.line : place.span.line + _MOST_LINES])]
    indent = (
        min(len(line) - len(line.lstrip()) for line in shown if line.strip())
        if any(map(str.strip, shown))
        else 0
    )
    return [line[indent : indent + 200] for line in shown]


def _head(lines: list[str]) -> Iterator[str]:
    depth = 0
    for line in lines:
        yield line
        if (depth := depth + line.count("(") - line.count(")")) <= 0:
            return
