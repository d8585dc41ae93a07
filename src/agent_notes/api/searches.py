"""The public functions that find notes. They read the repository only."""

import datetime
import os
from collections.abc import Collection, Iterable

from agent_notes.base.paths import StrPath, as_list
from agent_notes.base.steps import Progress
from agent_notes.operations.asking import ask
from agent_notes.operations.searches import List, RecallWithModel, Search, Show, Why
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
    progress: Progress | None = None,
) -> Results:
    """Rank earlier rejections of an idea: rejected notes, and what other notes turned down.

    `semantic` says whether to re-rank by meaning, and `model` with what. By default the settings decide.
    """
    return ask(
        root, RecallWithModel(text, limit, archived, semantic, model), workers=workers, progress=progress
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
    progress: Progress | None = None,
) -> Results:
    """Rank notes by topic. The archive is searched only on request."""
    query = Search(text, tuple(lifecycles), tuple(classes), limit, archived)
    return ask(root, query, workers=workers, progress=progress)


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
    return ask(root, Why(tuple(as_list(path)), limit, archived), workers=workers, progress=progress)


def list_notes(
    root: StrPath | None = None,
    *,
    lifecycles: Collection[str] = (),
    classes: Collection[str] = (),
    limit: int | None = None,
    archived: bool = False,
    since: datetime.date | str | None = None,
) -> Results:
    """List the notes, newest first. This stands in for an index file, which the format forbids."""
    day = datetime.date.isoformat(since) if isinstance(since, datetime.date) else since
    return ask(root, List(tuple(lifecycles), tuple(classes), limit, archived, day))


def show(root: StrPath | None, note: StrPath, *, section: str | None = None) -> Shown:
    """Return one note, or one section of it, with its links in and out."""
    return ask(root, Show(os.fspath(note), section))
