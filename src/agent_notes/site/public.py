"""The project as a site may show it: with nothing that git ignores, and nothing that a note hides."""

from agent_notes.base import paths
from agent_notes.base.wording import count, listing
from agent_notes.documents import companions, presence
from agent_notes.files import confinement
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import comments
from agent_notes.retrieval.store import editions


def view(snapshot: Snapshot) -> tuple[Snapshot, list[str]]:
    """Return the snapshot that all pages, lists and search data are made from, and what it leaves out."""
    layout, left_out = snapshot.layout, []
    files: dict[str, bytes | None] = {}
    for path in editions(snapshot):
        place = layout.located(path)
        if not _is_public(snapshot, path) or not _is_public(snapshot, companions.main_file(snapshot, path)):
            files[place] = None
            left_out.append(path)
        elif document := snapshot.document(path):
            has_comments = any(sign in document.data for sign in (b"<!", b"<?", b"]:"))
            if has_comments or layout.real(path) != path:
                shown = comments.emptied(document.text)
                if shown != document.text or layout.real(path) != path:
                    files[place] = shown.encode()
    advice = (
        f"Left out {count(len(left_out), 'file')} that git ignores, or that link to no page of the project:"
    )
    return snapshot.after(files) if files else snapshot, [advice + listing(left_out, 5)] if left_out else []


def _is_public(snapshot: Snapshot, path: str) -> bool:
    real = snapshot.layout.real(path)
    if paths.leaves_root(real) or confinement.enters_git(real) or not paths.is_markdown(real):
        return False
    return not presence.is_ignored(snapshot, path) and not presence.is_ignored(snapshot, real)
