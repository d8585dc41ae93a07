"""What an agent's host asks: as a conversation starts, around each write, and when the agent stops."""

import contextlib
import os
from collections import Counter

from agent_notes.agent import aftermath, warming
from agent_notes.agent.answers import bounded
from agent_notes.agent.conversations import Conversation
from agent_notes.base import paths
from agent_notes.base.errors import BadFile, CannotRun
from agent_notes.base.paths import StrPath
from agent_notes.base.wording import count, printable
from agent_notes.check.runner import Checker, in_order, open_project, reading
from agent_notes.documents import scope, seals, targets
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats import registry
from agent_notes.formats.notes import archive, places
from agent_notes.lint.violation import as_line, violations
from agent_notes.retrieval import excerpts, ranking, reasons
from agent_notes.source import files

_MOST_DECISIONS = 3
_LONGEST_EXCERPT = 200


def root_of(file: str, working_folder: str) -> str:
    """Return the root of the file's own project, wherever the agent is."""
    return paths.project_around(file) or paths.find_root(working_folder)


def placed(text: str, root: str, working_folder: str) -> str:
    """Return what is told of a file, with where its paths start if that is not the agent's own project."""
    is_own = paths.real(root) == paths.find_root(working_folder)
    return text if is_own else f"{text}\nThese paths start from {printable(root)}."


def start(root: StrPath | None, conversation: Conversation) -> str | None:
    """A line or two on the notes."""
    snapshot = open_project(root, cache=False)
    if not scope.has_notes(snapshot):
        return None
    aftermath.begin(snapshot, conversation)
    warming.if_quick(snapshot.root, warming.reading_all(snapshot))
    numbers = Counter(place.lifecycle for place in places.notes(snapshot).values())
    tally = ", ".join(f"{numbers[lifecycle]:,} {lifecycle}" for lifecycle in ranking.ACTIVE)
    return (
        f"This project keeps its decisions as Agent Notes in {printable(snapshot.dialect.folder)} ({tally}). "
        'Run `an recall "IDEA"` before you propose a design, `an why PATH` before you change how a file '
        "works, and `an review` before you finish."
    )


def notice(root: StrPath | None, file: StrPath, conversation: Conversation) -> None:
    """A file is about to be written, in a host that hears of its decisions only afterwards."""
    snapshot = open_project(root, cache=False)
    if not paths.leaves_root(_path(snapshot, file)) and scope.has_notes(snapshot):
        aftermath.begin(snapshot, conversation)


def decisions(root: StrPath | None, file: StrPath, conversation: Conversation) -> str | None:
    """The strong decisions behind a source file, once in a conversation."""
    snapshot = open_project(root)
    path, root = _path(snapshot, file), snapshot.root
    if paths.leaves_root(path) or not path or not scope.has_notes(snapshot):
        return None
    aftermath.begin(snapshot, conversation)
    if (
        path in conversation.known("told", root)
        or not snapshot.exists(path)
        or not files.is_source(snapshot, path)
    ):
        return None
    found = warming.if_quick(root, reasons.decisions(snapshot, path, _MOST_DECISIONS))
    if found is None and not (found := reasons.certain(snapshot, path, _MOST_DECISIONS)):
        return None  # A later edit will find the rest read.
    conversation.add("told", root, path)
    lines, quoted = [], conversation.known("quoted", root)
    for result in found:
        excerpt = "" if result.path in quoted else f"\n  {excerpts.cut(result.excerpt, _LONGEST_EXCERPT)}"
        line = f"- {result.title} [{result.lifecycle}; {result.reason}]: {result.path}"
        lines.append(printable(line) + excerpt)
        conversation.add("quoted", root, result.path)
    head = f"Agent Notes behind {printable(path)}. Keep to them, or update the note and tell the user:"
    return bounded([head], lines) if lines else None


def stop(conversation: Conversation, *, is_repeated: bool | None = None, workers: bool = False) -> str | None:
    """What the conversation's own changes broke, each thing once.

    The stop that follows an answer gets none, so there is no loop. Some hosts know which one that is.
    """
    lines = []
    is_silent = conversation.was_held_up if is_repeated is None else is_repeated
    roots = [] if is_silent else list(filter(os.path.isdir, conversation.roots()))
    for root in roots:
        with contextlib.suppress(CannotRun), reading(root) as snapshot:
            for line in aftermath.caused(snapshot, conversation, workers=workers):
                lines.append(f"{root}/{line}" if len(roots) > 1 else line)
    conversation.add("stopped", "", "answered" if lines else "")
    head = f"Your changes left {count(len(lines), 'problem')} in the Agent Notes. Mend or explain each:"
    return bounded([head], list(map(printable, lines))) if lines else None


def before_edit(root: StrPath | None, file: StrPath) -> str | None:
    """Why the file may not be written."""
    try:
        snapshot = open_project(root, cache=False)
    except BadFile:
        return None  # The agent must be free to mend the settings.
    path, dialect = _path(snapshot, file), snapshot.dialect
    if seals.is_sealed(snapshot, path):
        advice = "Write a new note that links to it."
        return f"{printable(path)} is sealed in the archive and may not be edited. {advice}"
    is_manifest = path in seals.manifest_paths(dialect) and not seals.seals(snapshot).broken
    is_new = dialect.sealed and paths.within(path, dialect.archive) and archive.needs_seal(snapshot, path)
    if snapshot.is_folder(dialect.folder) and (is_manifest or is_new):
        return (
            f"{printable(path)} belongs to the sealed archive. Only `an archive` and `an seal` write there."
        )
    return None


def after_edit(root: StrPath | None, file: StrPath) -> str | None:
    """The file's findings, the links to it that the edit broke, and the rejections close to a proposal."""
    try:
        snapshot = open_project(root)
        path = _path(snapshot, file)
        return _report(snapshot, path) if not paths.leaves_root(path) and registry.in_use(snapshot) else None
    except BadFile as error:
        is_cause = paths.name(error.path) == paths.name(str(file).replace("\\", "/"))
        return str(error) if is_cause or paths.is_markdown(str(file)) else None


def _path(snapshot: Snapshot, file: StrPath) -> str:
    return snapshot.layout.real(snapshot.layout.as_listed(_from_root(snapshot.root, file)))


def _from_root(root: str, file: StrPath) -> str:
    """On a disk that ignores letter case, the root itself may be spelled another way."""
    full = paths.real(os.path.join(root, file))
    path, start = paths.from_root(root, full), full[: len(root)]
    if (
        paths.leaves_root(path)
        and start.casefold() == root.casefold()
        and os.path.isdir(start)
        and os.path.samefile(start, root)
    ):
        return paths.from_root(root, root + full[len(root) :])
    return path


def _report(snapshot: Snapshot, path: str) -> str | None:
    checker = Checker(snapshot)
    if not paths.is_markdown(path) and not snapshot.settings.refs.include and not path.startswith(".agents/"):
        return None
    found = checker.everything([path])
    if checker.files([path]):
        inbound = {
            (document.path, link.span)
            for document, link in targets.links_to(snapshot, {path})
            if link.fragment
        }
        others = {source for source, _ in inbound} - {path}
        found += (
            finding
            for source in others
            for finding in checker.file(source)
            if (finding.path, finding.span) in inbound
        )
    lines = list(map(as_line, violations(checker.unexcused(in_order(found)))))
    earlier = [finding for finding in checker.hints(path) if finding.related]
    snapshot.disk.cache.save()
    rejections = [
        "An idea on a close topic was rejected, "
        f"in {printable(related.path)}:{related.span.line + 1}: {printable(related.message)}"
        for related in filter(None, (finding.related for finding in earlier))
    ]
    if rejections:
        rejections.append("Read that note. If this proposal differs, say how and link to it.")
    head = [f"Agent Notes has {count(len(lines), 'finding')} after this edit:"] if lines else []
    return bounded(head, lines, rejections) or None
