"""Rewrites a proposal's sections into those of a decision, and finds what still reads as a plan."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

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

_ANCHOR_LINE = re.compile(r"\s*<a\s[^>]*>\s*</a>\s*")
_PLAN_WORDS = re.compile(
    r"`[^`]*`|\]\([^\])\s]*\)"
    r"|(?P<word>(?i:\b(?:will|shall|going to|plan(?:s|ned)? to|propos(?:e|es|ed|al)"
    r"|we (?:should|could|would))\b)"
    r"|\b(?:TODO|TBD)\b|(?<=[-*+] )\[ \]|将会|将要|打算|计划|拟(?=[将在采])|提议|建议|本提案)"
)


class Part(NamedTuple):
    """One `##` section of the result, made from sections of the proposal, which are named by index."""

    own: int | None
    """None for a section that is added."""
    name: str | None
    """Its name, if that is new."""
    folded: list[int]


def outline(note: Note) -> list[Part]:
    """The sections after promotion. Translations follow the same outline, by position."""
    dialect, titles = note.dialect, [heading.title for heading in note.document.sections]

    def first(name: str) -> int | None:
        return next((n for n, title in enumerate(titles) if dialect.is_section(title, name)), None)

    banned = {n: name for n, title in enumerate(titles) if (name := dialect.banned_as(title))}
    outcomes = [
        n
        for n, title in enumerate(titles)
        if banned.get(n) == ACCEPTANCE
        or dialect.is_section(title, ACCEPTANCE)
        or dialect.is_section(title, RISKS)
    ]
    decision = first(DECISION) if first(DECISION) is not None else first(PROPOSAL)
    plans = sorted(banned.keys() - {decision, *outcomes})
    parts = {n: Part(n, None, []) for n in set(range(len(titles))).difference(plans, outcomes)}
    for name, own, folded in ((DECISION, decision, plans), (CONSEQUENCES, first(CONSEQUENCES), outcomes)):
        if own is not None:
            parts[own] = Part(own, None if dialect.is_section(titles[own], name) else name, folded)
        elif folded:
            parts[folded[0]] = Part(None, name, folded)
        elif name in dialect.required[Lifecycle.IMPLEMENTED]:
            parts[len(titles) + (name == CONSEQUENCES)] = Part(None, name, [])
    return [parts[n] for n in sorted(parts)]


def is_anchor_line(line: str) -> bool:
    """Such a line belongs to the heading below it."""
    return bool(_ANCHOR_LINE.fullmatch(line))


def mirrors(main: Document, translation: Document) -> bool:
    def depths(document: Document) -> tuple[list[int], int]:
        return [heading.level for heading in document.facts.headings if not heading.nested], len(
            document.sections
        )

    return depths(main) == depths(translation)


def rewritten(note: Note, parts: list[Part], language: str | None) -> tuple[bytes, list[int | None]]:
    """The note in the new outline, and for each of its headings the index that it had before."""
    document, dialect = note.document, note.dialect
    sections, headings = document.sections, document.facts.headings
    starts = [_start(document, heading) for heading in sections]
    ends = [*starts[1:], len(document.lines)]
    model = next((sections[part.own].title for part in parts if part.name and part.own is not None), None)
    model = model or (sections[0].title if sections else "")

    heading_lines = [heading.line for heading in headings]

    def within(index: int) -> range:
        return range(bisect_left(heading_lines, starts[index]), bisect_left(heading_lines, ends[index]))

    # Headings change in place first, which moves no line. Then whole sections are put in order.
    edits = [_deeper(document, headings[n]) for part in parts for index in part.folded for n in within(index)]
    for part in parts:
        if part.name and part.own is not None:
            title = sections[part.own].title
            number = title.removesuffix(dialect.unnumbered(title))
            edits.append(
                Edit(sections[part.own].span, number + _spelling(dialect, part.name, model, language))
            )
    lines = text.raw_lines(text.apply(document.data, filter(None, edits)))
    newline = text.newline(document.data)

    top = starts[0] if starts else len(lines)
    pieces = ["".join(lines[:top])]
    order: list[int | None] = [n for n, heading in enumerate(headings) if heading.line < top]
    for part in parts:
        if part.own is None and part.name:
            heading = f"## {_spelling(dialect, part.name, model, language)}\n\n"
            prompt = "" if part.folded else f"{skeleton.prompt(dialect, Lifecycle.IMPLEMENTED, part.name)}\n"
            pieces.append((heading + prompt).replace("\n", newline))
            order.append(None)
        for index in ([] if part.own is None else [part.own]) + part.folded:
            pieces.append("".join(lines[starts[index] : ends[index]]))
            order += within(index)
    last = "".join(lines[starts[-1] :]) if starts else pieces[0]
    return text.bom(document.data) + text.encode(_joined(pieces, last, newline)), order


def _joined(pieces: list[str], old_last: str, newline: str) -> str:
    """A piece that is no longer last gains a blank line, and the file ends as it did."""
    if pieces[-1] == old_last:
        return (
            "".join(
                piece if piece.endswith(("\n", "\r")) or not piece else piece + newline * 2
                for piece in pieces[:-1]
            )
            + old_last
        )
    ending = old_last[len(old_last.rstrip("\r\n")) :]
    spaced = [piece.rstrip("\r\n") + newline * 2 if piece == old_last else piece for piece in pieces]
    return "".join(spaced).rstrip("\r\n") + ending


def _start(document: Document, section: Heading) -> int:
    """An anchor just above a heading is another name for it, and travels with it."""
    above = section.line - 1
    while above > 0 and not document.lines[above].strip():
        above -= 1
    return above if above > 0 and _ANCHOR_LINE.fullmatch(document.lines[above]) else section.line


def _deeper(document: Document, heading: Heading) -> Edit | None:
    if heading.nested or heading.underlined or heading.level == 6:
        return None
    return Edit(Span.at(heading.line, document.lines[heading.line].index("#")), "#")


def _spelling(dialect: Dialect, name: str, model: str, language: str | None) -> str:
    """The name of a new section, in the script that the note's headings use."""
    native = presets.of_language(language) if language else None
    choices = (
        *dialect.spellings(name),
        *(native.spellings(name)[:1] if native else ()),
        *([name] if language else []),
    )
    return next((choice for choice in choices if choice.isascii() == model.isascii()), choices[0])


def plan_passages(main: Note, note: Note) -> Iterator[Finding]:
    """In `note`, which mirrors `main`: the folded headings, and each line's first word about the future."""
    document = note.document
    for original in filter(None, map(main.section, (DECISION, CONSEQUENCES))):
        section = document.sections[main.document.sections.index(original)]
        end = document.section_end(section)
        headings = {
            heading.line: heading for heading in document.facts.headings if section.line < heading.line < end
        }
        for number in range(section.end_line, end):
            line = document.lines[number]
            if heading := headings.get(number):
                if any(dialect.banned_as(heading.title) for dialect in (note.dialect, *presets.translated())):
                    yield Finding(
                        heading.span, f"`{heading.title}` was written as a plan; say what is true now"
                    )
            elif not document.in_code(number) and not skeleton.is_unwritten(line):
                for found in [match for match in _PLAN_WORDS.finditer(line) if match["word"]][:1]:
                    message = f"`{found[0]}` reads as a plan; say what shipped, in the present tense"
                    yield Finding(Span.on(number, *found.span()), message)
