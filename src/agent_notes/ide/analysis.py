"""All that an editor shows for which the whole code must be read. It runs in the process of `worker`."""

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
"""It yields no update where it may be dropped for a newer request, and loses little by that."""


class Analysis:
    def __init__(self, root: str) -> None:
        self._session = Session(root)
        self._vocabulary = Vocabulary(root)
        self._signatures: dict[str, Signature | None] = {}
        self._young: dict[str, Signature] = {}
        self._code: dict[str, bytes | None] = {}
        """The source buffers, as they were for all that is remembered below."""
        self._is_vocabulary_old = True
        self._previews: dict[Condition, Preview] = {}
        self._asked: set[tuple[str, str, bool]] | None = None
        self._verdicts: Verdicts = {}

    def has_disk_changed(self) -> bool:
        """Look at the disk. The session watches the notes and the folders, and this the code's files too."""
        is_changed = self._session.refresh()
        snapshot, signatures, young = self._session.snapshot(), dict[str, Signature | None](), {}
        for path in files.code_files(snapshot):
            with contextlib.suppress(OSError):
                signatures[path] = settled_signature(status := os.stat(snapshot.disk.full(path)))
                if not signatures[path]:  # A change that this misses is found when the file has settled.
                    young[path] = signature_of(status)
        if is_changed or (signatures, young) != (self._signatures, self._young):
            self._signatures, self._young, self._is_vocabulary_old = signatures, young, True
            self._previews, self._asked = {}, None
            self._session.forget_answers()
            return True
        return False

    def stages(self, buffers: Mapping[str, str], *, wants_sources: bool) -> Iterator[Callable[[], Stage]]:
        """Yield the parts of the work, the most urgent first."""
        self._session.hold_only(buffers)
        self.has_disk_changed()
        snapshot = self._session.snapshot()
        if not scope.has_decisions(snapshot):
            return
        code = {path: snapshot.data(path) for path in snapshot.overlay if files.is_code(snapshot, path)}
        if code != self._code:
            self._code, self._previews, self._asked = code, {}, None
        opened = [note for path in buffers if (note := notes.read(snapshot, path))]
        sources = [path for path in code if wants_sources and files.is_source(snapshot, path)]
        yield lambda: self._guards(snapshot)
        yield lambda: self._notice(snapshot)
        if opened:
            yield lambda: self._mentions(snapshot, opened, is_thorough=False)
            yield lambda: self._matches(snapshot, opened)
        yield lambda: self._objections(snapshot, sources)
        if any(map(paths.is_markdown, buffers)) or sources:
            yield lambda: self._names(snapshot)
        yield lambda: self._mentions(snapshot, opened, is_thorough=True)

    def _guards(self, snapshot: Snapshot) -> Stage:
        """A guard counts from its saving. Half typed, it could mark every line of the project."""
        if any(map(_may_guard, snapshot.overlay.values())):
            saved = Snapshot(snapshot.disk, {})
            kept = {
                path: document
                for path, document in snapshot.overlay.items()
                if _conditions(notes.read(snapshot, path)) <= _conditions(notes.read(saved, path))
            }
            if len(kept) < len(snapshot.overlay):
                snapshot = Snapshot(snapshot.disk, kept)
        yield Update(guards=marks.anchored(snapshot, marks.of_guards(snapshot)))

    def _objections(self, snapshot: Snapshot, sources: list[str]) -> Stage:
        change = _change(snapshot)
        found = marks.objections(snapshot, change.edits, change.base, sources)
        yield Update(objections=marks.anchored(snapshot, found))

    def _notice(self, snapshot: Snapshot) -> Stage:
        change = _change(snapshot)
        found = finish(stale.made_by(snapshot, change.edits, change.base))[0] if change.base else []
        number = len({one.note for one in found})
        verb = "names" if number == 1 else "name"
        yield Update(notice=f"{count(number, 'note')} {verb} code that your changes removed" if found else "")

    def _matches(self, snapshot: Snapshot, opened: list[Note]) -> Stage:
        wanted = {condition for note in opened for condition in _conditions(note)}
        for condition in wanted - self._previews.keys():
            self._previews[condition] = yield from preview.try_out(snapshot, condition)
        self._previews = {condition: self._previews[condition] for condition in wanted}
        yield Update(previews=self._previews)

    def _names(self, snapshot: Snapshot) -> Stage:
        if self._is_vocabulary_old:
            before = self._vocabulary.names
            yield from self._vocabulary.renew(snapshot, self._signatures)
            self._is_vocabulary_old = False
            if self._vocabulary.names != before:
                yield Update(names=self._vocabulary.names)

    def _mentions(self, snapshot: Snapshot, opened: list[Note], *, is_thorough: bool) -> Stage:
        """The first pass adds what the work tree has lost. The thorough one may have to read the history."""
        opened = [note for note in opened if stale.is_in_force(snapshot, note.place.path)]
        asked = set()
        for note in opened:
            claimed = set(claims.of(note))
            asked |= {(note.path, quote.text, quote in claimed) for quote in mentions.quotes(note.document)}
        if asked and asked != self._asked:
            change, mains = _change(snapshot), {note.place.path for note in opened}
            # To open a note must not fetch the whole history of a partial clone.
            with_history = is_thorough and not git_objects.promisor(snapshot.root)
            steps = lost_mentions.stale_ones(snapshot, change.edits, mains, with_history=with_history)
            if is_thorough:
                new = lost_mentions.in_new_text(snapshot, change.edits, opened, self._vocabulary)
                if new.keys() - self._verdicts.keys():  # A typo need not wait for the history.
                    self._verdicts = new | self._verdicts
                    yield self._marked(snapshot, opened)
                self._verdicts = new | (yield from steps)
                self._asked = asked
            elif change.edits:
                self._verdicts |= finish(steps)
        yield self._marked(snapshot, opened)

    def _marked(self, snapshot: Snapshot, opened: list[Note]) -> Update:
        found = (finding for note in opened for finding in lost_mentions.findings(note, self._verdicts))
        return Update(mentions=marks.anchored(snapshot, found))


class _Change(NamedTuple):
    base: str | None
    edits: list[FileEdit]


@per_snapshot
def _change(snapshot: Snapshot) -> _Change:
    """Return what a review would look at, with the unsaved text."""
    if not snapshot.checkout.has_git:
        return _Change(None, edits.with_unsaved(snapshot, []))
    try:
        base = report.find_base(snapshot, None)[0]
    except CannotRun:  # The default branch shares no commit with this one, or none that is here.
        base = git.commit_id(snapshot.root, "HEAD")
    return _Change(base, edits.with_unsaved(snapshot, edits.since(snapshot, base)))


def _may_guard(document: Document | None) -> bool:
    return bool(document and paths.is_markdown(document.path) and guard_blocks.may_hold(document.data))


def _conditions(note: Note | None) -> set[Condition]:
    return {one.condition for one in guard.in_note(note)} if note else set()
