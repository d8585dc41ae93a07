"""Surveys the projects, and plans the care that age calls for."""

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

_AGES = {"deep_rotting": 90, "rotting": 30, "semi": 14, "active": 0}
_BANNER_DAYS, _ARCHIVE_DAYS, _TWO_WEEKS = _AGES["rotting"], _AGES["deep_rotting"], _AGES["semi"]
_MOST_LOOSE_FILES, _MOST_LIGHT_FILES, _MENTIONS = 3, 5, 3
_NOT_PROJECTS = ("src", "data", "assets", "backup", "outbox", "ref")


class Patient(Struct, frozen=True):
    name: str
    path: str
    tier: str
    days: int
    """Since it was last worked on."""
    state: str
    """`active`, `semi`, `rotting`, `deep_rotting` or `done`."""


class Observation(Struct, frozen=True):
    kind: Literal["failsafe", "promote", "distil", "obsolete", "kept", "banner", "thaw", "archive"]
    """The last three are what `--execute` does. The others are for a person to act on."""
    path: str
    message: str


def survey(draft: Draft, today: datetime.date) -> tuple[list[Patient], list[Observation]]:
    """Adds the care that is due to `draft`."""
    snapshot, patients = draft.base, []
    files = [
        file
        for file in all_files(snapshot)
        if paths.within(file, projects.root(snapshot))
        and "/." not in file.removeprefix(projects.root(snapshot))
    ]
    found = list(_unanchored(snapshot, files))
    for anchor in projects.every(snapshot):
        inside = [file for file in files if paths.within(file, anchor.folder)]
        own = [file for file in inside if not paths.within(file, anchor.path("tasks"))]
        last = ages.last_activity(snapshot, inside or [anchor.main.path]) or today
        days = max(0, (today - last).days)
        state = (
            "done"
            if anchor.status == "done"
            else next(name for name, least in _AGES.items() if days >= least)
        )
        patients.append(Patient(encodable(anchor.name), encodable(anchor.folder), anchor.tier, days, state))
        if not anchor.readme and (signals := list(_signals(snapshot, anchor, own, files, last, today))):
            message = f"{'; '.join(signals)}. Consider `{anchor.promotion}`"
            found.append(Observation("promote", anchor.folder, message))
        found += _leftovers(snapshot, anchor, today)
        found += _care(draft, anchor, last, today)
    return patients, [
        Observation(observation.kind, encodable(observation.path), encodable(observation.message))
        for observation in found
    ]


def _unanchored(snapshot: Snapshot, files: list[str]) -> Iterator[Observation]:
    """One-shot work needs no anchor, until its outputs pile up."""
    for folder in projects.candidates(snapshot):
        own = [file for file in files if paths.within(file, folder)]
        is_anchored = folder in projects.folders(snapshot) or any(
            paths.name(file) == projects.SEED for file in own
        )
        if len(own) > _MOST_LOOSE_FILES and not is_anchored and paths.name(folder) not in _NOT_PROJECTS:
            yield Observation(
                "failsafe",
                folder,
                f"{len(own)} files and no anchor; run {command('anchor seed', paths.name(folder))}",
            )


def _signals(
    snapshot: Snapshot,
    anchor: Anchor,
    own: list[str],
    files: list[str],
    last: datetime.date,
    today: datetime.date,
) -> Iterator[str]:
    stamp = projects.matching_line(anchor.main, projects.CARD_STAMP)
    name = re.compile(rb"(?<![\w-])%b(?![\w-])" % re.escape(anchor.name.encode(errors="replace")))
    sessions = max(
        sum(bool(name.search(entry)) for entry in _raw_log(snapshot)),
        int(stamp[1]["touches"]) if stamp else 0,
    )
    if sessions >= _MENTIONS:
        yield f"it has come up {sessions} times"
    if len(own) > _MOST_LIGHT_FILES or projects.task_files(snapshot, anchor.folder):
        yield f"it has {len(own)} files" if len(own) > _MOST_LIGHT_FILES else "it has tasks"
    into = re.compile(name.pattern + b"/")
    others = (
        file
        for file in files
        if not paths.within(file, anchor.folder) and file != projects.index_path(snapshot)
    )
    if user := next(
        (candidate for candidate in others if into.search(snapshot.disk.glance(candidate) or b"")), None
    ):
        yield f"{user} refers to its files"
    two_weeks = datetime.timedelta(days=_TWO_WEEKS)
    if stamp and today - last < two_weeks and stamp[1]["created"] <= (last - two_weeks).isoformat():
        yield "it is still active after two weeks"


def _raw_log(snapshot: Snapshot) -> list[bytes]:
    """One text for each session on record: a daily memory file, a changelog line or a commit subject."""
    homes = ("memory", f"{projects.root(snapshot)}/memory")
    days = [
        snapshot.data(path) or b""
        for home in homes
        for path in snapshot.layout.files(home)
        if paths.is_markdown(path)
    ]
    subjects = git.run(snapshot.root, "log", "--max-count=500", "--format=%s") or b""
    return [*days, *(snapshot.data("CHANGELOG.md") or b"").splitlines(), *subjects.splitlines()]


def _leftovers(snapshot: Snapshot, anchor: Anchor, today: datetime.date) -> Iterator[Observation]:
    for document in filter(None, map(snapshot.document, projects.task_files(snapshot, anchor.folder))):
        kind = front_matter.read(document.lines).get("type")
        days = (today - (ages.last_activity(snapshot, [document.path]) or today)).days
        if (not kind or kind.text == "final") and days > _TWO_WEEKS:
            done = command("anchor done", anchor.name, paths.name(document.path).removesuffix(".md"))
            yield Observation("distil", document.path, f"finished {days} days ago; run {done}")
    if snapshot.layout.entry(anchor.path("CONTEXT.md")):
        yield Observation(
            "obsolete", anchor.path("CONTEXT.md"), "the anchor replaces this file; fold it in and delete it"
        )


def _care(draft: Draft, anchor: Anchor, last: datetime.date, today: datetime.date) -> Iterator[Observation]:
    document, days, cold = anchor.main, (today - last).days, projects.banner(anchor.main)
    if days >= _ARCHIVE_DAYS:
        home = f"{projects.root(draft.base)}/archive/anchors/{anchor.name}"
        names = (home if number == 1 else f"{home}-{number}" for number in itertools.count(1))
        moved = next(
            name
            for name in names
            if not draft.base.layout.entry(name) and name not in draft.relocation.folders.values()
        )
        try:
            trial = Draft(draft.base)
            trial.move_folder(anchor.folder, moved)
            exposure.refuse(draft.base, trial.relocation.moves)
        except Refused as refusal:  # One such project must not stop the care of the others.
            yield Observation(
                "kept", anchor.folder, f"untouched for {days} days, but cannot be moved: {refusal}"
            )
            return
        index.remove(draft, anchor)
        draft.move_folder(anchor.folder, moved)
        yield Observation("archive", anchor.folder, f"untouched for {days} days; moves to {moved}")
    elif cold and days < _BANNER_DAYS and last.isoformat() >= cold[1]["date"]:
        draft.overwrite(document.path, [Edit(projects.banner_span(document, cold[0]), "")])
        yield Observation("thaw", document.path, "worked on again; the cold-storage banner comes off")
    elif not cold and days >= _BANNER_DAYS and anchor.status != "done":
        banner = f"> ⚠️ 冷藏（{today}）：{days}天+未动，可能过期，恢复时先验证关键事实"
        title = next((heading for heading in document.facts.headings if heading.level == 1), None)
        edit = (
            document.after_line(title.end_line - 1, f"\n{banner}")
            if title
            else Edit(Span.at(0), f"{banner}\n\n")
        )
        draft.edit(document.path, [edit])
        yield Observation("banner", document.path, f"untouched for {days} days; gets the cold-storage banner")
