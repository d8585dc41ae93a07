"""The public function that checks a project."""

from collections.abc import Collection, Iterable

from agent_notes.base.paths import StrPath
from agent_notes.check import report
from agent_notes.check.report import Report
from agent_notes.check.runner import reading


def verify(
    root: StrPath | None = None,
    paths: Iterable[StrPath] = (),
    *,
    select: Collection[str] = (),
    base: str | None = None,
    cache: bool = True,
    tracked: bool = False,
    workers: bool = False,
) -> Report:
    """Check a project.

    `paths` and `select` (rule ids or gate names) narrow the report. Append-only files are compared
    with the git ref `base`, by default HEAD. With `tracked`, files that git does not track count as
    absent. `workers` uses all cores; it forks, so pass it only from a process without threads.
    """
    with reading(root, cache=cache) as snapshot:
        return report.check(
            snapshot.tracked_only() if tracked else snapshot, paths, select, base, workers=workers
        )
