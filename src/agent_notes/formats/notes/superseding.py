"""Records that one decision replaces another, or that one note was merged into another."""

import re
from collections.abc import Collection, Container, Iterable, Iterator

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import listing
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, seals, targets
from agent_notes.edits import leftovers, words
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import languages, outdated, places, promotion, succession
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.formats.notes.places import Place
from agent_notes.lint.rules import Finding
from agent_notes.markdown import destinations, escaping
from agent_notes.markdown.text import Edit, Span

_FIELD = re.compile(r"^((?:- )?[*_]{0,2}Supersede(s|d[ -][Bb]y)[*_]{0,2}:[*_]{0,2} )", re.MULTILINE)
_BARE_CLAIM = re.compile(
    r"""(?ix) (?:[>*_\s-]* (?:part(?:ial)?ly\ |部分)? (?:supersede[sd]|已?被取代|已?被|取代)
                  (?:\ in\ part)? [\W_]*? (?:by|见|由)? [\W_]*?)
        (?P<link>\[(?P<label>(?:[^\]\\]|\\.)*)\]\([^)\s]*\)) (?:取代)?[.。]?\s*"""
)
"""A line that holds our own formula and a link, and so no word of its author's but the link's label."""


def supersede(snapshot: Snapshot, old: Place, new: Place, *, is_partial: bool) -> Change:
    draft = Draft(snapshot)
    record(draft, old, new, is_partial=is_partial)
    first, second = (notes.title_of(snapshot, place.path) for place in (old, new))
    return draft.finish(f"Supersede “{first}”{' in part' if is_partial else ''} by “{second}”", old.path)


def record(draft: Draft, old: Place, new: Place, *, is_partial: bool) -> None:
    """Write the succession into both notes, of which the new one may be a part of this draft."""
    snapshot = draft.snapshot
    _check_both(snapshot, old, new)
    if new.lifecycle not in (Lifecycle.IMPLEMENTED, Lifecycle.PROPOSED):
        raise Refused(f"{new.path} is {new.lifecycle}, and so replaces nothing")
    _refuse_cycle(snapshot, old.path, new.path)
    link_both(draft, old.path, new.path, is_partial=is_partial)
    if seals.is_sealed(snapshot, old.path):
        draft.advice.append(f"{old.path} is sealed, so only its successor says so.")
    if new.lifecycle is Lifecycle.PROPOSED:
        draft.advice.append(
            "The successor is a proposal, so the old note stays in force until that is promoted."
        )


def _check_both(snapshot: Snapshot, old: Place, new: Place) -> None:
    if old == new:
        raise Refused(f"both names mean {old.path}; name two notes")
    for place in (old, new):
        if place.fault(snapshot.dialect):
            raise Refused(
                f"{place.path} is not at `{places.pattern(snapshot.dialect)}`; use {command('move')} first"
            )


def _refuse_cycle(snapshot: Snapshot, old: str, new: str) -> None:
    if cycle := _way(snapshot, new, old):
        raise Refused(
            f"that would make a cycle, since each of these is superseded by the next:{listing(cycle)}"
        )


def _way(snapshot: Snapshot, start: str, end: str) -> list[str]:
    """The notes from `start` to `end`, each superseded by the next, if there are such."""
    ways, pending = {start: [start]}, [start]
    while pending and end not in ways:
        current = pending.pop()
        for old, new in succession.everything(snapshot):
            if old == current and new not in ways:
                ways[new] = [*ways[current], new]
                pending.append(new)
    return ways.get(end, [])


def link_both(draft: Draft, old: str, new: str, *, is_partial: bool, but: Container[str] = ()) -> None:
    """Give each language of each note its line, unless its header has that already, or it is in `but`."""
    for own, other in ((old, new), (new, old)):
        if seals.is_sealed(draft.base, own):
            continue
        for path in filter(paths.is_markdown, companions.family(draft.snapshot, own)):
            edition = _edition(draft, path)
            # A record may say it anywhere, as in its Status section.
            said = (
                [one for one in succession.claims(edition) if other in one[:2]]
                if edition.record
                else _claims(draft, path, other)
            )
            if path in but or any((claim.old, claim.is_partial) == (old, is_partial) for claim in said):
                continue
            links = _take_bare_claims(draft, path, other, only_titles=False)
            if contrary := _claims(draft, path, other):
                extent = "only a part" if contrary[0].is_partial else "the whole"
                raise Refused(
                    f"{path}:{contrary[0].span.line + 1} says, in its author's own words, that {extent} is "
                    "superseded; reword or remove that line first"
                )
            note = _edition(draft, path)
            tag = companions.language(draft.snapshot, path)
            form = line_form(draft.base, tag, is_old=own == old, is_partial=is_partial)
            draft.copying(other, path)
            for link in dict.fromkeys(links or [_link(note, other)]):
                draft.edit(path, [_placed(_edition(draft, path), form.format(link=link))])


def line_form(snapshot: Snapshot, tag: str | None, *, is_old: bool, is_partial: bool) -> str:
    """Return the line with which one language of a note names the other note, with `{link}` for the link."""
    verb = "superseded" if is_old else "supersedes"
    if field := _habit(snapshot).get(verb):
        return (
            re.sub(r"(?=[*_]*:|[ -][Bb]y)", " in part", field, count=1) if is_partial else field
        ) + "{link}"
    return languages.phrase(languages.dialect_for(snapshot, tag), f"partly-{verb}" if is_partial else verb)


def _edition(draft: Draft, path: str) -> Note:
    place = places.notes(draft.snapshot)[companions.main_file(draft.snapshot, path)]
    document = draft.readable(path)
    return notes.read(draft.snapshot, path) or Note(draft.snapshot, place, document)


def _claims(draft: Draft, path: str, other: str) -> list[succession.Claim]:
    """Those of its header that concern the other note."""
    note = _edition(draft, path)
    header = note.record.outline.preamble if note.record else range(note.body_line)
    return [claim for claim in succession.claims(note) if other in claim[:2] and claim.span.line in header]


def is_bare(note: Note, claim: succession.Claim) -> bool:
    """Return whether the line of a claim holds nothing but our formula and the other note's title."""
    found = _BARE_CLAIM.fullmatch(note.document.lines[claim.span.line])
    other = claim.new if claim.old == note.place.path else claim.old
    return bool(found and not words.lost(found["label"].encode(), b"", _names(note.snapshot, other)))


def _names(snapshot: Snapshot, main: str) -> str:
    """Return the titles and file names of a note, in all its languages."""
    editions = filter(paths.is_markdown, companions.family(snapshot, main))
    return " ".join(f"{notes.title_of(snapshot, edition)} {paths.name(edition)}" for edition in editions)


def _take_bare_claims(
    draft: Draft, path: str, other: str, *, only_titles: bool, successor: str | None = None
) -> list[str]:
    """Remove the lines that say nothing but a claim about the other note, and return their links.

    With `only_titles`, a line stays if its link has a label of the author's own. With `successor`, it stays
    unless that is the newer note of its claim.
    """
    lines, links, names = draft.readable(path).lines, list[str](), _names(draft.base, other)
    for claim in reversed(_claims(draft, path, other)):
        if successor and claim.new != successor:
            continue
        found = _BARE_CLAIM.fullmatch(lines[line := claim.span.line])
        if found and not (only_titles and words.lost(found["label"].encode(), b"", names)):
            is_alone = not "".join([lines[line - 1], *lines[line + 1 : line + 2]]).strip()
            removal = Edit(Span.lines(line, line + 1 + is_alone), "")
            draft.edit(path, [removal], replacing=found[0], mechanical=bool(successor))
            links.insert(0, found["link"])
    return links


@per_snapshot
def _habit(snapshot: Snapshot) -> dict[str, str]:
    """The labels of both sides, in a tree that says this in a field such as `Supersedes:`."""
    found = [_FIELD.match(f"{pattern.rstrip()} ") for pattern in snapshot.dialect.header_lines]
    for path in places.filed(snapshot):
        note = notes.read(snapshot, path) if succession.may_claim(snapshot.data(path) or b"") else None
        found += _FIELD.finditer("\n".join(note.document.head)) if note else ()
    labels = {"supersedes" if field[2] == "s" else "superseded": field[1] for field in found if field}
    if not labels:
        return {}
    model = next(iter(labels.values()))
    mirrored = {
        verb: re.sub(r"Supersede(?:s|d[ -][Bb]y)", word, model)
        for verb, word in (("supersedes", "Supersedes"), ("superseded", "Superseded by"))
    }
    return mirrored | labels


def _link(note: Note, other: str) -> str:
    """To the other note in this one's language. Both languages spell a link into the archive alike."""
    snapshot, tag = note.snapshot, companions.language(note.snapshot, note.path)
    edition = (
        companions.in_language(other, tag)
        if tag and snapshot.exists(companions.in_language(other, tag))
        else other
    )
    target = other if paths.within(other, snapshot.dialect.archive) else edition
    return (
        f"[{escaping.literal(notes.title_of(snapshot, edition))}]({destinations.between(note.path, target)})"
    )


def _placed(note: Note, line: str) -> Edit:
    """Among the header's fields if it is one, and otherwise just above the first section."""
    document, dialect = note.document, note.dialect
    if (
        dialect.is_header_line(line)
        and not note.record
        and note.status_line is not None
        and not note.has_status_in_front_matter
    ):
        fields = (
            n
            for n in range(note.status_line + 1, len(document.head))
            if dialect.is_header_line(document.head[n])
        )
        if (last := max(fields, default=None)) is not None:
            return document.after_line(last, line)
    head = document.lines[: note.body_line]
    last = max(
        (n for n, text in enumerate(head) if text.strip() and not promotion.is_anchor_line(text)), default=0
    )
    return document.after_line(last, f"\n{line}" + "\n" * bool(document.line(last + 1).strip()))


def withdraw(draft: Draft, rejected: Iterable[Place]) -> None:
    """Remove our own lines that say that these proposals supersede a note, from both notes of each claim."""
    mains = {place.path for place in rejected}
    for path, claim in _claims_of_successors(draft.base, mains):
        if seals.is_sealed(draft.base, path):
            draft.advice.append(f"{path} is sealed, so it still says that it is superseded.")
        else:
            other = claim.old if companions.main_file(draft.base, path) == claim.new else claim.new
            _take_bare_claims(draft, path, other, only_titles=True, successor=claim.new)


def take_back(snapshot: Snapshot, main: str, by: str | None) -> Change:
    """Remove the lines that say that a note is superseded or, if it is not, that it supersedes others."""
    known = succession.everything(snapshot)
    pairs = [(old, new) for old, new in known if old == main and by in (None, new)]
    if not pairs and not by:
        pairs = [(old, new) for old, new in known if new == main]
    if not pairs:
        raise Refused(f"{main} is not superseded by {by}" if by else f"{main} is in no supersession")
    draft = Draft(snapshot)
    for old, new in pairs:
        for own, other in ((old, new), (new, old)):
            if seals.is_sealed(snapshot, own):
                draft.advice.append(f"{own} is sealed, so its own text stays as it is.")
                continue
            for path in filter(paths.is_markdown, companions.family(snapshot, own)):
                _take_bare_claims(draft, path, other, only_titles=False, successor=new)
                for claim in succession.claims(_edition(draft, path)):
                    if (claim.old, claim.new) == (old, new):
                        raise Refused(
                            f"{path}:{claim.span.line + 1} says so in its author's own words; "
                            "reword or remove that line first"
                        )
    if all(pair in succession.everything(draft.snapshot) for pair in pairs):
        raise Refused(f"{pairs[0][0]} or its successor is sealed, and says so for good")
    titles = ", ".join(dict.fromkeys(f"“{notes.title_of(snapshot, old)}”" for old, _ in pairs))
    return draft.finish(f"Withdraw the supersession of {titles}", main)


def still_claimed(snapshot: Snapshot, rejected: Collection[str]) -> Iterator[Finding]:
    """Yield the lines that `withdraw` left to their authors. The notes are given by their new paths."""
    for path, claim in _claims_of_successors(snapshot, rejected):
        if not seals.is_sealed(snapshot, path):
            message = f"`{paths.name(claim.new)}` is now rejected, and supersedes nothing; reword this line"
            yield Finding(claim.span, message, path=path, rule=outdated.RULE, severity="warning")


def _claims_of_successors(
    snapshot: Snapshot, mains: Collection[str]
) -> Iterator[tuple[str, succession.Claim]]:
    """Yield each claim, in any language, that one of `mains` supersedes another, with its file."""
    own = {path for main in mains for path in companions.family(snapshot, main) if paths.is_markdown(path)}
    linking = {document.path for document, _ in targets.links_to(snapshot, own)}
    for path in sorted(own | linking):
        if note := notes.read(snapshot, path):
            yield from ((path, claim) for claim in succession.claims(note) if claim.new in mains)


def merge(snapshot: Snapshot, old: Place, new: Place) -> Change:
    """Removes `old`, whose text is now in `new`, and points all that named it there."""
    _check_both(snapshot, old, new)
    draft, family = Draft(snapshot), companions.family(snapshot, old.path)
    _hand_over(draft, old.path, new)
    for path in family:
        twin = new.path.removesuffix(".md") + path.removeprefix(old.path.removesuffix(".md"))
        draft.relocation.merges[path] = twin if snapshot.exists(twin) else new.path
    doubts = _doubts(draft, new.path)
    for path in family:
        draft.delete(path)
    draft.settle()
    for earlier, later in succession.everything(draft.snapshot):
        if earlier == new.path:
            _refuse_cycle(draft.snapshot, earlier, later)
    for path, number, message in doubts:
        draft.review.append(leftovers.to_review(path, draft.readable(path).facts.links[number].span, message))
    return draft.finish(
        f"Merge “{notes.title_of(snapshot, old.path)}” into “{notes.title_of(snapshot, new.path)}”", new.path
    )


def _hand_over(draft: Draft, old: str, new: Place) -> None:
    """What `old` replaced, `new` now does. What replaced `old` now replaces that part of `new`."""
    snapshot = draft.base
    for (earlier, later), is_partial in succession.everything(snapshot).items():
        if old not in (earlier, later):
            continue
        other = earlier if later == old else later
        worded = set()  # Their lines stay, and their links will lead to `new`.
        if not seals.is_sealed(snapshot, other):
            for path in filter(paths.is_markdown, companions.family(snapshot, other)):
                _take_bare_claims(draft, path, old, only_titles=True)
                if _claims(draft, path, old):
                    worded.add(path)
        if other == new.path or new.lifecycle is Lifecycle.REJECTED:
            continue
        if later == old:
            _refuse_cycle(snapshot, other, new.path)
            is_partial &= succession.everything(snapshot).get((other, new.path), True)
            link_both(draft, other, new.path, is_partial=is_partial, but=worded)
        elif not _way(snapshot, other, new.path) and not _way(snapshot, new.path, other):
            link_both(draft, new.path, other, is_partial=True, but=worded)


def _doubts(draft: Draft, new: str) -> list[tuple[str, int, str]]:
    """The links that will not say what they did, each by its file and its number there."""
    snapshot, merges, found = draft.snapshot, draft.relocation.merges, []
    for document, link in targets.links_to(snapshot, set(merges)):
        path, number = document.path, document.facts.links.index(link)
        page = snapshot.document(merges.get(targets.target(path, link), new))
        if path in merges or seals.is_sealed(snapshot, path):
            continue
        if link.fragment and page and link.fragment not in page.fragments:
            found.append(
                (
                    path,
                    number,
                    f"this led to `#{link.fragment}`, which has no counterpart, and now to the whole note",
                )
            )
        elif companions.main_file(snapshot, path) == new:
            found.append(
                (path, number, "this led to the merged note, and now leads to its own; reword the sentence")
            )
        elif (note := notes.read(snapshot, path)) and link.span in (
            claim.span for claim in succession.claims(note)
        ):
            found.append(
                (
                    path,
                    number,
                    f"this spoke of the merged note, and now leads to `{paths.name(new)}`; check its words",
                )
            )
    return found
