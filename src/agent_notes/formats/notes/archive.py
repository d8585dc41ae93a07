"""The `archive` gate checks that sealed files never change, and that seals are only ever added."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.errors import BadFile, Conflicted
from agent_notes.base.spelling import command, unless_in_editor
from agent_notes.documents import companions, past, scope, seals
from agent_notes.documents.seals import Shape
from agent_notes.files.disk import MISSING
from agent_notes.files.document import TOO_LARGE
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import amendments, places, tree
from agent_notes.lint import conflicts, logs
from agent_notes.lint.rules import START, Finding, Policy, Project, Rules
from agent_notes.markdown.text import Span

RULES = Rules[Project]()

_SEAL_POLICY = Policy(excusable=False, obeys_exclude=False, obeys_gitignore=False)


def needs_seal(snapshot: Snapshot, path: str) -> bool:
    """Return whether an archived file must be sealed. Some manifests seal only Markdown or main files."""
    dialect, manifests = snapshot.dialect, seals.seals(snapshot).manifests
    if seals.is_bookkeeping(dialect, path) or places.is_ignored(snapshot, path):
        return False
    if not scope.is_checked(snapshot, path):
        return False
    manifest = manifests[0] if manifests else seals.empty_manifest(dialect)
    if not paths.is_markdown(path):
        return manifest.shape is not Shape.SUMS and manifest.base != dialect.folder
    return manifest.base != dialect.folder or not companions.language(snapshot, path)


def unsealed_files(snapshot: Snapshot) -> list[str]:
    sealed = seals.seals(snapshot).digests
    files = snapshot.layout.files(snapshot.dialect.archive)
    return [path for path in files if path not in sealed and needs_seal(snapshot, path)]


@RULES.rule("archive/changed", policy=_SEAL_POLICY)
def changed(project: Project) -> Iterator[Finding]:
    """A sealed file no longer matches its hash in the manifest.

    The archive is history, and is worth citing only while nobody can quietly rewrite it. Restore
    the file. If the edit must stand, as for a leaked secret, put it on record:

        an seal --amend FILE --reason "Removed a token"
    """
    snapshot = project.snapshot
    for path, sealed in seals.seals(snapshot).digests.items():
        if snapshot.file(path) is TOO_LARGE and seals.digest_of_file(snapshot, path) == sealed:
            continue
        data = snapshot.data_of_any_size(path)
        if isinstance(data, bytes) and not seals.matches(data, sealed):
            otherwise = unless_in_editor(f", or record the edit with {command('seal --amend')}")
            message = f"this sealed file was edited; restore it from git{otherwise}"
            yield Finding(START, message, path=path)
        elif not isinstance(data, bytes) and data is not MISSING:
            yield Finding(START, f"this sealed file {data.cause}", path=path)


@RULES.rule("archive/missing", policy=_SEAL_POLICY)
def missing(project: Project) -> Iterator[Finding]:
    """A sealed file was deleted or moved.

    Active notes may cite it, and its seal says that it stays. Bring it back:

        git restore .agents/notes/archived/feature/2026-03-01-cache.md
    """
    for path in seals.seals(project.snapshot).digests:
        if project.snapshot.file(path) is MISSING:
            yield Finding(START, "this sealed file is gone; restore it from git", path=path)
        elif not scope.is_checked(project.snapshot, path):
            yield Finding(START, "git ignores this sealed file, so other checkouts lack it", path=path)


@RULES.rule("archive/unsealed", policy=_SEAL_POLICY)
def unsealed(project: Project) -> Iterator[Finding]:
    """A file in the archive has no entry in the manifest.

    Until it is sealed, nothing would notice an edit. `an archive` moves and seals in one step. For
    files that are already there:

        an seal
    """
    if project.snapshot.dialect.sealed and not seals.seals(project.snapshot).broken:
        for path in unsealed_files(project.snapshot):
            yield Finding(START, f"this archived file is not sealed; run {command('seal')}", path=path)


@RULES.rule("archive/path", policy=Policy(obeys_exclude=False))
def archived_path(project: Project) -> Iterator[Finding]:
    """An archived note is not at `archived/<class>/yyyy-mm-dd-topic.md`.

    The archive has the same classes and names as the active tree. Move the note before it is sealed.

        archived/implemented/feature/2026-03-01-cache.md   wrong
        archived/feature/2026-03-01-cache.md               right
    """
    return (finding for _, finding in tree.report_misplaced(project.snapshot, archived=True))


@RULES.rule("archive/manifest", policy=_SEAL_POLICY)
def manifest(project: Project) -> Iterator[Finding]:
    """The archive's manifest, or its list of amendments, cannot be read.

    Without it no seal can be checked. Restore it from git, and seal again what it then lacks:

        an seal
    """
    return _report_unreadable_manifests(project.snapshot, conflicted=False)


def _report_unreadable_manifests(snapshot: Snapshot, *, conflicted: bool) -> Iterator[Finding]:
    """Report the manifests and amendments broken by a conflict if `conflicted`, or else by other faults."""
    errors = list(seals.seals(snapshot).broken)
    try:
        amendments.read(snapshot)
    except BadFile as error:
        errors.append(error)
    for bad in errors:
        if isinstance(bad, Conflicted) is conflicted:
            yield Finding(Span.at(bad.line - 1), f"this file {bad.cause}", path=bad.path)


@RULES.extend(conflicts.RULE)
def conflicted(project: Project) -> Iterator[Finding]:
    """Yield a finding for each merge conflict in the archive, its manifests or its amendments."""
    snapshot = project.snapshot
    yield from _report_unreadable_manifests(snapshot, conflicted=True)
    files = set(snapshot.layout.files(snapshot.dialect.archive))
    yield from conflicts.report_conflicts(snapshot, files.difference(seals.manifest_paths(snapshot.dialect)))


@RULES.rule("archive/append-only", policy=_SEAL_POLICY)
def append_only(project: Project) -> Iterator[Finding]:
    """A seal has been changed or removed since the base commit.

    Otherwise one commit could edit a sealed file and its hash together. The base is the commit at which
    this branch left the default branch, unless you name another:

        an verify --base origin/release
    """
    snapshot, dialect = project.snapshot, project.snapshot.dialect
    current, judged = seals.seals(snapshot), set[str]()
    earlier: list[amendments.Amendment] = []
    commits, amendments_path = past.commits(snapshot, project.base), amendments.path(dialect)
    for commit in commits:
        before = past.files(snapshot, project.base, commit, *seals.manifest_paths(dialect), amendments_path)
        try:
            old_amendments = amendments.parse(dialect, before.pop(amendments_path, None))
            recorded = amendments.read(snapshot)
            manifests = [seals.parse(dialect, path, data) for path, data in before.items()]
        except BadFile:
            continue  # A broken file has its own finding. If it was broken at the base, this is the repair.
        was_broken_already = logs.first_lost(earlier, old_amendments) or logs.first_lost(earlier, recorded)
        if logs.first_lost(old_amendments, recorded) and not was_broken_already:
            message = f"an amendment was changed or removed since {commit.name}"
            yield Finding(START, f"{message}; restore it, since they are only added", path=amendments_path)
        earlier = old_amendments
        if current.broken:
            continue
        for old in manifests:
            for path, digest in old.digests.items():
                # A branch may take back an archiving of its own, which the default branch never had.
                is_taken_back = commit is not commits[0] and not snapshot.layout.entry(path)
                if path in judged or is_taken_back:
                    continue
                name = path.removeprefix(f"{dialect.archive}/")
                if path not in current.digests:
                    message = f"the seal of this file was removed since {commit.name}"
                    yield Finding(START, f"{message}; restore it in `{old.path}`", path=path)
                elif not amendments.justify_change(recorded, name, digest, current.digests[path]):
                    message = f"the seal of this file was changed since {commit.name}"
                    otherwise = unless_in_editor(f", or restore the seal and run {command('seal --amend')}")
                    yield Finding(START, f"{message}; restore the file and its seal{otherwise}", path=path)
        judged.update(path for old in manifests for path in old.digests)
