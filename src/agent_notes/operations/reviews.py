"""The operations that hold the notes against the code."""

from typing import Annotated, ClassVar

from msgspec import Meta

from agent_notes.base.steps import finish
from agent_notes.drift import printing, report, review_text, upkeep
from agent_notes.drift.report import Review
from agent_notes.drift.upkeep import Staleness
from agent_notes.edits.change import Change
from agent_notes.objections.judge import Judge
from agent_notes.operations.declaration import Context, Query, Reading, Shell
from agent_notes.operations.writing import Write


class ReviewChange(Query[Review]):
    """See which recorded decisions your changes go against, which guards they weaken, and which mentions
    they make stale. Run it before you finish, and answer each objection."""

    name = "notes-review"
    base: Annotated[str, Meta(description="A branch or commit. Default: the default branch.")] | None = None
    nearby: Annotated[bool, Meta(description="Also list the decisions near the changed code.")] = False
    candidates: Annotated[bool, Meta(description="Also list the sentences to judge the change by.")] = False

    def run(self, context: Context) -> Review:
        snapshot, fork = context.snapshot, context.workers
        steps = report.build_review(snapshot, self.base, with_candidates=self.candidates, fork=fork)
        return finish(steps, context.progress)

    def format_for_agent(self, result: Review) -> Reading:
        lines = printing.as_text(review_text.build_sections(result, nearby=self.nearby))
        head = [review_text.format_summary(result), *result.advice]
        return Reading(result, head, list(lines), ok=result.ok)


class JudgeChange(ReviewChange):
    """This is the review with a judge. It has no name, and so is no tool: only a user may name a program."""

    judge: Judge | None = None

    def run(self, context: Context) -> Review:
        steps = report.build_review(
            context.snapshot,
            self.base,
            judge=self.judge,
            with_related=self.nearby,
            with_candidates=self.candidates,
            fork=context.workers,
        )
        return finish(steps, context.progress)


class Stale(Query[Staleness]):
    """List the paths and names in notes that the code has lost, and the idle proposals."""

    name = "notes-stale"
    idle_days: Annotated[int, Meta(ge=0, description="When a proposal counts as idle.")] = upkeep.IDLE_DAYS

    def run(self, context: Context) -> Staleness:
        steps = upkeep.find_stale_and_idle(
            context.snapshot, self.idle_days, context.now.date(), fork=context.workers
        )
        return finish(steps, context.progress)

    def format_for_agent(self, result: Staleness) -> Reading:
        head = [review_text.format_stale_summary(result), *result.advice]
        return Reading(result, head, list(review_text.format_stale_lines(result)))


class FixStale(Write):
    """Rewrite the paths in notes whose files were renamed, in every language."""

    name = "notes-fix-stale"
    withheld: ClassVar = {
        Shell.EDITOR: "Its first run reads the whole history, which would hold the server up."
    }
    repeatable = True

    def plan(self, context: Context) -> Change:
        return finish(upkeep.plan_path_rewrites(context.snapshot), context.progress)
