"""The operation that starts a note, and recalls the earlier rejections of its idea."""

from typing import Annotated, Literal

from msgspec import Meta, field

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.steps import finish
from agent_notes.base.wording import one_of
from agent_notes.config.dialect import DECISION, PROPOSAL, Lifecycle
from agent_notes.documents import packages, scope
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.formats.notes import filing, lookup, places, skeleton, starting, superseding
from agent_notes.operations.declaration import Context
from agent_notes.operations.writing import Ask, Write
from agent_notes.retrieval import queries, ranking
from agent_notes.retrieval.results import format_result

_FIRST_LIFECYCLES = (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED)
_CLASS_HELP = (
    "feature, bug-fix, simplification, architecture, process or testing, unless the project has its own."
)
_SLUG_HELP = "The file name after the date. Default: made from the title."
_SECTIONS_HELP = (
    "Markdown by heading. A proposal has Problem, Proposal, Alternatives considered, Acceptance criteria "
    "and Risks; an implemented note has Problem, Decision, Alternatives considered and Consequences."
)


class New(Write):
    """Write an Agent Note, dated today, and see the nearest earlier rejections."""

    name = "notes-new"
    only_adds = True
    label = "New Note"
    asks = (
        Ask("title", "Title of the new note"),
        Ask("class", "Class", is_class=True),
        Ask("lifecycle", "Lifecycle", tuple(map(str, _FIRST_LIFECYCLES))),
    )
    bypasses_editor = True
    may_add_errors = True  # The sections are the author's own text.
    title: Annotated[str, Meta(min_length=1, description="The decision, in one line.")]
    note_class: Annotated[str, Meta(description=_CLASS_HELP)] = field(default="", name="class")
    lifecycle: Annotated[
        Literal["proposed", "implemented"], Meta(description="`implemented` for a decision already made.")
    ] = "proposed"
    slug: Annotated[str, Meta(description=_SLUG_HELP)] | None = None
    sections: Annotated[dict[str, str], Meta(description=_SECTIONS_HELP)] = field(default_factory=dict)
    supersedes: Annotated[str, Meta(description="The note that this one replaces.")] | None = None

    def plan(self, context: Context) -> Change:
        if self.lifecycle not in _FIRST_LIFECYCLES:
            raise CannotRun(f"a new note is {one_of(_FIRST_LIFECYCLES)}, not `{self.lifecycle}`")
        snapshot, lifecycle = context.snapshot, Lifecycle(self.lifecycle)
        draft = Draft(snapshot)
        old = lookup.find(snapshot, self.supersedes, _FIRST_LIFECYCLES) if self.supersedes else None
        note_class = self.note_class or (old.note_class if old else "")
        path = filing.new_path(snapshot, self.title, note_class, lifecycle, self.slug, context.now.date())
        bodies = skeleton.bodies_by_section(snapshot.dialect, lifecycle, self.sections)
        starting.create_note(draft, path, self.title, bodies, context.now.date())
        if old:
            superseding.record_succession(draft, old, places.notes(draft.snapshot)[path], is_partial=False)
        idea = f"{self.title}\n{self.sections.get(PROPOSAL) or self.sections.get(DECISION, '')}"
        hits = finish(ranking.rank_rejections(snapshot, idea, fork=context.workers))
        others = [hit for hit in hits if hit.place != old]
        if nearest := list(queries.build_rejection_results(snapshot, others[:3])):
            draft.advice += ("The nearest earlier rejections, by their words:", *map(format_result, nearest))
        if not scope.has_notes(snapshot):
            draft.advice += packages.advice(snapshot)
        draft.proofread.append(path)
        return draft.finish(f"Start {paths.name(path)}", path)
