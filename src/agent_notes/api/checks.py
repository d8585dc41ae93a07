"""The public function that checks a project."""

from collections.abc import Collection, Iterable

from agent_notes.base.paths import StrPath, as_list
from agent_notes.base.steps import Progress
from agent_notes.check.report import Report
from agent_notes.operations.asking import ask
from agent_notes.operations.verify import Verify


def verify(
    root: StrPath | None = None,
    paths: Iterable[StrPath] = (),
    *,
    select: Collection[str] = (),
    base: str | None = None,
    cache: bool = True,
    tracked: bool = False,
    workers: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Check a project.

    `paths` and `select` (rule ids or gate names) narrow the report. Append-only files are compared
    with the git ref `base`, by default where the branch left the default one. With `tracked`, files that
    git does not track count as absent. `workers` forks, so pass it only from a process without threads.
    """
    operation = Verify(tuple(as_list(paths)), tuple(select), base, tracked)
    return ask(root, operation, cache=cache, workers=workers, progress=progress)
