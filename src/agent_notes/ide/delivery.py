"""This module decides what an editor is sent of a change, what it must save, and what the user is told."""

import hashlib
import os
from collections.abc import Container

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import count, printable
from agent_notes.check.runner import sort_findings
from agent_notes.documents import companions
from agent_notes.edits import journal
from agent_notes.edits.change import Change, FileChange
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import text
from agent_notes.operations.setup import Adopt, PruneBaseline
from agent_notes.operations.writing import Write

_MAX_PLACES_TO_REVIEW = 5


def require_deliverable(snapshot: Snapshot, change: Change) -> None:
    """Raise `Refused` if an editor could not apply the whole change, since none applies it atomically."""
    if journal.is_unfinished(snapshot.root):
        raise Refused(f"an earlier change was interrupted; run {command('fix')} to complete it")
    if is_local(change):
        return
    for file in change.files:
        journal.check_access(snapshot.root, file)
        full_path = snapshot.disk.absolute_path(file.old_path or "")
        if not os.path.lexists(full_path):
            raise Refused(f"{file.old_path} is not on the disk; save it first")
        # An editor writes in place, so unlike the shell it needs permission to write to the file itself.
        if file.old_path and file.after is not None and not _is_writable(full_path):
            raise Refused(f"{file.old_path} must change too, but is read-only")


def _is_writable(full_path: str) -> bool:
    return os.access(full_path, os.W_OK) and bool(os.stat(full_path).st_mode & 0o222)


def is_local(change: Change) -> bool:
    """Return whether the change only edits the file that the user is in, and so is theirs to save."""
    return all(file.old_path == file.new_path == change.subject for file in change.files)


def files_to_save(change: Change) -> list[str]:
    """Return the files to save after the edit, so that the change is whole on disk. A local one has none."""
    edited = [file.new_path for file in change.files if file.new_path and file.after is not None]
    return [] if is_local(change) else edited


def files_to_save_first(snapshot: Snapshot, operation: Write, change: Change) -> list[str]:
    """Return the files, with their companions, that must be saved before a change is written to disk."""
    if isinstance(operation, Adopt | PruneBaseline):  # The baseline is of every file as it is saved.
        return list(snapshot.overlay)
    files = [file.old_path or file.new_path or "" for file in change.files] + [change.subject or ""]
    to_save = []
    for file in files:
        to_save += [file, *companions.family(snapshot, companions.main_file(snapshot, file))]
    return to_save


def confirmation_question(operation: Write, change: Change) -> str:
    """Return the question that the user must agree to before the change, or "" if there is none."""
    warnings = [warning for warning in (operation.finality, *change.remarks.cautions) if warning]
    return printable(" ".join([f"{change.title}?", *warnings])) if change.files and warnings else ""


def split(change: Change, open_paths: Container[str]) -> tuple[list[FileChange], list[FileChange]]:
    """Return the files to send to an editor that guards no edit, and those to write to disk afterwards.

    An editor shows us its Markdown buffers, but may hold unsaved text of any other file. An edit would
    land in that at the wrong place, while a change on disk is one that every editor warns of.
    """
    sent, written = [], []
    for file in change.files:
        old, new = file.old_path, file.new_path
        if not old or file.after is None or old in open_paths or paths.is_markdown(old):
            sent.append(file)
        else:
            if file.is_move:
                sent.append(FileChange(old, new))
            written.append(FileChange(new, new, file.before, file.after))
    return sent, written


def digest(data: bytes) -> str:
    """Return the SHA-256 of a text as an editor holds it, whatever its BOM and its line endings."""
    return hashlib.sha256(text.decode(data).encode()).hexdigest()


def remarks(change: Change, *, in_full: bool = False) -> list[str]:
    """Return lines with the change's advice and its places to review, only the first few unless `in_full`."""
    if is_local(change):
        return list(change.remarks.advice)
    review = [
        printable(f"{finding.path}:{finding.span.line + 1}: {finding.message}")
        for finding in sort_findings(list(change.remarks.review))
    ]
    shown = review if in_full else review[:_MAX_PLACES_TO_REVIEW]
    if rest := len(review) - len(shown):
        shown.append(f"And {count(rest, 'more place')} to review.")
    return [*change.remarks.advice, *shown]
