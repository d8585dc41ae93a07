"""A review in words: as plain text, and as Markdown for a pull request."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from agent_notes.base.wording import count, printable, shortened
from agent_notes.drift.report import Rejection, Related, Review
from agent_notes.drift.stale import Mention
from agent_notes.drift.touched import NoteChange
from agent_notes.drift.upkeep import Staleness
from agent_notes.markdown import escaping

T = TypeVar("T")

_MOST_ITEMS = 10
_MOST_FILES = 3


class Item(NamedTuple):
    """Code spans stand between backticks in `text`. All else in it is plain."""

    text: str
    path: str = ""
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Section(NamedTuple):
    title: str
    items: list[Item]
    is_grave: bool = False


def sections(review: Review) -> list[Section]:
    """Only those with something to say."""
    edited = [note for note in review.notes if not note.links_only]
    relinked = len(review.notes) - len(edited)
    found = [
        Section("Decisions undone or reworded", [_change(note) for note in edited if note.undoes], True),
        Section("Mentions that this change makes stale", _some(review.stale, mention), True),
        Section(
            "A note is required, and this change has none",
            _some(review.unexplained, lambda path: Item("", path)),
            True,
        ),
        Section(
            "Notes changed",
            _some([note for note in edited if not note.undoes], _change)
            + [Item(f"{count(relinked, 'note')} had only links repaired")] * bool(relinked),
        ),
        Section(
            "Decisions near the changed code", [_related(near) for near in review.related if near.strong]
        ),
    ]
    for proposal in dict.fromkeys(rejection.proposal for rejection in review.rejections):
        title = next(note.title for note in review.notes if note.path == proposal)
        own = [_rejection(rejection) for rejection in review.rejections if rejection.proposal == proposal]
        found.append(Section(f"The nearest rejections to the proposal “{title}”, by their words", own))
    return [section for section in found if section.items]


def _some(things: Sequence[T], told: Callable[[T], Item]) -> list[Item]:
    rest = len(things) - _MOST_ITEMS
    return [*map(told, things[:_MOST_ITEMS]), *([Item(f"and {rest:,} more")] if rest > 0 else [])]


def _change(note: NoteChange) -> Item:
    return Item(
        f"{note.change.capitalize()} “{note.title}”" + (f": {note.undoes}" if note.undoes else ""), note.path
    )


def mention(found: Mention) -> Item:
    fate = f"is now `{found.renamed_to}`" if found.renamed_to else "is gone"
    since = f", since {found.commit[:10]}" if found.commit else ""
    return Item(f"`{found.mention}` {fate}{since}", found.path, found.line)


def _related(near: Related) -> Item:
    others = [path for path in near.files if f"`{path}`" not in near.reason]
    more = f" and {len(others) - _MOST_FILES:,} more" if len(others) > _MOST_FILES else ""
    files = f"; see {', '.join(f'`{path}`' for path in others[:_MOST_FILES])}{more}" if others else ""
    standing = "" if near.lifecycle == "implemented" else f"{near.lifecycle}, "
    state = "superseded" if near.superseded_by else "updated" if near.updated else "not updated"
    return Item(f"“{near.title}” ({standing}{state}): {near.reason}{files}", near.path)


def _rejection(found: Rejection) -> Item:
    kind = f"Rejected alternative in “{found.title}”: " if found.alternative else ""
    return Item(kind + shortened(found.excerpt, 240), found.source, found.line)


def as_text(review: Review) -> Iterator[str]:
    for number, section in enumerate(sections(review)):
        yield from [""] * bool(number)
        yield printable(section.title)
        for item in section.items:
            yield f"  {printable(item.text or item.place)}"
            if item.text and item.place:
                yield f"    {printable(item.place)}"


def as_markdown(review: Review) -> Iterator[str]:
    if found := sections(review):
        yield "## Agent Notes"
    for section in found:
        yield from ("", f"### {_inert(section.title)}", "")
        for item in section.items:
            place = item.place and escaping.code(review.prefix + item.place)
            yield "- " + "<br>".join(filter(None, (_inert(item.text), place)))


def _inert(text: str) -> str:
    """A title cannot become a link, an image, HTML, or a mention of a person or an issue."""
    parts = re.split(r"`([^`]+)`", printable(text))
    return "".join(escaping.code(part) if number % 2 else _literal(part) for number, part in enumerate(parts))


def _literal(text: str) -> str:
    escaped = escaping.literal(f"x{text}x")[1:-1]
    return re.sub(r"[@#](?=\w)|:(?=//)|(?<=\bwww)\.", "\\g<0>\u2060", escaped)


def verdict(review: Review) -> str:
    since = f"Since {review.base[:10]}" if review.base else "With no commit yet"
    if review.base_name and not (review.base or "").startswith(review.base_name):
        since += f", on {printable(review.base_name)}"
    numbers = {
        "changed note": len(review.notes),
        "nearby decision": sum(near.strong for near in review.related),
        "stale mention": len(review.stale),
    }
    said = [count(number, noun) for noun, number in numbers.items() if number]
    said += ["a required note is missing"] * bool(review.unexplained)
    return f"{since}: {', '.join(said) or 'nothing to say about the decisions'}."


def stale_lines(found: Staleness) -> Iterator[str]:
    yield from (printable(f"{item.place}: {item.text}") for item in map(mention, found.stale))
    for idle in found.idle:
        yield printable(
            f"{idle.path}:1: the proposal “{idle.title}” has been idle for {count(idle.days, 'day')}"
        )


def stale_verdict(found: Staleness) -> str:
    renamed = sum(bool(one.renamed_to) for one in found.stale)
    fixable = f" `an stale --fix` rewrites the {renamed:,} that moved." if renamed else ""
    return (
        f"{count(len(found.stale), 'stale mention')} and {count(len(found.idle), 'idle proposal')}.{fixable}"
    )
