"""This module gives the text that a new note, or a missing section, starts from."""

import re
from collections.abc import Mapping
from functools import cache

from agent_notes.base import resources
from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import one_of
from agent_notes.config.dialect import PROBLEM, Dialect, Lifecycle
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.note import PLACEHOLDER, Note
from agent_notes.markdown import escaping
from agent_notes.markdown.text import Edit, Span, decode, encode


@cache
def _load_prompts(language: str, lifecycle: Lifecycle) -> dict[str, str]:
    """Return the prompt under each section of the built-in template, by the section's name."""
    name = Lifecycle.IMPLEMENTED if lifecycle is Lifecycle.IMPLEMENTED else Lifecycle.PROPOSED
    return dict(re.findall(r"^## (.+)\n\n(.+)$", resources.template(f"{language}/{name}.md"), re.MULTILINE))


def is_unwritten(line: str) -> bool:
    """Return whether a line is blank or is a section's TODO prompt, perhaps after code that it names."""
    if not line or line.isspace():
        return True
    before, prompt, _ = line.partition(PLACEHOLDER)
    ends_in_prompt = bool(prompt) and line.rstrip().endswith("-->")
    return ends_in_prompt and not mentions.blank_out_code(before, " ").strip(" ():")


def section_names(dialect: Dialect, lifecycle: Lifecycle) -> list[str]:
    """Return the names of the sections that a new note in this lifecycle gets, in order."""
    return list(dict.fromkeys([*dialect.opening[:1], PROBLEM, *dialect.required[lifecycle]]))


def prompt(dialect: Dialect, lifecycle: Lifecycle, name: str) -> str:
    """Return the TODO comment that stands in the section `name` until an author writes it."""
    return _load_prompts(dialect.language, lifecycle).get(name, f"{PLACEHOLDER} {name} -->")


def format_section(dialect: Dialect, lifecycle: Lifecycle, name: str, body: str | None = None) -> str:
    """Return the Markdown of a section: its heading, and `body` or else its prompt."""
    return f"## {dialect.spellings(name)[0]}\n\n{body or prompt(dialect, lifecycle, name)}\n"


def bodies_by_section(dialect: Dialect, lifecycle: Lifecycle, given: Mapping[str, str]) -> dict[str, str]:
    """Return the texts of `given`, keyed by the section that each heading means, in any letter case."""
    names = section_names(dialect, lifecycle)
    known = {spelling.casefold(): name for name in names for spelling in (name, *dialect.spellings(name))}
    texts: dict[str, str] = {}
    for heading, body in given.items():
        title = escaping.as_text(heading.strip("# "))
        name = known.get(title.casefold().replace("_", " "), title)
        if not name or (lifecycle is Lifecycle.IMPLEMENTED and dialect.banned_as(name)):
            raise CannotRun(f"`{heading}` cannot be a section of this note; it has {one_of(names)}")
        texts[name] = "\n\n".join(filter(None, (texts.get(name), decode(encode(body)).strip("\n"))))
    return texts


def insert_section(note: Note, name: str) -> Edit:
    """Return the edit that adds an empty section before the one that should follow it, or at the end."""
    names = section_names(note.dialect, note.lifecycle)
    later_names = names[names.index(name) + 1 :] if name in names else []
    written = format_section(note.dialect, note.lifecycle, name)
    if following := next(filter(None, map(note.section, later_names)), None):
        return Edit(Span.at(following.line), f"{written}\n")
    lines = note.document.lines
    gap = ""
    if lines[-1]:
        gap = "\n\n"
    elif len(lines) > 1 and lines[-2]:
        gap = "\n"
    return Edit(Span.at(len(lines) - 1, len(lines[-1])), gap + written)
