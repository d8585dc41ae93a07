"""Installs agent skills into a project."""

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
_SKIPPED = (".git", "node_modules", "__pycache__", ".venv")
# Lanes are never "in use" in a project: their skill comes with the host that has conversations.
_OPTIONAL = {"project-anchors": "anchors", "work-items": "work", "conversation-lanes": "lanes"}
_LARGEST_FILE = 32 * 1024 * 1024


def plan(snapshot: Snapshot, folder: str, source: str | None, force: bool) -> Change:
    """Installs the skills in `folder`, which was fetched from `source`, or else holds ours."""
    skills = _skills(folder) if source is not None else _ours(snapshot)
    if not skills:
        raise CannotRun(f"{source} holds no skill: no folder in it has a {_MAIN}")
    return _install(snapshot, folder, skills, force, is_foreign=source is not None)


def _ours(snapshot: Snapshot) -> dict[str, str]:
    in_use = {None, *registry.names_in_use(snapshot)}
    return {
        name: path
        for name, path in _skills(resources.folder("skills")).items()
        if _OPTIONAL.get(name) in in_use
    }


def ours(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """The path and text of each of our skills for the formats that the project uses."""
    for name, home in _ours(snapshot).items():
        with open(os.path.join(home, _MAIN), encoding="utf-8") as file:
            yield f"{name}/{_MAIN}", file.read()


@contextlib.contextmanager
def fetched(source: str | None) -> Iterator[str]:
    if source is None:
        yield resources.folder("skills")
    elif os.path.isdir(source) and not os.path.isdir(os.path.join(source, "objects", "pack")):
        yield os.path.realpath(source)
    else:
        if not os.path.exists(source) and re.fullmatch(r"\w[\w-]*/[\w.-]+", source):
            source = f"https://github.com/{source.removesuffix('.git')}.git"
        elif not os.path.isdir(source) and not re.match(
            r"(?:git\+)?(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", source
        ):
            raise CannotRun(
                f"{without_credentials(source)} is not a folder, a git URL or a GitHub owner/repo"
            )
        with tempfile.TemporaryDirectory() as scratch:
            url = source.removeprefix("git+")
            clone = os.path.join(
                os.path.realpath(scratch),
                os.path.basename(without_credentials(url).rstrip("/")).removesuffix(".git").lstrip(".")
                or "skill",
            )
            git.clone(url, clone)
            yield clone


def _skills(source: str) -> dict[str, str]:
    """Each skill's name, with its folder or its one file. A `skills` folder is taken to hold them all."""
    if os.path.isfile(os.path.join(source, _MAIN)):
        return {os.path.basename(source): source}
    homes = (os.path.join(source, home) for home in ("skills", FOLDER))
    top = next((home for home in homes if os.path.isdir(home) and _is_inside(home, source)), source)
    found: dict[str, str] = {}
    for folder, subfolders, files in os.walk(top):
        subfolders[:] = sorted(
            subfolder for subfolder in subfolders if subfolder not in _SKIPPED and _MAIN not in files
        )
        if _MAIN in files and _is_inside(os.path.join(folder, _MAIN), source):
            found.setdefault(os.path.basename(folder), folder)
        for name in sorted(files) if folder == top else ():
            path = os.path.join(folder, name)
            if paths.is_markdown(name) and _is_inside(path, source) and _describes_itself(path):
                found[name] = path
    return found


def _describes_itself(path: str) -> bool:
    data, _ = read_file(path)
    return isinstance(data, bytes) and "description" in front_matter.read(text.searchable(data).split("\n"))


def _is_inside(path: str, source: str) -> bool:
    real = paths.from_root(os.path.realpath(source), os.path.realpath(path))
    return not paths.leaves_root(real) and not confinement.enters_git(real)


def _install(
    snapshot: Snapshot, source: str, skills: dict[str, str], force: bool, *, is_foreign: bool
) -> Change:
    draft = Draft(snapshot)
    if not force and (
        present := [f"{FOLDER}/{name}" for name in skills if snapshot.layout.entry(f"{FOLDER}/{name}")]
    ):
        raise Refused(f"these are installed already; --force overwrites them:{listing(present)}")
    for name, home in skills.items():
        files = list(_files(home))
        private = _ignored(home, files) if is_foreign else set()
        for file in files:
            inner = "" if file == home else f"/{os.path.relpath(file, home).replace(os.sep, '/')}"
            if file in private:
                draft.advice.append(f"Left out {printable(name + inner)}, which git ignores where it is.")
                continue
            data, status = read_file(file, _LARGEST_FILE) if _is_inside(file, source) else (None, None)
            if isinstance(data, bytes) and status:
                if is_foreign and not paths.leaves_root(own := paths.from_root(snapshot.root, file)):
                    draft.copying(own, f"{FOLDER}/{name}{inner}")
                draft.replace(f"{FOLDER}/{name}{inner}", data, executable=bool(status.st_mode & 0o100))
            else:
                draft.advice.append(
                    f"Left out {printable(name + inner)}: "
                    "it is no ordinary file inside the source, or is too large."
                )
    return draft.finish(f"Add {count(len(skills), 'skill')}")


def _ignored(home: str, files: list[str]) -> set[str]:
    """Return a skill's files that git ignores, such as an `.env`.

    Of a skill that it ignores as a whole, only the hidden files are held back.
    """
    if not os.path.isdir(home) or not (top := paths.repository_top(home)):
        return set()
    checkout = Checkout(top)

    def is_ignored(file: str) -> bool:
        return checkout.ignores(paths.from_root(top, paths.real(file)))

    if is_ignored(os.path.join(home, _MAIN)):
        return {file for file in files if f"{os.sep}." in file.removeprefix(home)}
    return set(filter(is_ignored, files))


def _files(home: str) -> Iterator[str]:
    if not os.path.isdir(home):
        yield home
    for folder, subfolders, files in os.walk(home):
        links = [subfolder for subfolder in subfolders if os.path.islink(os.path.join(folder, subfolder))]
        subfolders[:] = sorted(subfolder for subfolder in subfolders if subfolder not in _SKIPPED)
        yield from (os.path.join(folder, entry) for entry in sorted([*files, *links]) if entry != ".git")
