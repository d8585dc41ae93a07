"""The operations that find notes, and the one that starts a note by recalling what was rejected."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.steps import finish
from agent_notes.base.wording import count, one_of
from agent_notes.config.dialect import DECISION, PROPOSAL, Lifecycle
from agent_notes.documents import packages, scope
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.formats.notes import filing, lookup, places, skeleton, starting, superseding
from agent_notes.formats.operation import Ask, Context, NoteName, Query, Reading, Write
from agent_notes.retrieval import queries, ranking, reasons, showing
from agent_notes.retrieval.results import Results, as_lines, as_row
from agent_notes.retrieval.showing import Shown

Limit = Annotated[int, Meta(ge=1, le=20, description="The most results to give.")]
LifecycleName = Annotated[
    Literal["", "proposed", "implemented", "rejected", "archived", "unknown"],
    Meta(description="Default: all but the archive."),
]
ClassName = Annotated[str, Meta(description="Only this class, such as `architecture`.")]

_FIRST_LIFECYCLES = (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED)


class _Finding(Query[Results]):
    nothing: ClassVar[str]
    with_excerpts: ClassVar[bool] = True

    def reading(self, result: Results) -> Reading:
        lines = [as_lines(found) if self.with_excerpts else as_row(found) for found in result]
        data = {"results": list(result), "unread": result.unread}
        return Reading(data, [*([] if result else [self.nothing]), *result.advice], [*lines, *result.unread])


def _given(name: str) -> list[str]:
    return [name] if name else []


class Recall(_Finding):
    """Find the earlier rejections nearest to an idea, and their reasons. Call this before you propose a
    design, a dependency or a refactoring. It finds the topic; judge the idea yourself."""

    name = "notes-recall"
    nothing = "No earlier rejection shares any words with this."
    text: Annotated[str, Meta(min_length=1, description="The idea: a title, and two or three sentences.")]
    limit: Limit = 5

    def run(self, context: Context) -> Results:
        return queries.recall(context.snapshot, self.text, self.limit)


class Search(_Finding):
    """Find the Agent Notes on a topic, best first."""

    name = "notes-search"
    nothing = "No note matches."
    text: Annotated[str, Meta(min_length=1, description="Words to look for, in English or Chinese.")]
    lifecycle: LifecycleName = ""
    note_class: ClassName = field(default="", name="class")
    limit: Limit = 5

    def run(self, context: Context) -> Results:
        lifecycles, classes = _given(self.lifecycle), _given(self.note_class)
        return queries.search(context.snapshot, self.text, lifecycles, classes, self.limit)


class Why(_Finding):
    """Name the Agent Notes behind a piece of code. Read the strong ones before you change how it works."""

    name = "notes-why"
    nothing = reasons.NONE_KNOWN
    path: Annotated[
        str,
        Meta(min_length=1, description="A file or folder from the root, `PATH:LINE`, or a name in the code."),
    ]
    limit: Limit = 5

    def run(self, context: Context) -> Results:
        return finish(reasons.ask(context.snapshot, [self.path], self.limit))

    def reading(self, result: Results) -> Reading:
        data = {"results": list(result), "unread": result.unread}
        return Reading(data, [reasons.verdict(result)], [*reasons.as_text(result), *result.unread])


class List(_Finding):
    """List the Agent Notes, newest first. With the lifecycle `proposed`, these are the open proposals."""

    name = "notes-list"
    nothing = "There are no such notes."
    with_excerpts = False
    lifecycle: LifecycleName = ""
    note_class: ClassName = field(default="", name="class")
    limit: Annotated[int, Meta(ge=1, description="The most results to give. Default: all.")] | None = None

    def run(self, context: Context) -> Results:
        return queries.listed(context.snapshot, _given(self.lifecycle), _given(self.note_class), self.limit)


class Show(Query[Shown]):
    """Read one Agent Note, with its links in and out and its successor."""

    name = "notes-show"
    note: NoteName
    section: Annotated[str, Meta(description="Only this one, such as `Decision`.")] | None = None

    def run(self, context: Context) -> Shown:
        return showing.show(context.snapshot, self.note, self.section)

    def reading(self, result: Shown) -> Reading:
        head = [as_lines(result, excerpt=False), f"{count(len(result.links_in), 'page')} link to it."]
        return Reading(result, head, [*result.text.splitlines(), *showing.link_lines(result)])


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
    note_class: Annotated[
        str,
        Meta(
            description=(
                "feature, bug-fix, simplification, architecture, "
                "process or testing, unless the project has its own."
            )
        ),
    ] = field(default="", name="class")
    lifecycle: Annotated[
        Literal["proposed", "implemented"], Meta(description="`implemented` for a decision already made.")
    ] = "proposed"
    slug: (
        Annotated[str, Meta(description="The file name after the date. Default: made from the title.")] | None
    ) = None
    sections: Annotated[
        dict[str, str],
        Meta(
            description=(
                "Markdown by heading. A proposal has Problem, Proposal, Alternatives considered, Acceptance "
                "criteria and Risks; an implemented note has Problem, Decision, Alternatives considered "
                "and Consequences."
            )
        ),
    ] = field(default_factory=dict)
    supersedes: Annotated[str, Meta(description="The note that this one replaces.")] | None = None

    def plan(self, context: Context) -> Change:
        if self.lifecycle not in _FIRST_LIFECYCLES:
            raise CannotRun(f"a new note is {one_of(_FIRST_LIFECYCLES)}, not `{self.lifecycle}`")
        snapshot, lifecycle = context.snapshot, Lifecycle(self.lifecycle)
        draft = Draft(snapshot)
        old = lookup.find(snapshot, self.supersedes, _FIRST_LIFECYCLES) if self.supersedes else None
        note_class = self.note_class or (old.note_class if old else "")
        path = filing.new_path(snapshot, self.title, note_class, lifecycle, self.slug, context.now.date())
        bodies = skeleton.bodies(snapshot.dialect, lifecycle, self.sections)
        starting.start(draft, path, self.title, bodies, context.now.date())
        if old:
            superseding.record(draft, old, places.notes(draft.snapshot)[path], is_partial=False)
        idea = f"{self.title}\n{self.sections.get(PROPOSAL) or self.sections.get(DECISION, '')}"
        hits = finish(ranking.rejections(snapshot, idea, fork=context.workers))
        others = [hit for hit in hits if hit.place != old]
        if nearest := list(queries.as_rejections(snapshot, others[:3])):
            draft.advice += ("The nearest earlier rejections, by their words:", *map(as_lines, nearest))
        if not scope.has_notes(snapshot):
            draft.advice += packages.advice(snapshot)
        draft.proofread.append(path)
        return draft.finish(f"Start {paths.name(path)}", path)
