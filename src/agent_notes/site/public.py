"""This module gives the project as a site may show it: without what git ignores or a note hides."""

from agent_notes.base import paths
from agent_notes.base.wording import count, listing
from agent_notes.documents import companions, presence
from agent_notes.files import confinement
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import comments
from agent_notes.retrieval.store import editions


def view(snapshot: Snapshot) -> tuple[Snapshot, list[str]]:
    """Return the snapshot that the whole site is made from, and advice that names the files left out."""
    layout, left_out = snapshot.layout, []
    files: dict[str, bytes | None] = {}
    for path in editions(snapshot):
        place = layout.resolve_parent(path)
        if not _is_public(snapshot, path) or not _is_public(snapshot, companions.main_file(snapshot, path)):
            files[place] = None
            left_out.append(path)
        elif document := snapshot.document(path):
            has_comments = any(sign in document.data for sign in (b"<!", b"<?", b"]:"))
            if has_comments or layout.real(path) != path:
                shown = comments.with_comments_emptied(document.text)
                if shown != document.text or layout.real(path) != path:
                    files[place] = shown.encode()
    public = snapshot.after(files) if files else snapshot
    if not left_out:
        return public, []
    what = f"{count(len(left_out), 'file')} that git ignores, or that link to no page of the project"
    return public, [f"Left out {what}:{listing(left_out, 5)}"]


def _is_public(snapshot: Snapshot, path: str) -> bool:
    """Return whether a path leads to a Markdown file of the project that git does not ignore."""
    real = snapshot.layout.real(path)
    if paths.leaves_root(real) or confinement.enters_git(real) or not paths.is_markdown(real):
        return False
    return not presence.is_ignored(snapshot, path) and not presence.is_ignored(snapshot, real)
