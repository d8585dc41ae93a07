"""This module infers whether a project's code cites its notes, and where."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.documents import citations
from agent_notes.files.snapshot import Snapshot
from agent_notes.setup.adoption.habit import Habit
from agent_notes.source import files


def infer_citing_files(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield `refs.include`, with a glob for each top folder and kind of file that cites an existing note."""
    globs = set()
    for path in files.code_files(snapshot):
        found = citations.find_note_citations(snapshot.dialect, files.read(snapshot, path) or b"", path)
        if any(not citation.is_foreign and snapshot.exists(citation.path) for citation in found):
            top, slash, _ = path.partition("/")
            _, dot, suffix = paths.name(path)[1:].rpartition(".")
            globs.add(f"{top}/**/*.{suffix}" if slash and dot else path)
    if globs:
        yield Habit("refs.include", sorted(globs), "These cite notes, so their citations are checked.")


STEPS = (infer_citing_files,)
