"""The code spans in open notes that name nothing in the code: the stale ones, and the slips of the pen."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.drift import claims, stale, upkeep
from agent_notes.drift.stale import Found
from agent_notes.files.snapshot import Snapshot, committed
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.mentions import Quote
from agent_notes.formats.notes.note import Note
from agent_notes.lint.rules import Finding, Fix
from agent_notes.markdown.text import Edit, Span, searchable
from agent_notes.source import files, names, renamed_names, usage
from agent_notes.source.edits import FileEdit
from agent_notes.source.vocabulary import Vocabulary

STALE, MISSPELLED = "drift/stale-mention", "drift/misspelled"

_SHORTEST_GUESSED = 6
_LONG_ENOUGH_FOR_TWO_SLIPS = 12


class Verdict(NamedTuple):
    rule: str
    message: str
    replacement: str | None
    """For the whole code span."""


Verdicts = dict[tuple[str, str], Verdict]
"""By a note's main file and the text of a code span, so that they outlast edits to the note."""


def stale_ones(
    snapshot: Snapshot, edits: Sequence[FileEdit], mains: Collection[str], *, with_history: bool
) -> Steps[Verdicts]:
    """Return the verdicts of `an stale` on these notes."""
    found, _ = yield from stale.everywhere(snapshot, mains, with_history=with_history)
    verdicts: Verdicts = {}
    for one in found:
        if (one.note, one.quote.text) not in verdicts:
            verdicts[one.note, one.quote.text] = _gone(
                one.quote, _successor(snapshot, edits, one), one.commit
            )
            yield None
    return verdicts


def _successor(snapshot: Snapshot, edits: Sequence[FileEdit], found: Found) -> str | None:
    """Return the code span's text with the new path or name."""
    if found.renamed_to:
        return upkeep.respelled(snapshot, found)
    if len(found.names) != 1:
        return None
    [old] = found.names
    new = (
        renamed_names.in_commit(snapshot, found.commit, old)
        if found.commit
        else renamed_names.in_edits(edits, old)
    )
    return found.quote.with_name(old, new) if new and not usage.absent(snapshot, [new]).names else None


def _gone(quote: Quote, replacement: str | None, commit: str | None = None) -> Verdict:
    fate = f"is now `{replacement}`" if replacement else "is gone from the code"
    since = f", since {commit[:10]}" if commit else ""
    return Verdict(STALE, f"`{quote.text}` {fate}{since}", replacement)


def in_new_text(
    snapshot: Snapshot, edits: Sequence[FileEdit], opened: Iterable[Note], vocabulary: Vocabulary
) -> Verdicts:
    """Return verdicts on the code spans that are not committed, of which the history knows nothing."""
    fresh = [(note.place.path, quote) for note in opened for quote in _uncommitted(note)]
    absent = usage.absent(
        snapshot, {name for _, quote in fresh for name in quote.names if _is_distinct(name)}
    ).names
    moves = {
        edit.old_path: edit.new_path for edit in edits if edit.old_path and edit.old_path != edit.new_path
    }
    verdicts: Verdicts = {}
    for main, quote in fresh:
        verdict = None
        if quote.path and not stale.exists(snapshot, main, quote.path):
            verdict = _on_path(snapshot, quote, moves)
        if not verdict and (name := next(filter(absent.__contains__, quote.names), None)):
            verdict = _on_name(quote, name, edits, vocabulary)
        if verdict:
            verdicts[main, quote.text] = verdict
    return verdicts


def _uncommitted(note: Note) -> list[Quote]:
    before = searchable(committed(note.snapshot, None, note.path).get(note.path))
    return [quote for quote in mentions.quotes(note.document) if f"`{quote.text}`" not in before]


def _is_distinct(name: str) -> bool:
    """Return whether it is surely a name in some code, and no word of prose."""
    return names.is_compound(name) or (name.istitle() and name.isascii() and len(name) >= _SHORTEST_GUESSED)


def _on_path(snapshot: Snapshot, quote: Quote, moves: Mapping[str, str | None]) -> Verdict | None:
    path = quote.path or ""
    if path in moves:
        new = moves[path]
        return _gone(quote, new and quote.text.replace(path, new, 1))
    parts = path.count("/") + 1
    known = {above for file in files.code_files(snapshot) for above in paths.upward(file)}
    guess = _slip_for(path, {"/".join(file.split("/")[-parts:]) for file in known})
    return _misspelled(path, guess, quote.text.replace(path, guess, 1)) if guess else None


def _on_name(quote: Quote, name: str, edits: Sequence[FileEdit], vocabulary: Vocabulary) -> Verdict | None:
    declared = {one for own in vocabulary.names.values() for one in own.split()}
    new = renamed_names.in_edits(edits, name) or vocabulary.lost.get(name)
    if new or name in vocabulary.lost:
        return _gone(quote, quote.with_name(name, new) if new else None)
    guess = _slip_for(name, declared)
    return _misspelled(name, guess, quote.with_name(name, guess)) if guess else None


def _misspelled(written: str, guess: str, replacement: str) -> Verdict:
    return Verdict(MISSPELLED, f"`{written}` is not in the code; did you mean `{guess}`?", replacement)


def _slip_for(written: str, known: Iterable[str]) -> str | None:
    """Return what is a letter or two away. A proposal names much that is only like what exists."""
    if len(written) < _SHORTEST_GUESSED:
        return None
    most, folded = 2 if len(written) >= _LONG_ENOUGH_FOR_TWO_SLIPS else 1, written.casefold()
    letters = set(folded)
    alike = (
        one
        for one in known
        if abs(len(one) - len(written)) <= most and len(letters ^ set(one.casefold())) <= 2 * most
    )
    slipped = (one for one in alike if not _differs_on_purpose(folded, one.casefold()))
    slips, guess = min(((_slips(folded, one.casefold()), one) for one in slipped), default=(0, None))
    return guess if slips <= most else None


def _differs_on_purpose(first: str, second: str) -> bool:
    """Return whether they differ in a number, a file's suffix, a plural, or the style of joining words."""
    if re.findall(r"[\d_-]|\.\w+$", first) != re.findall(r"[\d_-]|\.\w+$", second):
        return True
    return first != second and re.sub(r"s\b", "", first) == re.sub(r"s\b", "", second)


def _slips(first: str, second: str) -> int:
    """Count the letters that differ. Two that changed places count once."""
    same = sum(block.size for block in difflib.SequenceMatcher(None, first, second).get_matching_blocks())
    return max(len(first), len(second)) - same


def findings(note: Note, verdicts: Verdicts) -> Iterator[Finding]:
    """Place the verdicts in one language of a note. A sentence that tells history is never stale."""
    claimed = set(claims.of(note))
    for quote in mentions.quotes(note.document):
        verdict = verdicts.get((note.place.path, quote.text))
        line = note.document.lines[quote.span.line]
        if not verdict or (quote not in claimed and (verdict.rule == STALE or claims.IGNORE_LINE in line)):
            continue
        end = len(line.rstrip())
        if mentions.open_above(note.document, quote.span.line + 1):  # The line ends inside a code span.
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
