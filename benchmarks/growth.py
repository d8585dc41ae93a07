"""`python -m benchmarks.growth` times each command on a generated project and on one ten times its size."""

import argparse
import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import generated
from benchmarks.commands import measured
from benchmarks.quality import git

_COMMITS = 1300
"""This is about the number of DeepSeek Harness's commits, counting each merged branch as one."""
_IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0")
_FILE = generated.source_path(0)
_HOOK = ["hook", "claude"]
_COMMANDS = {
    "`an verify`, cold": ["verify"],
    "`an verify`": ["verify"],
    "`an review`, cold": ["review"],
    "`an review`": ["review"],
    "`an stale`, cold": ["stale"],
    "`an stale`": ["stale"],
    "`an status`": ["status"],
    "`an why`, cold": ["why", _FILE],
    "`an why`": ["why", _FILE],
    "`an recall`, cold": ["recall", "sesca loche"],
    "`an recall`": ["recall", "sesca loche"],
    "`an search`": ["search", "sesca loche"],
    "`an list`": ["list"],
    "`an fix`": ["fix", "--dry-run"],
    "`an move`": ["move", "topic-30.md", "2026-01-01-moved.md", "--dry-run"],
    "`an site`": ["site"],
    "The first hook": [*_HOOK, "PreToolUse"],
    "The stop hook": [*_HOOK, "Stop"],
}
"""They run in this order, so a cold one finds only the caches that those above it have filled."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.growth")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="Keep the projects here, for the next run.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        small, large = (_measure(_project(Path(options.keep or scratch), scale)) for scale in (1, 10))
    print("| Command | At 1 | At 10 | Time | Memory |\n|---|---|---|---|---|")
    for name in _COMMANDS:
        sizes = " | ".join(f"{seconds:.1f} s, {peak:,.0f} MB" for seconds, peak in (small[name], large[name]))
        ratios = " | ".join(
            f"{after / before:.1f}×" for before, after in zip(small[name], large[name], strict=True)
        )
        print(f"| {name} | {sizes} | {ratios} |")


def _measure(root: Path) -> dict[str, tuple[float, float]]:
    """Return the seconds and the megabytes of each command."""
    event = {"session_id": root.name, "cwd": str(root), "tool_input": {"file_path": str(root / _FILE)}}
    shutil.rmtree(root / "notes-site", ignore_errors=True)
    stdin = json.dumps(event).encode()
    return {name: measured(["an", *words], root, stdin) for name, words in _COMMANDS.items()}


def _project(folder: Path, scale: int) -> Path:
    """Return a generated project with a history, and with an uncommitted edit."""
    root = folder.resolve() / f"x{scale}"
    if not root.exists():
        generated.write(root, scale)
        git(root, "init", "-q", "-b", "main")
        git(root, *_IDENTITY, "add", "-A")
        git(root, *_IDENTITY, "commit", "-qm", "Start", "--no-gpg-sign", "--no-verify")
        history = "".join(_commits(git(root, "rev-parse", "HEAD").decode().strip(), scale))
        subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=history.encode(), check=True)
        git(root, "reset", "-q", "--hard")
        (root / _FILE).write_text("sesca_loche = 3\n")
        time.sleep(3)  # No cache trusts a file that is under two seconds old.
    return root


def _commits(first: str, scale: int) -> Iterator[str]:
    """Yield, for `git fast-import`, commits that each rename a function, or one time in ten its file."""
    numbers = random.Random(0).sample(range(1, generated.SOURCE_FILES * scale), _COMMITS * scale)
    for count, number in enumerate(numbers):
        yield "commit refs/heads/main\n"
        yield f"committer B <b@example.invalid> {1_780_000_000 + count} +0000\ndata 0\n"
        if not count:
            yield f"from {first}\n"
        path, code = generated.source_path(number), f"def later_{number}(): ...\n"
        if count % 10:
            yield f"M 100644 inline {path}\ndata {len(code)}\n{code}\n"
        else:
            yield f"R {path} {path.replace('.py', '_moved.py')}\n\n"


if __name__ == "__main__":
    main()
