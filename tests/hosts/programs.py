"""Running real programs, and giving them this repository."""

import os
import shutil
import subprocess
from pathlib import Path

from drivers.project import REPO

TIMEOUT = 240


def run(*argv: str | Path, **options) -> str:
    """Run a program that must succeed, and give its stdout."""
    done = subprocess.run(
        argv, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=TIMEOUT, **options
    )
    assert done.returncode == 0, f"{argv} exited with {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def program(name: str) -> str:
    found = shutil.which(name)
    assert found, f"{name} is not on PATH"
    return found


def installed(path: str) -> Path:
    """A program that a script in `.ci` installs."""
    found = Path(os.environ["AN_CI_TOOLS"]).absolute() / path
    assert found.exists(), f"{found} is missing: run this suite through its script in .ci"
    return found


def copy_repository(folder: Path) -> None:
    """Copy the working tree, uncommitted work included."""
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=REPO).split("\0"):
        if (REPO / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / name, folder / name)


def publish(folder: Path) -> str:
    """Commit a folder as a new repository, and give its git URL."""
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Publish"]):
        run("git", *identity, *step, cwd=folder)
    return f"git+{folder.as_uri()}"
