"""Where the code that a note quotes is.

Many files may declare one name, and none may be the one that is meant, as with a dependency's function.
So each place is weighed by what else the note says: the files that it names, and the names that it quotes.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.base.wording import count, shortened
from agent_notes.documents import tails
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.mentions import Quote
from agent_notes.ide import navigation
from agent_notes.ide.navigation import Location
from agent_notes.ide.subject import Subject
from agent_notes.lint.rules import START
from agent_notes.markdown.text import Span, searchable
from agent_notes.source import files, names, usage

_MOST_PLACES = 20
_ENTRY_POINTS = ("readme", "doc", "__init__", "index", "mod", "lib", "main")
_TEST = re.compile(r"(?i)(?:^|[/_.-])(?:tests?|specs?|mocks?|fixtures?|testdata)[/_.-]")
_GENERATED = re.compile(r"[/_.-](?:gen|generated|pb|templ)[/.]")
_COMMENT_OR_ANNOTATION = re.compile(r"\s*(?://|/\*|\*|#|--|@)")
_COMMENT = re.compile(r"\s*(?://|/?\*|# |-- )")
_LOCAL = re.compile(r"\s+(?:let|const|var)\s")
_IMPORT = re.compile(r"""\s*(?:import|from|use|using|require)\b|\s*(?:\w+ )?"[^"]*"$|.*\brequire\(""")
_NO_KEY = re.compile(r"(?!.*,$)|\s*pub\b|.*:\s*(?:[A-Z]\w*(?:<.*>)?|[iuf]\d+|[iu]size|bool),$")
"""In a literal, a key's line ends in a comma. In Rust a field's does too, but it has a type."""
_CALLABLE = re.compile(r"\s*(?:[(<\[{]|:?$|\??[:=]?\s*(?:async|func|lambda|\())")
"""What follows a name that can be called."""
_STRING = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|`[^`]*`""")
_ENOUGH_FOR_A_WORD = 4
_ENOUGH_FOR_A_SOLE_DECLARATION = 2
_MOST_LINES = 12
_LONGEST_SHOWN = 200


class _Spot(NamedTuple):
    span: Span
    line: str
    is_sure: bool
    """False for a local variable, a key in some literal, or a comment."""


class _Candidate(NamedTuple):
    is_related: bool
    is_sure: bool
    is_product: bool
    """False for a test or a generated file, unless the note names it."""
    evidence: int
    location: Location


def _quote_at(document: Document, at: Span) -> Quote | None:
    quotes = mentions.on_line(document, at.line)
    return next((one for one in quotes if one.span.column - 1 <= at.column <= one.span.end_column), None)


def find(snapshot: Snapshot, document: Document, at: Span) -> Steps[list[Location]]:
    """Return the likeliest places of what the code span at the cursor names."""
    if not (quote := _quote_at(document, at)):
        return []
    subject = Subject(snapshot, document)
    if found := _by_path(snapshot, subject, quote, quote.path or ""):
        return found
    parts = len(re.findall(r"\w+", quote.text[: max(0, at.column - quote.span.column) + 1]))
    # On the first part of `store.pack`, which may be only a variable, the whole is the better answer.
    up_to_cursor = quote.names[: max(1, parts)]
    for asked in [quote.names] if up_to_cursor == quote.names else [up_to_cursor, quote.names]:
        if asked and (found := (yield from _by_name(snapshot, subject, quote, asked))):
            return found
    return _by_path(snapshot, subject, quote, quote.text)


def _by_path(snapshot: Snapshot, subject: Subject, quote: Quote, path: str) -> list[Location]:
    meant = tails.ending_in(snapshot, path)
    # A bare word may be the name of a folder, and may be chance.
    if not quote.path and (len(meant) > 1 or (path.isalpha() and path.islower() and path not in meant)):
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
        return Location(path, declared.span if declared else START)
    return Location(path, START)


def _as_entry_point(folder: str, file: str) -> tuple[int, bool, int, str]:
    """An editor opens only files, so a folder stands for the one that a reader would open first."""
    stems = (*_ENTRY_POINTS, paths.name(folder).casefold())
    stem = paths.name(file).partition(".")[0].casefold()
    rank = stems.index(stem) if stem in stems else len(stems)
    return file.count("/"), bool(_TEST.search(paths.name(file))), rank, file


def _by_name(snapshot: Snapshot, subject: Subject, quote: Quote, parts: list[str]) -> Steps[list[Location]]:
    *owners, name = parts
    whole = re.compile(r"\b" + r"(?:\??\.|::|->|#)".join(map(re.escape, quote.names)) + r"\b")
    if owners and names.is_compound(name) and quote.text.islower():  # A setting, which is spelled in parts.
        whole = re.compile(rf"\b{re.escape(name)}\b")
    # A plain word is in many files by chance, and so needs more to tie a file to the note.
    is_word = not owners and not names.is_compound(name)
    least = _ENOUGH_FOR_A_WORD if is_word else 1
    is_call = bool(owners) and f"{name}(" in quote.text
    declared, used = list[_Candidate](), list[_Candidate]()
    for holder in usage.holders(snapshot, name):
        yield None
        if not holder:
            continue
        path, text = holder
        declaration, use = _declaration(text, name), _use(text, name, whole, is_word=is_word)
        if declaration and is_word and _LOCAL.match(declaration.line):
            declaration = None
        if declaration and is_call and not _CALLABLE.match(declaration.line, declaration.span.end_column):
            declaration = None
        if declaration and owners:
            declaration = _as_member(owners, name, path, text, declaration)
        if spot := declaration or use:
            evidence = subject.evidence(path, text, quote)
            is_related = evidence >= least or bool(owners and declaration and declaration.is_sure)
            is_product = path in subject.paths or not (_TEST.search(path) or _GENERATED.search(path))
            candidate = _Candidate(is_related, spot.is_sure, is_product, evidence, Location(path, spot.span))
            if declaration:
                declared.append(candidate)
            elif (is_related or len(quote.names) > 1) and (is_product or not is_word):
                used.append(candidate)
    return _chosen(name, declared, used, has_owner=bool(owners), names_files=bool(subject.paths))


def _chosen(
    name: str, declared: list[_Candidate], used: list[_Candidate], *, has_owner: bool, names_files: bool
) -> list[Location]:
    """Return the declarations that are tied to the note, or else such uses, or else a guess."""
    sure = [one for one in declared if one.is_sure]
    # A name of several words that only one file declares is that file's, whatever else the note says.
    if len(sure) == 1 and names.is_compound(name):
        return [sure[0].location]
    related = [one for one in declared if one.is_related]
    # With an owner, the very words of the note are better than a member that is only guessed to be its.
    if related and not (has_owner and used and not any(one.is_sure for one in related)):
        return _best(related)
    if len(sure) == 1 and not has_owner and sure[0].evidence >= _ENOUGH_FOR_A_SOLE_DECLARATION:
        return [sure[0].location]
    if len(sure) == 1 and name.istitle() and not any(one.is_related for one in used) and not names_files:
        return [sure[0].location]
    return _best(used) or (_best(sure) if names.is_compound(name) else [])


def _as_member(owners: list[str], name: str, path: str, text: str, declaration: _Spot) -> _Spot | None:
    """Return the declaration if it may belong to the last of `owners`, which is often only a guess."""
    owner, before = owners[-1], declaration.line[: declaration.span.column]
    modules = {paths.name(path).partition(".")[0].casefold(), paths.name(paths.parent(path)).casefold()}
    if re.search(rf"(?i)\b{re.escape(owner)}\b", before):  # It is the receiver, as in Go or C++.
        return declaration
    if not before[:1].isspace() and not before.rstrip().endswith(")"):
        return declaration if owner.casefold() in modules else None
    if _LOCAL.match(before):
        return None
    if usage.declaration(text, owner) or usage.declaration(text, owner[0].upper() + owner[1:]):
        return declaration._replace(is_sure=declaration.is_sure or ":" not in declaration.line)
    if len(owners) > 1 and owners[-2].casefold() in modules:  # It is a variable of that module.
        return declaration
    if owner[0].isupper():
        return declaration._replace(is_sure=False) if names.is_compound(name) else None
    is_imported = any(_IMPORT.match(line) for _, line in usage.occurrences(text, owner))
    return None if is_imported else declaration._replace(is_sure=False)


def _best(candidates: list[_Candidate]) -> list[Location]:
    best = max((one[:-1] for one in candidates), default=None)
    return [one.location for one in candidates if one[:-1] == best][:_MOST_PLACES]


def _declaration(text: str, name: str) -> _Spot | None:
    """Return where a file declares a name, or else has it as a field."""
    declared, fields = list[_Spot](), list[_Spot]()
    for number, line in usage.occurrences(text, name):
        if _COMMENT.match(line):
            continue
        for spots, found in ((declared, names.declarations(line)), (fields, names.fields(line))):
            if (column := next((column for one, column in found if one == name), None)) is not None:
                is_sure = not _LOCAL.match(line) if spots is declared else bool(_NO_KEY.match(line))
                spots.append(_Spot(Span.on(number, column, column + len(name)), line, is_sure))
    return max([*declared, *fields], key=lambda spot: spot.is_sure, default=None)


def _use(text: str, name: str, whole: re.Pattern[str], *, is_word: bool) -> _Spot | None:
    spots = (
        _Spot(Span.on(number, *found.span()), line, not _COMMENT.match(line))
        for number, line in usage.occurrences(text, name)
        for found in whole.finditer(line)
        if not is_word or _is_used_as_a_name(found)
    )
    return max(spots, key=lambda spot: spot.is_sure, default=None)


def _is_used_as_a_name(word: re.Match[str]) -> bool:
    """Return False for a plain word that is part of a comment or a message, or may be a local variable."""
    line = word.string
    if _COMMENT.match(line):
        return False
    if _IMPORT.match(line) and " " not in "".join(_STRING.findall(line)):
        return True
    for string in _STRING.finditer(line):
        if string.start() < word.start() < string.end():
            return string[0][1:-1] == word[0]
    return line.startswith("(", word.end()) or line.endswith(".", 0, word.start()) or not word[0].islower()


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
    return [shortened(line, _LONGEST_SHOWN) for line in textwrap.dedent("\n".join(shown)).split("\n")]


def _head(lines: list[str]) -> Iterator[str]:
    depth = 0
    for line in lines:
        yield line
        if (depth := depth + line.count("(") - line.count(")")) <= 0:
            return
