"""The shape of a pair's record that has a hash for each section, as DeepSeek Harness writes it."""

import hashlib
import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import targets
from agent_notes.documents.pairs import Drift, Pair, record_path
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import destinations
from agent_notes.markdown.facts import LinkKind


def drift(snapshot: Snapshot, pair: Pair, english: Document, chinese: Document) -> list[Drift]:
    return _section_drift(pair, _cut(snapshot, english), _cut(snapshot, chinese))


def entries(snapshot: Snapshot, english: Document, chinese: Document) -> list[str]:
    """Empty if the sides' sections cannot be matched up."""
    keyed = _keyed(_cut(snapshot, english), _cut(snapshot, chinese)) or {}
    return [f"{key}:\n  en: {_digest(en)}\n  zh: {_digest(zh)}" for key, (en, zh) in keyed.items()]


class _Section(NamedTuple):
    line: int
    level: int
    title: str
    digest: str | None


def _section_drift(pair: Pair, english: list[_Section], chinese: list[_Section]) -> list[Drift]:
    recorded = pair.sections or {}
    current = _keyed(english, chinese)
    if current is None:
        expected = len(recorded) - ("/" in recorded)
        return [Drift(pair.sides[len(english) - 1 == expected])]
    found = [
        Drift(pair.sides[side], sections[side].line, sections[side].title or None)
        for key, sections in current.items()
        for side in (0, 1)
        if _digest(sections[side]) != recorded.get(key, ("", ""))[side]
    ]
    return found or ([Drift(pair.sides[0])] if recorded.keys() - current.keys() else [])


def _digest(section: _Section) -> str:
    return section.digest or hashlib.sha256().hexdigest()[:16]


def _keyed(english: list[_Section], chinese: list[_Section]) -> dict[str, tuple[_Section, _Section]] | None:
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
        if sections[0].digest or sections[1].digest:
            keyed[key if repeats[key] == 1 else f"{key}~{repeats[key]}"] = sections
    return keyed


def _cut(snapshot: Snapshot, document: Document) -> list[_Section]:
    """The text before the first heading, then one section for each top-level heading."""
    lines = _with_neutral_links(snapshot, document)
    headings = {heading.line: heading for heading in document.facts.headings if not heading.nested}
    code = {start for start, _ in document.facts.code}
    generated = _generated_lines(document)
    front_matter = "".join(f"{line}\n" for line in lines[: document.facts.body_line])
    cut = [(0, 0, "", [front_matter] if front_matter else [])]
    for start, end in document.blocks():
        if heading := headings.get(start):
            cut.append((start, heading.level, heading.bare_text, []))
        block = "\n".join(lines[start:end])
        # A list or quote may open with code, but only a block that is nothing else is left out.
        is_code = start in code and re.match(r" *(?:```|~~~|\t|    )", block)
        if not is_code and start not in generated:
            cut[-1][3].append(block if block.lstrip(" ").startswith("<") else block.lstrip(" "))
    return [
        _Section(
            line,
            level,
            title,
            hashlib.sha256("\n".join(blocks).encode()).hexdigest()[:16] if blocks else None,
        )
        for line, level, title, blocks in cut
    ]


def _generated_lines(document: Document) -> set[int]:
    begins, ends = (document.lines_with(f"<!-- {marker} GENERATED ") for marker in ("BEGIN", "END"))
    markers = ([n for n in lines if document.lines[n].startswith("<!--")] for lines in (begins, ends))
    return {line for begin, end in zip(*markers, strict=False) for line in range(begin, end + 1)}


def _with_neutral_links(snapshot: Snapshot, document: Document) -> list[str]:
    """The lines, with each link to a paired document spelled the same for both languages."""
    lines = list(document.lines)
    for link in reversed(document.facts.links):
        if link.kind in (LinkKind.INLINE, LinkKind.DEFINITION) and link.path[:1] not in ("", "/"):
            target = targets.target(document.path, link)
            main = re.sub(r"\.zh\.md$", ".md", target)
            paired = main.endswith(".md") and snapshot.exists(target) and snapshot.exists(record_path(main))
            if paired and not paths.within(main, snapshot.dialect.archive):
                line, span = lines[link.span.line], link.span
                neutral = f"dsh-translation-target:{main}{destinations.suffix(link)}"
                lines[span.line] = line[: span.column] + neutral + line[span.end_column :]
    return lines
