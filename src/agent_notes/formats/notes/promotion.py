"""This module rewrites a proposal's sections as a decision's, and finds what still reads as a plan."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.config import presets
from agent_notes.config.dialect import (
    ACCEPTANCE,
    CONSEQUENCES,
    DECISION,
    PROPOSAL,
    RISKS,
    Dialect,
    Lifecycle,
)
from agent_notes.files.document import Document
from agent_notes.formats.notes import skeleton
from agent_notes.formats.notes.note import Note
from agent_notes.lint.rules import Finding
from agent_notes.markdown import text
from agent_notes.markdown.facts import Heading
from agent_notes.markdown.text import Edit, Span

_ANCHOR_LINE = lazy_regex(r"\s*<a\s[^>]*>\s*</a>\s*")
_PLAN_WORDS = lazy_regex(
    r"`[^`]*`|\]\([^\])\s]*\)"
    r"|(?P<word>(?i:\b(?:will|shall|going to|plan(?:s|ned)? to|propos(?:e|es|ed|al)"
    r"|we (?:should|could|would))\b)"
    r"|\b(?:TODO|TBD)\b|(?<=[-*+] )\[ \]|将会|将要|打算|计划|拟(?=[将在采])|提议|建议|本提案)"
)


class Part(NamedTuple):
    """A `Part` is one `##` section of the promoted note, made from sections of the proposal."""

    base: int | None
    """The index of the proposal's section that it continues, or None for a section that is added."""
    name: str | None
    """The section's new name, or None if it keeps its heading."""
    folded: list[int]
    """The indexes of the proposal's sections that become its subsections."""


def plan_outline(note: Note) -> list[Part]:
    """Return the sections that a proposal has once promoted. Translations follow them by position."""
    dialect, titles = note.dialect, [heading.title for heading in note.document.sections]

    def find_section_index(name: str) -> int | None:
        return next((n for n, title in enumerate(titles) if dialect.is_section(title, name)), None)

    banned = {n: name for n, title in enumerate(titles) if (name := dialect.banned_as(title))}
    outcomes = [
        n
        for n, title in enumerate(titles)
        if banned.get(n) == ACCEPTANCE or any(dialect.is_section(title, name) for name in (ACCEPTANCE, RISKS))
    ]
    decision, consequences = find_section_index(DECISION), find_section_index(CONSEQUENCES)
    if decision is None:
        decision = find_section_index(PROPOSAL)
    plans = sorted(banned.keys() - {decision, *outcomes})
    parts = {n: Part(n, None, []) for n in set(range(len(titles))).difference(plans, outcomes)}
    for name, index, folded in ((DECISION, decision, plans), (CONSEQUENCES, consequences, outcomes)):
        if index is not None:
            parts[index] = Part(index, None if dialect.is_section(titles[index], name) else name, folded)
        elif folded:
            parts[folded[0]] = Part(None, name, folded)
        elif name in dialect.required[Lifecycle.IMPLEMENTED]:
            parts[len(titles) if name == DECISION else len(titles) + 1] = Part(None, name, [])
    return [parts[n] for n in sorted(parts)]


def is_anchor_line(line: str) -> bool:
    """Return whether a line holds only an empty `<a>` tag, which belongs to the heading below it."""
    return bool(_ANCHOR_LINE.fullmatch(line))


def has_same_outline(main: Document, translation: Document) -> bool:
    """Return whether both documents have the same levels of headings, in order, and as many sections."""
    main_levels = [heading.level for heading in main.facts.headings if not heading.nested]
    translated_levels = [heading.level for heading in translation.facts.headings if not heading.nested]
    return main_levels == translated_levels and len(main.sections) == len(translation.sections)


def apply_outline(note: Note, parts: list[Part], language: str | None) -> tuple[bytes, list[int | None]]:
    """Return the note's bytes in the outline `parts`, and each heading's old index, or None if added."""
    document, dialect = note.document, note.dialect
    sections, headings = document.sections, document.facts.headings
    starts = [_section_start(document, heading) for heading in sections]
    ends = [*starts[1:], len(document.lines)]
    model = next((sections[part.base].title for part in parts if part.name and part.base is not None), None)
    model = model or (sections[0].title if sections else "")

    heading_lines = [heading.line for heading in headings]

    def heading_indexes_of_section(section: int) -> range:
        return range(bisect_left(heading_lines, starts[section]), bisect_left(heading_lines, ends[section]))

    # Headings change in place first, which moves no line. Then whole sections are put in order.
    folded = [n for part in parts for section in part.folded for n in heading_indexes_of_section(section)]
    edits = [_demote_heading(document, headings[n]) for n in folded]
    for part in parts:
        if part.name and part.base is not None:
            title = sections[part.base].title
            number = title.removesuffix(dialect.unnumbered(title))
            new_title = number + _spell_section(dialect, part.name, model, language)
            edits.append(Edit(sections[part.base].span, new_title))
    lines = text.raw_lines(text.apply(document.data, filter(None, edits)))
    newline = text.newline(document.data)

    top = starts[0] if starts else len(lines)
    pieces = ["".join(lines[:top])]
    order: list[int | None] = [n for n, heading in enumerate(headings) if heading.line < top]
    for part in parts:
        if part.base is None and part.name:
            heading = f"## {_spell_section(dialect, part.name, model, language)}\n\n"
            prompt = "" if part.folded else f"{skeleton.prompt(dialect, Lifecycle.IMPLEMENTED, part.name)}\n"
            pieces.append((heading + prompt).replace("\n", newline))
            order.append(None)
        sources = part.folded if part.base is None else [part.base, *part.folded]
        for section in sources:
            pieces.append("".join(lines[starts[section] : ends[section]]))
            order += heading_indexes_of_section(section)
    last = "".join(lines[starts[-1] :]) if starts else pieces[0]
    return text.bom(document.data) + text.encode(_join_sections(pieces, last, newline)), order


def _join_sections(pieces: list[str], old_last: str, newline: str) -> str:
    """Join the pieces and end the file as before. `old_last` gains a blank line if no longer last."""
    if pieces[-1] == old_last:
        earlier = filter(None, pieces[:-1])
        ended = [piece if piece.endswith(("\n", "\r")) else piece + newline * 2 for piece in earlier]
        return "".join(ended) + old_last
    ending = old_last[len(old_last.rstrip("\r\n")) :]
    spaced = [piece.rstrip("\r\n") + newline * 2 if piece == old_last else piece for piece in pieces]
    return "".join(spaced).rstrip("\r\n") + ending


def _section_start(document: Document, section: Heading) -> int:
    """Return a section's first line: that of an anchor just above its heading, or else the heading's."""
    above = section.line - 1
    while above > 0 and not document.lines[above].strip():
        above -= 1
    return above if above > 0 and is_anchor_line(document.lines[above]) else section.line


def _demote_heading(document: Document, heading: Heading) -> Edit | None:
    """Return the edit that adds a `#` to a heading, or None if it is nested, underlined or at level 6."""
    if heading.nested or heading.underlined or heading.level == 6:
        return None
    return Edit(Span.at(heading.line, document.lines[heading.line].index("#")), "#")


def _spell_section(dialect: Dialect, name: str, model: str, language: str | None) -> str:
    """Return the title for the section `name`, in the same script as the note's heading `model`."""
    native = presets.dialect_for_language(language) if language else None
    choices = list(dialect.spellings(name))
    if native:
        choices += native.spellings(name)[:1]
    if language:
        choices.append(name)
    return next((choice for choice in choices if choice.isascii() == model.isascii()), choices[0])


def report_plan_wording(main: Note, note: Note) -> Iterator[Finding]:
    """Yield a finding for each heading or line of `note`, which mirrors `main`, that reads as a plan."""
    document = note.document
    headings = {heading.line: heading for heading in document.facts.headings}
    for original in filter(None, map(main.section, (DECISION, CONSEQUENCES))):
        section = document.sections[main.document.sections.index(original)]
        for number in range(section.end_line, document.section_end(section)):
            line = document.lines[number]
            if heading := headings.get(number):
                dialects = (note.dialect, *presets.translated_dialects())
                if any(dialect.banned_as(heading.title) for dialect in dialects):
                    message = f"`{heading.title}` was written as a plan; say what is true now"
                    yield Finding(heading.span, message)
            elif not document.in_code(number) and not skeleton.is_unwritten(line):
                found = next((match for match in _PLAN_WORDS.finditer(line) if match["word"]), None)
                if found:
                    message = f"`{found[0]}` reads as a plan; say what shipped, in the present tense"
                    yield Finding(Span.on(number, *found.span()), message)
