"""The public functions that find notes. They work offline, and read the repository only."""

from collections.abc import Collection

from agent_notes.base.paths import StrPath
from agent_notes.check.runner import reading
from agent_notes.retrieval import queries
from agent_notes.retrieval.results import Results


def recall(
    root: StrPath | None, text: str, *, limit: int | None = 3, archived: bool = False, workers: bool = False
) -> Results:
    """Rank earlier rejections of an idea: rejected notes, and the entries of Alternatives sections."""
    with reading(root) as snapshot:
        return queries.recall(snapshot, text, limit, archived=archived, workers=workers)


def search(
    root: StrPath | None,
    text: str,
    *,
    lifecycles: Collection[str] = (),
    classes: Collection[str] = (),
    limit: int | None = 10,
    archived: bool = False,
    workers: bool = False,
) -> Results:
    """Rank notes by topic. The archive is searched only on request."""
    with reading(root) as snapshot:
        return queries.search(snapshot, text, lifecycles, classes, limit, archived=archived, workers=workers)


def why(root: StrPath | None, path: StrPath, *, limit: int | None = None, archived: bool = False) -> Results:
    """Name the notes that a file cites, and those that link to or mention it or its folder."""
    with reading(root) as snapshot:
        return queries.why(snapshot, path, limit, archived=archived)


def list_notes(
    root: StrPath | None = None,
    *,
    lifecycles: Collection[str] = (),
    classes: Collection[str] = (),
    limit: int | None = None,
    archived: bool = False,
) -> Results:
    """The index that the tree may not store, newest first."""
    with reading(root) as snapshot:
        return queries.listed(snapshot, lifecycles, classes, limit, archived=archived)
