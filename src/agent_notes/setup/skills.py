"""This module installs agent skills into a project."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator

from agent_notes.base import paths, resources
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.wording import count, listing, printable, without_credentials
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files import confinement, git
from agent_notes.files.checkout import Checkout
from agent_notes.files.disk import read_file
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats import registry
from agent_notes.markdown import front_matter, text

FOLDER = ".agents/skills"

_MAIN = "SKILL.md"
_SKIPPED = {".git", "node_modules", "__pycache__", ".venv"}
# Lanes are never "in use" in a project: their skill comes with the host that has conversations.
_OPTIONAL = {"project-anchors": "anchors", "work-items": "work", "conversation-lanes": "lanes"}
_MAX_FILE_BYTES = 32 * 1024 * 1024


def plan(snapshot: Snapshot, folder: str, source: str | None, force: bool) -> Change:
    """Plan to install the skills in `folder`, which came from `source`, or our own if `source` is None."""
    skills = _find_skills(folder) if source is not None else _find_bundled_skills(snapshot)
    if not skills:
        raise CannotRun(f"{source} holds no skill: no folder in it has a {_MAIN}")
    if not force:
        present = [f"{FOLDER}/{name}" for name in skills if snapshot.layout.entry(f"{FOLDER}/{name}")]
        if present:
            raise Refused(f"these are installed already; --force overwrites them:{listing(present)}")
    draft = Draft(snapshot)
    for name, home in skills.items():
        _copy_skill(draft, name, home, folder, is_foreign=source is not None)
    return draft.finish(f"Add {count(len(skills), 'skill')}")


def _find_bundled_skills(snapshot: Snapshot) -> dict[str, str]:
    """Return the folder of each of our own skills that suits the project's formats, by the skill's name."""
    in_use = {None, *registry.names_in_use(snapshot)}
    bundled = _find_skills(resources.folder("skills"))
    return {name: path for name, path in bundled.items() if _OPTIONAL.get(name) in in_use}


def read_bundled_skills(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each of our own skills for the formats that the project uses."""
    for name, home in _find_bundled_skills(snapshot).items():
        with open(os.path.join(home, _MAIN), encoding="utf-8") as file:
            yield f"{name}/{_MAIN}", file.read()


@contextlib.contextmanager
def fetch(source: str | None) -> Iterator[str]:
    """Yield a local folder with the skills of `source`: ours for None, the folder itself, or a clone."""
    if source is None:
        yield resources.folder("skills")
    elif os.path.isdir(source) and not os.path.isdir(os.path.join(source, "objects", "pack")):
        yield os.path.realpath(source)
    else:
        is_git_url = re.match(r"(?:git\+)?(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", source)
        if not os.path.exists(source) and re.fullmatch(r"\w[\w-]*/[\w.-]+", source):
            source = f"https://github.com/{source.removesuffix('.git')}.git"
        elif not os.path.isdir(source) and not is_git_url:
            shown = without_credentials(source)
            raise CannotRun(f"{shown} is not a folder, a git URL or a GitHub owner/repo")
        with tempfile.TemporaryDirectory() as scratch:
            url = source.removeprefix("git+")
            name = os.path.basename(without_credentials(url).rstrip("/")).removesuffix(".git").lstrip(".")
            clone = os.path.join(os.path.realpath(scratch), name or "skill")
            git.clone(url, clone)
            yield clone


def _find_skills(source: str) -> dict[str, str]:
    """Return each skill's folder or single file, by name. A `skills` folder is taken to hold them all."""
    if os.path.isfile(os.path.join(source, _MAIN)):
        return {os.path.basename(source): source}
    homes = (os.path.join(source, home) for home in ("skills", FOLDER))
    top = next((home for home in homes if os.path.isdir(home) and _is_inside(home, source)), source)
    skills: dict[str, str] = {}
    for folder, subfolders, files in os.walk(top):
        subfolders[:] = [] if _MAIN in files else sorted(set(subfolders) - _SKIPPED)
        if _MAIN in files and _is_inside(os.path.join(folder, _MAIN), source):
            skills.setdefault(os.path.basename(folder), folder)
        if folder != top:
            continue
        for name in sorted(files):
            path = os.path.join(folder, name)
            if paths.is_markdown(name) and _is_inside(path, source) and _has_description(path):
                skills[name] = path
    return skills


def _has_description(path: str) -> bool:
    data, _ = read_file(path)
    lines = text.decode_for_search(data).split("\n") if isinstance(data, bytes) else []
    return "description" in front_matter.read(lines)


def _is_inside(path: str, source: str) -> bool:
    """Return whether a path really lies in the folder `source`, and not in a `.git` there."""
    real = paths.from_root(os.path.realpath(source), os.path.realpath(path))
    return not paths.leaves_root(real) and not confinement.enters_git(real)


def _copy_skill(draft: Draft, name: str, home: str, source: str, *, is_foreign: bool) -> None:
    """Plan to copy the skill at `home`, less its files that git ignores or that lie outside `source`."""
    files = list(_walk_files(home))
    private = _ignored_files(home, files) if is_foreign else set()
    for file in files:
        path = name if file == home else f"{name}/{os.path.relpath(file, home).replace(os.sep, '/')}"
        if file in private:
            draft.advice.append(f"Left out {printable(path)}, which git ignores where it is.")
            continue
        data, status = read_file(file, _MAX_FILE_BYTES) if _is_inside(file, source) else (None, None)
        if isinstance(data, bytes) and status:
            if is_foreign and not paths.leaves_root(in_project := paths.from_root(draft.base.root, file)):
                draft.record_copy(in_project, f"{FOLDER}/{path}")
            draft.replace(f"{FOLDER}/{path}", data, executable=bool(status.st_mode & 0o100))
        else:
            why = "it is no ordinary file inside the source, or is too large"
            draft.advice.append(f"Left out {printable(path)}: {why}.")


def _ignored_files(home: str, files: list[str]) -> set[str]:
    """Return a skill's files that git ignores, such as `.env`, or its hidden ones if git ignores it all."""
    if not os.path.isdir(home) or not (top := paths.repository_top(home)):
        return set()
    checkout = Checkout(top)

    def is_ignored(file: str) -> bool:
        return checkout.ignores(paths.from_root(top, paths.real(file)))

    if is_ignored(os.path.join(home, _MAIN)):
        return {file for file in files if f"{os.sep}." in file.removeprefix(home)}
    return set(filter(is_ignored, files))


def _walk_files(home: str) -> Iterator[str]:
    """Yield each file and each link to a folder below `home`, or `home` itself if it is a file."""
    if not os.path.isdir(home):
        yield home
    for folder, subfolders, files in os.walk(home):
        links = [subfolder for subfolder in subfolders if os.path.islink(os.path.join(folder, subfolder))]
        subfolders[:] = sorted(set(subfolders) - _SKIPPED)
        yield from (os.path.join(folder, entry) for entry in sorted([*files, *links]) if entry != ".git")
