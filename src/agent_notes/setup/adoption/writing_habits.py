"""This module infers how a project writes its notes: their headers, their sections and their line breaks."""

import contextlib
import datetime
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec import structs

from agent_notes.base.patterns import lazy_regex
from agent_notes.config import presets
from agent_notes.config.dialect import (
    ACCEPTANCE,
    ALTERNATIVES,
    CONSEQUENCES,
    DECISION,
    PROBLEM,
    PROPOSAL,
    RISKS,
    Lifecycle,
)
from agent_notes.documents import scope
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, scaffold, sections
from agent_notes.formats.notes.note import Note
from agent_notes.formats.prose import wrap
from agent_notes.setup.adoption.habit import Habit, is_recurring, is_usual

_SYNONYMS = {
    PROBLEM: "problem|context|background|motivation|why|问题|背景|动机",
    PROPOSAL: "proposal|proposed|design|approach|solution|提案|提议|方案$|设计",
    DECISION: "decision|resolution|solution|what shipped|决策|决定|方案$|结论",
    ALTERNATIVES: ".*alternative|options|why not|.*备选|.*替代|.*考虑过|.*否决",
    ACCEPTANCE: "acceptance|success criteria|done when|definition of done|验收|接受标准",
    RISKS: "risk|drawback|风险",
    CONSEQUENCES: "consequence|trade-?off|impact|outcome|implication|后果|影响|结果|代价",
}
_TITLE_PREFIX = lazy_regex(r"# ([^:：]{1,30}[:：] ?)")
_STATUS = lazy_regex(r"((?:[-*>] )?[*_]{0,2}(?:status|状态)[*_]{0,2} ?[:：][*_]{0,2} ?)(.*)", re.IGNORECASE)
_FIELD = lazy_regex(r"(?:[-*>] )?[*_]{0,2}[^\W\d][\w -]{0,30}[*_]{0,2}[:：]")
_SEPARATOR = lazy_regex(r"( ?(?:--|[-–—:：,，(（]+) ?)\S")
# Hard wrapping leaves short files alone, so it shows in well under half of a project that practises it.
_MIN_WRAPPED_SHARE = 0.35


def _active_notes(snapshot: Snapshot) -> list[Note]:
    return list(filter(None, (notes.read_active(snapshot, path) for path in places.filed(snapshot))))


def _recurring_values(values: Iterable[str], total: int) -> list[str]:
    """Return the values that recur often enough among `total` notes to be a habit, the commonest first."""
    return [value for value, number in Counter(values).most_common() if is_recurring(number, total)]


def _widen_setting(key: str, usual: list[str], known: Sequence[str]) -> Iterator[Habit]:
    """Yield the setting `key` with the `usual` values before the `known` ones, if any of them is new."""
    if set(usual).difference(known):
        yield Habit(key, list(dict.fromkeys([*usual, *known])))


def infer_front_matter(snapshot: Snapshot) -> Iterator[Habit]:
    active = _active_notes(snapshot)
    if is_recurring(sum(note.document.facts.body_line > 0 for note in active), len(active)):
        yield Habit("notes.front-matter", True)
    if is_usual(sum(note.has_status_in_front_matter for note in active), len(active)):
        yield Habit("notes.status-in-front-matter", True)


def infer_title_prefix_and_status_label(snapshot: Snapshot) -> Iterator[Habit]:
    active, dialect = _active_notes(snapshot), snapshot.dialect
    titles = [note.document.line(note.title_line) for note in active if not note.field("title")]
    if is_usual(sum(not title.startswith(f"# {dialect.title_prefix}") for title in titles), len(titles)):
        prefixes = Counter(match[1] for title in titles if (match := _TITLE_PREFIX.match(title)))
        usual = (text for text, number in prefixes.items() if number > 1 and is_usual(number, len(titles)))
        yield Habit("notes.title-prefix", next(usual, ""))
    labels = Counter(_status_label(note, dialect.status_label) for note in active)
    if labels:
        label, number = labels.most_common(1)[0]
        if label and label != dialect.status_label and number > labels[dialect.status_label]:
            yield Habit("notes.status-label", label)
        elif not label and is_usual(number, len(active)):
            yield Habit("rules.format/status", "off", "Most notes have no status line.")


def _status_label(note: Note, default: str) -> str:
    """Return the label on a note's status line, `default` if the status is in front matter, or else ""."""
    if note.has_status_in_front_matter:
        return default
    for line in note.document.head[note.document.facts.body_line :]:
        if match := _STATUS.match(line):
            return match[1]
    return ""


def infer_status_words(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield the status words, and the marks before a rejection's reason, that the dialect lacks."""
    dialect = snapshot.dialect
    for lifecycle, known in dialect.statuses.items():
        in_lifecycle = (note for note in _active_notes(snapshot) if note.lifecycle is lifecycle)
        statuses = [note.status_text for note in in_lifecycle if note.status_line is not None]
        of_others = (words for key, words in dialect.statuses.items() if key is not lifecycle)
        taken = {word.casefold() for words in of_others for word in words}
        is_rejected = lifecycle is Lifecycle.REJECTED
        # A status with a date or a remark after it is a departure of its own, not another word.
        status_word = re.compile(r"\w+" if is_rejected else r"[^\W\d]+(?: [^\W\d]+)?$")
        words = [match[0] for match in map(status_word.match, statuses) if match]
        usual = [word for word in _recurring_values(words, len(statuses)) if word.casefold() not in taken]
        yield from _widen_setting(f"notes.statuses.{lifecycle}", usual, known)
        if not is_rejected:
            continue
        matches = (_SEPARATOR.match(re.sub(r"^\w+", "", status)) for status in statuses)
        separators = _recurring_values((match[1] for match in matches if match), len(statuses))
        separators = [separator for separator in separators if separator.strip() not in "(（"]
        yield from _widen_setting("notes.reason-separators", separators, dialect.reason_separators)


def infer_header_lines(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield `notes.header-lines` if the notes often have other lines around their status."""
    active, dialect = _active_notes(snapshot), snapshot.dialect
    by_note = (dict.fromkeys(map(_header_line_pattern, _extra_header_lines(note))) for note in active)
    patterns = [pattern for of_note in by_note for pattern in of_note if pattern]
    # Once extra lines are a habit, a rare kind of them is no slip.
    if _recurring_values(patterns, len(active)):
        kinds = [pattern for pattern, _ in Counter(patterns).most_common(12)]
        comment = "Lines that may stand around the status."
        yield Habit("notes.header-lines", [*dialect.header_lines, *kinds], comment)


def _extra_header_lines(note: Note) -> list[str]:
    """Return the lines above the status, or stacked below it or below one another, that the dialect lacks."""
    if note.status_line is None or note.has_status_in_front_matter:
        return []
    head, wrapped = note.document.head, note.document.facts.wrapped
    stacked = [run.joins for run in wrapped if note.status_line < run.span.line < len(head)]
    stacks = [head[joins[0].span.line : joins[-1].span.end_line + 1] for joins in stacked]
    below = list(itertools.takewhile(str.strip, head[note.status_line + 1 :]))
    fields = [line for stack in stacks if all(map(_FIELD.match, stack)) for line in stack]
    lines = [*head[note.title_line + 1 : note.status_line], *below, *fields]
    return [line for line in lines if line.strip() and not note.dialect.is_header_line(line)]


def _header_line_pattern(line: str) -> str | None:
    """Return a header line's label, or the line with `*` for its links' addresses. None if neither fits."""
    if field := _FIELD.match(line):
        return field[0]
    general = re.sub(r"\]\([^)]*\)", "](*)", line.strip())
    return general if general != line.strip() and len(general) < 60 else None


def infer_numbered_headings(snapshot: Snapshot) -> Iterator[Habit]:
    active, numbered = _active_notes(snapshot), structs.replace(snapshot.dialect, numbered_headings=True)
    pattern = re.compile("|".join(_SYNONYMS.values()), re.IGNORECASE)
    firsts = [note.document.sections[0].title for note in active if note.document.sections]
    bare = (numbered.unnumbered(first) for first in firsts if numbered.unnumbered(first) != first)
    if is_recurring(sum(bool(pattern.match(title)) for title in bare), len(active)):
        yield Habit("notes.numbered-headings", True)


def infer_heading_synonyms(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield, for each standard section, the other headings that the notes often give it."""
    active, dialect = _active_notes(snapshot), snapshot.dialect
    taken = {spelling for name in _SYNONYMS for spelling in dialect.spellings(name)}
    for name in _SYNONYMS:
        needing = [note for note in active if name in (*dialect.opening, *dialect.required[note.lifecycle])]
        known, fitting = dialect.spellings(name), []
        for note in needing:
            titles = [dialect.unnumbered(section.title) for section in note.document.sections]
            known_title = next((title for title in titles if title in known), None)
            synonyms = (title for title in titles if title not in taken and _is_synonym(title, name))
            fitting.append(known_title or next(synonyms, ""))
        usual = [title for title in _recurring_values(fitting, len(needing)) if title]
        taken.update(usual)
        yield from _widen_setting(f"notes.headings.{name}", usual, known)


def _is_synonym(title: str, section_name: str) -> bool:
    is_listed = re.match(_SYNONYMS[section_name], title, re.IGNORECASE)
    return bool(is_listed) or presets.is_translated_section(title, section_name)


def infer_section_rules(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield the opening, required and banned sections, where most notes depart from the dialect's."""
    active, dialect = _active_notes(snapshot), snapshot.dialect
    # Where some notes follow the skeleton in full, it is the team's aim, and the others are a backlog.
    if is_recurring(sum(map(_follows_skeleton, active)), len(active)) or len(active) < 2:
        return
    firsts = []
    for note in active:
        if note.document.sections:
            title = dialect.unnumbered(note.document.sections[0].title)
            firsts.append(next((name for name in dialect.opening if dialect.is_section(title, name)), title))
    openings = _recurring_values(firsts, len(active))
    if dialect.opening and not is_usual(sum(first in openings for first in firsts), len(active)):
        yield Habit("notes.opening", [], "Notes open with any section.")
    elif dialect.opening:
        yield from _widen_setting("notes.opening", openings, dialect.opening)
    for lifecycle, required in dialect.required.items():
        group = [note for note in active if note.lifecycle is lifecycle]
        lacking = {name: sum(_lacks_section(note, name) for note in group) for name in required}
        kept = [name for name in required if not is_usual(lacking[name], len(group))]
        if len(kept) < len(required):
            yield Habit(f"notes.required.{lifecycle}", kept)
    implemented = [note for note in active if note.lifecycle is Lifecycle.IMPLEMENTED]
    used = Counter[str | None]()
    for note in implemented:
        used.update({dialect.banned_as(section.title) for section in note.document.sections})
    banned = [name for name in dialect.banned if used[name] < 2 or not is_usual(used[name], len(implemented))]
    if len(banned) < len(dialect.banned):
        yield Habit("notes.banned", banned)


def _follows_skeleton(note: Note) -> bool:
    rules = (
        sections.opening_section,
        sections.missing_section,
        sections.alternatives,
        sections.proposal_heading,
    )
    return not any(next(iter(rule.check(note)), None) for rule in rules)


def _lacks_section(note: Note, name: str) -> bool:
    return not note.section(name) and not (name == ALTERNATIVES and sections.exemptions(note))


def infer_exemption_date(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield a later `notes.exempt-before` if a note that claims to be exempt is too recent for that."""
    exemptions = ((note.place.date, sections.exemptions(note)) for note in _active_notes(snapshot))
    dated = [(date, limit) for date, limits in exemptions if date for limit in limits.values()]
    if any(date >= limit for date, limit in dated):
        with contextlib.suppress(ValueError, OverflowError):
            last = datetime.date.fromisoformat(max(date for date, _ in dated))
            next_day = last + datetime.timedelta(days=1)
            yield Habit("notes.exempt-before", next_day, "Earlier notes may lack their alternatives.")


def infer_hard_wrapping(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield a setting that turns the `wrap` gate off, if many of the pages are hard-wrapped."""
    in_scope = filter(None, (scope.page(snapshot, path) for path in scope.pages(snapshot).files))
    pages = [page for page in in_scope if not scaffold.wrote(page.document)]
    wrapped = sum(len(list(wrap.paragraph.check(page))) > 1 for page in pages)
    # One page makes no habit, unless it is all that the team has written.
    if (wrapped > 1 or wrapped == len(pages)) and wrapped > _MIN_WRAPPED_SHARE * len(pages):
        comment = "Paragraphs are hard-wrapped. To stop that, remove this line and run `an fix`."
        yield Habit("rules.wrap", "off", comment)


STEPS = (
    infer_front_matter,
    infer_title_prefix_and_status_label,
    infer_status_words,
    infer_header_lines,
    infer_numbered_headings,
    infer_heading_synonyms,
    infer_section_rules,
    infer_exemption_date,
    infer_hard_wrapping,
)
