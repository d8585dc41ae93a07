"""This module writes what a session reads to resume a project: the present, then pointers to the past."""

import re
import shlex

from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import printable
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.anchors import projects
from agent_notes.formats.anchors.projects import EVOLUTION, Anchor
from agent_notes.markdown import front_matter

_MAX_DECISIONS = 5
# This matches a table's header and rule with no row below, and the label that introduces them.
_EMPTY_TABLE = lazy_regex(r"^(?:.*:\n+)?[ \t]*\|.*\n[ \t]*\|[ |:-]*\n(?![ \t]*\|)\n?", re.MULTILINE)


def resume_text(snapshot: Snapshot, anchor: Anchor) -> str:
    """Return what to read in order to take a project up again: its card, or a digest of its anchor."""
    document = anchor.main
    parts = [[f"{anchor.name} ({anchor.tier}, {anchor.status}): {document.path}"]]
    if banner := projects.find_banner(document):
        since = banner[1]["date"]
        parts.append([f"In cold storage since {since}. Verify the key facts before you trust what follows."])
    if not anchor.readme:
        parts.append([document.lines[n] for n in projects.counted_lines(document)])
    else:
        status, news = _section_lines(document, "Status"), _section_lines(document, "Recent news")
        parts.append(["1. Where things stand", *status, *_next_steps_of_tasks(snapshot, anchor), *news])
        if map_lines := _section_lines(document, "Map"):
            parts.append(["2. The map. Open only what the task needs.", *map_lines])
        else:
            parts.append(["2. The map is empty."])
        log = snapshot.document(anchor.path(EVOLUTION))
        titles = [f"- {entry.title}" for entry in projects.evolution_entries(log)] if log else []
        if titles:
            latest = titles[-_MAX_DECISIONS:]
            parts.append([f"3. Only if you need to know why: {anchor.path(EVOLUTION)}", *latest])
        else:
            parts.append(["3. No decision is recorded yet."])
        command = f"git log -- {shlex.quote(anchor.folder)}"
        parts.append([f"4. Only if detail is still missing: the raw log, or `{command}`"])
    return "\n\n".join("\n".join(map(printable, part)) for part in parts)


def _section_lines(readme: Document, name: str) -> list[str]:
    """Return the lines of one of the README's sections, without any empty table."""
    heading = readme.section_named(name)
    body = readme.body(heading) if heading else []
    kept = _EMPTY_TABLE.sub("", "\n".join([*body, ""])).strip("\n")
    return kept.split("\n") if kept else []


def _next_steps_of_tasks(snapshot: Snapshot, anchor: Anchor) -> list[str]:
    documents = filter(None, map(snapshot.document, projects.task_files(snapshot, anchor.folder)))
    steps = ((document.path, front_matter.read(document.lines).get("next")) for document in documents)
    return [f"- Next in {path}: {step.text}" for path, step in steps if step]
