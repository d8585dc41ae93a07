"""The operations that run the rules."""

from typing import Annotated

from msgspec import Meta, structs

from agent_notes.check import fixing, report
from agent_notes.check.report import Report
from agent_notes.edits.change import Change
from agent_notes.formats.operation import Context, Query, Reading, Write
from agent_notes.lint.violation import as_line, by_rule

Paths = Annotated[
    tuple[str, ...], Meta(description="Files or folders, from the root. Default: the whole project.")
]
Select = Annotated[
    tuple[str, ...], Meta(description="Only these rules or gates, such as `links` or `wrap/paragraph`.")
]


class Verify(Query[Report]):
    """Check the project's Agent Notes and the docs around them: tree, format, links, wrapping and seals.
    Run it before you finish any work that touched Markdown."""

    name = "notes-verify"
    paths: Paths = ()
    select: Select = ()

    def run(self, context: Context) -> Report:
        return report.check(context.snapshot, self.paths, self.select, workers=context.workers)

    def reading(self, result: Report) -> Reading:
        head = [report.verdict(result), *by_rule(result.violations), *result.advice]
        worst_first = sorted(result.violations, key=lambda violation: violation.severity != "error")
        return Reading(
            structs.replace(result, violations=worst_first),
            head,
            list(map(as_line, worst_first)),
            ok=result.ok,
        )


class Fix(Write):
    """Apply the fixes that change no meaning: join wrapped paragraphs, mend headers,
    and repair links to moved notes."""

    name = "notes-fix"
    label = "Apply All Safe Fixes in the Project"
    repeatable = True
    paths: Paths = ()
    select: Select = ()
    tracked: Annotated[bool, Meta(description="Leave out the files that git does not track.")] = False

    def plan(self, context: Context) -> Change:
        snapshot = context.snapshot.tracked_only() if self.tracked else context.snapshot
        report.require_use(snapshot)
        return fixing.fix(
            snapshot, report.narrowed(snapshot, self.paths), self.select, workers=context.workers
        )
