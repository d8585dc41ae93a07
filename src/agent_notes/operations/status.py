"""The query that shows the project on one screen."""

import sys
from collections.abc import Iterator
from typing import ClassVar

from msgspec import field, structs

from agent_notes.base.errors import CannotRun
from agent_notes.base.steps import unless_long
from agent_notes.base.wording import Style, count, printable, shortened, unstyled
from agent_notes.check import report
from agent_notes.documents import decision_records, packages
from agent_notes.drift import overview, stale
from agent_notes.drift.overview import Entry, Overview
from agent_notes.edits.draft import Draft
from agent_notes.formats import registry
from agent_notes.formats.anchors import doctor
from agent_notes.formats.work import listing
from agent_notes.guards import guard
from agent_notes.operations.declaration import Context, Query, nowhere
from agent_notes.retrieval import queries
from agent_notes.source import history

_MAX_ENTRIES = 5
_MAX_ROWS = 4
"""Each list shows this many entries, so that all fits in 24 lines."""
_WIDTH = 80


class Status(Overview, frozen=True):
    errors: int = 0
    warnings: int = 0
    stale: int | None = None
    """The number of stale mentions, or None until `an stale` has read a long history."""
    care: list[str] = field(default_factory=list)
    """A sentence for each thing that needs care."""
    guards: int = 0
    """The number of guards in force."""


class ShowStatus(Query[Status]):
    """The project at a glance."""

    name = "notes-status"
    withheld: ClassVar = nowhere(
        "It is for a person's eye. Agents list and verify, and editors have their own view."
    )

    def run(self, context: Context) -> Status:
        snapshot = context.snapshot
        queries.validate_query(snapshot)
        checked = report.check(snapshot, workers=context.workers, progress=context.progress)
        levels = [found.severity for found in checked.violations]
        lost = _count_stale_mentions(context)
        numbers = {"error": levels.count("error"), "warning": levels.count("warning")}
        problems = " and ".join(count(number, noun) for noun, number in numbers.items() if number)
        care = [f"{problems}: `an verify`"] if problems else []
        if lost != 0:
            care.append(f"{count(lost, 'stale mention') if lost else 'mentions not yet checked'}: `an stale`")
        found = overview.build_overview(snapshot, context.now.date(), _MAX_ENTRIES)
        care += _care_for_other_formats(context)
        if unread := decision_records.in_place(snapshot).unread:
            care.append(f"{count(len(unread), 'file')} among the records, not read: `an list`")
        if folders := packages.with_notes(snapshot):
            care.append(f"notes of their own, not counted here, in {shortened(', '.join(folders))}: `--root`")
        return Status(
            **structs.asdict(found),
            errors=numbers["error"],
            warnings=numbers["warning"],
            stale=lost,
            care=care,
            guards=len(guard.in_force(snapshot)),
        )


def _count_stale_mentions(context: Context) -> int | None:
    """Return the number of stale mentions, or None if a long history or vast code is unread."""
    snapshot = context.snapshot
    steps = stale.find_all(snapshot, fork=context.workers)
    most = sys.maxsize if history.is_mostly_cached(snapshot) else 0
    try:
        found = unless_long(steps, most, history.TASK, context.progress)
    except CannotRun:  # The code is past a limit, as `an stale` will say. The rest still stands.
        return None
    return None if found is None else len(stale.to_mentions(snapshot, found[0]))


def _care_for_other_formats(context: Context) -> Iterator[str]:
    """Yield a line for the anchors and one for the work items, if they are in use and need care."""
    in_use = registry.names_in_use(context.snapshot)
    if "anchors" in in_use and (remarks := doctor.survey(Draft(context.snapshot), context.now.date())[1]):
        yield f"{count(len(remarks), 'remark')} on the anchors: `an anchor doctor`"
    if "work" in in_use and (items := listing.list_work(context.snapshot).items):
        blocked = sum(item.build == "blocked" for item in items)
        suffix = f", {blocked:,} blocked" if blocked else ""
        yield f"{count(len(items), 'open work item')}{suffix}: `an work list`"


def as_text(status: Status, style: Style = unstyled) -> Iterator[str]:
    """Yield the lines that `an status` prints."""

    def rows(title: str, entries: list[Entry], labels: Iterator[str]) -> Iterator[str]:
        """Yield a list's heading and its first entries, each after its label. An empty list gives nothing."""
        if entries:
            yield from ("", style(title, "cyan"))
        for entry, label in zip(entries[:_MAX_ROWS], labels, strict=False):
            yield shortened(f"  {label:>10}  {entry.title}", _WIDTH)

    counts = ", ".join(f"{number:,} {lifecycle}" for lifecycle, number in status.counts.items())
    yield f"{counts}; {count(status.guards, 'guard')}" if status.guards else counts
    overdue = sorted(status.open, key=lambda entry: (entry.days is None, -(entry.days or 0)))
    more = f" (the {_MAX_ROWS} most overdue of {len(overdue):,})" if len(overdue) > _MAX_ROWS else ""
    ages = ("" if entry.days is None else count(entry.days, "day") for entry in overdue)
    yield from rows(f"Open proposals{more}", overdue, ages)
    dates = ("rejected" if entry.lifecycle == "rejected" else entry.date or "" for entry in status.recent)
    yield from rows("Decided lately", status.recent, dates)
    yield from rows("Most cited", status.cited, (count(entry.citations, "note") for entry in status.cited))
    yield ""
    yield from (style("Needs care: ", "yellow") + printable(line) for line in status.care)
    if not status.care:
        yield "Nothing needs care."
