"""What the work tree does to the decisions, since the commit that it builds on."""

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct, field, structs

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.steps import Steps
from agent_notes.base.wording import encodable
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import packages
from agent_notes.drift import stale, touched
from agent_notes.drift.stale import Mention
from agent_notes.drift.touched import NoteChange
from agent_notes.files import git, git_changes, trunk
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.retrieval import hints, nearness, queries, ranking, reasons, results, subjects
from agent_notes.retrieval.results import Result
from agent_notes.source import edits, files
from agent_notes.source.edits import FileEdit

_MOST_RELATED = 5
_MOST_PROPOSALS = 10
"""A change with more new proposals than this is an import, whose ideas are not new."""


class Related(Result, frozen=True):
    """A decision near the changed code."""

    files: list[str] = field(default_factory=list)
    """The changed files that it is about."""
    updated: bool = False
    """Whether the change edits it too."""


class Rejection(Result, frozen=True):
    proposal: str = ""
    """The new proposal that it is near."""


class Review(Struct, frozen=True):
    base: str | None
    """The commit that was compared with. None before the first."""
    notes: list[NoteChange]
    related: list[Related]
    """Best first. Empty unless one of them is strong."""
    stale: list[Mention]
    rejections: list[Rejection]
    unexplained: list[str]
    """The changed files for which the settings require a note, if the change has none."""
    advice: list[str] = []
    prefix: str = ""
    """The root's path from the repository's top, with a final slash. Empty where the root is the top."""
    base_name: str | None = None
    """The branch that `base` was found from, whether it was given or taken as the default one."""

    @property
    def ok(self) -> bool:
        """Whether it leaves no mention stale, and has any note that is required."""
        return not self.stale and not self.unexplained


def of(snapshot: Snapshot, ref: str | None, *, fork: bool = False) -> Steps[Review]:
    queries.check(snapshot)
    base, base_name, advice = _base(snapshot, ref)
    changed = edits.since(snapshot, base)
    own = touched.notes_in(snapshot, changed)
    related = yield from _related(snapshot, changed, own, fork)
    rejections = yield from _rejections(snapshot, own, fork)
    lost: list[stale.Found] = []
    if base:
        lost, doubts = yield from stale.made_by(snapshot, changed, base)
        lost = stale.with_commits(snapshot, lost, base)
        advice += doubts
    advice += results.unread(snapshot, (note.path for note in own if note.change != "deleted"))
    advice += packages.advice(snapshot)
    mentions = stale.mentions_of(lost)
    unexplained = _unexplained(snapshot, changed, own)
    return Review(
        base, own, related, mentions, rejections, unexplained, advice, snapshot.checkout.prefix, base_name
    )


def _base(snapshot: Snapshot, ref: str | None) -> tuple[str | None, str | None, list[str]]:
    """Return the commit to compare with, the name that it was found from, and any advice."""
    root = snapshot.root
    if not snapshot.checkout.has_git:
        raise CannotRun(f"a review compares with a commit, and git cannot be used here: {git.refusal(root)}")
    if ref:
        return git_changes.merge_base(root, ref), ref, []
    if not (head := git.commit_id(root, "HEAD")):
        return None, None, []
    if found := trunk.find(root):
        return found.commit or git_changes.merge_base(root, found.name), found.name, []
    if git.branch(root) in trunk.USUAL_NAMES:
        return head, None, []
    advice = "No default branch was found, so only what is not committed is reviewed; name one with --base."
    return head, None, [advice]


def _related(
    snapshot: Snapshot, changed: Sequence[FileEdit], own: list[NoteChange], fork: bool
) -> Steps[list[Related]]:
    code = [
        edit
        for edit in changed
        if files.is_code(snapshot, edit.path)
        and not files.is_generated(edit.path)
        and (edit.added or edit.removed or edit.old_path != edit.new_path)
    ]
    if not code:
        return []
    ranked = yield from nearness.ranked(
        snapshot, subjects.of_change(snapshot, code), ranking.ACTIVE, fork=fork
    )
    # Certain evidence is not lost behind a list of guesses.
    leaders = ranked[:_MOST_RELATED]
    if not any(near.is_strong for near in leaders):
        strong = [near for near in ranked if near.is_strong][:1]
        leaders = [*leaders[:-1], *strong] if strong else []
    concerned = {encodable(near.place.path): list(map(encodable, near.files)) for near in leaders}
    updated = {note.path for note in own if not note.links_only}
    return [
        Related(
            **structs.asdict(result), files=concerned.get(result.path, []), updated=result.path in updated
        )
        for result in reasons.as_results(snapshot, leaders)
    ]


def _rejections(snapshot: Snapshot, own: list[NoteChange], fork: bool) -> Steps[list[Rejection]]:
    added = (notes.read(snapshot, note.path) for note in own if note.change == "added")
    proposals = (note for note in added if note and note.lifecycle is Lifecycle.PROPOSED)
    found = []
    for proposal in islice(proposals, _MOST_PROPOSALS):
        hits = yield from hints.nearest(proposal, fork=fork)
        for result in queries.as_rejections(snapshot, hits):
            found.append(Rejection(**structs.asdict(result), proposal=encodable(proposal.path)))
    return found


def _unexplained(snapshot: Snapshot, changed: Sequence[FileEdit], own: list[NoteChange]) -> list[str]:
    if any(note.change not in ("deleted", "moved") and not note.links_only for note in own):
        return []
    guarded = paths.matcher(snapshot.settings.review.require_note).match
    return [
        encodable(edit.path) for edit in changed if guarded(edit.path) or guarded(edit.old_path or edit.path)
    ]
