"""The operation that applies the safe fixes."""

from agent_notes.check import fixing, report
from agent_notes.edits.change import Change
from agent_notes.operations.declaration import Context
from agent_notes.operations.verify import Paths, Select, Tracked
from agent_notes.operations.writing import Write


class Fix(Write):
    """Apply the fixes that change no meaning: join wrapped paragraphs, mend headers,
    and repair links to moved notes."""

    name = "notes-fix"
    label = "Apply All Safe Fixes in the Project"
    repeatable = True
    paths: Paths = ()
    select: Select = ()
    tracked: Tracked = False

    def plan(self, context: Context) -> Change:
        snapshot = context.snapshot.tracked_only() if self.tracked else context.snapshot
        report.require_format_in_use(snapshot)
        wanted = report.resolve_wanted_paths(snapshot, self.paths)
        return fixing.fix(snapshot, wanted, self.select, workers=context.workers)
