"""This module answers an agent's host before a file is written, and as one is read.

These hooks run most often, and mostly have nothing new to say. The conversation's log shows that, so the
rest of the engine is imported only when there is work for it.
"""

import os

from agent_notes.agent import stamps
from agent_notes.agent.contexts import Context
from agent_notes.base import paths
from agent_notes.base.errors import BadFile
from agent_notes.base.paths import StrPath
from agent_notes.base.spelling import command
from agent_notes.base.wording import printable
from agent_notes.documents import scope, seals
from agent_notes.files.snapshot import Snapshot


def root_of(file: str, working_folder: str) -> str:
    """Return the root of the project around `file` or, if there is none, around the working folder."""
    return paths.project_around(file) or paths.find_root(working_folder)


def with_root_hint(text: str, root: str, working_folder: str) -> str:
    """Return `text`, with a line that says where its paths start if `root` is not the agent's own project."""
    is_own = paths.real(root) == paths.find_root(working_folder)
    return text if is_own else f"{text}\nThese paths start from {printable(root)}."


def open_unless_broken(root: StrPath | None) -> Snapshot | None:
    """Return the project's snapshot, or None for broken settings, which the agent must be free to mend."""
    try:
        return Snapshot.open(paths.checked_root(root))
    except BadFile:
        return None


def update_mark(snapshot: Snapshot, file: StrPath | None, context: Context) -> None:
    """Save or update the project's mark, since `file` is about to be written or the agent has arrived."""
    watched = _is_watched(snapshot, project_path(snapshot, file)) if file else scope.has_decisions(snapshot)
    conversation = context.conversation
    if not watched or not conversation.is_remembered:
        return
    if conversation.subjects("marked", snapshot.root)[-1:] != [stamps.of_notes(snapshot)]:
        from agent_notes.agent import marks  # It takes 45 ms to import.

        marks.ensure_mark(snapshot, conversation)


def decisions(snapshot: Snapshot, file: StrPath, context: Context) -> str | None:
    """Return the unheard decisions that bind a file, or None."""
    path = project_path(snapshot, file)
    if not _is_watched(snapshot, path) or not snapshot.layout.is_plain_file(path):
        return None
    file_key = ascii((snapshot.root, path, stamps.of_notes(snapshot)))
    if context.has_heard(file_key) or context.is_spent("decisions"):
        return None
    from agent_notes.agent import bindings  # It takes 55 ms to import.

    return bindings.tell(snapshot, path, file_key, context)


def before_edit(snapshot: Snapshot, file: StrPath) -> str | None:
    """Return the reason why the file may not be written, or None if it may be."""
    path, dialect = project_path(snapshot, file), snapshot.dialect
    if seals.is_sealed(snapshot, path):
        advice = "Write a new note that links to it."
        return f"{printable(path)} is sealed in the archive and may not be edited. {advice}"
    if not paths.within(path, dialect.folder) or not snapshot.is_folder(dialect.folder):
        return None
    from agent_notes.formats.notes import archive  # It takes 3 ms to import.

    is_manifest = path in seals.manifest_paths(dialect) and not seals.seals(snapshot).broken
    is_new = dialect.sealed and paths.within(path, dialect.archive) and archive.needs_seal(snapshot, path)
    if is_manifest or is_new:
        advice = f"Only {command('archive')} and {command('seal')} write there."
        return f"{printable(path)} belongs to the sealed archive. {advice}"
    return None


def _is_watched(snapshot: Snapshot, path: str) -> bool:
    """Return whether `path` is inside the project, and the project has decisions."""
    return bool(path) and not paths.leaves_root(path) and scope.has_decisions(snapshot)


def project_path(snapshot: Snapshot, file: StrPath) -> str:
    """Return a file's path from the root, spelled as the project lists it, with symlinks resolved."""
    return snapshot.layout.real(snapshot.layout.as_listed(_from_root(snapshot.root, file)))


def _from_root(root: str, file: StrPath) -> str:
    """Return a file's path from the root, even if it spells the root in another case that the disk allows."""
    full = paths.real(os.path.join(root, file))
    path, start = paths.from_root(root, full), full[: len(root)]
    differs_in_case = paths.leaves_root(path) and start.casefold() == root.casefold()
    if differs_in_case and os.path.isdir(start) and os.path.samefile(start, root):
        return paths.from_root(root, root + full[len(root) :])
    return path
