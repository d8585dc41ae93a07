"""This module lists the open items, and what could be taken up next."""

from msgspec import Struct

from agent_notes.base.wording import encodable, printable
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.work import changes, indexes, items

_MAX_CANDIDATES = 3


class WorkItem(Struct, frozen=True):
    id: str
    path: str
    title: str
    plan: str | None
    """The plan's status, if there is a plan."""
    build: str | None
    next: str
    """The first step or question that is still open."""

    def line(self) -> str:
        step = f"; next: {self.next}" if self.next else ""
        statuses = f"plan: {self.plan or '-'}, build: {self.build or '-'}"
        return printable(f"{self.id} {self.title} ({statuses}){step}")


class Candidate(Struct, frozen=True):
    title: str
    why: str
    id: str | None = None
    """The item's id, or None for a line of the backlog."""


class WorkList(Struct, frozen=True):
    items: list[WorkItem]
    todo: list[str]
    candidates: list[Candidate]
    """Up to three things to take up next. The choice is the user's."""

    def candidate_lines(self) -> list[str]:
        if not self.candidates:
            return ["There is nothing to take up."]
        return ["Candidates, for the user to choose from:"] + [
            f"  {candidate.title} ({candidate.why})" + (f" {candidate.id}" if candidate.id else "")
            for candidate in self.candidates
        ]

    def lines(self) -> list[str]:
        """Return a line for each open item, and then the lines of the candidates."""
        if not self.items:
            return self.candidate_lines()
        return [*(item.line() for item in self.items), "", *self.candidate_lines()]


def list_work(snapshot: Snapshot, item: str | None = None) -> WorkList:
    """Return the open items, the backlog and the candidates to take up. With `item`, list only that one."""
    chosen = [items.find(snapshot, item)] if item else items.open_items(snapshot)
    todo = [] if item else [printable(line.text) for line in changes.todos(snapshot)]
    summaries = [
        WorkItem(
            encodable(item.id),
            encodable(item.folder),
            printable(item.title),
            item.plan and item.plan.get("status"),
            item.build and item.build.get("status"),
            printable(indexes.next_step(item)),
        )
        for item in chosen
    ]
    ranked = []
    for summary in summaries:
        if readiness := _readiness(summary):
            rank, why = readiness
            ranked.append((rank, summary.id, summary.title, why))
    candidates = [Candidate(title, why, id) for _, id, title, why in sorted(ranked)]
    candidates += (Candidate(line, "in the backlog") for line in todo)
    return WorkList(summaries, todo, candidates[:_MAX_CANDIDATES])


def _readiness(item: WorkItem) -> tuple[int, str] | None:
    """Return an item's rank as a candidate (0 is best) and why, or None if it is blocked or finished."""
    if item.build == "in_progress":
        return 0, "under way"
    if item.build not in ("todo", None) or item.plan in items.FINISHED:
        return None
    return (2, "its plan is a draft") if item.plan == "draft" else (1, "ready to start")
