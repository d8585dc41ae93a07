"""The public functions that find notes. They read the repository only."""

import datetime
import os
from collections.abc import Collection, Iterable

from agent_notes.base import paths
from agent_notes.base.paths import StrPath
from agent_notes.base.steps import Progress, finish
from agent_notes.check.runner import reading
from agent_notes.retrieval import queries, reasons, showing
from agent_notes.retrieval.results import Results
from agent_notes.retrieval.showing import Shown


def recall(
    root: StrPath | None,
    text: str,
    *,
    limit: int | None = 5,
    archived: bool = False,
    semantic: bool | None = None,
    model: str | None = None,
    workers: bool = False,
) -> Results:
    """Rank earlier rejections of an idea: rejected notes, and what other notes turned down.

    `semantic` says whether to re-rank by meaning, and `model` with what. By default the settings decide.
    """
    with reading(root) as snapshot:
        return queries.recall(
            snapshot, text, limit, archived=archived, by_meaning=semantic, model=model, workers=workers
        )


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


def why(
    root: StrPath | None,
    path: StrPath | Iterable[StrPath],
    *,
    limit: int | None = None,
    archived: bool = False,
    workers: bool = False,
    progress: Progress | None = None,
) -> Results:
    """Name the notes behind files, folders, places such as `PATH:LINE`, or names in the code."""
    with reading(root) as snapshot:
        return finish(
            reasons.ask(snapshot, paths.listed(path), limit, archived=archived, fork=workers), progress
        )


def list_notes(
    root: StrPath | None = None,
    *,
    lifecycles: Collection[str] = (),
    classes: Collection[str] = (),
    limit: int | None = None,
    archived: bool = False,
    since: datetime.date | None = None,
) -> Results:
    """The index that the tree may not store, newest first."""
    with reading(root) as snapshot:
        return queries.listed(snapshot, lifecycles, classes, limit, archived=archived, since=since)


def show(root: StrPath | None, note: StrPath, *, section: str | None = None) -> Shown:
    """One note, or one section of it, with its links in and out."""
    with reading(root) as snapshot:
        return showing.show(snapshot, os.fspath(note), section)
