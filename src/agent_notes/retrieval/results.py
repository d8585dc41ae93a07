"""A note as a search gives it."""

from collections.abc import Iterable

from msgspec import Struct, field

from agent_notes.base.wording import Style, encodable, printable, unstyled
from agent_notes.formats.notes.note import Note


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
    """For `recall`: close enough to warn about."""


class Results(list[Result]):
    """Best first."""

    def __init__(self, found: Iterable[Result] = (), unread: Iterable[str] = ()) -> None:
        super().__init__(found)
        self.unread = list(unread)
        """A sentence for each note that could not be searched."""


def of_note(note: Note, quoted: tuple[int, str], score: float, *, likely: bool = False) -> Result:
    return Result(
        path=encodable(note.place.path),
        line=quoted[0] + 1,
        title=printable(note.title),
        lifecycle=note.lifecycle.value,
        note_class=note.place.note_class,
        excerpt=printable(quoted[1]),
        score=round(score, 4),
        source=encodable(note.path),
        likely=likely,
    )


def as_lines(result: Result, style: Style = unstyled, *, excerpt: bool = True) -> str:
    flag = f" {style('(likely already rejected)', 'yellow')}" if result.likely else ""
    place = f"{style(printable(result.source), 'cyan')}:{result.line}"
    line = f"{place}: [{result.lifecycle}] {result.title}{flag}"
    return f"{line}\n    {result.excerpt}" if excerpt and result.excerpt else line
