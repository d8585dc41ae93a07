"""DeepSeek Harness writes a pair's record with a hash for each section, and this module does the same."""

import hashlib
import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import companions, targets
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import destinations
from agent_notes.markdown.facts import LinkKind

Digests = dict[str, tuple[str, str]]
"""Each section's key maps to the hashes of its English and its Chinese text."""


def find_changes(
    snapshot: Snapshot, recorded: Digests, english: Document, chinese: Document
) -> list[tuple[Document, int, str | None]]:
    """Return the document, the line and the title of each section that is not as recorded."""
    english_sections = _split_sections(snapshot, english)
    current = _pair_by_key(english_sections, _split_sections(snapshot, chinese))
    if current is None:
        # The sides have different numbers of headings, so blame the one that no longer fits the record.
        english_fits = len(english_sections) - 1 == len(recorded.keys() - {"/"})
        return [(chinese if english_fits else english, 0, None)]
    changes = []
    for key, pair in current.items():
        digests = recorded.get(key, ("", ""))
        for document, section, digest in zip((english, chinese), pair, digests, strict=True):
            if _digest(section) != digest:
                changes.append((document, section.line, section.title or None))
    if not changes and recorded.keys() - current.keys():
        return [(english, 0, None)]
    return changes


def format_entries(snapshot: Snapshot, english: Document, chinese: Document) -> list[str]:
    """Return the record's entry for each section, or none if the sides' sections cannot be matched up."""
    keyed = _pair_by_key(_split_sections(snapshot, english), _split_sections(snapshot, chinese)) or {}
    return [f"{key}:\n  en: {_digest(en)}\n  zh: {_digest(zh)}" for key, (en, zh) in keyed.items()]


class _Section(NamedTuple):
    line: int
    level: int
    title: str
    blocks: list[str]


def _digest(section: _Section) -> str:
    return hashlib.sha256("\n".join(section.blocks).encode()).hexdigest()[:16]


def _pair_by_key(
    english: list[_Section], chinese: list[_Section]
) -> dict[str, tuple[_Section, _Section]] | None:
    """Pair the sections that hold text under keys such as `/title/risks`, or return None if counts differ."""
    if len(english) != len(chinese):
        return None
    keyed, trail = {}, list[tuple[int, str]]()
    repeats: dict[str, int] = {}
    for sections in zip(english, chinese, strict=True):
        if level := sections[0].level:
            slug = re.sub(r"[^a-z0-9]+", "-", sections[0].title.lower()).strip("-")
            trail = [*(step for step in trail if step[0] < level), (level, slug or "section")]
        key = "/" + "/".join(slug for _, slug in trail)
        repeats[key] = repeats.get(key, 0) + 1
        if sections[0].blocks or sections[1].blocks:
            keyed[key if repeats[key] == 1 else f"{key}~{repeats[key]}"] = sections
    return keyed


def _split_sections(snapshot: Snapshot, document: Document) -> list[_Section]:
    """Return the text before the first heading as a section, then one for each top-level heading."""
    lines = _with_neutral_links(snapshot, document)
    headings = {heading.line: heading for heading in document.facts.headings if not heading.nested}
    code = {start for start, _ in document.facts.code}
    generated = _generated_lines(document)
    front_matter = "".join(f"{line}\n" for line in lines[: document.facts.body_line])
    sections = [_Section(0, 0, "", [front_matter] if front_matter else [])]
    for start, end in document.blocks():
        if heading := headings.get(start):
            sections.append(_Section(start, heading.level, heading.bare_text, []))
        block = "\n".join(lines[start:end])
        # A list or quote may open with code, but only a block that is nothing else is left out.
        is_code = start in code and re.match(r" *(?:```|~~~|\t|    )", block)
        if not is_code and start not in generated:
            sections[-1].blocks.append(block if block.lstrip(" ").startswith("<") else block.lstrip(" "))
    return sections


def _generated_lines(document: Document) -> set[int]:
    """Return the numbers of the lines between `BEGIN GENERATED` and `END GENERATED` comments."""
    begins, ends = (document.lines_with(f"<!-- {marker} GENERATED ") for marker in ("BEGIN", "END"))
    markers = ([n for n in lines if document.lines[n].startswith("<!--")] for lines in (begins, ends))
    return {line for begin, end in zip(*markers, strict=False) for line in range(begin, end + 1)}


def _with_neutral_links(snapshot: Snapshot, document: Document) -> list[str]:
    """Return the lines, with each link to a paired document spelled the same for both languages."""
    lines = list(document.lines)
    for link in reversed(document.facts.links):
        if link.kind in (LinkKind.INLINE, LinkKind.DEFINITION) and link.path[:1] not in ("", "/"):
            target = targets.target(document.path, link)
            main = re.sub(r"\.zh\.md$", ".md", target)
            record = companions.pair_record_path(main)
            paired = main.endswith(".md") and snapshot.exists(target) and snapshot.exists(record)
            if paired and not paths.within(main, snapshot.dialect.archive):
                line, span = lines[link.span.line], link.span
                neutral = f"dsh-translation-target:{main}{destinations.suffix(link)}"
                lines[span.line] = line[: span.column] + neutral + line[span.end_column :]
    return lines
