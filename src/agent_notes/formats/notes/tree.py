"""The `tree` and `classification` gates check that each note stands where its lifecycle and class say."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.spelling import command
from agent_notes.base.wording import suggest
from agent_notes.config.dialect import Dialect, Lifecycle
from agent_notes.documents import presence, scope
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.formats.notes import places
from agent_notes.formats.notes.places import Place
from agent_notes.lint.rules import START, Finding, Project, Rules

RULES = Rules[Project]()


@per_layout
def _find_faults(snapshot: Snapshot) -> list[tuple[str, Place]]:
    """Return the fault, as `Place.fault` names it, and the place of each misplaced note or wrong folder."""
    found = [(place.fault(snapshot.dialect), place) for place in places.candidates(snapshot).values()]
    faults = [(fault, place) for fault, place in found if fault]
    # A wrong folder is reported at each note in it, where an editor can show it, or else at itself.
    lifecycles = _subfolders(snapshot, snapshot.dialect.folder)
    classes = []
    if snapshot.dialect.classes:
        classes = [class_folder for folder in lifecycles for class_folder in _subfolders(snapshot, folder)]
    for folder in lifecycles + classes:
        inside = places.parse_place(snapshot.dialect, f"{folder}/_")
        fault = inside and inside.fault(snapshot.dialect)
        expected = "lifecycle" if folder in lifecycles else "class"
        if inside and fault == expected and not any(paths.within(place.path, folder) for _, place in faults):
            faults.append((expected, inside._replace(path=folder)))
    return faults


def _subfolders(snapshot: Snapshot, folder: str) -> list[str]:
    """Return the sorted paths of the subfolders that every checkout has and the settings do not ignore."""
    subfolders = []
    for name, kind in (snapshot.layout.listing(folder) or {}).items():
        path = f"{folder}/{name}"
        is_present = kind is EntryKind.FOLDER and presence.presence_of(snapshot, path, folder)
        if is_present and not (places.is_ignored(snapshot, path) or places.is_ignored(snapshot, f"{path}/")):
            subfolders.append(path)
    return sorted(subfolders)


def explain_fault(dialect: Dialect, fault: str, place: Place) -> str:
    """Return the message for a `fault` of a place, as `Place.fault` names it."""
    if fault == "lifecycle":
        folder = place.folders[0]
        return f"`{folder}` is not a lifecycle; {suggest(folder, dialect.folders.values())}"
    if fault == "class":
        return f"`{place.note_class}` is not a class; {suggest(place.note_class, dialect.classes)}"
    if fault == "depth":
        pattern = places.note_pattern(dialect, place.lifecycle)
        return f"this is the wrong depth for a note; it belongs at `{pattern}`"
    return "the name has no date; name the note `yyyy-mm-dd-topic.md`"


def report_misplaced(snapshot: Snapshot, *, archived: bool) -> Iterator[tuple[str, Finding]]:
    """Yield each fault's name and finding: those in the archive if `archived`, or else those outside."""
    for fault, place in _find_faults(snapshot):
        if (place.lifecycle is Lifecycle.ARCHIVED) is archived:
            yield fault, Finding(START, explain_fault(snapshot.dialect, fault, place), path=place.path)


def _findings_for_fault(project: Project, fault_name: str) -> Iterator[Finding]:
    misplaced = report_misplaced(project.snapshot, archived=False)
    return (finding for fault, finding in misplaced if fault == fault_name)


@RULES.rule("tree/lifecycle")
def lifecycle(project: Project) -> Iterator[Finding]:
    """A folder of the notes folder is not a lifecycle.

    The path is a note's status, so nothing would check or find a note in any other folder. The
    lifecycles are `proposed`, `implemented`, `rejected` and `archived`. To keep a folder of images
    or templates there, list it under `ignore` in the `[notes]` settings.

        drafts/feature/2026-03-01-cache.md     wrong
        proposed/feature/2026-03-01-cache.md   right
    """
    return _findings_for_fault(project, "lifecycle")


@RULES.rule("tree/depth")
def depth(project: Project) -> Iterator[Finding]:
    """A note is not directly inside a class folder.

    With every note at one depth, relative links keep working when a note changes lifecycle. Only
    `AGENTS.md` and `CLAUDE.md` may stand in a lifecycle folder itself.

        implemented/feature/web/2026-03-01-cache.md   wrong
        implemented/feature/2026-03-01-cache.md       right
    """
    return _findings_for_fault(project, "depth")


@RULES.rule("tree/file-name")
def file_name(project: Project) -> Iterator[Finding]:
    """A note's name does not start with a date.

    The date is the day on which the topic was first proposed. It sorts the folder and makes the
    name unique, so that a moved note can be found again.

        cache.md              wrong
        2026-03-01-cache.md   right
    """
    return _findings_for_fault(project, "name")


@RULES.rule("tree/calendar-date", "warning")
def calendar_date(project: Project) -> Iterator[Finding]:
    """The date in a note's name is not on the calendar.

    Often the day and the month were swapped, and the note sorts in the wrong place.

        2026-31-03-cache.md   wrong
        2026-03-31-cache.md   right
    """
    for place in places.filed(project.snapshot).values():
        if place.date and place.lifecycle is not Lifecycle.ARCHIVED and not place.day:
            message = f"`{place.date}` is not a date; rename the note with {command('move')}, as yyyy-mm-dd"
            yield Finding(START, message, path=place.path)


@RULES.rule("tree/index")
def index(project: Project) -> Iterator[Finding]:
    """The notes folder has an `INDEX.md`.

    A stored index goes stale, and conflicts whenever two branches add a note. Delete it, and ask
    for the list when you need it:

        an list
    """
    path = f"{project.snapshot.dialect.folder}/INDEX.md"
    if project.snapshot.layout.entry(path) and not places.is_ignored(project.snapshot, path):
        message = f"notes keep no central index; delete this file and use {command('list')}"
        yield Finding(START, message, path=path)


@RULES.rule("tree/outside-root", "warning")
def outside_root(project: Project) -> Iterator[Finding]:
    """A lifecycle or class folder is a symlink to somewhere outside the project.

    Nothing outside the root is read, so the notes in it are not checked, and other checkouts lack them.

        proposed/feature -> /home/me/drafts
    """
    snapshot = project.snapshot
    for path, kind in snapshot.layout.walk(snapshot.dialect.folder):
        if kind is not EntryKind.SYMLINK or paths.is_markdown(path):
            continue
        if paths.leaves_root(snapshot.layout.real(path)) and not places.is_ignored(snapshot, path):
            yield Finding(START, "this symlink leaves the project, so no note in it is checked", path=path)


@RULES.rule("classification/class")
def note_class(project: Project) -> Iterator[Finding]:
    """A folder of a lifecycle is not one of the classes.

    A closed set keeps like decisions together. The classes are `feature`, `bug-fix`,
    `simplification`, `architecture`, `process` and `testing`; `extra-classes` in the `[notes]`
    settings adds to them.

        implemented/refactor/2026-03-01-cache.md         wrong
        implemented/simplification/2026-03-01-cache.md   right
    """
    return _findings_for_fault(project, "class")


@RULES.rule("classification/legacy-folder")
def legacy_folder(project: Project) -> Iterator[Finding]:
    """The project has a `docs/rfc` or `docs/rfcs` folder.

    Decisions that live in two places get missed in one of them. Move each into the notes folder:

        an move docs/rfc/cache.md .agents/notes/implemented/feature/2026-03-01-cache.md
    """
    snapshot, notes = project.snapshot, project.snapshot.dialect.folder
    if not scope.has_notes(snapshot):
        return
    for path in ("docs/rfc", "docs/rfcs"):
        is_present = snapshot.is_folder(path) and presence.presence_of(snapshot, path)
        if is_present and not paths.within(notes, path) and not scope.is_excluded(snapshot, f"{path}/"):
            message = f"decisions belong in `{notes}`; move these there and remove the folder"
            yield Finding(START, message, path=path)
