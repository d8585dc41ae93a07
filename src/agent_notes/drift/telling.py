"""What a review says, as sections of items that each format prints in its own way."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from agent_notes.base import paths
from agent_notes.base.spelling import command, is_for_dsh
from agent_notes.base.wording import count, printable
from agent_notes.drift.nearby import Related
from agent_notes.drift.repeats import Rejection
from agent_notes.drift.report import Review
from agent_notes.drift.stale import Mention
from agent_notes.drift.touched import NoteChange
from agent_notes.drift.upkeep import Staleness
from agent_notes.drift.weakening import Weakening
from agent_notes.objections.objection import Objection
from agent_notes.retrieval import excerpts

T = TypeVar("T")

_MOST_OBJECTIONS = 3
_MOST_ITEMS = 10
_MOST_PLACES = 3
_LABELS = {"decision": "Decided", "alternative": "Rejected", "rejection": "From the proposal that lost"}


class Item(NamedTuple):
    """Code spans stand between backticks in `text`, `quote` and `details`. All else in them is plain."""

    text: str
    path: str = ""
    line: int | None = None
    """With `path`, where a service is to put it."""
    quote: str = ""
    """A note's own words, which follow the text."""
    details: Sequence[str] = ()
    is_placed: bool = False
    """Whether the text names the place itself."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Section(NamedTuple):
    title: str
    items: list[Item]
    rule: str
    """Its name for a service that lists findings."""
    is_grave: bool = False


def sections(review: Review, *, nearby: bool = False, for_service: bool = False) -> list[Section]:
    """Return those with something to say. Each of the change's own notes is in one of them.

    A service shows no advice, so `for_service` adds what went unjudged.
    """
    weakened = {one.path for one in review.weakened}
    repeating = {*(one.proposal for one in review.rejections), *(one.path for one in review.copies)}
    edited = [note for note in review.notes if not note.links_only and note.path not in weakened | repeating]
    changed = _some([note for note in edited if not note.undoes], _change)
    if relinked := sum(note.links_only for note in review.notes):
        changed.append(Item(f"{count(relinked, 'note')} had only links repaired"))
    found = [
        Section("Objections", _objections(review), "drift/objection", True),
        Section("Guards and rules weakened", _weakenings(review), "drift/weakened", True),
        Section(
            "Decisions undone or reworded", [_change(n) for n in edited if n.undoes], "drift/undone", True
        ),
        Section("Mentions that this change makes stale", _stale(review), "drift/stale-mention", True),
        Section(
            "A note is required, and this change has none about these files",
            _some(review.unexplained, lambda path: Item("", path)),
            "drift/note-required",
            True,
        ),
        Section(
            "New notes near an earlier one",
            [_repeat(review, note) for note in review.notes if note.path in repeating],
            "drift/repeat",
        ),
        Section("Notes changed", changed, "drift/note-changed"),
    ]
    found.append(Section("Sentences to hold the change against", _candidates(review), "drift/candidate"))
    if for_service:
        found.append(Section("Not judged", [Item(line) for line in review.unjudged], "drift/unjudged", True))
    if nearby:
        strong = [_related(near) for near in review.related if near.strong and not near.updated]
        found.append(Section("Decisions near the changed code", strong, "drift/nearby"))
    return [section for section in found if section.items]


def _some(things: Sequence[T], told: Callable[[T], Item]) -> list[Item]:
    rest = len(things) - _MOST_ITEMS
    return [*map(told, things[:_MOST_ITEMS]), *([Item(f"and {rest:,} more")] if rest > 0 else [])]


def standing(review: Review) -> list[Objection]:
    """A judge's word removes only a soft objection, since a diff can talk a model into anything."""
    return [one for one in review.objections if one.firm or one.verdict != "dismissed"]


def _objections(review: Review) -> list[Item]:
    found = standing(review)
    shown = found[:_MOST_OBJECTIONS]
    where = f" in `{review.prefix}`" if review.prefix else ""
    items = []
    for number, one in enumerate(shown):
        is_last_of_note = all(later.path != one.path for later in shown[number + 1 :])
        guards = [other.guard for other in shown if other.path == one.path and other.guard]
        details = [f"In `{review.prefix}{one.path}:{one.line}`."]
        if one.rejection and one.rejection != one.sentence:
            details.insert(0, f"It was rejected: {excerpts.cut(one.rejection)}")
        if one.verdict:
            details.append(
                f"The judge agrees: {one.why}".rstrip(": ")
                if one.verdict == "confirmed"
                else "The judge disagrees."
            )
        if is_last_of_note:
            details.append(_ways_to_answer(one, where))
        if is_last_of_note and guards and "`" not in guards[0]:
            details.append(f"To enforce the decision, undo that and run `{guards[0]}`{where}.")
        items.append(Item(claim(one, review.prefix), one.file, one.file_line, one.sentence, details, True))
    if len(found) > len(shown):
        whole = command("review --format json") if is_for_dsh() else "`--format json`"
        items.append(Item(f"and {len(found) - len(shown):,} more, which {whole} lists"))
    return items


def claim(one: Objection, prefix: str = "") -> str:
    """Return the words that lead up to an objection's sentence."""
    place, said = f"`{prefix}{one.file}:{one.file_line}`", _attribution(one)
    if one.firm:
        return f"{place} {one.reason}. {said}:"
    if one.verdict == "confirmed":
        return f"{place} goes against a note, the judge says. {said}:"
    return f"Does {place} {'go against' if one.kind == 'decision' else 'bring back'} this? {said}:"


def at_its_line(one: Objection) -> str:
    """Return an objection for a reader who is shown its line beside it."""
    opening = f"This change {one.reason}." if one.firm else "Does this change go against a note?"
    said = f"{opening} {_attribution(one)}: {one.sentence}"
    if one.rejection and one.rejection != one.sentence:
        return f"{said} It was rejected: {excerpts.cut(one.rejection)}"
    return said


def _attribution(one: Objection) -> str:
    """Return the words that say which note the sentence is from, and what it did there."""
    note = f"“{one.title}”"
    return {
        "decision": f"{note} decided",
        "alternative": f"{note} rejected that" if one.firm else f"{note} rejected",
        "rejection": f"The proposal {note} lost",
    }[one.kind]


def _ways_to_answer(one: Objection, where: str) -> str:
    """`where` says in which folder a command is to be run."""
    name = paths.name(one.path).removesuffix(".md")
    opening = "To answer, change the code" if one.firm or one.verdict else "If so, change the code"
    elsewhere = " in another changed file" if one.file.endswith(".json") else ""
    return (
        f"{opening}, edit the note, "
        f"replace it with {command('new TITLE --lifecycle implemented --supersedes', name)}{where}, "
        f"or comment `an: allow {one.slug} REASON`{elsewhere}."
    )


def _candidates(review: Review) -> list[Item]:
    by_note: dict[str, list[Objection]] = {}
    for one in review.candidates:
        by_note.setdefault(one.path, []).append(one)
    return [
        Item(f"“{own[0].title}”", path, details=[f"{_LABELS[one.kind]}: {one.sentence}" for one in own])
        for path, own in by_note.items()
    ]


def _weakenings(review: Review) -> list[Item]:
    """All are listed, but for the many findings of other rules that an adoption excuses."""
    said = {one.what for one in review.weakened}
    undone = {note.path: note.undoes for note in review.notes if note.undoes not in ("", *said)}
    items = []
    for one in review.weakened:
        if one.kind != "baseline":
            details = [f"Also, {undone.pop(one.path)}"] if one.path in undone else []
            items.append(_weakening(one)._replace(details=details))
    return [*items, *_some([one for one in review.weakened if one.kind == "baseline"], _weakening)]


def _weakening(one: Weakening) -> Item:
    return Item(one.what[0].upper() + one.what[1:], one.path, one.line)


def _change(note: NoteChange) -> Item:
    return Item(
        f"{note.change.capitalize()} “{note.title}”" + (f": {note.undoes}" if note.undoes else ""), note.path
    )


def _stale(review: Review) -> list[Item]:
    """A name that is gone is one item, however many notes have it."""
    by_name: dict[tuple[str, str | None], list[Mention]] = {}
    for found in review.stale:
        by_name.setdefault((found.mention, found.renamed_to), []).append(found)

    def told(same: list[Mention]) -> Item:
        first, *others = same
        places = ", ".join(f"`{review.prefix}{one.path}:{one.line}`" for one in others[: _MOST_PLACES - 1])
        rest = f" and {len(same) - _MOST_PLACES:,} more places" if len(same) > _MOST_PLACES else ""
        item = mention(first)
        return item._replace(
            text=f"“{first.title}” is out of date: {item.text}",
            details=[f"Also in {places}{rest}."] if others else [],
        )

    return _some(list(by_name.values()), told)


def mention(found: Mention) -> Item:
    fate = f"is now `{found.renamed_to}`" if found.renamed_to else "is gone"
    since = f", since {found.commit[:10]}" if found.commit else ""
    return Item(f"`{found.mention}` {fate}{since}", found.path, found.line)


def _repeat(review: Review, note: NoteChange) -> Item:
    details = [
        f"It repeats “{copy.title}”, in `{review.prefix}{copy.original}`. Edit that note, or supersede it."
        for copy in review.copies
        if copy.path == note.path
    ]
    details += (_rejection(review, one) for one in review.rejections if one.proposal == note.path)
    return _change(note)._replace(details=details)


def _rejection(review: Review, found: Rejection) -> str:
    kind = f"“{found.title}” rejected" if found.alternative else "a proposal lost"
    place = f"`{review.prefix}{found.source}:{found.line}`"
    return f"In like words, {kind}: {excerpts.cut(found.excerpt, 300)} ({place})"


def _related(near: Related) -> Item:
    standing = "superseded" if near.superseded_by else near.lifecycle
    remark = "" if standing == "implemented" else f" ({standing})"
    return Item(f"“{near.title}”{remark}:", near.path, quote=near.excerpt)


def verdict(review: Review) -> str:
    since = f"Since {review.base[:10]}" if review.base else "With no commit yet"
    if review.base_name and not (review.base or "").startswith(review.base_name):
        since += f", on {printable(review.base_name)}"
    numbers = {
        "objection": len(standing(review)),
        "weakening": len(review.weakened),
        "changed note": len(review.notes),
        "stale mention": len(review.stale),
    }
    said = [count(number, noun) for noun, number in numbers.items() if number]
    if dismissed := len(review.objections) - len(standing(review)):
        said.append(f"{count(dismissed, 'question')} dismissed by the judge")
    if review.unexplained:
        said.append("a required note is missing")
    return f"{since}: {', '.join(said) or 'nothing to say about the decisions'}."


def stale_lines(found: Staleness) -> Iterator[str]:
    yield from (printable(f"{item.place}: {item.text}") for item in map(mention, found.stale))
    for idle in found.idle:
        yield printable(
            f"{idle.path}:1: the proposal “{idle.title}” has been idle for {count(idle.days, 'day')}"
        )


def stale_verdict(found: Staleness) -> str:
    renamed = sum(bool(one.renamed_to) for one in found.stale)
    fixable = f" {command('stale --fix')} rewrites the {renamed:,} that moved." if renamed else ""
    return (
        f"{count(len(found.stale), 'stale mention')} and {count(len(found.idle), 'idle proposal')}.{fixable}"
    )
