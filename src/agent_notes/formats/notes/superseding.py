"""This module records that one decision replaces another, and merges one note into another."""

import re
from collections.abc import Collection, Container, Iterable, Iterator

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.patterns import lazy_regex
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
from agent_notes.formats.notes.succession import Claim
from agent_notes.lint.rules import Finding
from agent_notes.markdown import destinations, escaping
from agent_notes.markdown.text import Edit, Span

_FIELD = lazy_regex(r"^((?:- )?[*_]{0,2}Supersede(s|d[ -][Bb]y)[*_]{0,2}:[*_]{0,2} )", re.MULTILINE)
_BARE_CLAIM = lazy_regex(
    r"""(?ix) (?:[>*_\s-]* (?:part(?:ial)?ly\ |部分)? (?:supersede[sd]|已?被取代|已?被|取代)
                  (?:\ in\ part)? [\W_]*? (?:by|见|由)? [\W_]*?)
        (?P<link>\[(?P<label>(?:[^\]\\]|\\.)*)\]\([^)\s]*\)) (?:取代)?[.。]?\s*"""
)
"""This matches a bare claim: the stock wording and a link, with no author's word but the link's label."""


def supersede(snapshot: Snapshot, old: Place, new: Place, *, is_partial: bool) -> Change:
    """Plan to write into both notes that `new` supersedes `old`, wholly or in part."""
    draft = Draft(snapshot)
    record_succession(draft, old, new, is_partial=is_partial)
    first, second = (notes.title_of(snapshot, place.path) for place in (old, new))
    return draft.finish(f"Supersede “{first}”{' in part' if is_partial else ''} by “{second}”", old.path)


def record_succession(draft: Draft, old: Place, new: Place, *, is_partial: bool) -> None:
    """Check that `new` may supersede `old`, and write that into both. The draft may have created `new`."""
    snapshot = draft.snapshot
    _check_distinct_and_filed(snapshot, old, new)
    if new.lifecycle not in (Lifecycle.IMPLEMENTED, Lifecycle.PROPOSED):
        raise Refused(f"{new.path} is {new.lifecycle}, and so replaces nothing")
    _refuse_cycle(snapshot, old.path, new.path)
    link_both(draft, old.path, new.path, is_partial=is_partial)
    if seals.is_sealed(snapshot, old.path):
        draft.advice.append(f"{old.path} is sealed, so only its successor says so.")
    if new.lifecycle is Lifecycle.PROPOSED:
        advice = "The successor is a proposal, so the old note stays in force until that is promoted."
        draft.advice.append(advice)


def _check_distinct_and_filed(snapshot: Snapshot, old: Place, new: Place) -> None:
    if old == new:
        raise Refused(f"both names mean {old.path}; name two notes")
    for place in (old, new):
        if place.fault(snapshot.dialect):
            pattern = places.note_pattern(snapshot.dialect)
            raise Refused(f"{place.path} is not at `{pattern}`; use {command('move')} first")


def _refuse_cycle(snapshot: Snapshot, old: str, new: str) -> None:
    """Raise `Refused` if letting `new` supersede `old` would make a cycle."""
    if cycle := listing(_find_chain(snapshot, new, old)):
        raise Refused(f"that would make a cycle, since each of these is superseded by the next:{cycle}")


def _find_chain(snapshot: Snapshot, start: str, end: str) -> list[str]:
    """Return the notes from `start` to `end`, each superseded by the next, or [] if there are none such."""
    chains, pending = {start: [start]}, [start]
    while pending and end not in chains:
        current = pending.pop()
        for old, new in succession.all_successions(snapshot):
            if old == current and new not in chains:
                chains[new] = [*chains[current], new]
                pending.append(new)
    return chains.get(end, [])


def link_both(draft: Draft, old: str, new: str, *, is_partial: bool, but: Container[str] = ()) -> None:
    """Write the line that says `new` supersedes `old` into each language of both notes.

    Skip a sealed note, a file whose header says so already, and the files in `but`.
    """
    for main, other in ((old, new), (new, old)):
        if seals.is_sealed(draft.base, main):
            continue
        for path in filter(paths.is_markdown, companions.family(draft.snapshot, main)):
            edition = _read_edition(draft, path)
            if edition.record:  # A record may say it anywhere, as in its Status section.
                existing = [claim for claim in succession.claims(edition) if other in (claim.old, claim.new)]
            else:
                existing = _header_claims(draft, path, other)
            if path in but or any((claim.old, claim.is_partial) == (old, is_partial) for claim in existing):
                continue
            links = _remove_bare_claims(draft, path, other, only_titles=False)
            if contrary := _header_claims(draft, path, other):
                extent = "only a part" if contrary[0].is_partial else "the whole"
                raise Refused(
                    f"{path}:{contrary[0].span.line + 1} says, in its author's own words, that {extent} is "
                    "superseded; reword or remove that line first"
                )
            note = _read_edition(draft, path)
            tag = companions.language(draft.snapshot, path)
            form = claim_template(draft.base, tag, is_old=main == old, is_partial=is_partial)
            draft.record_copy(other, path)
            for link in dict.fromkeys(links or [_format_link(note, other)]):
                draft.edit(path, [_insert_in_header(_read_edition(draft, path), form.format(link=link))])


def claim_template(snapshot: Snapshot, tag: str | None, *, is_old: bool, is_partial: bool) -> str:
    """Return the line with which a note in language `tag` names the other, with `{link}` for the link."""
    verb = "superseded" if is_old else "supersedes"
    if field := _field_labels(snapshot).get(verb):
        if is_partial:
            field = re.sub(r"(?=[*_]*:|[ -][Bb]y)", " in part", field, count=1)
        return field + "{link}"
    return languages.phrase(languages.dialect_for(snapshot, tag), f"partly-{verb}" if is_partial else verb)


def _read_edition(draft: Draft, path: str) -> Note:
    """Return the note or translation at `path`, as the draft has it so far."""
    place = places.notes(draft.snapshot)[companions.main_file(draft.snapshot, path)]
    document = draft.require_document(path)
    return notes.read(draft.snapshot, path) or Note(draft.snapshot, place, document)


def _header_claims(draft: Draft, path: str, other: str) -> list[Claim]:
    """Return the claims in the header of the file `path` that concern the note `other`."""
    note = _read_edition(draft, path)
    header = note.record.outline.preamble if note.record else range(note.body_line)
    return [claim for claim in succession.claims(note) if other in claim[:2] and claim.span.line in header]


def is_bare(note: Note, claim: Claim) -> bool:
    """Return whether a claim's line holds nothing but the stock wording and the other note's title."""
    found = _BARE_CLAIM.fullmatch(note.document.lines[claim.span.line])
    other = claim.new if claim.old == note.place.path else claim.old
    return bool(found and not words.find_lost(found["label"].encode(), b"", _all_names(note.snapshot, other)))


def _all_names(snapshot: Snapshot, main: str) -> str:
    """Return the titles and file names of a note in all its languages, joined by spaces."""
    editions = filter(paths.is_markdown, companions.family(snapshot, main))
    return " ".join(f"{notes.title_of(snapshot, edition)} {paths.name(edition)}" for edition in editions)


def _remove_bare_claims(
    draft: Draft, path: str, other: str, *, only_titles: bool, successor: str | None = None
) -> list[str]:
    """Remove the lines that say nothing but a claim about the other note, and return their links.

    With `only_titles`, a line stays if its link has a label of the author's own. With `successor`, it stays
    unless that is the newer note of its claim.
    """
    lines, links, names = draft.require_document(path).lines, list[str](), _all_names(draft.base, other)
    for claim in reversed(_header_claims(draft, path, other)):
        if successor and claim.new != successor:
            continue
        line = claim.span.line
        found = _BARE_CLAIM.fullmatch(lines[line])
        if found and not (only_titles and words.find_lost(found["label"].encode(), b"", names)):
            is_alone = not "".join([lines[line - 1], *lines[line + 1 : line + 2]]).strip()
            removal = Edit(Span.lines(line, line + 2 if is_alone else line + 1), "")
            draft.edit(path, [removal], replacing=found[0], mechanical=bool(successor))
            links.insert(0, found["link"])
    return links


@per_snapshot
def _field_labels(snapshot: Snapshot) -> dict[str, str]:
    """Return the labels for `supersedes` and `superseded`, or {} unless notes use fields for them."""
    fields = [_FIELD.match(f"{pattern.rstrip()} ") for pattern in snapshot.dialect.header_lines]
    for path in places.filed(snapshot):
        if succession.may_claim(snapshot.data(path) or b"") and (note := notes.read(snapshot, path)):
            fields += _FIELD.finditer("\n".join(note.document.head))
    labels = {"supersedes" if field[2] == "s" else "superseded": field[1] for field in fields if field}
    if not labels:
        return {}
    model = next(iter(labels.values()))
    for verb, word in (("supersedes", "Supersedes"), ("superseded", "Superseded by")):
        labels.setdefault(verb, re.sub(r"Supersede(?:s|d[ -][Bb]y)", word, model))
    return labels


def _format_link(note: Note, other: str) -> str:
    """Return a Markdown link from `note` to the note `other`, in the same language if that exists."""
    snapshot, tag = note.snapshot, companions.language(note.snapshot, note.path)
    translation = tag and companions.translation_path(other, tag)
    edition = translation if translation and snapshot.exists(translation) else other
    # Every language spells a link into the archive alike.
    target = other if paths.within(other, snapshot.dialect.archive) else edition
    label = escaping.literal(notes.title_of(snapshot, edition))
    return f"[{label}]({destinations.between(note.path, target)})"


def _insert_in_header(note: Note, line: str) -> Edit:
    """Return the edit that adds `line` after the header's fields if it is one, or else at its end."""
    document, dialect = note.document, note.dialect
    is_field = dialect.is_header_line(line) and not note.record
    if is_field and note.status_line is not None and not note.has_status_in_front_matter:
        for number in reversed(range(note.status_line + 1, len(document.head))):
            if dialect.is_header_line(document.head[number]):
                return document.insert_after_line(number, line)
    head = document.lines[: note.body_line]
    filled = (n for n, text in enumerate(head) if text.strip() and not promotion.is_anchor_line(text))
    last = max(filled, default=0)
    gap = "\n" if document.line(last + 1).strip() else ""
    return document.insert_after_line(last, f"\n{line}{gap}")


def remove_claims_of_rejected(draft: Draft, rejected: Iterable[Place]) -> None:
    """Remove from both notes each bare claim that one of the `rejected` proposals supersedes a note."""
    mains = {place.path for place in rejected}
    for path, claim in _claims_of_successors(draft.base, mains):
        if seals.is_sealed(draft.base, path):
            draft.advice.append(f"{path} is sealed, so it still says that it is superseded.")
        else:
            other = claim.old if companions.main_file(draft.base, path) == claim.new else claim.new
            _remove_bare_claims(draft, path, other, only_titles=True, successor=claim.new)


def take_back(snapshot: Snapshot, main: str, by: str | None) -> Change:
    """Plan to remove the claims that the note `main` is superseded, only by the note `by` if given.

    If `by` is None and the note is not superseded, remove the claims that it supersedes others.
    """
    known = succession.all_successions(snapshot)
    pairs = [(old, new) for old, new in known if old == main and by in (None, new)]
    if not pairs and not by:
        pairs = [(old, new) for old, new in known if new == main]
    if not pairs:
        raise Refused(f"{main} is not superseded by {by}" if by else f"{main} is in no supersession")
    draft = Draft(snapshot)
    for old, new in pairs:
        for side, other in ((old, new), (new, old)):
            if seals.is_sealed(snapshot, side):
                draft.advice.append(f"{side} is sealed, so its own text stays as it is.")
                continue
            for path in filter(paths.is_markdown, companions.family(snapshot, side)):
                _remove_bare_claims(draft, path, other, only_titles=False, successor=new)
                for claim in succession.claims(_read_edition(draft, path)):
                    if (claim.old, claim.new) == (old, new):
                        problem = f"{path}:{claim.span.line + 1} says so in its author's own words"
                        raise Refused(f"{problem}; reword or remove that line first")
    if all(pair in succession.all_successions(draft.snapshot) for pair in pairs):
        raise Refused(f"{pairs[0][0]} or its successor is sealed, and says so for good")
    titles = ", ".join(dict.fromkeys(f"“{notes.title_of(snapshot, old)}”" for old, _ in pairs))
    return draft.finish(f"Withdraw the supersession of {titles}", main)


def report_remaining_claims(snapshot: Snapshot, rejected: Collection[str]) -> Iterator[Finding]:
    """Yield a warning for each claim that a rejection leaves to its author. `rejected` holds new paths."""
    for path, claim in _claims_of_successors(snapshot, rejected):
        if not seals.is_sealed(snapshot, path):
            message = f"`{paths.name(claim.new)}` is now rejected, and supersedes nothing; reword this line"
            yield Finding(claim.span, message, path=path, rule=outdated.RULE, severity="warning")


def _claims_of_successors(snapshot: Snapshot, mains: Collection[str]) -> Iterator[tuple[str, Claim]]:
    """Yield a file and its claim wherever one of `mains` is said to supersede a note, in any language."""
    files = {path for main in mains for path in companions.family(snapshot, main) if paths.is_markdown(path)}
    linking = {document.path for document, _ in targets.links_to(snapshot, files)}
    for path in sorted(files | linking):
        if note := notes.read(snapshot, path):
            yield from ((path, claim) for claim in succession.claims(note) if claim.new in mains)


def merge(snapshot: Snapshot, old: Place, new: Place) -> Change:
    """Plan to delete the note `old`, whose text is already in `new`, and to point its links at `new`."""
    _check_distinct_and_filed(snapshot, old, new)
    draft, family = Draft(snapshot), companions.family(snapshot, old.path)
    _transfer_successions(draft, old.path, new)
    for path in family:
        twin = new.path.removesuffix(".md") + path.removeprefix(old.path.removesuffix(".md"))
        draft.relocation.merges[path] = twin if snapshot.exists(twin) else new.path
    to_review = _find_links_to_review(draft, new.path)
    for path in family:
        draft.delete(path)
    draft.settle()
    for earlier, later in succession.all_successions(draft.snapshot):
        if earlier == new.path:
            _refuse_cycle(draft.snapshot, earlier, later)
    for path, number, message in to_review:
        link = draft.require_document(path).facts.links[number]
        draft.review.append(leftovers.unrepaired_warning(path, link.span, message))
    old_title, new_title = (notes.title_of(snapshot, place.path) for place in (old, new))
    return draft.finish(f"Merge “{old_title}” into “{new_title}”", new.path)


def _transfer_successions(draft: Draft, old: str, new: Place) -> None:
    """Make `new` supersede what `old` did, and make what superseded `old` supersede `new` in part."""
    snapshot = draft.base
    for (earlier, later), is_partial in succession.all_successions(snapshot).items():
        if old not in (earlier, later):
            continue
        other = earlier if later == old else later
        kept = set()  # These files have a claim in an author's words, whose link will lead to `new`.
        if not seals.is_sealed(snapshot, other):
            for path in filter(paths.is_markdown, companions.family(snapshot, other)):
                _remove_bare_claims(draft, path, old, only_titles=True)
                if _header_claims(draft, path, old):
                    kept.add(path)
        if other == new.path or new.lifecycle is Lifecycle.REJECTED:
            continue
        if later == old:
            _refuse_cycle(snapshot, other, new.path)
            is_partial &= succession.all_successions(snapshot).get((other, new.path), True)
            link_both(draft, other, new.path, is_partial=is_partial, but=kept)
        elif not _find_chain(snapshot, other, new.path) and not _find_chain(snapshot, new.path, other):
            link_both(draft, new.path, other, is_partial=True, but=kept)


def _find_links_to_review(draft: Draft, new: str) -> list[tuple[str, int, str]]:
    """Return the file, the index and a message for each link whose meaning the merge into `new` changes."""
    snapshot, merges, to_review = draft.snapshot, draft.relocation.merges, []
    for document, link in targets.links_to(snapshot, set(merges)):
        path, number = document.path, document.facts.links.index(link)
        page = snapshot.document(merges.get(targets.target(path, link), new))
        if path in merges or seals.is_sealed(snapshot, path):
            continue
        note = notes.read(snapshot, path)
        if link.fragment and page and link.fragment not in page.fragments:
            message = f"this led to `#{link.fragment}`, which has no counterpart, and now to the whole note"
        elif companions.main_file(snapshot, path) == new:
            message = "this led to the merged note, and now leads to its own; reword the sentence"
        elif note and any(claim.span == link.span for claim in succession.claims(note)):
            message = f"this spoke of the merged note, and now leads to `{paths.name(new)}`; check its words"
        else:
            continue
        to_review.append((path, number, message))
    return to_review
