"""Handing a change to an editor: what it may be sent, what it must save, and what the user is told."""

import hashlib
import os
from collections.abc import Container

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import count, printable
from agent_notes.check.runner import in_order
from agent_notes.documents import companions
from agent_notes.edits import journal
from agent_notes.edits.change import Change, FileChange
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import text
from agent_notes.operations.setup import Adopt, PruneBaseline
from agent_notes.operations.writing import Write

_MOST_TO_REVIEW = 5


def check(snapshot: Snapshot, change: Change) -> None:
    """No editor applies an edit atomically, so all that can be refused is refused beforehand."""
    if journal.is_unfinished(snapshot.root):
        raise Refused(f"an earlier change was interrupted; run {command('fix')} to complete it")
    for file in change.files if not is_local(change) else ():
        journal.check_access(snapshot.root, file)
        full = snapshot.disk.full(file.old_path or "")
        if not os.path.lexists(full):
            raise Refused(f"{file.old_path} is not on the disk; save it first")
        # An editor writes in place, so unlike the shell it needs leave to write to the file itself.
        if file.old_path and file.after is not None and not _is_writable(full):
            raise Refused(f"{file.old_path} must change too, but is read-only")


def _is_writable(full: str) -> bool:
    return os.access(full, os.W_OK) and bool(os.stat(full).st_mode & 0o222)


def is_local(change: Change) -> bool:
    """Whether it only edits the file that the user is in, and so is theirs to save."""
    return all(file.old_path == file.new_path == change.subject for file in change.files)


def to_save(change: Change) -> list[str]:
    """A change that reaches other files is whole on disk only once they are all saved."""
    edited = [file.new_path for file in change.files if file.new_path and file.after is not None]
    return [] if is_local(change) else edited


def to_be_saved_first(snapshot: Snapshot, operation: Write, change: Change) -> list[str]:
    """For a change that is written straight to the disk: its files, with their companions."""
    if isinstance(operation, Adopt | PruneBaseline):  # The baseline is of every file as it is saved.
        return list(snapshot.overlay)
    files = [file.old_path or file.new_path or "" for file in change.files] + [change.subject or ""]
    return [
        path
        for file in files
        for path in (file, *companions.family(snapshot, companions.main_file(snapshot, file)))
    ]


def question(operation: Write, change: Change) -> str:
    """Return what the user must agree to first, or nothing."""
    warnings = list(filter(None, (operation.finality, *change.cautions))) if change.files else []
    return printable(" ".join([f"{change.title}?", *warnings])) if warnings else ""


def split(change: Change, known: Container[str]) -> tuple[list[FileChange], list[FileChange]]:
    """What an editor that guards no edit is sent, and what is written to the disk after it.

    An editor shows us its Markdown buffers, but may hold unsaved text of any other file. An edit would
    land in that at the wrong place, while a change on disk is one that every editor warns of.
    """
    sent, written = [], []
    for file in change.files:
        old, new = file.old_path, file.new_path
        if not old or file.after is None or old in known or paths.is_markdown(old):
            sent.append(file)
        else:
            sent += [FileChange(old, new)] if file.is_move else []
            written.append(FileChange(new, new, file.before, file.after))
    return sent, written


def digest(data: bytes) -> str:
    """Names a text as an editor holds it, which is without its BOM and its kind of line ending."""
    return hashlib.sha256(text.decode(data).encode()).hexdigest()


def remarks(change: Change, *, in_full: bool = False) -> list[str]:
    """The advice, and the places to review: all, or as many as fit in a message."""
    review = [
        printable(f"{finding.path}:{finding.span.line + 1}: {finding.message}")
        for finding in in_order(list(change.review))
        if not is_local(change)
    ]
    shown = review if in_full else review[:_MOST_TO_REVIEW]
    rest = len(review) - len(shown)
    more = [f"And {count(rest, 'more place')} to review."] if rest > 0 else []
    return [*change.advice, *shown, *more]
