"""The operation that applies the safe fixes."""

import contextlib

from msgspec import structs

from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import is_for_editor
from agent_notes.base.steps import finish
from agent_notes.check import fixing, report
from agent_notes.drift import upkeep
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
        change = fixing.fix(snapshot, wanted, self.select, workers=context.workers)
        if self.select or is_for_editor():  # An editor marks the stale mentions itself.
            return change
        advice = list[str]()
        with contextlib.suppress(CannotRun):  # The fixes stand, though the code cannot be read.
            advice = finish(upkeep.advise_on_renamed(snapshot, wanted, fork=context.workers))
        remarks = structs.replace(change.remarks, advice=(*change.remarks.advice, *advice))
        return structs.replace(change, remarks=remarks)
