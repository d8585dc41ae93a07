"""The open items at a glance, and what could be taken up next."""

from msgspec import Struct

from agent_notes.base.wording import encodable, printable
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.work import changes, indexes, items

_MOST_CANDIDATES = 3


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
        return printable(
            f"{self.id} {self.title} (plan: {self.plan or '-'}, build: {self.build or '-'}){step}"
        )


class Candidate(Struct, frozen=True):
    title: str
    why: str
    id: str | None = None
    """None for a line of the backlog."""


class WorkList(Struct, frozen=True):
    items: list[WorkItem]
    todo: list[str]
    candidates: list[Candidate]
    """Up to three things to take up next. The choice is the user's."""

    def candidate_lines(self) -> list[str]:
        lines = [
            f"  {found.title} ({found.why})" + (f" {found.id}" if found.id else "")
            for found in self.candidates
        ]
        return (
            ["Candidates, for the user to choose from:", *lines]
            if lines
            else ["There is nothing to take up."]
        )

    def lines(self) -> list[str]:
        return [*(item.line() for item in self.items), *([""] if self.items else []), *self.candidate_lines()]


def listed(snapshot: Snapshot, item: str | None = None) -> WorkList:
    """The open items, or one of them, and the backlog."""
    found = [items.find(snapshot, item)] if item else items.open_items(snapshot)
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
        for item in found
    ]
    ranked = sorted((rank, item.id, item.title, why) for item in summaries for rank, why in _readiness(item))
    candidates = [
        *(Candidate(title, why, id) for _, id, title, why in ranked),
        *(Candidate(line, "in the backlog") for line in todo),
    ]
    return WorkList(summaries, todo, candidates[:_MOST_CANDIDATES])


def _readiness(item: WorkItem) -> list[tuple[int, str]]:
    """Nothing for an item that is blocked or finished."""
    if item.build == "in_progress":
        return [(0, "under way")]
    if item.build not in ("todo", None) or item.plan in items.FINISHED:
        return []
    return [(2, "its plan is a draft") if item.plan == "draft" else (1, "ready to start")]
