"""This module words a review as sections of items, which each output format prints in its own way."""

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

_MAX_OBJECTIONS = 3
_MAX_ITEMS = 10
_MAX_PLACES = 3
_NOTE_REQUIRED = "A note is required, and this change has none about these files"
_LABELS = {"decision": "Decided", "alternative": "Rejected", "rejection": "From the proposal that lost"}


class Item(NamedTuple):
    """One point of a review. Its texts are plain, except for code spans between backticks."""

    text: str
    path: str = ""
    line: int | None = None
    """The line of `path` at which a CI service shows the item."""
    quote: str = ""
    """A note's own words, which follow the text."""
    details: Sequence[str] = ()
    is_placed: bool = False
    """Whether the text names the place itself."""

    @property
    def place(self) -> str:
        """The path and line to print beside the text, or "" if the text names them."""
        if self.is_placed:
            return ""
        return f"{self.path}:{self.line}" if self.line else self.path


class Section(NamedTuple):
    title: str
    items: list[Item]
    rule: str
    """The section's name for a CI service that lists findings."""
    is_grave: bool = False


def build_sections(review: Review, *, nearby: bool = False, for_service: bool = False) -> list[Section]:
    """Return the review's sections that have items. Each note that the change edits is in one of them.

    A CI service shows no advice, so `for_service` adds a section for what went unjudged.
    """
    weakened = {weakening.path for weakening in review.weakened}
    repeating = {*(idea.proposal for idea in review.rejections), *(copy.path for copy in review.copies)}
    edited = [note for note in review.notes if not note.links_only and note.path not in weakened | repeating]
    changed = _capped_items([note for note in edited if not note.undoes], _note_item)
    if relinked := sum(note.links_only for note in review.notes):
        changed.append(Item(f"{count(relinked, 'note')} had only links repaired"))
    undone = [_note_item(note) for note in edited if note.undoes]
    unexplained = _capped_items(review.unexplained, lambda path: Item("", path))
    repeats = [_repeating_note_item(review, note) for note in review.notes if note.path in repeating]
    built = [
        Section("Objections", _objection_items(review), "drift/objection", True),
        Section("Guards and rules weakened", _weakening_items(review), "drift/weakened", True),
        Section("Decisions undone or reworded", undone, "drift/undone", True),
        Section("Mentions that this change makes stale", _stale_items(review), "drift/stale-mention", True),
        Section(_NOTE_REQUIRED, unexplained, "drift/note-required", True),
        Section("New notes near an earlier one", repeats, "drift/repeat"),
        Section("Notes changed", changed, "drift/note-changed"),
        Section("Sentences to hold the change against", _candidate_items(review), "drift/candidate"),
    ]
    if for_service:
        built.append(Section("Not judged", [Item(line) for line in review.unjudged], "drift/unjudged", True))
    if nearby:
        strong = [_related_item(near) for near in review.related if near.strong and not near.updated]
        built.append(Section("Decisions near the changed code", strong, "drift/nearby"))
    return [section for section in built if section.items]


def _capped_items(things: Sequence[T], to_item: Callable[[T], Item]) -> list[Item]:
    """Return an item for each of the first few things, and one more that counts the rest."""
    items = list(map(to_item, things[:_MAX_ITEMS]))
    if len(things) > _MAX_ITEMS:
        items.append(Item(f"and {len(things) - _MAX_ITEMS:,} more"))
    return items


def undismissed_objections(review: Review) -> list[Objection]:
    """Return the review's objections, except the soft ones that a judge dismissed."""
    # A firm objection stays whatever the judge says, since a diff can talk a model into anything.
    return [raised for raised in review.objections if raised.firm or raised.verdict != "dismissed"]


def _objection_items(review: Review) -> list[Item]:
    """Return an item for each objection that is shown. A note's last one says how to answer it."""
    objections = undismissed_objections(review)
    shown = objections[:_MAX_OBJECTIONS]
    where = f" in `{review.prefix}`" if review.prefix else ""
    items = []
    for number, objection in enumerate(shown):
        is_last_of_note = all(later.path != objection.path for later in shown[number + 1 :])
        guards = [other.guard for other in shown if other.path == objection.path and other.guard]
        details = [*rejection_lines(objection), f"In `{review.prefix}{objection.path}:{objection.line}`."]
        if objection.verdict == "confirmed":
            details.append(f"The judge agrees: {objection.why}".rstrip(": "))
        elif objection.verdict:
            details.append("The judge disagrees.")
        if is_last_of_note:
            details.append(_format_ways_to_answer(objection, where))
        if is_last_of_note and guards and "`" not in guards[0]:
            details.append(f"To enforce the decision, undo that and run `{guards[0]}`{where}.")
        lead = format_objection_lead(objection, review.prefix)
        items.append(Item(lead, objection.file, objection.file_line, objection.sentence, details, True))
    if len(objections) > len(shown):
        whole = command("review --format json") if is_for_dsh() else "`--format json`"
        items.append(Item(f"and {len(objections) - len(shown):,} more, which {whole} lists"))
    return items


def format_objection_lead(objection: Objection, prefix: str = "") -> str:
    """Return the words that lead up to an objection's sentence."""
    place, source = f"`{prefix}{objection.file}:{objection.file_line}`", _attribution(objection)
    if objection.firm:
        return f"{place} {objection.reason}. {source}:"
    if objection.verdict == "confirmed":
        return f"{place} goes against a note, the judge says. {source}:"
    return f"Does {place} {'go against' if objection.kind == 'decision' else 'bring back'} this? {source}:"


def format_inline_objection(objection: Objection) -> str:
    """Return an objection's message without its place, for an editor that shows it at the changed line."""
    opening = f"This change {objection.reason}." if objection.firm else "Does this change go against a note?"
    message = f"{opening} {_attribution(objection)}: {objection.sentence}"
    return " ".join([message, *rejection_lines(objection)])


def rejection_lines(objection: Objection) -> Iterator[str]:
    """Yield a line on why the objection's note was rejected, if its sentence does not say that already."""
    if objection.rejection and objection.rejection != objection.sentence:
        yield f"It was rejected: {excerpts.cut_to_sentences(objection.rejection)}"


def supersede_command(objection: Objection) -> str:
    """Return the command that replaces the objection's note with a new decision."""
    name = paths.name(objection.path).removesuffix(".md")
    return command("new TITLE --lifecycle implemented --supersedes", name)


def _attribution(objection: Objection) -> str:
    """Return the words that name the objection's note, and say whether it decided or rejected the idea."""
    note = f"“{objection.title}”"
    return {
        "decision": f"{note} decided",
        "alternative": f"{note} rejected that" if objection.firm else f"{note} rejected",
        "rejection": f"The proposal {note} lost",
    }[objection.kind]


def _format_ways_to_answer(objection: Objection, where: str) -> str:
    """Return a sentence on how to answer an objection. `where` says in which folder to run a command."""
    opening = "To answer" if objection.firm or objection.verdict else "If so"
    elsewhere = " in another changed file" if objection.file.endswith(".json") else ""
    return (
        f"{opening}, change the code, edit the note, replace it with {supersede_command(objection)}{where}, "
        f"or comment `an: allow {objection.slug} REASON`{elsewhere}."
    )


def _candidate_items(review: Review) -> list[Item]:
    """Return one item for each note, with its sentences that a judge would be sent."""
    by_note: dict[tuple[str, str], list[str]] = {}
    for candidate in review.candidates:
        line = f"{_LABELS[candidate.kind]}: {candidate.sentence}"
        by_note.setdefault((candidate.path, candidate.title), []).append(line)
    return [Item(f"“{title}”", path, details=lines) for (path, title), lines in by_note.items()]


def _weakening_items(review: Review) -> list[Item]:
    """Return an item for each weakening. Only baseline entries are capped, since an adoption adds many."""
    described = {weakening.what for weakening in review.weakened}
    undone = {note.path: note.undoes for note in review.notes if note.undoes not in ("", *described)}
    items = []
    for weakening in review.weakened:
        if weakening.kind != "baseline":
            details = [f"Also, {undone.pop(weakening.path)}"] if weakening.path in undone else []
            items.append(_weakening_item(weakening)._replace(details=details))
    excused = [weakening for weakening in review.weakened if weakening.kind == "baseline"]
    return items + _capped_items(excused, _weakening_item)


def _weakening_item(weakening: Weakening) -> Item:
    return Item(weakening.what[0].upper() + weakening.what[1:], weakening.path, weakening.line)


def _note_item(note: NoteChange) -> Item:
    undoes = f": {note.undoes}" if note.undoes else ""
    return Item(f"{note.change.capitalize()} “{note.title}”{undoes}", note.path)


def _stale_items(review: Review) -> list[Item]:
    """Return one item for each name or path that is gone, however many notes mention it."""
    by_name: dict[tuple[str, str | None], list[Mention]] = {}
    for stale in review.stale:
        by_name.setdefault((stale.mention, stale.renamed_to), []).append(stale)

    def group_item(same: list[Mention]) -> Item:
        first, *others = same
        places = ", ".join(f"`{review.prefix}{also.path}:{also.line}`" for also in others[: _MAX_PLACES - 1])
        rest = f" and {len(same) - _MAX_PLACES:,} more places" if len(same) > _MAX_PLACES else ""
        item = mention_item(first)
        details = [f"Also in {places}{rest}."] if others else []
        return item._replace(text=f"“{first.title}” is out of date: {item.text}", details=details)

    return _capped_items(list(by_name.values()), group_item)


def mention_item(stale: Mention) -> Item:
    """Return an item that says, at the note's line, whether the mentioned thing has moved or is gone."""
    fate = f"is now `{stale.renamed_to}`" if stale.renamed_to else "is gone"
    since = f", since {stale.commit[:10]}" if stale.commit else ""
    return Item(f"`{stale.mention}` {fate}{since}", stale.path, stale.line)


def _repeating_note_item(review: Review, note: NoteChange) -> Item:
    """Return the item for a new note, with the notes that it repeats and the like ideas that lost."""
    details = [
        f"It repeats “{copy.title}”, in `{review.prefix}{copy.original}`. Edit that note, or supersede it."
        for copy in review.copies
        if copy.path == note.path
    ]
    details += (_format_rejection(review, idea) for idea in review.rejections if idea.proposal == note.path)
    return _note_item(note)._replace(details=details)


def _format_rejection(review: Review, rejection: Rejection) -> str:
    kind = f"“{rejection.title}” rejected" if rejection.alternative else "a proposal lost"
    place = f"`{review.prefix}{rejection.source}:{rejection.line}`"
    return f"In like words, {kind}: {excerpts.cut_to_sentences(rejection.excerpt, 300)} ({place})"


def _related_item(near: Related) -> Item:
    status = "superseded" if near.superseded_by else near.lifecycle
    remark = "" if status == "implemented" else f" ({status})"
    return Item(f"“{near.title}”{remark}:", near.path, quote=near.excerpt)


def format_summary(review: Review) -> str:
    """Return one sentence that names the review's base and counts what the review found."""
    since = f"Since {review.base[:10]}" if review.base else "With no commit yet"
    if review.base_name and not (review.base or "").startswith(review.base_name):
        since += f", on {printable(review.base_name)}"
    numbers = {
        "objection": len(undismissed_objections(review)),
        "weakening": len(review.weakened),
        "changed note": len(review.notes),
        "stale mention": len(review.stale),
    }
    parts = [count(number, noun) for noun, number in numbers.items() if number]
    if dismissed := len(review.objections) - len(undismissed_objections(review)):
        parts.append(f"{count(dismissed, 'question')} dismissed by the judge")
    if review.unexplained:
        parts.append("a required note is missing")
    return f"{since}: {', '.join(parts) or 'nothing to say about the decisions'}."


def format_stale_lines(staleness: Staleness) -> Iterator[str]:
    yield from (printable(f"{item.place}: {item.text}") for item in map(mention_item, staleness.stale))
    for idle in staleness.idle:
        days = count(idle.days, "day")
        yield printable(f"{idle.path}:1: the proposal “{idle.title}” has been idle for {days}")


def format_stale_summary(staleness: Staleness) -> str:
    renamed = sum(bool(mention.renamed_to) for mention in staleness.stale)
    fixable = f" {command('stale --fix')} rewrites the {renamed:,} that moved." if renamed else ""
    stale, idle = count(len(staleness.stale), "stale mention"), count(len(staleness.idle), "idle proposal")
    return f"{stale} and {idle}.{fixable}"
