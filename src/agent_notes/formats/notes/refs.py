"""The `refs` gate checks that the notes which source files cite exist, and are not superseded."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.wording import nearest
from agent_notes.documents import citations, companions, presence, scope, seals
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import places, succession
from agent_notes.lint import conflicts
from agent_notes.lint.rules import Finding, Fix, Project, Rules
from agent_notes.markdown.text import Edit

RULES = Rules[Project]()


def source_files(snapshot: Snapshot) -> list[str]:
    """Return the source files whose citations are checked, as `refs.include` in the settings names them."""
    globs = snapshot.settings.refs.include
    return scope.matching(snapshot, globs).files if globs else []


@RULES.rule("refs/missing-note")
def missing_note(project: Project) -> Iterator[Finding]:
    """A source file cites a note that does not exist.

    A comment that cites a note by its path from the root is how a reader gets from the code to the
    reason. Name the files to search in `.agents/an.toml`; without that, this gate is off.

        [refs]
        include = ["src/**/*.py"]
    """
    for path in source_files(project.snapshot):
        yield from report_missing_notes(project.snapshot, path)


@RULES.rule("refs/superseded-note", "warning")
def superseded_note(project: Project) -> Iterator[Finding]:
    """A source file cites a note that another has replaced.

    A reader who follows the citation gets a reason that no longer holds. Cite the successor, if the
    code follows it.

        # See .agents/notes/implemented/feature/yyyy-mm-dd-old-way.md
    """
    for path in source_files(project.snapshot):
        yield from report_superseded_notes(project.snapshot, path)


@per_snapshot
def citations_in(snapshot: Snapshot, path: str) -> list[citations.Citation]:
    """Return a file's citations of this project's notes. A sealed file has none."""
    data = None if seals.is_sealed(snapshot, path) else snapshot.data(path)
    found = citations.find_note_citations(snapshot.dialect, data or b"", path)
    return [citation for citation in found if not citation.is_foreign]


def report_missing_notes(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    """Yield a finding for each citation in the file of a note that some checkout lacks."""
    for citation in citations_in(snapshot, path):
        if not presence.presence_of(snapshot, citation.path, path):
            yield _report_missing_note(snapshot, path, citation)


def report_superseded_notes(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    """Yield a finding for each citation in the file of a note that another has replaced."""
    for citation in citations_in(snapshot, path):
        if later := succession.successor_chain(snapshot, companions.main_file(snapshot, citation.path)):
            fix = None
            if citation.is_editable:
                fix = Fix.needs_review(f"Cite {later[-1]}", Edit(citation.span, later[-1]))
            message = f"this note is superseded by `{later[-1]}`"
            yield Finding(citation.span, message, fix, paths.name(citation.path), path)


@RULES.extend(conflicts.RULE)
def conflicted(project: Project) -> Iterator[Finding]:
    """Yield a finding for each checked source file that holds a merge conflict."""
    snapshot = project.snapshot
    return conflicts.report_conflicts(snapshot, set(source_files(snapshot)) - scope.page_set(snapshot))


def _report_missing_note(snapshot: Snapshot, source: str, citation: citations.Citation) -> Finding:
    """Return the finding for a dead citation in the file `source`, with a fix if the note has moved."""
    name, fix = paths.name(citation.path), None
    if (state := presence.presence_of(snapshot, citation.path, source)) is not presence.Presence.MISSING:
        message = f"`{citation.path}` {state.value}"
        return Finding(citation.span, message, key=name, path=source, evidence=citation.path)
    main = paths.name(companions.main_file(snapshot, citation.path))
    folders = [paths.parent(path) for path in places.candidates(snapshot) if paths.name(path) == main]
    advice = "correct the path or remove the citation"
    if len(folders) == 1 and snapshot.exists(moved := f"{folders[0]}/{name}"):
        advice = f"the note is now at `{moved}`"
        if citation.is_editable:
            fix = Fix.safe(f"Cite {moved}", Edit(citation.span, moved), replaces=citation.path)
    elif guess := nearest(citation.path, places.candidates(snapshot), 0.93):
        advice = f"did you mean `{guess}`?"
    message = f"`{citation.path}` does not exist; {advice}"
    return Finding(citation.span, message, fix, key=name, path=source, evidence=citation.path)
