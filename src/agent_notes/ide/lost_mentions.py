"""This module finds the code spans in open notes that name nothing in the code: stale ones and typos."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.drift import claims, stale, upkeep
from agent_notes.drift.blame import StaleQuote
from agent_notes.files.snapshot import Snapshot, committed_files
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.mentions import Quote
from agent_notes.formats.notes.note import Note
from agent_notes.lint.rules import Finding, Fix
from agent_notes.markdown.text import Edit, Span, decode_for_search
from agent_notes.source import files, names, renamed_names, usage
from agent_notes.source.edits import FileEdit
from agent_notes.source.vocabulary import Vocabulary

STALE = "drift/stale-mention"
MISSPELLED = "drift/misspelled"

_MIN_LENGTH_TO_GUESS = 6
_MIN_LENGTH_FOR_TWO_TYPOS = 12


class Verdict(NamedTuple):
    rule: str
    message: str
    replacement: str | None
    """The text to put in place of the whole code span, if one is known."""


Verdicts = dict[tuple[str, str], Verdict]
"""Verdicts are keyed by a note's main file and a code span's text, so they outlast edits to the note."""


def find_stale(
    snapshot: Snapshot, edits: Sequence[FileEdit], main_files: Collection[str], *, with_history: bool
) -> Steps[Verdicts]:
    """Return a verdict for each mention in these notes that `an stale` would report."""
    found, _ = yield from stale.find_all(snapshot, main_files, depth=None if with_history else 0)
    verdicts: Verdicts = {}
    for lost in found:
        if (lost.note, lost.quote.text) not in verdicts:
            renamed = _renamed_text(snapshot, edits, lost)
            verdicts[lost.note, lost.quote.text] = _stale_verdict(lost.quote, renamed, lost.commit)
            yield None
    return verdicts


def _renamed_text(snapshot: Snapshot, edits: Sequence[FileEdit], found: StaleQuote) -> str | None:
    """Return the code span's text with the path or name that replaced the lost one, or None if unknown."""
    if found.renamed_to:
        return upkeep.rewrite_path(snapshot, found)
    if len(found.names) != 1:
        return None
    [old] = found.names
    if found.commit:
        new = renamed_names.in_commit(snapshot, found.commit, old)
    else:
        new = renamed_names.in_edits(edits, old)
    return found.quote.with_name(old, new) if new and not usage.find_absent(snapshot, [new]).names else None


def _stale_verdict(quote: Quote, replacement: str | None, commit: str | None = None) -> Verdict:
    """Return the verdict that a quoted name is gone or has become `replacement`, since `commit`."""
    fate = f"is now `{replacement}`" if replacement else "is gone from the code"
    since = f", since {commit[:10]}" if commit else ""
    return Verdict(STALE, f"`{quote.text}` {fate}{since}", replacement)


def check_uncommitted(
    snapshot: Snapshot, edits: Sequence[FileEdit], open_notes: Iterable[Note], vocabulary: Vocabulary
) -> Verdicts:
    """Return verdicts on the code spans that are not committed, of which the history knows nothing."""
    fresh = [(note.place.path, quote) for note in open_notes for quote in _uncommitted_quotes(note)]
    quoted = {name for _, quote in fresh for name in quote.names if _is_surely_code(name)}
    absent = usage.find_absent(snapshot, quoted).names
    moved = (edit for edit in edits if edit.old_path != edit.new_path)
    moves = {edit.old_path: edit.new_path for edit in moved if edit.old_path}
    verdicts: Verdicts = {}
    for main, quote in fresh:
        verdict = None
        if quote.path and not stale.path_exists(snapshot, main, quote.path):
            verdict = _path_verdict(snapshot, quote, moves)
        if not verdict and (name := next((name for name in quote.names if name in absent), None)):
            verdict = _name_verdict(quote, name, edits, vocabulary)
        if verdict:
            verdicts[main, quote.text] = verdict
    return verdicts


def _uncommitted_quotes(note: Note) -> list[Quote]:
    before = decode_for_search(committed_files(note.snapshot, None, note.path).get(note.path))
    return [quote for quote in mentions.quotes(note.document) if f"`{quote.text}`" not in before]


def _is_surely_code(name: str) -> bool:
    """Return whether `name` is surely a name in some code, and no word of prose."""
    is_like_a_class = name.istitle() and name.isascii() and len(name) >= _MIN_LENGTH_TO_GUESS
    return names.is_compound(name) or is_like_a_class


def _path_verdict(snapshot: Snapshot, quote: Quote, moves: Mapping[str, str | None]) -> Verdict | None:
    """Return a verdict if the quoted path was moved or deleted or looks like a typo, and else None."""
    path = quote.path or ""
    if path in moves:
        new = moves[path]
        return _stale_verdict(quote, new and quote.text.replace(path, new, 1))
    parts = path.count("/") + 1
    known = {above for file in files.code_files(snapshot) for above in paths.upward(file)}
    guess = _correct_typo(path, {"/".join(file.split("/")[-parts:]) for file in known})
    return _misspelled_verdict(path, guess, quote.text.replace(path, guess, 1)) if guess else None


def _name_verdict(
    quote: Quote, name: str, edits: Sequence[FileEdit], vocabulary: Vocabulary
) -> Verdict | None:
    """Return a verdict if `name` was renamed or removed or looks like a typo, and else None."""
    declared = {word for in_file in vocabulary.names.values() for word in in_file.split()}
    new = renamed_names.in_edits(edits, name) or vocabulary.lost.get(name)
    if new or name in vocabulary.lost:
        return _stale_verdict(quote, quote.with_name(name, new) if new else None)
    guess = _correct_typo(name, declared)
    return _misspelled_verdict(name, guess, quote.with_name(name, guess)) if guess else None


def _misspelled_verdict(written: str, guess: str, replacement: str) -> Verdict:
    return Verdict(MISSPELLED, f"`{written}` is not in the code; did you mean `{guess}`?", replacement)


def _correct_typo(written: str, known: Iterable[str]) -> str | None:
    """Return the name in `known` that is a letter or two from `written`, or None."""
    if len(written) < _MIN_LENGTH_TO_GUESS:
        return None
    # The limit is strict, since a proposal names much that only resembles what exists.
    max_typos = 2 if len(written) >= _MIN_LENGTH_FOR_TWO_TYPOS else 1
    folded = written.casefold()
    letters = set(folded)
    similar = (
        name
        for name in known
        if abs(len(name) - len(written)) <= max_typos and len(letters ^ set(name.casefold())) <= 2 * max_typos
    )
    accidental = (name for name in similar if not _differs_on_purpose(folded, name.casefold()))
    scored = ((_count_typos(folded, name.casefold()), name) for name in accidental)
    typos, guess = min(scored, default=(0, None))
    return guess if typos <= max_typos else None


def _differs_on_purpose(first: str, second: str) -> bool:
    """Return whether two names differ in a number, a file's suffix, a plural, or how words are joined."""
    if re.findall(r"[\d_-]|\.\w+$", first) != re.findall(r"[\d_-]|\.\w+$", second):
        return True
    return first != second and re.sub(r"s\b", "", first) == re.sub(r"s\b", "", second)


def _count_typos(first: str, second: str) -> int:
    """Count the letters in which two names differ. Two letters that changed places count once."""
    same = sum(block.size for block in difflib.SequenceMatcher(None, first, second).get_matching_blocks())
    return max(len(first), len(second)) - same


def findings(note: Note, verdicts: Verdicts) -> Iterator[Finding]:
    """Yield a finding for each code span with a verdict. A sentence that tells history is never stale."""
    claimed = set(claims.find_claims(note))
    for quote in mentions.quotes(note.document):
        verdict = verdicts.get((note.place.path, quote.text))
        line = note.document.lines[quote.span.line]
        if not verdict or (quote not in claimed and (verdict.rule == STALE or claims.IGNORE_LINE in line)):
            continue
        end = len(line.rstrip())
        if mentions.open_span_above(note.document, quote.span.line + 1):  # The line ends inside a code span.
            end = len(line) - len(line[quote.span.end_column :].lstrip(" ").lstrip("`"))
        keep = Edit(Span.at(quote.span.line, end), f" {claims.IGNORE_LINE}")
        fix = None
        if verdict.replacement:
            fix = Fix.needs_review(f"Write `{verdict.replacement}`", Edit(quote.span, verdict.replacement))
        yield Finding(
            quote.span,
            verdict.message,
            fix,
            path=note.path,
            rule=verdict.rule,
            severity="info",
            other_fixes=(Fix.needs_review("Keep the mentions on this line as they are", keep),),
        )
