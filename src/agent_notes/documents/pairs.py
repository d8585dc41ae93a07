"""Translation pairs, and the `.i18n.yaml` records that say when the two sides last agreed."""

import hashlib
import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import companions, targets
from agent_notes.files import git
from agent_notes.files.document import Document, blob_id, spellings
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import destinations, text
from agent_notes.markdown.facts import LinkKind
from agent_notes.markdown.text import Edit, Span

_BLOB = re.compile(r"""["']?([^\n]+\.md)["']?:[ \t]+["']?([0-9a-f]{40})["']?[ \t]*(?:\n|\Z)""")
_SECTION = re.compile(r"(/[^\s:#]*):[ \t]*\n  en: ([0-9a-f]{16})[ \t]*\n  zh: ([0-9a-f]{16})[ \t]*(?:\n|\Z)")

Sections = dict[str, tuple[str, str]]


class Pair(NamedTuple):
    """A record of a known shape. It holds either `blobs` or `sections`."""

    record: Document
    sides: tuple[str, str]
    blobs: tuple[str, str] | None
    sections: Sections | None


class Drift(NamedTuple):
    """One side of a pair is not what was recorded."""

    path: str
    line: int = 0
    section: str | None = None


def record_path(main: str) -> str:
    return main.removesuffix(".md") + companions.PAIR_RECORD


def blank_record(*sides: str) -> str:
    """A record in the blob shape, for `recorded` to fill in."""
    comment = "# The git blob hash of each language when the two last agreed. After an edit, run `an pair`.\n"
    return comment + "".join(f"{paths.name(side)}: {'0' * 40}\n" for side in sides)


def read(snapshot: Snapshot, main: str) -> Pair | None:
    """The pair of the document `main`. A record of unknown shape is never judged or rewritten."""
    record = snapshot.file(record_path(main))
    if not isinstance(record, Document):
        return None
    try:
        body = "\n".join([line for line in record.lines if line.strip() and not line.startswith("#")])
    except UnicodeDecodeError:
        return None
    if body.startswith("/") and not _SECTION.sub("", body):
        sections = {key: (en, zh) for key, en, zh in _SECTION.findall(body)}
        return Pair(record, (main, companions.in_language(main, "zh")), None, sections)
    first = _BLOB.match(body)
    second = first and _BLOB.fullmatch(body, first.end())
    if not first or not second:
        return None
    (_, own), (other_name, other) = sorted((first.groups(), second.groups()), key=lambda entry: len(entry[0]))
    tag = other_name.removesuffix(".md").rpartition(".")[2]
    return Pair(record, (main, companions.in_language(main, tag)), (own, other), None)


def drift(snapshot: Snapshot, pair: Pair) -> list[Drift]:
    """How the sides differ from the record. A side that cannot be read differs."""
    documents = [snapshot.document(path) for path in pair.sides]
    if pair.blobs:
        return [
            Drift(path)
            for path, document, blob in zip(pair.sides, documents, pair.blobs, strict=True)
            if not document or (document.blob != blob and blob not in map(blob_id, spellings(document.data)))
        ]
    english, chinese = documents
    if not english or not chinese:
        return [Drift(path) for path, document in zip(pair.sides, documents, strict=True) if not document]
    return _section_drift(pair, _cut(snapshot, english), _cut(snapshot, chinese))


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
            cut.append((start, heading.level, heading.text, []))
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


def recorded(snapshot: Snapshot, pair: Pair, *, as_blobs: bool = False) -> bytes | None:
    """The record of the sides as they now are, in its old shape and with its comments.

    None if a side cannot be read, or if the sides' sections cannot be matched up.
    """
    first, second = (snapshot.document(path) for path in pair.sides)
    if not first or not second:
        return None
    if pair.blobs or as_blobs:
        entries = [
            f"{paths.name(side.path)}: {blob_id(git.as_committed(snapshot.root, side.path, side.data))}"
            for side in (first, second)
        ]
    elif keyed := _keyed(_cut(snapshot, first), _cut(snapshot, second)):
        entries = [f"{key}:\n  en: {_digest(en)}\n  zh: {_digest(zh)}" for key, (en, zh) in keyed.items()]
    else:
        return None
    old = [n for n, line in enumerate(pair.record.lines) if line.strip() and not line.startswith("#")]
    if pair.blobs and old:
        # Each entry takes the place of its own old line, whichever order they stood in.
        old.sort(key=lambda n: len(pair.record.lines[n].rpartition(":")[0]))
        edits = [Edit(pair.record.line_span(n), entry) for n, entry in zip(old, entries, strict=True)]
    else:
        edits = [Edit(Span.lines(n, n + 1), "") for n in old[1:]]
        edits.append(Edit(Span.lines(old[0], old[0] + 1) if old else Span.at(0), "\n".join(entries) + "\n"))
    return text.apply(pair.record.data, edits)
