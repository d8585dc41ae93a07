"""The operations on guards."""

from typing import Annotated, ClassVar

from msgspec import Meta, field

from agent_notes.base.wording import count
from agent_notes.edits.change import Change
from agent_notes.formats.notes import lookup
from agent_notes.guards import adding, listing
from agent_notes.guards.listing import Guard
from agent_notes.operations.declaration import Context, NoteName, Query, Reading, Shell
from agent_notes.operations.writing import Write
from agent_notes.retrieval import queries

Globs = tuple[str, ...]


class AddGuard(Write):
    """Make a decision enforceable, with one of `forbid`, `require` and `forbid_path`."""

    name = "notes-guard-add"
    withheld: ClassVar = {Shell.EDITOR: "There a guard is typed into its note, and checked as it is typed."}
    note: NoteName
    forbid: Annotated[str, Meta(description="A regular expression that no line may match.")] | None = None
    require: Annotated[str, Meta(description="One that some line of each file must match.")] | None = None
    forbid_path: Annotated[Globs, Meta(description="Globs that no file may match.")] = ()
    scope: Annotated[Globs, Meta(description="Globs of the files to check.")] = field(default=(), name="in")
    exceptions: Globs = field(default=(), name="except")
    freeze: Annotated[bool, Meta(description="Excuse the breaches that exist.")] = False

    def plan(self, context: Context) -> Change:
        given = {
            "forbid": self.forbid,
            "require": self.require,
            "forbid-path": list(self.forbid_path),
            "in": list(self.scope),
            "except": list(self.exceptions),
        }
        table = {key: value for key, value in given.items() if value not in (None, [])}
        if not self.scope and not self.forbid_path:
            table["in"] = ["**"]
        place = lookup.find(context.snapshot, self.note, lookup.UNSEALED)
        return adding.add(context.snapshot, place, table, freeze=self.freeze)


class ListGuards(Query[list[Guard]]):
    """List the guards in force, and how the code stands to each."""

    name = "notes-guard-list"

    def run(self, context: Context) -> list[Guard]:
        queries.validate_query(context.snapshot)
        return listing.list_guards(context.snapshot)

    def format_for_agent(self, result: list[Guard]) -> Reading:
        head = [f"{count(len(result), 'guard')} in force."]
        return Reading({"guards": result}, head, list(map(listing.format_guard, result)))
