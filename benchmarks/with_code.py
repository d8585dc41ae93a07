"""`python -m benchmarks.with_code CLONE` times the commands that read the source and its history."""

import argparse
import json
import os
import tempfile
from pathlib import Path
from statistics import median
from unittest import mock

from agent_notes.check.runner import open_project
from agent_notes.formats.registry import checked_files
from benchmarks.commands import lychee, timed
from benchmarks.quality import git

_VERIFY = ["an", "verify"]
_REVIEW = ["an", "review", "--base", "HEAD^"]
_ROUNDS = 7
_REQUEST = "The session list is slow to load. Can we just use better-sqlite3 for the store, and add a test?"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.with_code")
    parser.add_argument("clone", type=Path, help="With its history. It is left as it is.")
    parser.add_argument("--changes", type=int, default=9, help="How many of the last commits to review.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"], root = f"{scratch}/cache", Path(scratch, "clone").resolve()
        git(options.clone, "clone", "-q", "--shared", ".", str(root))
        commits = git(root, "rev-list", "--first-parent", f"-{options.changes}", "HEAD").decode().split()
        samples: dict[str, list[tuple[float, float]]] = {}
        for commit in reversed(commits):
            git(root, "checkout", "-q", commit)
            git(root, "status", "--short")  # A shell's prompt or an editor refreshes the index too.
            peer = lychee(root, list(checked_files(open_project(root))))
            for _, command, stdin in _commands(root, conversation=f"filling-the-cache-{commit}"):
                timed(command, root, stdin)
            for name, command, stdin in _commands(root, conversation=commit):
                took = timed(command, root, stdin)
                samples.setdefault(name, []).append((took, took / timed(peer, root)))
            took = _cold_review(root)
            samples.setdefault("`an review`, with no cache", []).append((took, took / timed(peer, root)))
        samples |= _around_an_edit(root, peer)
        samples["`an verify`, with 50 guards"] = _with_guards(root, peer)
    print("| Work | Median | To lychee: median | To lychee: worst |\n|---|---|---|---|")
    for name, pairs in samples.items():
        times, ratios = zip(*pairs, strict=True)
        print(f"| {name} | {1000 * median(times):,.0f} ms | {median(ratios):.2f}× | {max(ratios):.2f}× |")


def _cold_review(root: Path) -> float:
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, XDG_CACHE_HOME=empty):
        return timed(_REVIEW, root)


def _around_an_edit(root: Path, peer: list[str]) -> dict[str, list[tuple[float, float]]]:
    """Time the hooks that follow a new line in a file of code that is larger than nine in ten."""
    listed = git(root, "ls-files", "-z").decode().split("\0")
    sources = (root / path for path in listed if "/src/" in f"/{path}" and not path.endswith(".md"))
    files = sorted(sources, key=lambda path: path.lstat().st_size)
    file, samples = files[len(files) * 9 // 10], dict[str, list[tuple[float, float]]]()
    plain = file.read_bytes()
    for number in range(_ROUNDS + 1):
        event = {"session_id": f"edit-{number}", "cwd": str(root), "tool_input": {"file_path": str(file)}}
        timed(["an", "hook", "claude", "SessionStart"], root, json.dumps(event).encode())
        file.write_bytes(plain + b"\nlimit = 3\n")
        for name, moment in (("The hook, after an edit", "PostToolUse"), ("The hook, at the stop", "Stop")):
            took = timed(["an", "hook", "claude", moment], root, json.dumps(event).encode())
            samples.setdefault(name, []).append((took, took / timed(peer, root)))
        file.write_bytes(plain)
    return {name: pairs[1:] for name, pairs in samples.items()}  # The first round fills the cache.


def _with_guards(root: Path, peer: list[str]) -> list[tuple[float, float]]:
    """Time `an verify` with guards over all files."""
    listed = git(root, "ls-files", "-z", ".agents/notes/implemented").decode().split("\0")
    note = root / next(path for path in listed if path.count("/") > 3 and path.endswith(".md"))
    plain = note.read_bytes()
    blocks = (f"\n```guard\nforbid = '\\bbanned_name_{n}\\('\nin = '**'\n```\n" for n in range(50))
    note.write_bytes(plain + "".join(blocks).encode())
    times = [(timed(_VERIFY, root), timed(peer, root)) for _ in range(_ROUNDS + 1)]
    samples = [(took, took / peers) for took, peers in times]
    return samples[1:]  # The first round fills the cache.


def _commands(root: Path, conversation: str) -> list[tuple[str, list[str], bytes]]:
    """Those for the commit that is checked out, and for the largest file of code that it changed."""
    listed = git(root, "diff", "-z", "--name-only", "--diff-filter=d", "HEAD^", "HEAD").decode().split("\0")
    commands = [
        ("`an review`", _REVIEW, b""),
        *((f"`an {name}`", ["an", name], b"") for name in ("stale", "status")),
    ]
    sources = [root / path for path in listed if path and not path.endswith(".md")]
    if file := max(sources, key=lambda path: path.lstat().st_size, default=None):
        start = {"hook_event_name": "SessionStart", "session_id": conversation, "cwd": str(root)}
        prompt = {"hook_event_name": "UserPromptSubmit", "prompt": _REQUEST}
        read = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": str(file)}}
        hook = ["an", "hook", "claude"]
        commands += [
            ("`an why`", ["an", "why", str(file)], b""),
            ("The hook, as a conversation starts", hook, json.dumps(start).encode()),
            ("The hook, at a prompt", hook, json.dumps(start | prompt).encode()),
            ("The hook, at a file's first read", hook, json.dumps(start | read).encode()),
            ("The hook, with nothing to say", hook, json.dumps(start | read).encode()),
        ]
    return commands


if __name__ == "__main__":
    main()
