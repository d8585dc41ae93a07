"""This module finds what an agent's own edits go against or break, after each edit and at the stop."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from agent_notes.agent import authorship, errors
from agent_notes.agent.authorship import Work
from agent_notes.agent.marks import Mark
from agent_notes.base import paths
from agent_notes.base.steps import finish
from agent_notes.base.wording import encodable, printable
from agent_notes.drift import review_text, stale, touched, weakening
from agent_notes.drift.blame import StaleQuote
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding, fingerprint
from agent_notes.lint.violation import format_violation, to_violations
from agent_notes.objections import objection, search
from agent_notes.objections.objection import Objection
from agent_notes.source import files
from agent_notes.source.edits import FileEdit

Kind = Literal["breach", "weakening", "objection", "question", "error", "stale"]


class Problem(NamedTuple):
    kind: Kind
    key: str
    """A fingerprint by which the problem is recognized again, even if its line has moved."""
    path: str
    text: str
    source: Objection | None = None

    @property
    def needs_an_answer(self) -> bool:
        """Whether the problem holds up a stop even if the agent was told of it before."""
        # A soft objection may be beside the point, and the user may have asked for a weakening.
        return self.kind not in ("question", "weakening")


def find_in_edit(snapshot: Snapshot, mark: Mark, written: Collection[str]) -> list[Problem]:
    """Return the guards that the agent's edits to these files break or weaken, and the objections to them."""
    work = mark.work(snapshot)
    edits = [edit for edit in work.own if not {edit.old_path, edit.new_path}.isdisjoint(written)]
    breaches = errors.breaches_in(snapshot, work, mark.survey, written)
    edited = {*written, *(edit.path for edit in edits)}
    objections = _objection_problems(snapshot, mark, work, breaches.values(), edited)
    return [*_error_problems(breaches), *_weakening_problems(snapshot, edits), *objections]


def find_in_turn(snapshot: Snapshot, mark: Mark, theirs: Collection[str], *, workers: bool) -> list[Problem]:
    """Return the problems that the edits since the mark have left, the gravest first.

    `theirs` has the files that other agents wrote, which are left out.
    """
    work = mark.work(snapshot)
    if any(edit.path in theirs for edit in work.own):
        work = work._replace(own=[edit for edit in work.own if edit.path not in theirs], is_shared=True)
    caused = errors.find_caused(snapshot, work, mark.survey, workers=workers)
    broken = list(_error_problems(caused))
    return [
        *(problem for problem in broken if problem.kind == "breach"),
        *_weakening_problems(snapshot, work.own),
        *_objection_problems(snapshot, mark, work, caused.values(), None, fork=workers),
        *(problem for problem in broken if problem.kind == "error"),
        *_stale_problems(snapshot, mark, work),
    ]


def ways_to_answer(problems: Sequence[Problem]) -> list[str]:
    """Return a sentence of advice for each kind of problem among these that has one."""
    kinds, ways = {problem.kind for problem in problems}, []
    if "breach" in kinds:
        ways.append(
            "To mend a guard, change the code. Ask your user before you weaken one, whether by editing its "
            "note, by an `an: allow` comment, or in the baseline or the settings."
        )
    if "weakening" in kinds:
        ways.append("Ask your user before you weaken a guard. Unless they have agreed, undo that and ask.")
    if first := next((problem.source for problem in problems if problem.source), None):
        ways.append(
            "To answer an objection, change the code. If the decision is to change, tell your user, and edit "
            f"its note or replace it, as with {review_text.supersede_command(first)}. "
            f"For one exception, add a comment such as `an: allow {first.slug} REASON`."
        )
    if "question" in kinds:
        ways.append("A question only means that the words are alike. If it is beside the point, go on.")
    return ways


def _error_problems(findings: dict[bytes, Finding]) -> Iterator[Problem]:
    for key, finding in findings.items():
        kind: Kind = "breach" if errors.is_breach(finding) else "error"
        yield Problem(kind, fingerprint(key), finding.path, format_violation(to_violations([finding])[0]))


def _weakening_problems(snapshot: Snapshot, edits: Sequence[FileEdit]) -> Iterator[Problem]:
    """Yield a problem for each way in which the edits loosen a guard."""
    if not edits:
        return
    seen = Counter[tuple[str, str]]()
    for found in weakening.find_for_guards(touched.snapshot_before(snapshot, edits), snapshot, edits):
        seen[found.path, found.what] += 1
        key = fingerprint(found.path, found.what, seen[found.path, found.what])
        yield Problem("weakening", key, found.path, f"{printable(found.path)}:{found.line} {found.what}")


def _objection_problems(
    snapshot: Snapshot,
    mark: Mark,
    work: Work,
    findings: Iterable[Finding],
    only: Collection[str] | None,
    *,
    fork: bool = False,
) -> list[Problem]:
    """Return the objections to the agent's edits, firm ones first, except those that `findings` repeat.

    If `only` is given, only the edits to those files count.
    """
    if not any(files.is_code(snapshot, edit.path) and (not only or edit.path in only) for edit in work.own):
        return []
    before = touched.snapshot_before(snapshot, work.own)
    changes = touched.find_note_changes(before, snapshot, work.own, {})
    answered = touched.rethought_paths(before, snapshot, changes)
    searched = finish(search.find_objections(snapshot, work.own, work.base, answered, only=only, fork=fork))
    raised = [objection.from_candidate(searched.library, hit) for hit in searched.objections]
    added = {note.path for note in changes if note.change == "added"}
    raised += _objections_of_new_notes(snapshot, mark, work, added, only)
    breaches = list(filter(errors.is_breach, findings))
    raised = [new for new in raised if not any(_is_repeated_by_breach(new, breach) for breach in breaches)]
    raised.sort(key=lambda new: not new.firm)
    # A question adds little to what the same note has already said.
    return [
        _as_problem(new)
        for index, new in enumerate(raised)
        if new.firm or all(earlier.path != new.path for earlier in raised[:index])
    ]


def _is_repeated_by_breach(raised: Objection, breach: Finding) -> bool:
    """Return whether a breach of the same note's guard in the same file says what the objection says."""
    guard = breach.related
    if not guard or (raised.path, raised.file) != (encodable(guard.path), encodable(breach.path)):
        return False
    return raised.file_line == breach.span.line + 1 or raised.sentence in guard.message


def _objections_of_new_notes(
    snapshot: Snapshot, mark: Mark, work: Work, added: Collection[str], only: Collection[str] | None
) -> Iterator[Objection]:
    """Yield the objections of the agent's own notes to what it has added since it wrote them.

    A note that is written first often names the code that its change then removes, so no removal counts.
    """
    for draft in mark.drafts:
        notes = set(draft.unchanged_notes(snapshot)).intersection(added)
        if notes and (later := authorship.subtract_traces(snapshot, work.own, draft.earlier)):
            found = finish(search.find_objections(snapshot, later, None, (), only=only))
            for candidate in found.objections:
                if candidate.entry.note in notes and candidate.signal and candidate.signal.added:
                    yield objection.from_candidate(found.library, candidate)


def _as_problem(raised: Objection) -> Problem:
    lines = [review_text.format_objection_lead(raised), raised.sentence, *review_text.rejection_lines(raised)]
    lines.append(f"({printable(raised.path)}:{raised.line})")
    # The count of lines in an undone commit grows with each edit, and is the same objection still.
    reason = "".join(filter(str.isalpha, raised.reason))
    key = fingerprint(paths.name(raised.path), raised.sentence, raised.file, reason)
    return Problem("objection" if raised.firm else "question", key, raised.file, " ".join(lines), raised)


def _stale_problems(snapshot: Snapshot, mark: Mark, work: Work) -> list[Problem]:
    """Return a problem for each mention that the agent's edits made stale, in older notes or in its own."""
    found: list[StaleQuote] = []
    if work.base and work.own:
        found += finish(stale.find_caused_by(snapshot, work.own, work.base))[0]
    for draft in mark.drafts:
        unfounded = stale.find_unfounded(snapshot, draft.unchanged_notes(snapshot))
        new = (lost for lost in unfounded if fingerprint(lost.quote.text) not in draft.unfounded)
        found += (lost for lost in new if not work.is_shared or _removes_mentioned(work.own, lost))
    problems: dict[tuple[str, int], Problem] = {}
    for mention in stale.to_mentions(snapshot, found):
        item, key = review_text.mention_item(mention), fingerprint(paths.name(mention.path), mention.mention)
        text = printable(f"{item.place}: {item.text}")
        problems.setdefault((key, mention.line), Problem("stale", key, mention.path, text))
    return list(problems.values())


def _removes_mentioned(edits: Sequence[FileEdit], lost: StaleQuote) -> bool:
    """Return whether these edits, and not a pull, remove the path or the name that a note mentions."""
    gone = [edit.old_path for edit in edits if edit.old_path and edit.old_path != edit.new_path]
    if lost.quote.path and any(lost.quote.path in path for path in gone):
        return True
    return any(name in edit.removed for edit in edits for name in lost.names)
