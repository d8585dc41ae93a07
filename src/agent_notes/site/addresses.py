"""This module gives the address of each page, relative to the site's top."""

from collections import Counter
from urllib.parse import quote

from agent_notes.base import paths
from agent_notes.documents import companions, decision_records
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import places
from agent_notes.markdown import destinations


@per_snapshot
def page(snapshot: Snapshot, edition: str) -> str:
    """Return the address for one file of a note. It names the folders, which change, only if names clash."""
    if edition in decision_records.pages(snapshot):
        return of_record(edition)
    name = paths.name(companions.main_file(snapshot, edition))
    return by_folder(snapshot, edition) if name.casefold() in _shared_names(snapshot) else by_name(edition)


def by_name(edition: str) -> str:
    """Return the address for a note's file that uses only its name."""
    return f"notes/{paths.name(edition).removesuffix('.md')}.html"


def by_folder(snapshot: Snapshot, edition: str) -> str:
    """Return the address for a note's file that includes its lifecycle and class folders."""
    return f"notes/{edition.removeprefix(f'{snapshot.dialect.folder}/').removesuffix('.md')}.html"


def of_record(edition: str) -> str:
    return f"records/{edition.removesuffix('.md')}.html"


def of_list(name: str, tag: str | None) -> str:
    """Return the page of a list, such as `index`, in the main language or in that of a translation."""
    return f"{name}.{tag}.html" if tag else f"{name}.html"


def relative_url(source_page: str, target_page: str) -> str:
    return quote(destinations.relative(source_page, target_page), errors="surrogateescape")


@per_snapshot
def _shared_names(snapshot: Snapshot) -> set[str]:
    """Return the file names that several notes have. Some file systems do not tell letter cases apart."""
    numbers = Counter(paths.name(main).casefold() for main in places.filed(snapshot))
    return {name for name, number in numbers.items() if number > 1}
