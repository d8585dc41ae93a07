"""This module finds the code that a note quotes, for go-to-definition and hover.

Many files may declare one name, and none may be the one that is meant, as with a dependency's function.
So each place is weighed by what else the note says: the files that it names, and the names that it quotes.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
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
from agent_notes.markdown.text import Span, decode_for_search
from agent_notes.source import files, names, usage

_MAX_PLACES = 20
_ENTRY_POINTS = ("readme", "doc", "__init__", "index", "mod", "lib", "main")
_TEST = lazy_regex(r"(?i)(?:^|[/_.-])(?:tests?|specs?|mocks?|fixtures?|testdata)[/_.-]")
_GENERATED = lazy_regex(r"[/_.-](?:gen|generated|pb|templ)[/.]")
_COMMENT_OR_ANNOTATION = lazy_regex(r"\s*(?://|/\*|\*|#|--|@)")
_COMMENT = lazy_regex(r"\s*(?://|/?\*|# |-- )")
_LOCAL = lazy_regex(r"\s+(?:let|const|var)\s")
_IMPORT = lazy_regex(r"""\s*(?:import|from|use|using|require)\b|\s*(?:\w+ )?"[^"]*"$|.*\brequire\(""")
_NOT_LITERAL_KEY = lazy_regex(r"(?!.*,$)|\s*pub\b|.*:\s*(?:[A-Z]\w*(?:<.*>)?|[iuf]\d+|[iu]size|bool),$")
"""In a literal, a key's line ends in a comma. In Rust a field's does too, but it has a type."""
_CALLABLE = lazy_regex(r"\s*(?:[(<\[{]|:?$|\??[:=]?\s*(?:async|func|lambda|\())")
"""This matches what follows the name in the declaration of something that can be called."""
_STRING = lazy_regex(r""""(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|`[^`]*`""")
_MIN_EVIDENCE_FOR_WORD = 4
_MIN_EVIDENCE_FOR_SOLE_DECLARATION = 2
_MAX_EXCERPT_LINES = 12
_MAX_LINE_LENGTH = 200


class _Occurrence(NamedTuple):
    span: Span
    line: str
    is_sure: bool
    """This is false for a local variable, a key in some literal, or a comment."""


class _Candidate(NamedTuple):
    is_related: bool
    is_sure: bool
    is_product: bool
    """This is false for a test or a generated file, unless the note names it."""
    evidence: int
    location: Location


def _code_span_at(document: Document, at: Span) -> Quote | None:
    for quote in mentions.quotes_on_line(document, at.line):
        if quote.span.column - 1 <= at.column <= quote.span.end_column:
            return quote
    return None


def find(snapshot: Snapshot, document: Document, at: Span) -> Steps[list[Location]]:
    """Return the likeliest places of what the code span at the cursor names."""
    if not (quote := _code_span_at(document, at)):
        return []
    subject = Subject(snapshot, document)
    if found := _find_by_path(snapshot, subject, quote, quote.path or ""):
        return found
    parts = len(re.findall(r"\w+", quote.text[: max(0, at.column - quote.span.column) + 1]))
    # On the first part of `store.pack`, which may be only a variable, the whole is the better answer.
    up_to_cursor = quote.names[: max(1, parts)]
    attempts = [quote.names] if up_to_cursor == quote.names else [up_to_cursor, quote.names]
    for asked in attempts:
        if asked and (found := (yield from _find_by_name(snapshot, subject, quote, asked))):
            return found
    return _find_by_path(snapshot, subject, quote, quote.text)


def _find_by_path(snapshot: Snapshot, subject: Subject, quote: Quote, path: str) -> list[Location]:
    """Return the files that a quoted path may mean, of those nearest to the note's subject."""
    matching = tails.ending_in(snapshot, path)
    # A bare word may be the name of a folder, and may be chance.
    if not quote.path and (len(matching) > 1 or (path.isalpha() and path.islower() and path not in matching)):
        matching = [file for file in matching if subject.nearness(file)]
    nearest = max(map(subject.nearness, matching), default=0)
    found = [_locate_in_path(snapshot, quote, file) for file in matching if subject.nearness(file) == nearest]
    return list(filter(None, found))[:_MAX_PLACES]


def _locate_in_path(snapshot: Snapshot, quote: Quote, path: str) -> Location | None:
    """Return where to open `path`: at the quote's line or name, or a folder's entry point, if it has one."""
    if snapshot.is_folder(path):  # An editor opens only files.
        inside = [file for file in tails.files_in(snapshot, path) if not files.is_generated(file)]
        entry_point = min(inside, key=lambda file: _entry_point_rank(path, file), default=None)
        return Location(entry_point, START) if entry_point else None
    if line := re.search(r"(?::|#L)(\d+)", quote.text):
        return Location(path, Span.at(max(0, int(line[1]) - 1)))
    if quote.names and quote.text.partition(":")[2]:
        declared = _find_declaration(decode_for_search(files.read(snapshot, path)), quote.names[-1])
        return Location(path, declared.span if declared else START)
    return Location(path, START)


def _entry_point_rank(folder: str, file: str) -> tuple[int, bool, int, str]:
    """Return a sort key by which the file that a reader of `folder` would open first is the least."""
    stems = (*_ENTRY_POINTS, paths.name(folder).casefold())
    stem = paths.name(file).partition(".")[0].casefold()
    rank = stems.index(stem) if stem in stems else len(stems)
    return file.count("/"), bool(_TEST.search(paths.name(file))), rank, file


def _find_by_name(
    snapshot: Snapshot, subject: Subject, quote: Quote, parts: list[str]
) -> Steps[list[Location]]:
    """Return the likeliest declarations, or else uses, of the name whose dotted parts are `parts`."""
    *owners, name = parts
    whole = re.compile(r"\b" + r"(?:\??\.|::|->|#)".join(map(re.escape, quote.names)) + r"\b")
    if owners and names.is_compound(name) and quote.text.islower():  # A setting, which is spelled in parts.
        whole = re.compile(rf"\b{re.escape(name)}\b")
    # A plain word is in many files by chance, and so needs more to tie a file to the note.
    is_word = not owners and not names.is_compound(name)
    min_evidence = _MIN_EVIDENCE_FOR_WORD if is_word else 1
    is_call = bool(owners) and f"{name}(" in quote.text
    declared, used = list[_Candidate](), list[_Candidate]()
    for holder in usage.search_files(snapshot, name):
        yield None
        if not holder:
            continue
        path, text = holder
        declaration, use = _find_declaration(text, name), _find_use(text, name, whole, is_word=is_word)
        if declaration and is_word and _LOCAL.match(declaration.line):
            declaration = None
        if declaration and is_call and not _CALLABLE.match(declaration.line, declaration.span.end_column):
            declaration = None
        if declaration and owners:
            declaration = _as_member(owners, name, path, text, declaration)
        if spot := declaration or use:
            evidence = subject.evidence(path, text, quote)
            is_related = evidence >= min_evidence or bool(owners and declaration and declaration.is_sure)
            is_product = path in subject.paths or not (_TEST.search(path) or _GENERATED.search(path))
            candidate = _Candidate(is_related, spot.is_sure, is_product, evidence, Location(path, spot.span))
            if declaration:
                declared.append(candidate)
            elif (is_related or len(quote.names) > 1) and (is_product or not is_word):
                used.append(candidate)
    return _choose_locations(name, declared, used, has_owner=bool(owners), has_paths=bool(subject.paths))


def _choose_locations(
    name: str, declared: list[_Candidate], used: list[_Candidate], *, has_owner: bool, has_paths: bool
) -> list[Location]:
    """Return the declarations that are tied to the note, or else such uses, or else a guess."""
    sure = [candidate for candidate in declared if candidate.is_sure]
    # A name of several words that only one file declares is that file's, whatever else the note says.
    if len(sure) == 1 and names.is_compound(name):
        return [sure[0].location]
    related = [candidate for candidate in declared if candidate.is_related]
    # A use of `owner.name` as the note spells it is better than a member whose owner is only a guess.
    if related and not (has_owner and used and not any(candidate.is_sure for candidate in related)):
        return _top_ranked_locations(related)
    if len(sure) == 1 and not has_owner and sure[0].evidence >= _MIN_EVIDENCE_FOR_SOLE_DECLARATION:
        return [sure[0].location]
    has_related_use = any(candidate.is_related for candidate in used)
    if len(sure) == 1 and name.istitle() and not has_related_use and not has_paths:  # The note names no file.
        return [sure[0].location]
    if used:
        return _top_ranked_locations(used)
    return _top_ranked_locations(sure) if names.is_compound(name) else []


def _as_member(
    owners: list[str], name: str, path: str, text: str, declaration: _Occurrence
) -> _Occurrence | None:
    """Return the declaration if it may belong to the last of `owners`, which is often only a guess."""
    owner, before = owners[-1], declaration.line[: declaration.span.column]
    modules = {paths.name(path).partition(".")[0].casefold(), paths.name(paths.parent(path)).casefold()}
    if re.search(rf"(?i)\b{re.escape(owner)}\b", before):  # It is the receiver, as in Go or C++.
        return declaration
    if not before[:1].isspace() and not before.rstrip().endswith(")"):
        return declaration if owner.casefold() in modules else None
    if _LOCAL.match(before):
        return None
    if usage.find_declaration(text, owner) or usage.find_declaration(text, owner[0].upper() + owner[1:]):
        return declaration._replace(is_sure=declaration.is_sure or ":" not in declaration.line)
    if len(owners) > 1 and owners[-2].casefold() in modules:  # It is a variable of that module.
        return declaration
    if owner[0].isupper():
        return declaration._replace(is_sure=False) if names.is_compound(name) else None
    is_imported = any(_IMPORT.match(line) for _, line in usage.occurrences(text, owner))
    return None if is_imported else declaration._replace(is_sure=False)


def _top_ranked_locations(candidates: list[_Candidate]) -> list[Location]:
    best = max((candidate[:-1] for candidate in candidates), default=None)
    return [candidate.location for candidate in candidates if candidate[:-1] == best][:_MAX_PLACES]


def _find_declaration(text: str, name: str) -> _Occurrence | None:
    """Return where `text` declares a name or has it as a field, or None if it does neither."""
    declared, fields = list[_Occurrence](), list[_Occurrence]()
    for number, line in usage.occurrences(text, name):
        if _COMMENT.match(line):
            continue
        for spots, found in ((declared, names.declarations(line)), (fields, names.fields(line))):
            if (column := next((column for word, column in found if word == name), None)) is not None:
                is_sure = not _LOCAL.match(line) if spots is declared else bool(_NOT_LITERAL_KEY.match(line))
                spots.append(_Occurrence(Span.on(number, column, column + len(name)), line, is_sure))
    return max([*declared, *fields], key=lambda spot: spot.is_sure, default=None)


def _find_use(text: str, name: str, whole: re.Pattern[str], *, is_word: bool) -> _Occurrence | None:
    """Return the first match of `whole` on a line with `name`, outside a comment if possible, or None."""
    spots = (
        _Occurrence(Span.on(number, *found.span()), line, not _COMMENT.match(line))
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


def hover(snapshot: Snapshot, places: list[Location]) -> tuple[list[str], list[str]]:
    """Return paragraphs that say where the first place is, and its code. A page is described instead."""
    (path, span), *others = places
    if paths.is_markdown(path):
        return navigation.hover(snapshot, path), []
    more = f", and {count(len(others), 'other place')}" if others else ""
    if span == START:
        return [f"{path}{more}"], []
    return [f"{path}:{span.line + 1}{more}"], _excerpt(snapshot, places[0])


def _excerpt(snapshot: Snapshot, place: Location) -> list[str]:
    """Return a declaration's lines: the comment above it, and its head until the brackets are closed."""
    lines, first = decode_for_search(files.read(snapshot, place.path)).split("\n"), place.span.line
    if first >= len(lines):
        return []
    declared = first
    while first > max(0, declared - _MAX_EXCERPT_LINES) and _COMMENT_OR_ANNOTATION.match(lines[first - 1]):
        first -= 1
    shown = [*lines[first:declared], *_take_until_balanced(lines[declared : declared + _MAX_EXCERPT_LINES])]
    return [shortened(line, _MAX_LINE_LENGTH) for line in textwrap.dedent("\n".join(shown)).split("\n")]


def _take_until_balanced(lines: list[str]) -> Iterator[str]:
    """Yield lines up to and including the first at whose end no parenthesis is left open."""
    depth = 0
    for line in lines:
        yield line
        if (depth := depth + line.count("(") - line.count(")")) <= 0:
            return
