"""This module builds the review: what the work tree does to the decisions, since its base commit."""

from collections.abc import Sequence

from msgspec import Struct, structs

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command, option
from agent_notes.base.steps import Steps
from agent_notes.base.wording import count, encodable, printable
from agent_notes.documents import packages
from agent_notes.drift import nearby, repeats, stale, touched, weakening
from agent_notes.drift.blame import StaleQuote
from agent_notes.drift.nearby import Related
from agent_notes.drift.repeats import Copy, Rejection
from agent_notes.drift.stale import Mention
from agent_notes.drift.touched import NoteChange
from agent_notes.drift.weakening import Weakening
from agent_notes.files import git, git_changes, trunk
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import listing
from agent_notes.guards.breaches import Breach
from agent_notes.objections import judging, objection, search
from agent_notes.objections.judge import Judge
from agent_notes.objections.objection import Objection
from agent_notes.retrieval import queries, results
from agent_notes.source import edits, files
from agent_notes.source.edits import FileEdit


class Review(Struct, frozen=True):
    base: str | None
    """The commit that the work tree was compared with, or None if there is no commit yet."""
    notes: list[NoteChange]
    related: list[Related]
    """The decisions near the changed code, best first. The list is empty unless one of them is strong."""
    stale: list[Mention]
    rejections: list[Rejection]
    unexplained: list[str]
    """The changed files for which the settings require a note, if the change has none about them."""
    advice: list[str] = []
    prefix: str = ""
    """The root's path from the repository's top, with a final slash. Empty where the root is the top."""
    base_name: str | None = None
    """The branch that `base` was found from, whether it was given or taken as the default one."""
    objections: list[Objection] = []
    """The sentences of notes that the change goes against, best first."""
    weakened: list[Weakening] = []
    copies: list[Copy] = []
    candidates: list[Objection] = []
    """The sentences that a judge would be sent, if the caller asked for them."""
    unjudged: list[str] = []
    """The sentences of the advice that say what a judge did not weigh, and why."""

    @property
    def ok(self) -> bool:
        """Whether no mention is stale, no required note is missing, and no objection is confirmed."""
        is_confirmed = any(raised.verdict == "confirmed" for raised in self.objections)
        return not self.stale and not self.unexplained and not is_confirmed


def build_review(
    snapshot: Snapshot,
    ref: str | None,
    *,
    judge: Judge | None = None,
    with_related: bool = True,
    with_candidates: bool = False,
    fork: bool = False,
) -> Steps[Review]:
    """Review the work tree against its merge base with `ref`, or else with the default branch."""
    queries.validate_query(snapshot)
    base, base_name, advice = find_base(snapshot, ref)
    changed = edits.with_unsaved(snapshot, edits.since(snapshot, base))
    before = touched.snapshot_before(snapshot, changed)
    weakened = weakening.find_all(before, snapshot, changed)
    weakened_by_path = {found.path: found.what for found in weakened}
    note_changes = touched.find_note_changes(before, snapshot, changed, weakened_by_path)
    related = (yield from nearby.find_related(snapshot, changed, note_changes, fork)) if with_related else []
    rejections, copies = yield from repeats.find_repeats(snapshot, note_changes, fork=fork)
    lost: list[StaleQuote] = []
    if base:
        lost, doubts = yield from stale.find_caused_by(snapshot, changed, base, fork=fork)
        lost = stale.with_commits(snapshot, lost, base)
        advice += doubts
    unexplained = yield from nearby.files_lacking_note(snapshot, changed, note_changes, fork)
    objections, candidates, unjudged = list[Objection](), list[Objection](), list[str]()
    if any(files.is_code(snapshot, edit.path) for edit in changed):
        answered = touched.rethought_paths(before, snapshot, note_changes)
        searched = yield from search.find_objections(
            snapshot, changed, base, answered, for_judge=bool(judge) or with_candidates, fork=fork
        )
        if judge:
            objections, unjudged, calls = yield from judging.judge_change(snapshot, searched, changed, judge)
            advice += [*calls, *unjudged]
        else:
            objections = [objection.from_candidate(searched.library, hit) for hit in searched.objections]
        if with_candidates:
            candidates = judging.list_sentences_to_judge(snapshot, searched, changed)
    if broken := _breaches_in_changed_files(snapshot, changed):
        places = count(len(broken), "place")
        advice.append(f"The changed files break a guard in {places}, which {command('verify')} lists.")
        guarded = {(encodable(breach.guard.path), encodable(breach.path)) for breach in broken}
        objections = [
            structs.replace(raised, guard=None) if (raised.path, raised.file) in guarded else raised
            for raised in objections
        ]
    remaining_notes = (note.path for note in note_changes if note.change != "deleted")
    advice += results.describe_unreadable(snapshot, remaining_notes)
    advice += packages.advice(snapshot)
    return Review(
        base=base,
        notes=note_changes,
        related=related,
        stale=stale.to_mentions(snapshot, lost),
        rejections=rejections,
        unexplained=unexplained,
        advice=advice,
        prefix=snapshot.checkout.prefix,
        base_name=base_name,
        objections=objections,
        weakened=weakened,
        copies=copies,
        candidates=candidates,
        unjudged=unjudged,
    )


def _breaches_in_changed_files(snapshot: Snapshot, changed: Sequence[FileEdit]) -> list[Breach]:
    """Return the breaches of guards in the changed files, less those that are allowed or frozen."""
    touched_files = {edit.new_path for edit in changed}
    breaches = listing.unallowed_breaches(snapshot)
    return [breach for breach, is_frozen in breaches if breach.path in touched_files and not is_frozen]


def find_base(snapshot: Snapshot, ref: str | None) -> tuple[str | None, str | None, list[str]]:
    """Return the commit to compare with, the name that it was found from, and any advice."""
    root = snapshot.root
    if not snapshot.checkout.has_git:
        reason = git.why_no_repository(root)
        raise CannotRun(f"a review compares with a commit, and git cannot be used here: {reason}")
    if ref:
        return git_changes.merge_base(root, ref), ref, []
    if not (head := git.commit_id(root, "HEAD")):
        return None, None, []
    if default := trunk.find(root):
        commit = default.commit or git_changes.merge_base(root, default.name)
        # A clone of one branch takes that for the default one, whatever it is.
        if commit == head and paths.name(default.name) not in trunk.USUAL_NAMES and git.is_shallow(root):
            advice = (
                f"This clone is shallow, and knows no default branch but {printable(default.name)}, so only "
                "what is not committed is reviewed. Fetch the history, "
                f"and name the base with {option('--base')}."
            )
            return commit, default.name, [advice]
        return commit, default.name, []
    if git.branch(root) in trunk.USUAL_NAMES:
        return head, None, []
    remedy = f"name one with {option('--base')}"
    advice = f"No default branch was found, so only what is not committed is reviewed; {remedy}."
    return head, None, [advice]
