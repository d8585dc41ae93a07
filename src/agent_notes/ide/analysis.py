"""This module works out what an editor shows that needs the whole code. It runs in the worker process."""

import contextlib
import os
from collections.abc import Callable, Generator, Iterator, Mapping
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.steps import Advance, finish
from agent_notes.base.wording import count
from agent_notes.documents import scope
from agent_notes.drift import claims, report, stale
from agent_notes.files import git, git_objects
from agent_notes.files.disk import Signature, settled_signature, signature_of
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import guard_blocks, mentions
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.guards import guard, preview
from agent_notes.guards.guard import Condition
from agent_notes.guards.preview import Preview
from agent_notes.ide import lost_mentions, marks
from agent_notes.ide.lost_mentions import Verdicts
from agent_notes.ide.session import Session
from agent_notes.ide.updates import Update
from agent_notes.source import edits, files
from agent_notes.source.edits import FileEdit
from agent_notes.source.vocabulary import Vocabulary

Stage = Generator[Update | Advance | None, None, None]
"""A part of the analysis. Where it yields anything but an `Update`, it can be dropped at little cost."""


class Analysis:
    """An `Analysis` checks a project's notes against its code, and keeps its results between requests."""

    def __init__(self, root: str) -> None:
        self._session = Session(root)
        self._vocabulary = Vocabulary(root)
        self._signatures: dict[str, Signature | None] = {}
        self._unsettled: dict[str, Signature] = {}
        self._source_buffers: dict[str, bytes | None] = {}
        """The text of the open source files from which the results below were worked out."""
        self._is_vocabulary_old = True
        self._previews: dict[Condition, Preview] = {}
        self._judged_quotes: set[tuple[str, str, bool]] | None = None
        self._verdicts: Verdicts = {}

    def has_disk_changed(self) -> bool:
        """Catch up with the disk, and return whether it has changed. If so, drop the old results."""
        is_changed = self._session.refresh()
        snapshot, signatures, unsettled = self._session.snapshot(), dict[str, Signature | None](), {}
        for path in files.code_files(snapshot):
            with contextlib.suppress(OSError):
                signatures[path] = settled_signature(status := os.stat(snapshot.disk.absolute_path(path)))
                if not signatures[path]:  # A change that this misses is found when the file has settled.
                    unsettled[path] = signature_of(status)
        if is_changed or (signatures, unsettled) != (self._signatures, self._unsettled):
            self._signatures, self._unsettled, self._is_vocabulary_old = signatures, unsettled, True
            self._previews, self._judged_quotes = {}, None
            self._session.clear_memo()
            return True
        return False

    def stages(self, buffers: Mapping[str, str], *, wants_sources: bool) -> Iterator[Callable[[], Stage]]:
        """Take `buffers` as the open files, and yield a function for each stage, the most urgent first."""
        self._session.replace_buffers(buffers)
        self.has_disk_changed()
        snapshot = self._session.snapshot()
        if not scope.has_decisions(snapshot):
            return
        code = {path: snapshot.data(path) for path in snapshot.overlay if files.is_code(snapshot, path)}
        if code != self._source_buffers:
            self._source_buffers, self._previews, self._judged_quotes = code, {}, None
        open_notes = [note for path in buffers if (note := notes.read(snapshot, path))]
        sources = [path for path in code if wants_sources and files.is_source(snapshot, path)]
        yield lambda: self._check_guards(snapshot)
        yield lambda: self._count_stale_notes(snapshot)
        if open_notes:
            yield lambda: self._check_mentions(snapshot, open_notes, is_thorough=False)
            yield lambda: self._preview_guards(snapshot, open_notes)
        yield lambda: self._find_objections(snapshot, sources)
        if any(map(paths.is_markdown, buffers)) or sources:
            yield lambda: self._renew_vocabulary(snapshot)
        yield lambda: self._check_mentions(snapshot, open_notes, is_thorough=True)

    def _check_guards(self, snapshot: Snapshot) -> Stage:
        """Yield an update with the findings of saved guards only, as a half-typed one may mark every line."""
        if any(map(_may_hold_guard, snapshot.overlay.values())):
            saved = Snapshot(snapshot.disk, {})
            kept = {
                path: document
                for path, document in snapshot.overlay.items()
                if _guard_conditions(notes.read(snapshot, path)) <= _guard_conditions(notes.read(saved, path))
            }
            if len(kept) < len(snapshot.overlay):
                snapshot = Snapshot(snapshot.disk, kept)
        yield Update(guards=marks.anchor_to_lines(snapshot, marks.guard_findings(snapshot)))

    def _find_objections(self, snapshot: Snapshot, sources: list[str]) -> Stage:
        change = _find_change(snapshot)
        found = marks.objection_findings(snapshot, change.edits, change.base, sources)
        yield Update(objections=marks.anchor_to_lines(snapshot, found))

    def _count_stale_notes(self, snapshot: Snapshot) -> Stage:
        """Yield an update whose notice says how many notes name code that the user's changes removed."""
        change = _find_change(snapshot)
        found = finish(stale.find_caused_by(snapshot, change.edits, change.base))[0] if change.base else []
        number = len({mention.note for mention in found})
        verb = "names" if number == 1 else "name"
        yield Update(notice=f"{count(number, 'note')} {verb} code that your changes removed" if found else "")

    def _preview_guards(self, snapshot: Snapshot, open_notes: list[Note]) -> Stage:
        """Try out the guards of the open notes against the code, and yield their previews as an update."""
        wanted = {condition for note in open_notes for condition in _guard_conditions(note)}
        for condition in wanted - self._previews.keys():
            self._previews[condition] = yield from preview.try_out(snapshot, condition)
        self._previews = {condition: self._previews[condition] for condition in wanted}
        yield Update(previews=self._previews)

    def _renew_vocabulary(self, snapshot: Snapshot) -> Stage:
        """Read the code's names again if files have changed, and yield an update if they differ."""
        if self._is_vocabulary_old:
            before = self._vocabulary.names
            yield from self._vocabulary.renew(snapshot, self._signatures)
            self._is_vocabulary_old = False
            if self._vocabulary.names != before:
                yield Update(names=self._vocabulary.names)

    def _check_mentions(self, snapshot: Snapshot, open_notes: list[Note], *, is_thorough: bool) -> Stage:
        """Yield updates that mark the stale and misspelled code spans in the open notes.

        The quick pass adds only what the work tree has lost. The thorough one may have to read the history.
        """
        open_notes = [note for note in open_notes if stale.can_go_stale(snapshot, note.place.path)]
        quotes = set()
        for note in open_notes:
            claimed = set(claims.find_claims(note))
            quotes |= {(note.path, quote.text, quote in claimed) for quote in mentions.quotes(note.document)}
        if quotes and quotes != self._judged_quotes:
            changed = _find_change(snapshot).edits
            main_files = {note.place.path for note in open_notes}
            # To open a note must not fetch the whole history of a partial clone.
            with_history = is_thorough and not git_objects.promisor(snapshot.root)
            steps = lost_mentions.find_stale(snapshot, changed, main_files, with_history=with_history)
            if is_thorough:
                uncommitted = lost_mentions.check_uncommitted(snapshot, changed, open_notes, self._vocabulary)
                if uncommitted.keys() - self._verdicts.keys():  # A typo need not wait for the history.
                    self._verdicts = uncommitted | self._verdicts
                    yield self._build_mentions_update(snapshot, open_notes)
                self._verdicts = uncommitted | (yield from steps)
                self._judged_quotes = quotes
            elif changed:
                self._verdicts |= finish(steps)
        yield self._build_mentions_update(snapshot, open_notes)

    def _build_mentions_update(self, snapshot: Snapshot, open_notes: list[Note]) -> Update:
        found = (finding for note in open_notes for finding in lost_mentions.findings(note, self._verdicts))
        return Update(mentions=marks.anchor_to_lines(snapshot, found))


class _Change(NamedTuple):
    base: str | None
    edits: list[FileEdit]


@per_snapshot
def _find_change(snapshot: Snapshot) -> _Change:
    """Return the base commit and the edits since it that a review would look at, unsaved text included."""
    if not snapshot.checkout.has_git:
        return _Change(None, edits.with_unsaved(snapshot, []))
    try:
        base = report.find_base(snapshot, None)[0]
    except CannotRun:  # The default branch shares no commit with this one, or none that is here.
        base = git.commit_id(snapshot.root, "HEAD")
    return _Change(base, edits.with_unsaved(snapshot, edits.since(snapshot, base)))


def _may_hold_guard(document: Document | None) -> bool:
    return bool(document and paths.is_markdown(document.path) and guard_blocks.may_hold_guard(document.data))


def _guard_conditions(note: Note | None) -> set[Condition]:
    return {block.condition for block in guard.in_note(note)} if note else set()
