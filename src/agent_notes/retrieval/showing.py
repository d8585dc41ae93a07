"""This module answers `show`: it gives one note, with the notes and files that are linked with it."""

from collections.abc import Iterable, Iterator

from msgspec import field, structs

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import encodable, printable, suggest
from agent_notes.documents import companions, targets
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import lookup
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.guards import listing
from agent_notes.guards.listing import Guard
from agent_notes.retrieval import excerpts, queries, rejections, results
from agent_notes.retrieval.results import Result


class Shown(Result, frozen=True):
    text: str = ""
    """The note, or the one section that was asked for."""
    links_in: list[str] = field(default_factory=list)
    links_out: list[str] = field(default_factory=list)
    """A translation counts as its main file, here and in `links_in`."""
    guards: list[Guard] = field(default_factory=list)
    """The note's guards that are in force."""


def show(snapshot: Snapshot, wanted: str, section: str | None = None) -> Shown:
    """Return a note or one section, with its links and guards. A translation's path shows that file."""
    queries.validate_query(snapshot)
    place, named = lookup.find(snapshot, wanted), paths.from_root(snapshot.root, wanted)
    family = companions.family(snapshot, place.path)
    path = named if named in family and paths.is_markdown(named) else place.path
    if not (note := notes.read(snapshot, path)):
        problem = snapshot.problem(path)
        cause = problem.cause if problem else f"is not where a note belongs; {command('verify')} says why"
        raise Refused(f"{path} {cause}")
    line, text = _read_section(note, section) if section else (0, note.document.text)
    sources = (document.path for document, _ in targets.links_to(snapshot, set(family)))
    linked = (targets.target(path, link) for link in note.document.facts.links)

    def list_other_main_files(files: Iterable[str]) -> list[str]:
        mains = dict.fromkeys(companions.main_file(snapshot, file) for file in files)
        return [encodable(main) for main in mains if main and main != place.path]

    result = results.build_result(note, (line, excerpts.quote_opening(note)[1]), 0)
    return Shown(
        **structs.asdict(result),
        text=text,
        links_in=list_other_main_files(sources),
        links_out=list_other_main_files(targets.source_of_page(snapshot, page) for page in linked),
        guards=listing.list_guards(snapshot, place.path),
    )


def _read_section(note: Note, name: str) -> tuple[int, str]:
    """Return the first line's number and the text of a section, or raise `Refused` if there is none.

    `name` is the section's English name, or its heading or the start of that, in any letter case.
    """
    document, start = note.document, name.strip("# ").casefold()
    below_title = (heading for heading in document.facts.headings if heading.level > 1)
    starting = (heading for heading in below_title if heading.text.casefold().startswith(start))
    named = document.section_named(start) or rejections.section(note, start.capitalize())
    heading = named or next(starting, None)
    if not heading:
        titles = [heading.text for heading in note.sections]
        advice = f"; {suggest(name, titles)}" if titles else ""
        raise Refused(f"{note.path} has no section `{name}`{advice}")
    lines = document.lines[heading.line : document.section_end(heading)]
    return heading.line, "\n".join(lines).rstrip() + "\n"


def format_links(shown: Shown) -> Iterator[str]:
    """Yield the lines that list a note's successor, its guards, and the links to and from it."""
    successor = [shown.superseded_by] if shown.superseded_by else []
    for label, items in (
        ("Superseded by", successor),
        ("Guards in force", [f"{guard.summary}: {listing.format_counts(guard)}" for guard in shown.guards]),
        ("Linked from", shown.links_in),
        ("Links to", shown.links_out),
    ):
        if items:
            yield from ("", f"{label}:", *(f"  {printable(line)}" for line in items))
