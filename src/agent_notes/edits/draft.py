"""This module builds a `Change` step by step, and adds the repairs that every change needs."""

import re
from collections.abc import Iterable, Mapping

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.wording import encodable
from agent_notes.documents import companions, decision_records, packages, pairs, seals
from agent_notes.edits import emptied, exposure, leftovers, repair, words
from agent_notes.edits.change import Change, FileChange, FilesToCheck, Remarks
from agent_notes.edits.relocation import Relocation
from agent_notes.files import confinement, git_objects
from agent_notes.files.disk import EntryKind
from agent_notes.files.document import Document, Unreadable
from agent_notes.files.snapshot import PRIVATE, Snapshot
from agent_notes.lint import baseline
from agent_notes.lint.rules import Finding
from agent_notes.markdown import text
from agent_notes.markdown.text import Edit

_MAX_NAME_BYTES = 255
_MAX_CARRIED_BYTES = 256 * 1024


class Draft:
    """A `Draft` collects writes, moves and deletions in memory, and `finish` turns them into a `Change`.

    Name files by the paths that they have before the change. After `settle`, use their new paths.
    A write that would lose a word of the file is refused, unless it announces that word as replaced.
    """

    def __init__(self, base: Snapshot) -> None:
        self.base = base
        self.relocation = Relocation()
        self.review: list[Finding] = []
        self.moved_by_user: set[str] = set()
        """Files and folders that the user is moving in an editor, which this change only follows."""
        self.resolved: set[str] = set()
        """Files whose conflict markers this change resolves, or knows to be only quoted."""
        self.kept: list[str] = []
        self.advice: list[str] = []
        self.cautions: list[str] = []
        self.proofread: list[str] = []
        self.imported: set[str] = set()
        self._snapshot = base
        self._pending: dict[str, bytes | None] = {}
        self._written: dict[str, bytes | None] = {}
        self._origins: dict[str, str] = {}
        self._folders: list[tuple[str, str | None]] = []
        self._executable: set[str] = set()
        self._claimed: set[str] = set()
        self._reworded: set[str] = set()
        self._copies: dict[str, dict[str, str]] = {}
        self._settled = False

    @property
    def snapshot(self) -> Snapshot:
        """Return the project as it is after the steps so far. Moves show only after `settle`."""
        if self._pending:
            self._snapshot, self._pending = self._snapshot.after(self._pending), {}
        return self._snapshot

    def write(self, path: str, data: bytes, *, replacing: str = "", mechanical: bool = False) -> None:
        """Plan a file's content, or refuse if that loses words that are not in `replacing`.

        A symlink is written through, and stays a symlink. A `mechanical` write keeps a pair in sync.
        """
        real = self._check_writable(path)
        before = self._pending[real] if real in self._pending else self._snapshot.data(real)
        if before and (lost := words.find_lost(before, data, replacing)):
            raise Refused(f"this would lose words from {path}, such as `{lost[0]}`; make the change by hand")
        self._stage_write(real, data, mechanical)

    def replace(self, path: str, data: bytes, *, executable: bool = False) -> None:
        """Plan a file's content, even if words are lost: it is generated, or the user asked for that."""
        real = self._check_writable(path)
        self._stage_write(real, data, mechanical=False)
        if executable:
            self._executable.add(real)

    def _stage_write(self, real: str, data: bytes, mechanical: bool) -> None:
        """Record a file's new content. Unless that is `mechanical`, the file counts as reworded."""
        if not mechanical and data != self.base.data(real):
            self._reworded.add(real)
        self._pending[real] = self._written[real] = data

    def record_copy(self, source: str, destination: str) -> None:
        """Record that text is copied between two files. `finish` refuses if git ignores only `source`."""
        self._copies.setdefault(destination, {})[source] = destination

    def create(self, path: str, content: str) -> None:
        self._claim_new_path(path)
        self.write(path, text.encode(content))

    def edit(
        self, path: str, edits: Iterable[Edit], *, replacing: str = "", mechanical: bool = False
    ) -> None:
        data = text.apply(self.require_document(path).data, edits)
        self.write(path, data, replacing=replacing, mechanical=mechanical)

    def overwrite(self, path: str, edits: Iterable[Edit]) -> None:
        """Apply edits like `edit`, but let them drop the words that they cover, as in a field or an index."""
        self.replace(path, text.apply(self.require_document(path).data, edits))

    def require_document(self, path: str) -> Document:
        """Return the file at `path` as planned so far, or raise `Refused` if it cannot be read."""
        file = self.snapshot.file(path)
        problem = file.problem if isinstance(file, Document) else file
        if problem or not isinstance(file, Document):
            raise Refused(f"{path} {problem and problem.cause}")
        return file

    def delete(self, path: str) -> None:
        real = self._check_movable(path)
        self._pending[real] = self._written[real] = None

    def delete_if_empty(self, folder: str) -> None:
        """Plan to remove a folder if it ends up empty. Folders go in the reverse order of these calls."""
        self._folders.append((self._check_changeable(folder, self.base.layout.real(folder)), None))

    def move(self, old: str, new: str) -> None:
        """Plan to move a file, or refuse a taken name, a submodule, or a symlink checked out as text."""
        real = self._check_movable(old)
        if real in self.base.checkout.symlinks_as_text:
            remedy = "only `git mv` keeps it a symlink"
            raise Refused(f"{old} is a symlink that git wrote as a file here; {remedy}")
        self.relocation.moves[real] = destination = self._claim_new_path(new, renaming=real)
        submodule = self.base.checkout.submodule_of(destination)
        if submodule and not paths.within(real, submodule):
            raise Refused(f"{new} is in the submodule {submodule}, which is another repository")
        if real != old:
            self.relocation.aliases[old] = new

    def move_folder(self, old: str, new: str) -> None:
        self._check_movable(old)
        new = self._claim_new_path(new)
        if paths.within(new, old):
            raise Refused(f"{old} cannot be moved into itself")
        for path, kind in [(old, EntryKind.FOLDER), *self.base.layout.walk(old)]:
            destination = new + path.removeprefix(old)
            if kind is not EntryKind.FOLDER:
                self.move(path, destination)
            elif ".git" in (self.base.layout.listing(path) or ()) or self.base.layout.why_unlistable(path):
                raise Refused(f"{path} is another repository, or cannot be listed; move it with git")
            else:
                self.relocation.folders[path] = destination
                self._folders.append((self.base.layout.real(path), destination))

    def settle(self) -> None:
        """Repair links, citations and the baseline, and apply the moves to `snapshot`. It runs only once.

        Pairs that were in sync are recorded again, unless just one side had an edit that is not `mechanical`.
        """
        if self._settled:
            return
        self._settled = True
        relocation = self.relocation
        ours = [old for old in relocation.moves if self.moved_by_user.isdisjoint(paths.upward(old))]
        exposure.refuse_if_exposed(self.base, {old: relocation.moves[old] for old in ours})
        if relocation:
            for path, (data, replaced) in repair.plan_repairs(self.snapshot, relocation).items():
                self.write(path, data, replacing=replaced, mechanical=True)
        in_sync = self._pairs_in_sync()
        self._apply_moves_to_snapshot()
        self.record_pairs({relocation.destination(main): main in relocation.archived for main in in_sync})
        self._move_or_drop_baseline_entries()
        removed = [*relocation.moves, *(path for path, data in self._written.items() if data is None)]
        for folder in emptied.find_linked_folders(self.snapshot, removed):
            self.write(f"{folder}/.gitkeep", b"")

    def record_pairs(self, as_blobs: Mapping[str, bool]) -> list[str]:
        """Write the record of each pair, and return the main files of the pairs that cannot be recorded.

        `as_blobs` maps each main file to whether its record must hash whole files, and not sections.
        """
        snapshot, failed = self.snapshot, []
        for main, hashes_whole_files in as_blobs.items():
            pair = pairs.read(snapshot, main)
            if pair and (data := pairs.renew_record(snapshot, pair, as_blobs=hashes_whole_files)):
                self.replace(pair.record.path, data)
            else:
                failed.append(main)
        return failed

    def finish(self, title: str, subject: str | None = None, *, snippet: str | None = None) -> Change:
        """Settle the draft and return its `Change`. `subject` is the file that the user will look at next."""
        self.settle()
        for copies in self._copies.values():
            exposure.refuse_if_exposed(self.base, copies)
        if self.relocation:
            self.review += leftovers.find_unrepaired(self.base, self.snapshot, self.relocation)
            self.advice += leftovers.advice(self.base, self.relocation)
        files = [FileChange(old, new) for new, old in self._origins.items() if new not in self._written]
        for path, after in self._written.items():
            old = self._origins.get(path, path if self.base.layout.entry(path) else None)
            is_link = old and self.base.layout.entry(old) is EntryKind.SYMLINK
            before = None if not old or is_link else self.base.data_of_any_size(old)
            if isinstance(before, Unreadable):
                raise Refused(f"{old} {before.cause}")
            if after is None:
                files.append(FileChange(old, None, before))
            elif before != after:
                files.append(FileChange(old, path, before, after, path in self._executable))
            elif old != path:
                files.append(FileChange(old, path))
        files.sort(key=lambda file: file.old_path or file.new_path or "")
        review, kept, advice = tuple(self.review), tuple(self.kept), tuple(self.advice)
        remarks = Remarks(review, kept, advice, snippet, tuple(self.cautions))
        bystanders = frozenset(map(self.relocation.destination, self.relocation.mentions))
        to_check = FilesToCheck(tuple(self.proofread), frozenset(self.imported), bystanders)
        return Change(title, tuple(files), tuple(self._folders), subject, self.snapshot, remarks, to_check)

    def _pairs_in_sync(self) -> list[str]:
        """Return the main file of each touched pair that was in sync, unless only one side is reworded."""
        touched, came_from = {*self._written, *self.relocation.moves}, self.relocation.came_from
        mains = {companions.main_file(self.base, came_from.get(path, path)) for path in touched}
        before = self.base.after(overlay_for(self.base, came_from))
        in_sync = []
        for main in sorted(filter(paths.is_markdown, mains)):
            if not (pair := pairs.read(before, main)):
                continue
            first, second = map(self.relocation.current_path, pair.sides)
            if (first in self._reworded) is (second in self._reworded) and not pairs.find_drift(before, pair):
                in_sync.append(first)
        return in_sync

    def _apply_moves_to_snapshot(self) -> None:
        moves = self.relocation.moves
        self._pending = overlay_for(self.snapshot, moves) | dict.fromkeys(self.relocation.folders)
        self._written = {moves.get(path, path): data for path, data in self._written.items()}
        self._origins = {new: old for old, new in moves.items()}

    def _move_or_drop_baseline_entries(self) -> None:
        """Make the baseline's entries follow the files that move, and drop those of deleted files."""
        entries = list(baseline.read(self.snapshot).elements())
        # The evidence of a dead link is the path that it names, and the key of a breach is its note's name.
        names = {
            paths.name(old): paths.name(new)
            for old, new in (self.relocation.moves | self.relocation.merges).items()
            if paths.within(old, self.base.dialect.folder) or old in decision_records.pages(self.base)
        }
        kept = [
            entry._replace(
                path=self.relocation.new_target(entry.path),
                key=names.get(entry.key, entry.key) if entry.rule.startswith("guard/") else entry.key,
                evidence=self.relocation.new_target(entry.evidence),
            )
            for entry in entries
            if self._written.get(entry.path, b"") is not None
        ]
        if kept != entries:
            self.replace(baseline.PATH, baseline.serialize(self.snapshot, kept))

    # Every refusal that does not depend on the operation is made here.

    def _check_changeable(self, path: str, real: str) -> str:
        """Return `real`, the resolved form of `path`, or raise `Refused` if no change may touch it."""
        if paths.leaves_root(real) or not real:
            raise Refused(f"{path or 'the root'} is not inside the project")
        if confinement.enters_git(real):
            raise Refused(f"{path} is git's own; it is left alone")
        confinement.check_spelling(real)
        # A package that moves as a whole takes its archive and its manifest along.
        is_sealed = seals.is_sealed(self.base, real)
        if is_sealed and packages.owner(self.base, real) not in self.relocation.folders:
            raise Refused(f"{path} is sealed in the archive, and cannot be edited, moved or deleted")
        if self.base.checkout.lacks(real):
            raise Refused(f"{path} must change, but is outside this sparse checkout; widen that first")
        if real not in self.resolved and (conflict := self.base.conflict(real)):
            raise Refused(f"{path}:{conflict.line + 1} {conflict.cause}")
        return real

    def _check_writable(self, path: str, renaming: str | None = None) -> str:
        """Return the real path of a file to write, or refuse. `renaming` is the file that moves there."""
        layout = self._snapshot.layout
        real = self._check_changeable(path, layout.real(path))
        if real != path and self.base.is_symlink_to_ignored(path):
            raise Refused(f"{path} {PRIVATE.cause}")
        if not layout.entry(real) and (listed := layout.as_listed(real)) != real:
            is_change_of_case = listed == renaming and paths.parent(listed) == paths.parent(real)
            if not is_change_of_case:
                raise Refused(
                    f"this disk ignores letter case, so {real} would be {listed}; use that spelling. "
                    "To change a folder's case, move it to another name first"
                )
        if layout.entry(real) in (EntryKind.FOLDER, EntryKind.SYMLINK):
            raise Refused(f"{path} is not a file")
        folder = next((above for above in paths.upward(paths.parent(real)) if layout.entry(above)), "")
        if layout.kind(folder) is not EntryKind.FOLDER:
            raise Refused(f"{path} cannot be made, since {folder} is not a folder")
        return real

    def _check_movable(self, path: str) -> str:
        """Return where `path` really is, or raise `Refused` if it is missing or may not be changed."""
        real = self._check_changeable(path, self.base.layout.resolve_parent(path))
        if not self.base.layout.entry(path):
            raise Refused(f"{path} does not exist")
        return real

    def _claim_new_path(self, path: str, renaming: str | None = None) -> str:
        """Reserve an unused path and return its real form, or raise `Refused` if it is taken or unusable."""
        if re.search(r"[\x00-\x1f]", path) or len(encodable(paths.name(path)).encode()) > _MAX_NAME_BYTES:
            raise Refused(f"{path} is not a usable file name")
        taken = self._snapshot.layout.entry(path) or self._pending.get(path) is not None
        if taken or path in self._claimed:
            raise Refused(f"{path} already exists")
        self._claimed.add(path)
        return self._check_writable(path, renaming)


def overlay_for(snapshot: Snapshot, moves: Mapping[str, str]) -> dict[str, bytes | None]:
    """Return the overlay that shows these moves: None at each old path, and the content at each new one."""
    files: dict[str, bytes | None] = dict.fromkeys(moves)
    for old, new in moves.items():
        data = None
        if paths.has_markdown_links(old) or old.endswith(companions.SIDECARS) or old in snapshot.overlay:
            data = snapshot.data(old)
        elif snapshot.layout.entry(old) is EntryKind.FILE:
            data = snapshot.disk.read_uncached(old, _MAX_CARRIED_BYTES)  # Some rules read the text of code.
            if data is None or text.is_binary(data):
                data = git_objects.binary_placeholder(0)
        files[new] = data or b""
    return files
