"""This module runs git so that nothing in a clone can choose the program, the repository or its settings."""

import os
import subprocess

from agent_notes.base import paths, programs

_GIT = "git.exe" if os.name == "nt" else "git"
_SETTINGS = (
    # A repository's own config may name a program as its fsmonitor, and opening a folder must not run that.
    "core.fsmonitor=false",
    # `git diff` rewrites the index whatever `--no-optional-locks` says, and a `git add` then fails.
    "diff.autoRefreshIndex=false",
    # These change what the commands that we parse print.
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
)
_OPTIONS = ("--no-optional-locks", *(word for setting in _SETTINGS for word in ("-c", setting)))
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_INDEX_FILE")
"""Git exports these to its hooks. They are true only in the folder in which it started the hook."""

Answer = tuple[bytes | None, str]
"""A command's output, which is None if it failed, and git's error output on one line."""

_git_folders: dict[str, str] = {}


def run_git(root: str, *arguments: str, stdin: bytes = b"") -> Answer:
    """Run git in `root`, on the nearest repository. Return its output (None if it failed) and its errors."""
    top = paths.repository_top(root)
    options = list(_OPTIONS)
    if arguments[0] != "check-ignore":  # That one takes its paths literally as it is, and refuses the flag.
        options.append("--literal-pathspecs")
    if top is None:
        if "GIT_DIR" not in os.environ:
            return None, "not a git repository"
        return _spawn(root, root, [*options, *arguments], dict(os.environ), stdin)
    environment = _environment_for_repository(top)
    if top != root:
        # On its own way up, git would take a committed folder that is laid out like a git directory, and obey
        # its config. The real one is asked for at the top, where git still checks who owns it.
        if top not in _git_folders:
            found, stderr = _spawn(top, top, ["rev-parse", "--absolute-git-dir"], environment, b"")
            if found is None:
                return None, stderr
            _git_folders[top] = os.fsdecode(found).removesuffix("\n")
        options += [f"--git-dir={_git_folders[top]}", f"--work-tree={top}"]
    return _spawn(top, root, [*options, *arguments], environment, stdin)


def clone(url: str, destination: str) -> Answer:
    """Clone the latest commit of `url`, which may be a path from the working directory."""
    here = os.getcwd()
    arguments = ["-c", "protocol.ext.allow=never", "clone", "--quiet", "--depth=1", "--", url, destination]
    return _spawn(paths.repository_top(here) or here, here, arguments, _environment_without_location(), b"")


def fetch(root: str, *arguments: str) -> Answer:
    """Run `git fetch` without hooks and submodules, since either may come from the repository's own files."""
    settings = ("-c", f"core.hooksPath={os.devnull}", "-c", "protocol.ext.allow=never")
    return run_git(root, *settings, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", *arguments)


def _environment_without_location() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}


def _environment_for_repository(top: str) -> dict[str, str]:
    """Return git's environment for `top`: no prompts, and no variable that points at another repository."""
    # A partial clone fetches as it reads, and nobody may be there to type a password.
    environment = _environment_without_location() | {"GIT_TERMINAL_PROMPT": "0"}
    # In `git commit -a`, this names the index of the commit that is being made.
    index = os.environ.get("GIT_INDEX_FILE")
    if index and paths.repository_top(paths.real(os.curdir)) == top:
        environment["GIT_INDEX_FILE"] = index
    return environment


def _spawn(top: str, folder: str, arguments: list[str], environment: dict[str, str], stdin: bytes) -> Answer:
    """Run git in `folder` and return its `Answer`. A `git` program below `top` is the last to be tried."""
    program = programs.find(_GIT, top, os.environ.get("PATH", os.defpath))
    if program is None:
        return None, "git is not installed"
    try:
        done = subprocess.run(
            [program, *arguments], cwd=folder, env=environment, input=stdin, capture_output=True, check=False
        )
    except OSError as error:
        return None, f"git cannot be started in {folder}: {error.strerror}"
    stderr = " ".join(done.stderr.decode(errors="replace").split())
    return done.stdout if done.returncode == 0 else None, stderr
