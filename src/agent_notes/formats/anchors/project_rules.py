"""These rules of the `anchors` gate look past one anchor: at the index, or at the base commit."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.spelling import command, unless_in_editor
from agent_notes.documents import past, targets
from agent_notes.formats.anchors import index, projects
from agent_notes.formats.anchors.findings import finding_at, removal_fix
from agent_notes.formats.anchors.projects import EVOLUTION, README
from agent_notes.lint import logs
from agent_notes.lint.rules import START, Finding, Fix, Project, Rules, fingerprint

PROJECT_RULES = Rules[Project]()


@PROJECT_RULES.rule("anchors/index")
def overview(project: Project) -> Iterator[Finding]:
    """`INDEX.md` lacks a project, lists one that is gone, or gives the wrong tier or status.

    It is the one overview of all projects. Any line that names a project counts as its line.

        | cache | active | Make a second run instant | [SEED.md](cache/SEED.md) | T1 |
    """
    snapshot, path = project.snapshot, projects.index_path(project.snapshot)
    anchors = [anchor for anchor in projects.all_anchors(snapshot) if index.may_list(snapshot, anchor)]
    if anchors and not snapshot.layout.entry(path):
        touch = command("anchor touch", anchors[0].name)
        advice = unless_in_editor(f"{touch} starts it", "restore it from git")
        yield Finding(START, f"the overview of the projects is missing; {advice}", path=path)
    if not anchors or not (document := snapshot.document(path)):
        return
    lines = {anchor.folder: index.find_line(document, anchor) for anchor in anchors}
    for anchor in anchors:
        if (line := lines[anchor.folder]) is None:
            fix = Fix.safe(f"Add {anchor.name}", index.edit_to_add(document, anchor), is_mechanical=False)
            message = f"`{anchor.name}` has no line here; add one"
            yield finding_at(document, 0, message, fix, anchor.name, "missing")
        elif edits := index.corrections(document, line, anchor):
            file = paths.name(anchor.main.path)
            message = f"`{anchor.name}` is {anchor.tier} and {anchor.status}, in {file}; correct this line"
            wrong = " ".join(document.lines[line][edit.span.column : edit.span.end_column] for edit in edits)
            fix = Fix.safe("Correct the line", *edits, replaces=wrong, is_mechanical=False)
            yield finding_at(document, line, message, fix, anchor.name, wrong)
    for link in document.facts.links:
        target = targets.target(path, link)
        names_anchor = paths.name(target) in projects.MAX_LINES
        if names_anchor and link.span.line not in lines.values() and not snapshot.exists(target):
            message = f"`{link.written}` is not a project any more; remove its line"
            yield Finding(link.span, message, removal_fix("line", link.span.line), link.path, path)


@PROJECT_RULES.rule("anchors/append-only")
def append_only(project: Project) -> Iterator[Finding]:
    """An entry of `EVOLUTION.md` was edited or removed since the base commit.

    The README can be overwritten freely only because this file loses nothing. A decision that turned
    out wrong gets a new entry:

        an anchor decide NAME "Key by content after all" --why "A checkout changes every mtime"
    """
    root = projects.root_folder(project.snapshot)
    return logs.report_lost_entries(project, root, EVOLUTION, projects.evolution_entries)


@PROJECT_RULES.rule("anchors/background")
def background(project: Project) -> Iterator[Finding]:
    """An anchor's Background has changed since the base commit, with no new entry in `EVOLUTION.md`.

    The Background says what the project is, so changing it is a decision. Record why:

        an anchor decide NAME "Drop the Windows port" --why "Nobody used it"
    """
    snapshot, root = project.snapshot, projects.root_folder(project.snapshot)
    for anchor in projects.all_anchors(snapshot):
        if not (document := anchor.readme):
            continue
        for commit in past.commits(snapshot, project.base):
            old_readmes = logs.read_past_versions(snapshot, project.base, commit, root, README)
            if old := old_readmes.get(document.path):
                break
        was, now = old and old.section_named("Background"), document.section_named("Background")
        if not (old and was and now):
            continue
        words = logs.comparable_text(document.body(now))
        if words != logs.comparable_text(old.body(was)):
            old_logs = logs.read_past_versions(snapshot, project.base, commit, root, EVOLUTION)
            versions = old_logs.get(anchor.path(EVOLUTION)), snapshot.document(anchor.path(EVOLUTION))
            before, after = (len(projects.evolution_entries(log)) if log else 0 for log in versions)
            if after <= before:
                how = unless_in_editor(f"with {command('anchor decide')}", f"in a new entry of {EVOLUTION}")
                message = f"the Background has changed since {commit.name}; record why {how}, or restore it"
                yield finding_at(document, now.line, message, evidence=fingerprint(words))
