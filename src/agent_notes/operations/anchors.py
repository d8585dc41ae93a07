"""This module declares the operations on project anchors."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct, structs

from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.wording import count, printable
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.edits.outcome import Outcome
from agent_notes.formats.anchors import changes, doctor, projects, resuming
from agent_notes.formats.anchors.changes import Grade
from agent_notes.formats.anchors.doctor import Observation, Patient
from agent_notes.formats.anchors.projects import Anchor
from agent_notes.operations.declaration import Context, Query, Reading, Shell
from agent_notes.operations.writing import Write, Writing

Name = Annotated[str, Meta(min_length=1, description="The project's name. anchor-doctor lists them.")]
Keyword = Annotated[str, Meta(min_length=1, description="The task's file name, without `.md`.")]
NextStep = Annotated[str, Meta(description="A verb, an object, and how to tell that it is done.")]
State = Annotated[str, Meta(description="For a full anchor: where things stand, in one line.")]

_NOT_IN_EDITORS = {Shell.EDITOR: "In an editor an anchor is edited as text, and its rules run as one types."}


class Survey(Struct, frozen=True):
    projects: list[Patient]
    observations: list[Observation]
    outcome: Outcome
    """The outcome of the banners and the archiving. It has a diff if they were not carried out."""

    def lines(self) -> list[str]:
        """Return the survey as text: a line for each project, and then one for each observation."""
        lines = [
            f"{anchor.path}: {anchor.tier}, {anchor.state}, last worked on {count(anchor.days, 'day')} ago"
            for anchor in self.projects
        ]
        lines += (f"{remark.path}: {remark.kind}: {remark.message}" for remark in self.observations)
        return list(map(printable, lines)) or ["There are no anchored projects."]


class Resume(Query[str]):
    """Take an anchored project up again: where it stands, its next step, and which files to open."""

    name = "anchor-resume"
    group = "anchors"
    withheld = _NOT_IN_EDITORS
    project: Name

    def run(self, context: Context) -> str:
        return resuming.resume_text(context.snapshot, projects.find(context.snapshot, self.project))

    def format_for_agent(self, result: str) -> Reading:
        return Reading({"text": result}, items=result.split("\n"))


class _Care(Change, frozen=True, kw_only=True):
    """The doctor's change, with what its survey found."""

    patients: list[Patient]
    observations: list[Observation]


class Doctor(Writing[Survey]):
    """Survey the anchored projects: their age, and which are due for promotion, distilling,
    a banner or the archive."""

    name = "anchor-doctor"
    group = "anchors"
    withheld = _NOT_IN_EDITORS
    repeatable = True
    execute: Annotated[
        bool, Meta(description="Also set and lift banners, and archive stale projects. Ask the user first.")
    ] = False

    @property
    def only_previews(self) -> bool:
        return not self.execute

    def plan(self, context: Context) -> Change:
        snapshot, folder = context.snapshot, projects.root_folder(context.snapshot)
        if not snapshot.is_folder(folder):
            advice = f"{command('anchor seed')} starts a project"
            raise CannotRun(f"{snapshot.root} has no {folder} folder; {advice}")
        draft = Draft(snapshot)
        patients, observations = doctor.survey(draft, context.now.date())
        change = draft.finish("Care for the anchors")
        # Without git a file's time is its age, which the doctor's own edit must not reset.
        files = tuple(structs.replace(file, keeps_time=True) for file in change.files)
        change = structs.replace(change, files=files)
        return _Care(**structs.asdict(change), patients=patients, observations=observations)

    def result(self, done: Outcome, change: Change) -> Survey:
        assert isinstance(change, _Care)
        return Survey(change.patients, change.observations, done)

    def format_for_agent(self, result: Survey) -> Reading:
        tail = list(result.outcome.summary()) if self.execute else ["Nothing was written."]
        return Reading(result, items=result.lines(), tail=tail)


class _AnchorWrite(Write):
    group: ClassVar[str] = "anchors"
    withheld: ClassVar[Mapping[Shell, str]] = _NOT_IN_EDITORS


class Seed(_AnchorWrite):
    """Start anchoring a project, with a seed card."""

    name = "anchor-seed"
    project: Annotated[str, Meta(min_length=1, description="Letters, digits, `-`, `_` and `.`.")]
    goal: Annotated[str, Meta(description="What it is for, in one line.")]
    next: NextStep
    outputs: Annotated[str, Meta(description="Where its results go.")] = "TBD"

    def plan(self, context: Context) -> Change:
        draft, today = Draft(context.snapshot), context.now.date()
        card = changes.create_seed_card(draft, self.project, self.goal, self.next, self.outputs, today)
        return draft.finish(f"Seed {self.project}", card)


class _Step(_AnchorWrite):
    """A `_Step` changes one existing project. A subclass adds its edits in `add_to_draft`."""

    verb: ClassVar[str]
    project: Name

    def plan(self, context: Context) -> Change:
        draft, anchor = Draft(context.snapshot), projects.find(context.snapshot, self.project)
        self.add_to_draft(draft, anchor, context)
        return draft.finish(f"{self.verb} {anchor.name}")

    def add_to_draft(self, draft: Draft, anchor: Anchor, context: Context) -> None:
        raise NotImplementedError


class Touch(_Step):
    """Overwrite where an anchored project stands. Do so before you stop working on it."""

    name = "anchor-touch"
    verb = "Touch"
    next: NextStep | None = None
    outputs: Annotated[str, Meta(description="For a card: where the results go.")] | None = None
    state: State | None = None
    status: Literal["active", "paused", "done"] | None = None

    def add_to_draft(self, draft: Draft, anchor: Anchor, context: Context) -> None:
        if self.status not in (None, "active", "paused", "done"):
            raise CannotRun(f"`{self.status}` is not a status; use `active`, `paused` or `done`")
        values = {"Next": self.next, "Outputs": self.outputs, "One-line state": self.state}
        changes.touch(draft, anchor, values, self.status, context.now.date())


class Promote(_Step):
    """Turn a project's seed card into a full anchor, with tasks and a log of decisions."""

    name = "anchor-promote"
    verb = "Make a full anchor of"

    def add_to_draft(self, draft: Draft, anchor: Anchor, context: Context) -> None:
        changes.promote(draft, anchor, context.now.date())


class Task(_Step):
    """Start a task in a full anchor."""

    name = "anchor-task"
    verb = "Start a task in"
    keyword: Keyword
    grade: Annotated[Grade, Meta(description="Under half an hour, up to half a day, or longer.")] = "standard"
    title: str | None = None
    next: NextStep | None = None
    inputs: Annotated[tuple[str, ...], Meta(description="The paths that it reads.")] = ()
    outputs: Annotated[tuple[str, ...], Meta(description="The paths that it writes.")] = ()

    def add_to_draft(self, draft: Draft, anchor: Anchor, context: Context) -> None:
        now = context.now
        changes.start_task(
            draft, anchor, self.keyword, self.grade, self.title, self.next, self.inputs, self.outputs, now
        )


class Done(_Step):
    """Delete a finished task. Its key decisions first become an entry of the project's log."""

    name = "anchor-done"
    verb = "Finish a task in"
    destructive = True
    keyword: Keyword
    why: Annotated[str, Meta(description="A reason worth keeping, besides the task's own.")] | None = None

    def add_to_draft(self, draft: Draft, anchor: Anchor, context: Context) -> None:
        if not changes.finish_task(draft, anchor, self.keyword, self.why, context.now.date()):
            draft.advice.append("The task recorded no decision, so nothing went into EVOLUTION.md.")


class Decide(_Step):
    """Add a decision to an anchored project's log. Entries are never edited afterwards."""

    name = "anchor-decide"
    only_adds = True
    verb = "Record a decision in"
    title: str
    why: str
    what: Annotated[str, Meta(description="Default: the title.")] | None = None
    impact: str | None = None

    def add_to_draft(self, draft: Draft, anchor: Anchor, context: Context) -> None:
        today = context.now.date()
        changes.record_decision(draft, anchor, self.title, self.what, self.why, self.impact, today)


class News(_Step):
    """Add an item of news to a full anchor. The latest three are kept."""

    name = "anchor-news"
    verb = "Add news to"
    event: str

    def add_to_draft(self, draft: Draft, anchor: Anchor, context: Context) -> None:
        changes.add_news(draft, anchor, self.event, context.now.date())
