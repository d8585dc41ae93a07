"""The doctor surveys the anchored projects, and plans the banners and archiving that their age calls for."""

import datetime
import itertools
import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import encodable
from agent_notes.edits import exposure
from agent_notes.edits.draft import Draft
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.formats.anchors import ages, index, projects
from agent_notes.formats.anchors.projects import Anchor
from agent_notes.markdown import front_matter
from agent_notes.markdown.text import Edit, Span

_ARCHIVE_DAYS = 90
_BANNER_DAYS = 30
_TWO_WEEKS = 14
_MIN_IDLE_DAYS = {"deep_rotting": _ARCHIVE_DAYS, "rotting": _BANNER_DAYS, "semi": _TWO_WEEKS, "active": 0}
_MAX_UNANCHORED_FILES = 3
_MAX_CARD_FILES = 5
_MIN_SESSIONS_TO_PROMOTE = 3
_NOT_PROJECTS = ("src", "data", "assets", "backup", "outbox", "ref")


class Patient(Struct, frozen=True):
    name: str
    path: str
    tier: str
    days: int
    """The number of days since the project was last worked on."""
    state: str
    """The state is `active`, `semi`, `rotting`, `deep_rotting` or `done`."""


class Observation(Struct, frozen=True):
    kind: Literal["failsafe", "promote", "distil", "obsolete", "kept", "banner", "thaw", "archive"]
    """The last three kinds are what `--execute` does. The others are for a person to act on."""
    path: str
    message: str


def survey(draft: Draft, today: datetime.date) -> tuple[list[Patient], list[Observation]]:
    """Return each project's age and what the doctor observed. Add due banners and archiving to `draft`."""
    snapshot, root, patients = draft.base, projects.root_folder(draft.base), []
    below_root = (file for file in all_files(snapshot) if paths.within(file, root))
    files = [file for file in below_root if "/." not in file.removeprefix(root)]
    observations = list(_find_unanchored(snapshot, files))
    for anchor in projects.all_anchors(snapshot):
        inside = [file for file in files if paths.within(file, anchor.folder)]
        last = ages.last_activity(snapshot, inside or [anchor.main.path]) or today
        days = max(0, (today - last).days)
        state = next(name for name, least in _MIN_IDLE_DAYS.items() if days >= least)
        if anchor.status == "done":
            state = "done"
        patients.append(Patient(encodable(anchor.name), encodable(anchor.folder), anchor.tier, days, state))
        if not anchor.readme and (reasons := list(_reasons_to_promote(snapshot, anchor, files, last, today))):
            message = f"{'; '.join(reasons)}. Consider `{anchor.promote_command}`"
            observations.append(Observation("promote", anchor.folder, message))
        observations += _find_leftovers(snapshot, anchor, today)
        observations += _plan_upkeep(draft, anchor, last, today)
    return patients, [
        Observation(observation.kind, encodable(observation.path), encodable(observation.message))
        for observation in observations
    ]


def _find_unanchored(snapshot: Snapshot, files: list[str]) -> Iterator[Observation]:
    """Yield an observation for each folder with many files and no anchor. One-shot work needs none."""
    for folder in projects.candidate_folders(snapshot):
        inside = [file for file in files if paths.within(file, folder)]
        has_card = any(paths.name(file) == projects.SEED for file in inside)
        is_project = len(inside) > _MAX_UNANCHORED_FILES and paths.name(folder) not in _NOT_PROJECTS
        if is_project and not has_card and folder not in projects.anchored_folders(snapshot):
            message = f"{len(inside)} files and no anchor; run {command('anchor seed', paths.name(folder))}"
            yield Observation("failsafe", folder, message)


def _reasons_to_promote(
    snapshot: Snapshot, anchor: Anchor, files: list[str], last_activity: datetime.date, today: datetime.date
) -> Iterator[str]:
    """Yield each sign, as a phrase, that a project has outgrown its card. `files` are all projects' files."""
    stamp = projects.matching_line(anchor.main, projects.CARD_STAMP)
    name = re.compile(rb"(?<![\w-])%b(?![\w-])" % re.escape(anchor.name.encode(errors="replace")))
    mentions = sum(bool(name.search(entry)) for entry in _session_records(snapshot))
    sessions = max(mentions, int(stamp[1]["touches"]) if stamp else 0)
    if sessions >= _MIN_SESSIONS_TO_PROMOTE:
        yield f"it has come up {sessions} times"
    inside = (file for file in files if paths.within(file, anchor.folder))
    non_tasks = [file for file in inside if not paths.within(file, anchor.path("tasks"))]
    if len(non_tasks) > _MAX_CARD_FILES:
        yield f"it has {len(non_tasks)} files"
    elif projects.task_files(snapshot, anchor.folder):
        yield "it has tasks"
    path_into_project = re.compile(name.pattern + b"/")
    for file in files:
        is_other = not paths.within(file, anchor.folder) and file != projects.index_path(snapshot)
        if is_other and path_into_project.search(snapshot.disk.read_uncached(file) or b""):
            yield f"{file} refers to its files"
            break
    two_weeks = datetime.timedelta(days=_TWO_WEEKS)
    is_active = today - last_activity < two_weeks
    if stamp and is_active and stamp[1]["created"] <= (last_activity - two_weeks).isoformat():
        yield "it is still active after two weeks"


def _session_records(snapshot: Snapshot) -> list[bytes]:
    """Return one text for each session on record: a daily memory file, changelog line or commit subject."""
    homes = ("memory", f"{projects.root_folder(snapshot)}/memory")
    files = (path for home in homes for path in snapshot.layout.files(home))
    days = [snapshot.data(path) or b"" for path in files if paths.is_markdown(path)]
    subjects = git.run(snapshot.root, "log", "--max-count=500", "--format=%s") or b""
    return [*days, *(snapshot.data("CHANGELOG.md") or b"").splitlines(), *subjects.splitlines()]


def _find_leftovers(snapshot: Snapshot, anchor: Anchor, today: datetime.date) -> Iterator[Observation]:
    """Yield an observation for each task that was finished over two weeks ago, and for a `CONTEXT.md`."""
    for document in filter(None, map(snapshot.document, projects.task_files(snapshot, anchor.folder))):
        kind = front_matter.read(document.lines).get("type")
        days = (today - (ages.last_activity(snapshot, [document.path]) or today)).days
        if (not kind or kind.text == "final") and days > _TWO_WEEKS:
            done = command("anchor done", anchor.name, paths.name(document.path).removesuffix(".md"))
            yield Observation("distil", document.path, f"finished {days} days ago; run {done}")
    if snapshot.layout.entry(path := anchor.path("CONTEXT.md")):
        yield Observation("obsolete", path, "the anchor replaces this file; fold it in and delete it")


def _plan_upkeep(
    draft: Draft, anchor: Anchor, last_activity: datetime.date, today: datetime.date
) -> Iterator[Observation]:
    """Archive a project, or add or remove its banner, as its idle time demands, and yield what was done."""
    document, days, old_banner = anchor.main, (today - last_activity).days, projects.find_banner(anchor.main)
    if days >= _ARCHIVE_DAYS:
        home = f"{projects.root_folder(draft.base)}/archive/anchors/{anchor.name}"
        names = (home if number == 1 else f"{home}-{number}" for number in itertools.count(1))
        planned = draft.relocation.folders.values()
        moved = next(name for name in names if not draft.base.layout.entry(name) and name not in planned)
        try:
            trial = Draft(draft.base)
            trial.move_folder(anchor.folder, moved)
            exposure.refuse_if_exposed(draft.base, trial.relocation.moves)
        except Refused as refusal:  # One such project must not stop the care of the others.
            message = f"untouched for {days} days, but cannot be moved: {refusal}"
            yield Observation("kept", anchor.folder, message)
            return
        index.remove_line(draft, anchor)
        draft.move_folder(anchor.folder, moved)
        yield Observation("archive", anchor.folder, f"untouched for {days} days; moves to {moved}")
    elif old_banner and days < _BANNER_DAYS and last_activity.isoformat() >= old_banner[1]["date"]:
        draft.overwrite(document.path, [Edit(projects.banner_span(document, old_banner[0]), "")])
        yield Observation("thaw", document.path, "worked on again; the cold-storage banner comes off")
    elif not old_banner and days >= _BANNER_DAYS and anchor.status != "done":
        banner = f"> ⚠️ 冷藏（{today}）：{days}天+未动，可能过期，恢复时先验证关键事实"
        if title := next((heading for heading in document.facts.headings if heading.level == 1), None):
            draft.edit(document.path, [document.insert_after_line(title.end_line - 1, f"\n{banner}")])
        else:
            draft.edit(document.path, [Edit(Span.at(0), f"{banner}\n\n")])
        yield Observation("banner", document.path, f"untouched for {days} days; gets the cold-storage banner")
