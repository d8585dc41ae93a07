"""This module builds and formats the results that searches return."""

from collections.abc import Iterable, Iterator
from copy import copy
from itertools import islice, tee

from msgspec import Struct, field, structs

from agent_notes.base.wording import Style, encodable, printable, unstyled
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, succession
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval import excerpts

_LOOK_AHEAD = 20


class Result(Struct, frozen=True):
    """A `Result` is one note that a search found, with an excerpt."""

    path: str
    """The note's main file, whichever language matched."""
    line: int
    """The line in `source`, counted from 1."""
    title: str
    lifecycle: str
    note_class: str = field(name="class")
    excerpt: str
    score: float
    source: str
    """The file that the title and the excerpt are from: the main file, or a translation."""
    likely: bool = False
    """Whether `recall` found the topic close. Whether the idea is the same is for the reader to judge."""
    alternative: bool = False
    """Whether the excerpt, from `recall`, is an alternative that this note rejected."""
    superseded_by: str | None = None
    """The note that wholly replaced this one."""
    reason: str = ""
    """The reason why the note is among the results, where the question does not say."""
    strong: bool = False
    """Whether `why` has enough evidence to show the note to someone who did not ask."""


class Results(list[Result]):
    """A list of results, best first, with any advice and the notes that could not be searched."""

    def __init__(
        self, found: Iterable[Result] = (), unread: Iterable[str] = (), advice: Iterable[str] = ()
    ) -> None:
        super().__init__(found)
        self.unread = list(unread)
        """A sentence for each note that could not be searched."""
        self.advice = list(advice)

    def as_json(self) -> dict[str, object]:
        return {"results": list(self), "unread": self.unread}


def build_result(note: Note, quoted: tuple[int, str], score: float, **more: bool | str) -> Result:
    """Return the result for a note. `quoted` is a line number and excerpt, and `more` sets other fields."""
    successor = succession.successor(note.snapshot, note.place.path)
    result = Result(
        path=encodable(note.place.path),
        line=quoted[0] + 1,
        title=printable(note.title),
        lifecycle=note.lifecycle.value,
        note_class=note.place.note_class,
        excerpt=printable(quoted[1]),
        score=round(score, 4),
        source=encodable(note.path),
        superseded_by=successor and encodable(successor),
    )
    return structs.replace(result, **more)


def successors_first(snapshot: Snapshot, found: Iterable[Result]) -> Iterator[Result]:
    """Yield the results, each after the notes that superseded it: the latest first, in the same language."""
    given, (pending,) = set(), tee(found, 1)
    for result in pending:
        later = succession.successor_chain(snapshot, result.path) if result.superseded_by else []
        tag = companions.language(snapshot, result.source)
        # A successor that is a result itself keeps its own excerpt.
        ahead = {near.path: near for near in islice(copy(pending), _LOOK_AHEAD)} if later else {}
        for main in reversed(later):
            note = notes.read(snapshot, companions.translation_path(main, tag) if tag else main)
            if main not in given and (note := note or notes.read(snapshot, main)):
                given.add(main)
                successor = ahead.get(main) or build_result(note, excerpts.quote_decision(note), 0)
                reason = f"supersedes “{result.title}”"
                is_strong = successor.strong or result.strong
                yield structs.replace(successor, score=result.score, reason=reason, strong=is_strong)
        if result.path not in given or result.path not in places.notes(snapshot):
            given.add(result.path)
            yield result


def describe_unreadable(snapshot: Snapshot, files: Iterable[str]) -> list[str]:
    problems = ((path, snapshot.problem(path)) for path in files)
    return [printable(f"Skipped {path}, which {problem.cause}.") for path, problem in problems if problem]


def format_result(result: Result, style: Style = unstyled, *, excerpt: bool = True) -> str:
    """Return a line with the result's place, lifecycle, title and remarks, and its excerpt on a second."""
    remarks = []
    if result.likely:
        remarks.append(style("close topic", "yellow"))
    if result.reason:
        remarks.append(printable(result.reason))
    if result.superseded_by:
        remarks.append(style(f"superseded by {printable(result.superseded_by)}", "yellow"))
    place = f"{style(printable(result.source), 'cyan')}:{result.line}"
    line = f"{place}: [{result.lifecycle}] {result.title}" + (f" ({'; '.join(remarks)})" if remarks else "")
    label = "Rejected alternative: " if result.alternative else ""
    return f"{line}\n    {label}{result.excerpt}" if excerpt and result.excerpt else line


def format_row(result: Result, style: Style = unstyled) -> str:
    """Return the result as one line of a list, with a rejected note's reason."""
    reason = f" — {result.excerpt}" if result.excerpt.startswith(excerpts.REJECTED) else ""
    return format_result(result, style, excerpt=False) + reason


def format_list_entry(result: Result, style: Style = unstyled) -> str:
    """Return the result as a few lines, title first, for a person who reads titles and not paths."""
    status = "superseded" if result.superseded_by else result.lifecycle
    lines = [f"{result.title} {style(f'[{status}]', 'green' if status == 'implemented' else 'yellow')}"]
    if result.excerpt.startswith(excerpts.REJECTED):
        lines.append(result.excerpt)
    if result.superseded_by:
        lines.append(f"Superseded by {printable(result.superseded_by)}")
    return "\n    ".join([*lines, style(printable(result.source), "cyan")])
