"""A small committed project whose notes name its code, guard it, and rule something out."""

import subprocess
from pathlib import Path

from hosts.editors import project
from hosts.editors.project import NOTES

KEYED = f"{NOTES}/implemented/feature/2026-01-01-keyed.md"
TAPE = f"{NOTES}/implemented/process/2026-01-01-tape.md"
DISKS = f"{NOTES}/implemented/process/2026-02-01-disks.md"
SOURCE = "src/cache.py"
TITLE = "Key the cache by content"
CODE = "import hashlib\n\n\ndef content_key(path):\n    return hashlib.sha1(path.read_bytes()).hexdigest()\n"

# In the note, these are lines 11 to 18.
_DECISION = """\
`content_key` in `src/cache.py` hashes a file's bytes. It never calls `st_mtime_ns`, which a checkout resets.

Nothing imports `pickle`: a cache must not run code.

```guard
forbid = "import pickle"
in = "src/**"
```"""


def _note(title: str, decision: str) -> str:
    return (
        f"# Agent Note: {title}\n\nStatus: implemented\n\n## Problem\n\nWork is lost.\n\n"
        f"## Decision\n\n{decision}\n\n## Alternatives considered\n\n**Do nothing.** The problem stays.\n\n"
        "## Consequences\n\nMore code to keep.\n"
    )


FILES = {
    KEYED: _note(TITLE, _DECISION),
    TAPE: _note("Back up to tape", "Write a tape each night."),
    DISKS: _note("Back up to disks", "Copy to two disks."),
    SOURCE: CODE,
    "lib/other.py": "class Other:\n    def content_key(self):\n        return 0\n",
    "docs/guide.md": "# Guide\n",
}


def git(root: Path, *arguments: str) -> None:
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *settings, *arguments], cwd=root, check=True, capture_output=True)


def create(root: Path, files: dict[str, str] = FILES) -> Path:
    project.write(root, files)
    git(root, "init", "--initial-branch=main")
    git(root, "add", ".")
    git(root, "commit", "--message=Begin")
    return root


def restore(root: Path) -> None:
    git(root, "reset", "--hard")
    git(root, "clean", "-d", "--force")
