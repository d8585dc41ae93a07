"""The tools for notes."""

from typing import Annotated, Literal

from msgspec import Meta, field

import agent_notes as api
from agent_notes.agent.tools.base import (
    Answer,
    DryRun,
    Limit,
    NoteName,
    Paths,
    Request,
    Select,
    as_data,
    bounded,
    changed,
    found,
)
from agent_notes.operations import display


class Verify(Request):
    """Check the project's Agent Notes and the docs around them: tree, format, links, wrapping and seals.
    Run it before you finish any work that touched Markdown."""

    name = "notes-verify"
    read_only = True
    paths: Paths = ()
    select: Select = ()

    def run(self, root: str) -> Answer:
        report = api.verify(root, self.paths, select=self.select)
        head = [display.verdict(report), *display.by_rule(report.violations), *report.advice]
        worst_first = sorted(report.violations, key=lambda it: it.severity != "error")
        return Answer(report.ok, bounded(head, list(map(display.violation, worst_first))), as_data(report))


class Recall(Request):
    """Find out whether an idea was already rejected, and why. Call this before you propose a design,
    a dependency or a refactoring. It matches words, so judge each quoted entry yourself."""

    name = "notes-recall"
    read_only = True
    text: Annotated[str, Meta(min_length=1, description="The idea: a title, and two or three sentences.")]
    limit: Limit = 3

    def run(self, root: str) -> Answer:
        return found(
            api.recall(root, self.text, limit=self.limit), "No earlier rejection shares any words with this."
        )


class Search(Request):
    """Find the Agent Notes on a topic, best first."""

    name = "notes-search"
    read_only = True
    text: Annotated[str, Meta(min_length=1, description="Words to look for, in English or Chinese.")]
    lifecycle: Annotated[
        Literal["", "proposed", "implemented", "rejected", "archived"],
        Meta(description="Default: all but the archive."),
    ] = ""
    note_class: Annotated[str, Meta(description="Only this class, such as `architecture`.")] = field(
        default="", name="class"
    )
    limit: Limit = 5

    def run(self, root: str) -> Answer:
        lifecycles, classes = list(filter(None, [self.lifecycle])), list(filter(None, [self.note_class]))
        return found(
            api.search(root, self.text, lifecycles=lifecycles, classes=classes, limit=self.limit),
            "No note matches.",
        )


class Why(Request):
    """Name the Agent Notes behind a file or folder. Read them before you change how it works."""

    name = "notes-why"
    read_only = True
    path: Annotated[str, Meta(min_length=1, description="A file or folder, from the root.")]
    limit: Limit = 10

    def run(self, root: str) -> Answer:
        return found(api.why(root, self.path, limit=self.limit), "No note speaks of this path.")


class New(Request):
    """Start an Agent Note, dated today, and see the nearest earlier rejections. Then fill in its sections."""

    name = "notes-new"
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
    slug: Annotated[str, Meta(description="The file name after the date. Default: made from the title.")] = ""
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(
            api.new(
                root,
                self.title,
                self.note_class,
                lifecycle=self.lifecycle,
                slug=self.slug or None,
                dry_run=self.dry_run,
            )
        )


class Promote(Request):
    """Turn a proposal that has shipped into an implemented note, and repair every link to it.
    Then put the passages that it lists into the present tense."""

    name = "notes-promote"
    note: NoteName
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(api.promote(root, [self.note], dry_run=self.dry_run))


class Reject(Request):
    """Reject a proposal, record why, and repair every link to it."""

    name = "notes-reject"
    note: NoteName
    reason: Annotated[str, Meta(min_length=1, description="Why it lost, in one line.")]
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(api.reject(root, self.note, self.reason, dry_run=self.dry_run))


class Archive(Request):
    """Retire an implemented note and seal it. It can never be edited or moved again."""

    name = "notes-archive"
    destructive = True
    note: NoteName
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(api.archive(root, [self.note], dry_run=self.dry_run))


class Move(Request):
    """Rename or reclassify a note, or move any other file or folder, and repair every link."""

    name = "notes-move"
    source: Annotated[str, Meta(min_length=1, description="The path from the root.")] = field(name="from")
    destination: Annotated[str, Meta(min_length=1, description="The full new path.")] = field(name="to")
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(api.move(root, self.source, self.destination, dry_run=self.dry_run))


class Fix(Request):
    """Apply the fixes that change no meaning: join wrapped paragraphs, mend headers,
    and repair links to moved notes."""

    name = "notes-fix"
    paths: Paths = ()
    select: Select = ()
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(api.fix(root, self.paths, select=self.select, dry_run=self.dry_run))


TOOLS = (Verify, Recall, Search, Why, New, Promote, Reject, Archive, Move, Fix)
