"""Which formats a project uses, and which files each of them owns.

A neighbouring format's code is loaded only where its folder exists, so a project without it pays nothing.
"""

from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import scope
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.lint.rules import Project, Rules

NEIGHBOURS = ("anchors", "work")


class Neighbour(NamedTuple):
    files: frozenset[str]
    rules: Rules[Project]


def rules_of(name: str) -> Rules[Project]:
    if name == "anchors":
        from agent_notes.formats.anchors.rules import RULES
    else:
        from agent_notes.formats.work.rules import RULES
    return RULES


@per_layout
def neighbours(snapshot: Snapshot) -> dict[str, Neighbour]:
    found = {}
    if snapshot.is_folder(snapshot.settings.anchors.folder):
        from agent_notes.formats.anchors import projects

        if projects.is_in_use(snapshot):
            found["anchors"] = Neighbour(projects.files(snapshot), rules_of("anchors"))
    if snapshot.is_folder(paths.WORK):
        from agent_notes.formats.work import items

        found["work"] = Neighbour(frozenset(items.files(snapshot)), rules_of("work"))
    return found


@per_layout
def owned(snapshot: Snapshot) -> frozenset[str]:
    """The neighbours' files. Their line structure is theirs, so the wrap gate leaves them alone."""
    return frozenset(path for it in neighbours(snapshot).values() for path in it.files)


def in_use(snapshot: Snapshot) -> set[str]:
    return {*(["notes"] if scope.has_notes(snapshot) else []), *neighbours(snapshot)}
