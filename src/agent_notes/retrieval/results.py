"""A note as a search gives it."""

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
    """One note."""

    path: str
    """Its main file, whichever language matched."""
    line: int
    """In `source`."""
    title: str
    lifecycle: str
    note_class: str = field(name="class")
    excerpt: str
    score: float
    source: str
    """The file that the title and the excerpt are from: the main file, or a translation."""
    likely: bool = False
    """For `recall`: the topic is close. Whether the idea is the same is for the reader to judge."""
    alternative: bool = False
    """For `recall`: the excerpt is an alternative that this note rejected."""
    superseded_by: str | None = None
    """The note that wholly replaced it."""
    reason: str = ""
    """Why it is among the results, where the question does not say."""
    strong: bool = False
    """For `why`: the evidence is enough to tell someone who did not ask."""


class Results(list[Result]):
    """Best first."""

    def __init__(
        self, found: Iterable[Result] = (), unread: Iterable[str] = (), advice: Iterable[str] = ()
    ) -> None:
        super().__init__(found)
        self.unread = list(unread)
        """A sentence for each note that could not be searched."""
        self.advice = list(advice)

    def as_json(self) -> dict[str, object]:
        return {"results": list(self), "unread": self.unread}


def of_note(note: Note, quoted: tuple[int, str], score: float, **more: bool | str) -> Result:
    """`more` sets the fields that only some questions have."""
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
    """Before a superseded note come those that replaced it, the latest first, in the same language."""
    given, (pending,) = set(), tee(found, 1)
    for result in pending:
        later = succession.chain(snapshot, result.path) if result.superseded_by else []
        tag = companions.language(snapshot, result.source)
        # A successor that is a result itself keeps its own excerpt.
        ahead = {near.path: near for near in islice(copy(pending), _LOOK_AHEAD)} if later else {}
        for main in reversed(later):
            note = notes.read(snapshot, companions.in_language(main, tag) if tag else main)
            if main not in given and (note := note or notes.read(snapshot, main)):
                given.add(main)
                own = ahead.get(main) or of_note(note, excerpts.verdict(note), 0)
                reason = f"supersedes “{result.title}”"
                yield structs.replace(
                    own, score=result.score, reason=reason, strong=own.strong or result.strong
                )
        if result.path not in given or result.path not in places.notes(snapshot):
            given.add(result.path)
            yield result


def unread(snapshot: Snapshot, files: Iterable[str]) -> list[str]:
    problems = ((path, snapshot.problem(path)) for path in files)
    return [printable(f"Skipped {path}, which {problem.cause}.") for path, problem in problems if problem]


def as_lines(result: Result, style: Style = unstyled, *, excerpt: bool = True) -> str:
    remarks = [
        *([style("close topic", "yellow")] if result.likely else []),
        *([printable(result.reason)] if result.reason else []),
        *(
            [style(f"superseded by {printable(result.superseded_by)}", "yellow")]
            if result.superseded_by
            else []
        ),
    ]
    place = f"{style(printable(result.source), 'cyan')}:{result.line}"
    line = f"{place}: [{result.lifecycle}] {result.title}" + (f" ({'; '.join(remarks)})" if remarks else "")
    label = "Rejected alternative: " if result.alternative else ""
    return f"{line}\n    {label}{result.excerpt}" if excerpt and result.excerpt else line


def as_row(result: Result, style: Style = unstyled) -> str:
    """One line of a list, with a rejection's reason."""
    reason = f" — {result.excerpt}" if result.excerpt.startswith(excerpts.REJECTED) else ""
    return as_lines(result, style, excerpt=False) + reason


def as_entry(result: Result, style: Style = unstyled) -> str:
    """The same for a person, who reads titles and not paths."""
    standing = "superseded" if result.superseded_by else result.lifecycle
    lines = [f"{result.title} {style(f'[{standing}]', 'green' if standing == 'implemented' else 'yellow')}"]
    lines += [result.excerpt] if result.excerpt.startswith(excerpts.REJECTED) else []
    lines += [f"Superseded by {printable(result.superseded_by)}"] if result.superseded_by else []
    return "\n    ".join([*lines, style(printable(result.source), "cyan")])
