"""What an agent's host asks just before and just after the agent writes a file."""

import os

from agent_notes.agent.answers import bounded
from agent_notes.base import paths
from agent_notes.base.errors import BadFile
from agent_notes.base.paths import StrPath
from agent_notes.base.wording import count, printable
from agent_notes.check.runner import Checker, in_order, open_project
from agent_notes.config import settings
from agent_notes.config.dialect import Dialect
from agent_notes.documents import seals, targets
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats import registry
from agent_notes.formats.notes import archive
from agent_notes.lint.violation import as_line, violations


def root_of(file: str, working_folder: str) -> str:
    """The file's own project, wherever the agent is: the nearest repository or folder with notes."""
    folder = os.path.realpath(file)
    while folder != (folder := os.path.dirname(folder)):
        if any(
            os.path.lexists(os.path.join(folder, sign)) for sign in (".git", settings.PATH, Dialect().folder)
        ):
            return folder
    return paths.find_root(working_folder)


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
    """The file's findings, the links to it that the edit broke, and a proposal's likely rejections."""
    try:
        snapshot = open_project(root)
        path = _path(snapshot, file)
        return _report(snapshot, path) if not paths.leaves_root(path) and registry.in_use(snapshot) else None
    except BadFile as error:
        is_cause = paths.name(error.path) == paths.name(str(file).replace("\\", "/"))
        return str(error) if is_cause or paths.is_markdown(str(file)) else None


def _path(snapshot: Snapshot, file: StrPath) -> str:
    return snapshot.layout.real(paths.from_root(snapshot.root, file))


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
        "This proposal may already have been rejected, "
        f"in {printable(related.path)}:{related.span.line + 1}: {printable(related.message)}"
        for related in filter(None, (finding.related for finding in earlier))
    ]
    if rejections:
        rejections.append("Read that note. If this proposal differs, say how and link to it.")
    head = [f"Agent Notes has {count(len(lines), 'finding')} after this edit:"] if lines else []
    return bounded(head, lines, rejections) or None
