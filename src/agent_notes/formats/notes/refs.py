"""The `refs` gate: notes that source files cite exist."""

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


def cited_from(snapshot: Snapshot) -> list[str]:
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
    return (
        finding for path in cited_from(project.snapshot) for finding in missing_in(project.snapshot, path)
    )


@RULES.rule("refs/superseded-note", "warning")
def superseded_note(project: Project) -> Iterator[Finding]:
    """A source file cites a note that another has replaced.

    A reader who follows the citation gets a reason that no longer holds. Cite the successor, if the
    code follows it.

        # See .agents/notes/implemented/feature/yyyy-mm-dd-old-way.md
    """
    return (
        finding for path in cited_from(project.snapshot) for finding in superseded_in(project.snapshot, path)
    )


@per_snapshot
def cited_in(snapshot: Snapshot, path: str) -> list[citations.Citation]:
    data = None if seals.is_sealed(snapshot, path) else snapshot.data(path)
    return [
        found for found in citations.of_notes(snapshot.dialect, data or b"", path) if not found.is_foreign
    ]


def missing_in(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    for citation in cited_in(snapshot, path):
        if not presence.of(snapshot, citation.path, path):
            yield _missing(snapshot, path, citation)


def superseded_in(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    for citation in cited_in(snapshot, path):
        if later := succession.chain(snapshot, companions.main_file(snapshot, citation.path)):
            fix = (
                Fix.needs_review(f"Cite {later[-1]}", Edit(citation.span, later[-1]))
                if citation.is_editable
                else None
            )
            message = f"this note is superseded by `{later[-1]}`"
            yield Finding(citation.span, message, fix, paths.name(citation.path), path)


@RULES.extend(conflicts.RULE)
def conflicted(project: Project) -> Iterator[Finding]:
    return conflicts.among(
        project.snapshot, set(cited_from(project.snapshot)) - scope.page_set(project.snapshot)
    )


def _missing(snapshot: Snapshot, source: str, citation: citations.Citation) -> Finding:
    name, fix = paths.name(citation.path), None
    if (standing := presence.of(snapshot, citation.path, source)) is not presence.Presence.MISSING:
        return Finding(
            citation.span,
            f"`{citation.path}` {standing.value}",
            key=name,
            path=source,
            evidence=citation.path,
        )
    main = paths.name(companions.main_file(snapshot, citation.path))
    homes = [
        paths.parent(candidate) for candidate in places.candidates(snapshot) if paths.name(candidate) == main
    ]
    advice = "correct the path or remove the citation"
    if len(homes) == 1 and snapshot.exists(moved := f"{homes[0]}/{name}"):
        advice = f"the note is now at `{moved}`"
        fix = (
            Fix.safe(f"Cite {moved}", Edit(citation.span, moved), replaces=citation.path)
            if citation.is_editable
            else None
        )
    elif guess := nearest(citation.path, places.candidates(snapshot), 0.93):
        advice = f"did you mean `{guess}`?"
    return Finding(
        citation.span,
        f"`{citation.path}` does not exist; {advice}",
        fix,
        name,
        source,
        evidence=citation.path,
    )
