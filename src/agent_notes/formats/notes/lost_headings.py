"""This module builds the fixes for a heading that is gone or has the wrong level, while its text stays."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import shortened
from agent_notes.documents import note_names
from agent_notes.files.document import Document
from agent_notes.files.snapshot import committed_files
from agent_notes.formats.notes import skeleton
from agent_notes.formats.notes.note import Note
from agent_notes.lint.rules import Fix
from agent_notes.markdown.text import Edit, Span

_LIKE_A_HEADING = lazy_regex(
    r" {0,3}(?:#{1,6}\s*)?[*_]{0,2}(?P<title>[^#*_:：]+?)[:：]?[*_]{0,2}[:：]?[\s#]*"
)


def fix_heading_level(note: Note, name: str) -> Fix | None:
    """Return the fix for a heading of the section `name` that has the wrong level or form, or None."""
    document, dialect = note.document, note.dialect
    spellings = {spelling.casefold(): spelling for spelling in dialect.spellings(name)}
    ends = {heading.line: heading.end_line for heading in document.facts.headings}
    sections = {section.line for section in document.sections}
    for start, end in document.blocks(note.title_line + 1):
        found = _LIKE_A_HEADING.fullmatch(document.lines[start]) if len(document.lines[start]) < 100 else None
        title = found and spellings.get(dialect.unnumbered(found["title"]).casefold())
        is_marked = start in ends or end == start + 1 or document.lines[start][0] in "#*_"
        if title and is_marked and start not in sections:
            whole = Span(start, 0, *document.line_span(ends.get(start, start + 1) - 1).end)
            return Fix.needs_review(f"Make it ## {title}", Edit(whole, f"## {title}"))
    return None


def fix_deleted_heading(note: Note, name: str) -> Fix | None:
    """Return the fix that puts the deleted heading `name` back above its text, or None if none is found."""
    line = next(_guess_section_starts(note, name), None)
    if line is None:
        return None
    lines, heading = note.document.lines, note.dialect.spellings(name)[0]
    gap = next((above + 1 for above in reversed(range(line)) if lines[above].strip()), 0)
    return Fix.needs_review(f"Add ## {heading}", Edit(Span.lines(gap, line), f"\n## {heading}\n\n"))


def fix_missing_title(note: Note) -> Fix | None:
    """Return a fix that titles a note from its first line, old title or file name, or None if blank."""
    lines, start, prefix = note.document.lines, note.title_line, note.dialect.title_prefix
    first = next((line for line in range(start, len(lines)) if lines[line].strip()), None)
    if first is None:
        return None
    words = lines[first].lstrip("# ").strip("*_ ")
    if prefix and words.startswith(prefix):
        span = Span(start, 0, *note.document.line_span(first).end)
        return Fix.needs_review("Make it the title", Edit(span, f"# {words}"))
    earlier = (version.document.line(version.title_line) for version in _earlier_versions(note))
    topic = note_names.slug(note.place.path).replace("-", " ").capitalize()
    title = next((line for line in earlier if line.startswith("# ")), f"# {prefix}{topic}")
    return Fix.needs_review(f"Add `{shortened(title)}`", Edit(Span.lines(start, first), f"{title}\n\n"))


def _guess_section_starts(note: Note, name: str) -> Iterator[int]:
    """Yield the lines at which the text of the headless section `name` may start, the surest first."""
    document, dialect = note.document, note.dialect
    headings = {section.line for section in document.sections}
    starts = [start for start in document.facts.blocks if start not in headings and start > note.title_line]
    for opening in (*_earlier_first_lines(note, name), skeleton.prompt(dialect, note.lifecycle, name)):
        for line, text in enumerate(document.lines):
            if text == opening and (line in starts or not document.in_code(line)):
                yield line
    names = skeleton.section_names(dialect, note.lifecycle)
    position = names.index(name) if name in names else len(names)
    above = next(filter(None, map(note.section, reversed(names[:position]))), None)
    if above:
        # Deleting a heading's line leaves two blank lines in a row.
        inside = [start for start in starts if above.line < start < document.section_end(above)][1:]
        yield from (start for start in inside if not "".join(document.lines[start - 2 : start]).strip())
    elif position == 0:
        below = [start for start in starts if (note.status_line or 0) < start < len(document.head)]
        yield from (start for start in below if _is_prose(note, document.lines[start]))


def _earlier_first_lines(note: Note, name: str) -> Iterator[str]:
    """Yield the first line of text that the section `name` had in each earlier version of the note."""
    for earlier in _earlier_versions(note):
        section = earlier.section(name)
        if section and (lines := [line for line in earlier.document.body(section) if line.strip()]):
            yield lines[0]


def _earlier_versions(note: Note) -> Iterator[Note]:
    """Yield the note as it was saved and as it was committed, if it is open in an editor."""
    snapshot = note.snapshot
    if note.path not in snapshot.overlay:
        return
    saved = snapshot.disk.read_uncached(note.path)
    committed = committed_files(snapshot, None, note.path).get(note.path)
    for data in (saved, committed):
        if data and not (document := Document(note.path, data)).problem:
            yield Note(snapshot, note.place, document)


def _is_prose(note: Note, line: str) -> bool:
    """Return whether a line is prose, and not a header's field, succession, anchor or language link."""
    is_language_link = f"({paths.name(note.path).partition('.')[0]}." in line
    return not (line.startswith((">", "<a ")) or is_language_link or note.dialect.is_header_line(line))
