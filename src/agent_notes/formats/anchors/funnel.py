"""What a session reads to resume a project: the present first, and the past only as pointers."""

import re
import shlex

from agent_notes.base.wording import printable
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.anchors import projects
from agent_notes.formats.anchors.projects import EVOLUTION, Anchor
from agent_notes.markdown import front_matter

_MOST_DECISIONS = 5
# A header and its rule with no row below, and the label that introduces them.
_EMPTY_TABLE = re.compile(r"^(?:.*:\n+)?[ \t]*\|.*\n[ \t]*\|[ |:-]*\n(?![ \t]*\|)\n?", re.MULTILINE)


def text(snapshot: Snapshot, anchor: Anchor) -> str:
    document = anchor.main
    parts = [[f"{anchor.name} ({anchor.tier}, {anchor.status}): {document.path}"]]
    if cold := projects.banner(document):
        parts.append(
            [f"In cold storage since {cold[1]['date']}. Verify the key facts before you trust what follows."]
        )
    if not anchor.readme:
        parts.append([document.lines[n] for n in projects.own_lines(document)])
    else:

        def body(name: str) -> list[str]:
            heading = document.section_named(name)
            kept = (
                _EMPTY_TABLE.sub("", "\n".join([*document.body(heading), ""])).strip("\n") if heading else ""
            )
            return kept.split("\n") if kept else []

        parts.append(
            ["1. Where things stand", *body("Status"), *_tasks(snapshot, anchor), *body("Recent news")]
        )
        parts.append(
            ["2. The map. Open only what the task needs.", *body("Map")]
            if body("Map")
            else ["2. The map is empty."]
        )
        log = snapshot.document(anchor.path(EVOLUTION))
        titles = [f"- {entry.title}" for entry in projects.evolution_entries(log)] if log else []
        parts.append(
            [f"3. Only if you need to know why: {anchor.path(EVOLUTION)}", *titles[-_MOST_DECISIONS:]]
            if titles
            else ["3. No decision is recorded yet."]
        )
        command = f"git log -- {shlex.quote(anchor.folder)}"
        parts.append([f"4. Only if detail is still missing: the raw log, or `{command}`"])
    return "\n\n".join("\n".join(map(printable, part)) for part in parts)


def _tasks(snapshot: Snapshot, anchor: Anchor) -> list[str]:
    documents = filter(None, map(snapshot.document, projects.task_files(snapshot, anchor.folder)))
    steps = ((document.path, front_matter.read(document.lines).get("next")) for document in documents)
    return [f"- Next in {path}: {step.text}" for path, step in steps if step]
