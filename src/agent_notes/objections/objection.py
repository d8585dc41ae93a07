"""This module turns a candidate into the `Objection` that users and programs get."""

import posixpath
import re
from typing import Literal

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.spelling import command_line
from agent_notes.base.wording import encodable, printable
from agent_notes.documents import note_names
from agent_notes.objections import phrases
from agent_notes.objections.candidates import Candidate
from agent_notes.objections.library import Library
from agent_notes.objections.statements import Role
from agent_notes.retrieval import terms

Kind = Literal["decision", "alternative", "rejection"]

_KINDS: dict[Role, Kind] = {Role.ALTERNATIVE: "alternative", Role.REJECTED_PROPOSAL: "rejection"}
_MAX_GUARDED_LENGTH = 120


class Objection(Struct, frozen=True):
    """A sentence of a note that a changed line goes against, or may."""

    path: str
    """The note's main file."""
    line: int
    end_line: int
    title: str
    sentence: str
    """The note's own words at those lines."""
    firm: bool
    """Whether an exact signal fired. Otherwise only the words are alike."""
    reason: str
    """The words for what the changed line does."""
    file: str
    file_line: int
    verdict: Literal["confirmed", "dismissed"] | None = None
    """The judge's verdict, if there was one."""
    why: str | None = None
    """The judge's words, where it confirmed."""
    kind: Kind = "decision"
    """Whether the sentence is of a decision, of an alternative that lost, or of a rejected note."""
    rejection: str = ""
    """Why the note was rejected, if it was."""
    slug: str = ""
    """The note's name in an allow comment."""
    guard: str | None = None
    """The command that would guard the decision, if the objection is firm."""


def from_candidate(library: Library, candidate: Candidate) -> Objection:
    (note, statement), signal = candidate.entry, candidate.signal
    decision = library.decisions[note]
    return Objection(
        path=encodable(note),
        line=statement.line + 1,
        end_line=statement.last_line + 1,
        title=printable(decision.title),
        sentence=printable(statement.text),
        firm=signal is not None,
        reason=printable(signal.reason) if signal else "has words of this sentence",
        file=encodable(candidate.delta.path),
        file_line=(signal.line if signal else _find_likeliest_line(library, candidate)) + 1,
        kind=_KINDS.get(statement.role, "decision"),
        rejection=printable(decision.rejection),
        slug=encodable(note_names.slug(note)),
        guard=_suggest_guard_command(library, candidate),
    )


def _find_likeliest_line(library: Library, candidate: Candidate) -> int:
    """Return the number of the changed line that shares most with the statement, or 0 if there is none."""
    delta, statement = candidate.delta, candidate.entry.statement
    statement_terms = frozenset(terms.unpack_keys(statement.kept + statement.refused))

    def weigh_shared_terms(text: str) -> tuple[float, float]:
        """Weigh the terms that a line shares with the statement: those that come or go, then all."""
        shared = statement_terms.intersection(phrases.count_terms(text))
        return library.total_weight(shared & delta.changed), library.total_weight(shared)

    lines = [*delta.added, *delta.removed]
    return max(lines, key=lambda line: weigh_shared_terms(line.text)).number if lines else 0


def _suggest_guard_command(library: Library, candidate: Candidate) -> str | None:
    """Return the `an guard add` command for a firm candidate, or None if it has no short code to guard."""
    signal, path = candidate.signal, candidate.delta.edit.old_path or candidate.delta.path
    if not signal:
        return None
    code = (signal.added or signal.removed).rstrip(",;{ \\")
    if not code or len(code) > _MAX_GUARDED_LENGTH:
        return None
    scope = path
    # What no other file has can be kept out of all files of this kind.
    if signal.added and not all(map(library.count_unchanged_files, phrases.count_terms(code))):
        suffix = posixpath.splitext(path)[1]
        scope = f"**/*{suffix}" if suffix and not candidate.delta.is_manifest else f"**/{paths.name(path)}"
    name = paths.name(candidate.entry.note).removesuffix(".md")
    test = "--forbid" if signal.added else "--require"
    # An expression that starts with a dash would be read as an option.
    expression = re.sub(r"^-", "[-]", phrases.build_regex(code))
    return printable(command_line("guard add", name, test, expression, "--in", scope))
