"""The queries that find notes. The API gives a list where a tool gives one lifecycle, class or path."""

import datetime
import re
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.steps import finish
from agent_notes.base.wording import count
from agent_notes.operations.declaration import Context, NoteName, Query, Reading
from agent_notes.retrieval import elsewhere, queries, reasons, showing
from agent_notes.retrieval.results import Results, format_result, format_row
from agent_notes.retrieval.showing import Shown

Limit = Annotated[int, Meta(ge=1, le=20, description="The most results to give.")]
LifecycleName = Annotated[
    Literal["", "proposed", "implemented", "rejected", "archived", "unknown"],
    Meta(description="Default: all but the archive."),
]
ClassName = Annotated[str, Meta(description="Only this class, such as `architecture`.")]
CodePlace = Annotated[
    str, Meta(min_length=1, description="A file or folder from the root, `PATH:LINE`, or a name in the code.")
]
WithArchive = Annotated[bool, Meta(description="Include the archive.")]
Names = tuple[str, ...]

_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}


class _NoteQuery(Query[Results]):
    if_nothing: ClassVar[str]
    with_excerpts: ClassVar[bool] = True

    def format_for_agent(self, result: Results) -> Reading:
        lines = [format_result(found) if self.with_excerpts else format_row(found) for found in result]
        head = result.advice if result else [self.if_nothing, *result.advice]
        return Reading(result.as_json(), head, [*lines, *result.unread])


class Recall(_NoteQuery):
    """Find the earlier rejections nearest to an idea, and their reasons. Call this before you propose a
    design, a dependency or a refactoring. It finds the topic; judge the idea yourself."""

    name = "notes-recall"
    if_nothing = "No earlier rejection shares any words with this."
    text: Annotated[str, Meta(min_length=1, description="The idea: a title, and two or three sentences.")]
    limit: Limit | None = 5
    archived: WithArchive = False

    def run(self, context: Context) -> Results:
        return self._recall(context, None, None)

    def _recall(self, context: Context, semantic: bool | None, model: str | None) -> Results:
        """Rank the rejections. Where `semantic` or `model` is None, the settings decide it."""
        found = queries.recall(
            context.snapshot,
            self.text,
            self.limit,
            archived=self.archived,
            by_meaning=semantic,
            model=model,
            workers=context.workers,
            progress=context.progress,
        )
        found.advice += _suggest_others(context, "recall", self.text, self.archived, has_found=bool(found))
        return found


class RecallWithModel(Recall):
    """This has no name of its own, and so is no tool: only a user may have a model downloaded and run."""

    semantic: bool | None = None
    model: str | None = None

    def run(self, context: Context) -> Results:
        return self._recall(context, self.semantic, self.model)


class Search(_NoteQuery):
    """Find the Agent Notes on a topic, best first."""

    name = "notes-search"
    if_nothing = "No note matches."
    text: Annotated[str, Meta(min_length=1, description="Words to look for, in English or Chinese.")]
    lifecycle: LifecycleName | Names = ""
    note_class: ClassName | Names = field(default="", name="class")
    limit: Limit | None = 5
    archived: WithArchive = False

    def run(self, context: Context) -> Results:
        filters = _as_list(self.lifecycle), _as_list(self.note_class)
        found = queries.search(
            context.snapshot,
            self.text,
            *filters,
            self.limit,
            archived=self.archived,
            workers=context.workers,
            progress=context.progress,
        )
        found.advice += _suggest_others(context, "search", self.text, self.archived, has_found=bool(found))
        return found


class Why(Query[Results]):
    """Name the Agent Notes behind a piece of code. Read the strong ones before you change how it works."""

    name = "notes-why"
    path: CodePlace | Names
    limit: Limit | None = 5
    archived: WithArchive = False

    def run(self, context: Context) -> Results:
        snapshot, code = context.snapshot, paths.as_list(self.path)
        steps = reasons.find_reasons(snapshot, code, self.limit, archived=self.archived, fork=context.workers)
        # Of a path, the other searches would match any part, such as `src`.
        words = " ".join(
            asked for asked in code if not re.search(r"[/\\]", asked) and not snapshot.exists(asked)
        )
        try:
            found = finish(steps, context.progress)
        except reasons.Unknown as error:
            lines = [str(error), *_suggest_others(context, "why", words, self.archived)]
            raise CannotRun("\n  ".join(lines)) from None
        if not any(result.strong for result in found):
            found.advice += _suggest_others(context, "why", words, self.archived)
        return found

    def format_for_agent(self, result: Results) -> Reading:
        lines = [*reasons.format_reasons(result), *result.unread]
        return Reading(result.as_json(), [reasons.summarize(result)], lines)


class List(_NoteQuery):
    """List the Agent Notes, newest first. With the lifecycle `proposed`, these are the open proposals."""

    name = "notes-list"
    if_nothing = "There are no such notes."
    with_excerpts = False
    lifecycle: LifecycleName | Names = ""
    note_class: ClassName | Names = field(default="", name="class")
    limit: Annotated[int, Meta(ge=1, description="The most results to give. Default: all.")] | None = None
    archived: WithArchive = False
    since: (
        Annotated[str, Meta(description="Only from then on: YYYY-MM-DD, or a time ago such as 30d.")] | None
    ) = None

    def run(self, context: Context) -> Results:
        filters = _as_list(self.lifecycle), _as_list(self.note_class)
        since = None if self.since is None else _parse_since(self.since, context.now.date())
        return queries.list_notes(context.snapshot, *filters, self.limit, archived=self.archived, since=since)


class Show(Query[Shown]):
    """Read one Agent Note, with its links in and out and its successor."""

    name = "notes-show"
    note: NoteName
    section: Annotated[str, Meta(description="Only this one, such as `Decision`.")] | None = None

    def run(self, context: Context) -> Shown:
        return showing.show(context.snapshot, self.note, self.section)

    def format_for_agent(self, result: Shown) -> Reading:
        head = [format_result(result, excerpt=False), f"Linked from {count(len(result.links_in), 'page')}."]
        return Reading(result, head, [*result.text.splitlines(), *showing.format_links(result)])


def _suggest_others(
    context: Context, asked: elsewhere.Asked, text: str, archived: bool, *, has_found: bool = False
) -> list[str]:
    """Return the advice on other searches. The words of a file's path find something only by chance."""
    snapshot, workers = context.snapshot, context.workers
    if not has_found:
        return list(elsewhere.suggest(snapshot, asked, text, archived=archived, workers=workers))
    if "." in text and snapshot.exists(text):
        return list(elsewhere.suggest_why(snapshot, text, archived=archived, workers=workers))
    return []


def _as_list(names: str | Names) -> list[str]:
    """Return one name or several as a list, which is empty for the empty string."""
    return paths.as_list(names or ())


def _parse_since(text: str, today: datetime.date) -> datetime.date:
    """Return the day that a date, or a time ago such as `30d`, means. Raise `CannotRun` for other text."""
    try:
        if ago := re.fullmatch(r"(\d{1,4}) ?([dwmy])[a-z]*", text):
            return today - datetime.timedelta(int(ago[1]) * _DAYS[ago[2]])
        return datetime.date.fromisoformat(text)
    except (ValueError, OverflowError):
        advice = "give a date such as 2026-03-01, or a time ago such as 30d, 2w, 6m or 1y"
        raise CannotRun(f"cannot list the notes since `{text}`; {advice}") from None
