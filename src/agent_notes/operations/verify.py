"""The query that runs the rules."""

from typing import Annotated

from msgspec import Meta, structs

from agent_notes.check import report
from agent_notes.check.report import Report
from agent_notes.lint.violation import format_rule_counts, format_violation
from agent_notes.operations.declaration import Context, Query, Reading

Paths = Annotated[
    tuple[str, ...], Meta(description="Files or folders, from the root. Default: the whole project.")
]
Select = Annotated[
    tuple[str, ...], Meta(description="Only these rules or gates, such as `links` or `wrap/paragraph`.")
]
Tracked = Annotated[bool, Meta(description="Leave out the files that git does not track.")]


class Verify(Query[Report]):
    """Check the project's Agent Notes and the docs around them: tree, format, links, wrapping and seals.
    Run it before you finish any work that touched Markdown."""

    name = "notes-verify"
    paths: Paths = ()
    select: Select = ()
    base: Annotated[str, Meta(description="The commit that seals and logs are held to.")] | None = None
    tracked: Tracked = False

    def run(self, context: Context) -> Report:
        snapshot = context.snapshot.tracked_only() if self.tracked else context.snapshot
        workers, progress = context.workers, context.progress
        return report.check(snapshot, self.paths, self.select, self.base, workers=workers, progress=progress)

    def format_for_agent(self, result: Report) -> Reading:
        head = [report.format_summary(result), *format_rule_counts(result.violations), *result.advice]
        worst_first = sorted(result.violations, key=lambda violation: violation.severity != "error")
        lines = list(map(format_violation, worst_first))
        return Reading(structs.replace(result, violations=worst_first), head, lines, ok=result.ok)
