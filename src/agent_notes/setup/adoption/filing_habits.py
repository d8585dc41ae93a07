"""This module infers where a project keeps its notes, and how it files them."""

import re
from collections import Counter
from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import nearest
from agent_notes.config import presets
from agent_notes.config.dialect import FILED_LIFECYCLES, Lifecycle
from agent_notes.documents import companions, scope, vendored
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.formats.notes import archive, places
from agent_notes.formats.prose import dead_links
from agent_notes.setup.adoption.habit import Habit, is_usual

_FOLDER_NAMES = {
    Lifecycle.PROPOSED: "proposed proposals proposal drafts draft pending 提案 提议 草案",
    Lifecycle.IMPLEMENTED: "implemented accepted active adopted decided done 生效 已实现 已实施",
    Lifecycle.REJECTED: "rejected declined abandoned 已否决 否决 已拒绝",
    Lifecycle.ARCHIVED: "archived archive retired 归档 已归档",
}
_ANY_NAME = {name for names in _FOLDER_NAMES.values() for name in names.split()}
_ACTIVE_NAMES = _ANY_NAME.difference(_FOLDER_NAMES[Lifecycle.ARCHIVED].split())
_NOT_A_NOTE = lazy_regex(
    r"(?:readme|agents|claude|index|template|_.*|.*[-_.]template)(?:\.[\w-]+)?\.md", re.IGNORECASE
)
_MAX_SAMPLED_NOTES = 50
_MIN_TRANSLATED_SHARE = 0.9


def infer_notes_folder(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield `notes.folder` if the usual one has no notes, but another has folders of lifecycles."""
    if places.candidates(snapshot):
        return
    scores: Counter[str] = Counter()
    for path in filter(paths.is_markdown, all_files(snapshot)):
        *folders, name = path.split("/")
        for depth, folder in enumerate(folders):
            if depth and folder.lower() in _ACTIVE_NAMES and len(folders) - depth <= 2:
                scores["/".join(folders[:depth])] += 3 if name[:4].isdigit() else 1
    if scores:
        folder, _ = scores.most_common(1)[0]
        yield Habit("notes.folder", folder, "The notes are kept here.")


def infer_preset(snapshot: Snapshot) -> Iterator[Habit]:
    for name in presets.names():
        if any(map(snapshot.exists, presets.load(name).signs)):
            yield Habit("notes.preset", name, f"This is a {name} project.")
            return
    sample = list(places.candidates(snapshot))[:_MAX_SAMPLED_NOTES]
    documents = list(filter(None, map(snapshot.document, sample)))
    for name in presets.names():
        dialect = presets.load(name).notes
        labelled = sum(any(map(dialect.loose_status_label.match, document.head)) for document in documents)
        if dialect in presets.translated_dialects() and is_usual(labelled, len(documents)):
            yield Habit("notes.preset", name, f"The notes' headers are in {name.title()}.")


def infer_lifecycle_folder_names(snapshot: Snapshot) -> Iterator[Habit]:
    dialect = snapshot.dialect
    entries = snapshot.layout.listing(dialect.folder) or {}
    present = [name for name, kind in entries.items() if kind is EntryKind.FOLDER]
    # A lifecycle that has no folder yet is named in the language of those that have.
    in_english = any(lifecycle.value in present for lifecycle in FILED_LIFECYCLES)
    for lifecycle, names in _FOLDER_NAMES.items():
        if dialect.folders[lifecycle] not in present:
            default = lifecycle.value if in_english else dialect.folders[lifecycle]
            fitting = (folder for known in names.split() for folder in present if folder.lower() == known)
            name = next(fitting, default)
            if name != dialect.folders[lifecycle]:
                yield Habit(f"notes.folders.{lifecycle}", name)


def infer_ignored_files(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield `notes.ignore` for the guides, templates and image folders that stand among the notes."""
    dialect, candidates = snapshot.dialect, places.candidates(snapshot)
    undated = (paths.name(path) for path, place in candidates.items() if not place.date)
    names = set(filter(_NOT_A_NOTE.fullmatch, undated))
    globs = [f"**/{name}" for name in sorted(names)]
    notes = [path for path in candidates if paths.name(path) not in names]
    for folder, kind in snapshot.layout.walk(dialect.folder):
        place = places.parse_place(dialect, f"{folder}/_") if kind is EntryKind.FOLDER else None
        if not place:
            continue
        inside = [candidates[path] for path in notes if paths.within(path, folder)]
        if len(place.folders) == 1 and not place.lifecycle and not any(note.date for note in inside):
            globs.append(place.folders[0])
        elif place.lifecycle and len(place.folders) == 2 and place.fault(dialect) == "class" and not inside:
            globs.append(f"*/{place.note_class}")
    if globs := [glob for glob in dict.fromkeys(globs) if glob not in dialect.ignore]:
        comment = "These stand in the notes folder, but are not notes."
        yield Habit("notes.ignore", [*dialect.ignore, *globs], comment)


def infer_note_classes(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield the classes that the project adds or has instead, or none if its folders are flat."""
    known = snapshot.dialect.classes
    filed = [place for place in places.candidates(snapshot).values() if place.lifecycle]
    if is_usual(sum(len(place.folders) == 1 for place in filed), len(filed)):
        yield Habit("notes.classes", [], "Notes stand directly in their lifecycle's folder.")
        return
    # The archive's folders count only if it has the usual depth.
    classes = (place.note_class for place in filed if len(place.folders) == 2)
    used = Counter(name for name in classes if name not in _ANY_NAME)
    # One note in a folder that is nearly a known class is a slip, not a class.
    unknown, known_in_use = sorted(used.keys() - known), used.keys() & known
    extra = [name for name in unknown if used[name] > 1 or not nearest(name, known_in_use, 0.85)]
    folders = map(snapshot.dialect.folder_of, FILED_LIFECYCLES)
    has_known = any(snapshot.is_folder(f"{folder}/{name}") for folder in folders for name in known)
    if extra:
        yield Habit("notes.extra-classes" if has_known else "notes.classes", extra)


def infer_file_naming(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield the settings for file names that have no date, or a language tag but no main file."""
    filed = [place for place in places.candidates(snapshot).values() if place.lifecycle]
    if is_usual(sum(not place.date for place in filed), len(filed)):
        yield Habit("notes.dated-names", False, "The notes' names carry no date.")
    files = snapshot.layout.files(snapshot.dialect.folder)
    tags = {tag for path in files if (tag := companions.language(snapshot, path))}
    # Only a translation without its main file needs its tag to be known in advance.
    lone = {tag for place in filed for tag in tags if place.path.endswith(f".{tag}.md")}
    if lone:
        yield Habit("notes.translations", sorted({*snapshot.dialect.translations, *lone}))


def infer_required_translations(snapshot: Snapshot) -> Iterator[Habit]:
    filed = places.filed(snapshot)
    active = [path for path, place in filed.items() if place.lifecycle is not Lifecycle.ARCHIVED]
    files = (file for path in active for file in companions.family(snapshot, path))
    tags = Counter(companions.language(snapshot, file) for file in files)
    enough = max(2, _MIN_TRANSLATED_SHARE * len(active))
    if everywhere := sorted(tag for tag, number in tags.items() if tag and number >= enough):
        if tuple(everywhere) != snapshot.dialect.translations:
            yield Habit("notes.translations", everywhere)
        yield Habit("notes.require-translations", True, "Every note is kept in each language.")


def infer_vendored_skills(snapshot: Snapshot) -> Iterator[Habit]:
    """Yield `exclude` for the skills that a lock file pins, or whose links expect another repository."""
    foreign = set()
    for path in scope.pages(snapshot).files:
        if paths.within(paths.parent(paths.parent(path)), vendored.SKILLS):
            skill = "/".join(path.split("/")[: vendored.SKILLS.count("/") + 2])
            links = dead_links.find_in_page(snapshot, path) or ()
            dead = (link.target for link in links if link.kind == "file")
            if vendored.lock_of(snapshot, path) or any(not paths.within(target, skill) for target in dead):
                foreign.add(skill)
    if foreign:
        yield Habit("exclude", sorted(foreign), "These skills come from another repository.")


def infer_unsealed_archive(snapshot: Snapshot) -> Iterator[Habit]:
    if scope.has_notes(snapshot) and snapshot.dialect.sealed and archive.unsealed_files(snapshot):
        comment = "Not all of the archive is sealed. To protect it, run `an seal` and remove this line."
        yield Habit("notes.sealed", False, comment)


STEPS = (
    infer_notes_folder,
    infer_preset,
    infer_lifecycle_folder_names,
    infer_ignored_files,
    infer_note_classes,
    infer_file_naming,
    infer_required_translations,
    infer_vendored_skills,
    infer_unsealed_archive,
)
"""These steps run in order, and each sees the project through the settings that the earlier ones found."""
