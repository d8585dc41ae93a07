"""The project that both editors work on, and the shell that they are compared with."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import pytest

import agent_notes

NOTES = ".agents/notes"
CACHE = f"{NOTES}/proposed/architecture/2026-03-02-cache-tiles.md"
CACHE_ZH = CACHE.replace(".md", ".zh.md")
PROMOTED = CACHE.replace("proposed", "implemented")  # Its folder does not exist yet.
POLLING = f"{NOTES}/proposed/feature/2026-03-05-poll-for-traffic.md"
SCRIPTING = f"{NOTES}/proposed/feature/2026-03-06-script-styles.md"
VECTOR = f"{NOTES}/implemented/feature/2026-01-12-vector-tiles.md"
RASTER = f"{NOTES}/implemented/feature/2025-11-03-raster-tiles.md"
LABELS = f"{NOTES}/implemented/feature/2026-02-09-place-labels.md"
LABELS_ZH = LABELS.replace(".md", ".zh.md")
GUIDE = "docs/guide.md"
WINDOWS = "docs/windows.md"
SCRATCH = "docs/scratch.md"

CACHE_TEXT = """\
# Agent Note: Cache map tiles on disk

Status: proposed

## Problem

Each start downloads the same [vector tiles](../../implemented/feature/2026-01-12-vector-tiles.md) again.

## Proposal

Tiles live in one SQLite file, so 离线地图 🗺️ opens at once; see the [risks](#risks).

## Alternatives considered

**One file a tile.** A city is 40,000 files, which backups handle badly.

## Acceptance criteria

A second start makes no request.

## Risks

A tile can be a week old."""

CACHE_ZH_TEXT = """\
# Agent Note: 把地图瓦片缓存到磁盘

Status: proposed

## Problem

每次启动都重新下载同样的瓦片 🐢。

## Proposal

瓦片存放在一个 SQLite 文件里 🗺️，见[上文](#proposal)。

## Alternatives considered

**每块瓦片一个文件。** 一座城市有四万个文件。

## Acceptance criteria

第二次启动不发出请求。

## Risks

瓦片可能是一周前的。
"""


def _note(title: str, status: str, problem: str) -> str:
    middle, end = (
        ("Proposal", "## Acceptance criteria\n\nThe map draws.\n\n## Risks")
        if status == "proposed"
        else ("Decision", "## Consequences")
    )
    return (
        f"# Agent Note: {title}\n\nStatus: {status}\n\n## Problem\n\n{problem}\n\n## {middle}\n\n{title}.\n\n"
        f"## Alternatives considered\n\n**Do nothing.** The problem stays.\n\n{end}\n\nMore code to keep.\n"
    )


def _link(source: str, target: str) -> str:
    return os.path.relpath(target, os.path.dirname(source))


FILES = {
    CACHE: CACHE_TEXT,
    CACHE_ZH: CACHE_ZH_TEXT,
    POLLING: _note("Poll for traffic", "proposed", "路况 🚦 goes stale."),
    SCRIPTING: _note("Script the styles", "proposed", "Styles repeat themselves."),
    VECTOR: _note("Draw vector tiles 矢量瓦片", "implemented", "Labels blur when the map turns."),
    LABELS: _note("Place labels", "implemented", f"They overlap ([中文]({_link(LABELS, LABELS_ZH)}))."),
    LABELS_ZH: _note("放置标签", "implemented", f"互相重叠 🏷️（[English]({_link(LABELS_ZH, LABELS)})）。"),
    RASTER: _note("Draw raster tiles", "implemented", "There is no map."),
    # Trailing spaces and no final newline: what an editor likes to tidy when it saves.
    GUIDE: (
        f"# Guide  \n\n缓存 👩‍💻 [tiles]({_link(GUIDE, CACHE)}#proposal) "
        f"和 🚦 [traffic]({_link(GUIDE, POLLING)}).\n\n"
        f"🖼️ [Raster]({_link(GUIDE, RASTER)}), 中文 [缓存]({_link(GUIDE, CACHE_ZH)}#proposal)"
    ),
    WINDOWS: (
        f"\ufeff# 😀 [缓存]({_link(WINDOWS, CACHE)}#proposal)\r\n\r\n"
        f"见 🚦 [traffic]({_link(WINDOWS, POLLING)}) and the [guide](guide.md).\r\n"
    ),
    SCRATCH: "# Scratch\n\n草稿 🎉\n",
}

ROUTER = "src/router.py"
ROUTES = f"{NOTES}/implemented/feature/2026-02-20-contract-routes.md"
WALKING = f"{NOTES}/implemented/feature/2025-10-01-walk-the-graph.md"
SHARING = f"{NOTES}/proposed/feature/2026-03-09-share-by-mail.md"
MAILING = f"{NOTES}/rejected/feature/2026-01-20-mail-routes.md"
GONE = ROUTES.replace("contract-routes", "gone")
DECISION = "Decision: Contract the road graph"
_MAIL = "Send each saved journey to friends as an electronic mail attachment"

# Code with a decision about it, a note that was superseded, and a proposal that repeats a rejected one.
WITH_CODE = {
    ROUTER: f"import heapq\n\n# 路线 🚗 {VECTOR}\n\n\ndef contract_graph(roads):\n    return roads\n",
    ROUTES: _note(
        "Contract the road graph", "implemented", f"`contract_graph` in `{ROUTER}` is slow."
    ).replace("## Problem", f"> Supersedes [the walk]({_link(ROUTES, WALKING)}).\n\n## Problem"),
    WALKING: _note("Walk the graph", "implemented", "There are no routes.").replace(
        "## Problem", f"> Superseded by [contraction]({_link(WALKING, ROUTES)}).\n\n## Problem"
    ),
    SHARING: _note(_MAIL, "proposed", "Friends cannot see a saved journey."),
    MAILING: _note(_MAIL, "proposed", "Friends cannot see a saved journey.").replace(
        "Status: proposed", "Status: rejected — it needs a mail server"
    ),
}

ADR = {
    "docs/adr/0001-use-metres.md": (
        "# 1. Use metres\n\nDate: 2024-05-06\n\n## Status\n\nAccepted\n\n## Context\n\nUnits are mixed.\n\n"
        "## Decision\n\nAll lengths are in metres.\n\n## Consequences\n\nMiles are converted.\n"
    )
}


def older_an(folder: Path) -> Path:
    """A program that is `an` in all but its version."""
    program = folder / "an"
    program.write_text(
        f"#!{sys.executable}\nfrom agent_notes.base import version\nversion.VERSION = '0.1.0'\n"
        "from agent_notes.cli.main import main\nmain()\n"
    )
    program.chmod(0o755)
    return program


def program(variable: str, name: str) -> str:
    found = shutil.which(os.environ.get(variable, name))
    return found or pytest.fail(f"{name} is missing: put it on PATH, set {variable}, or run .ci/editors")


def an(root: Path, *arguments: str) -> str:
    done = subprocess.run(["an", *arguments], cwd=root, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write(root: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def create(root: Path) -> Path:
    write(root, FILES)
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    agent_notes.pair(root, [CACHE, LABELS])
    return root


def tree(root: Path) -> dict[str, bytes]:
    files = []
    for folder, folders, names in os.walk(root):
        folders[:] = [it for it in folders if it != ".git"]
        files += [Path(folder, it) for it in names]
    return {it.relative_to(root).as_posix(): it.read_bytes() for it in files}


def after_shell(root: Path, *arguments: str) -> dict[str, bytes]:
    """The files that an `an` command leaves, run on a copy."""
    copy = root.with_name("copy")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(root, copy)
    an(copy, *arguments)
    assert tree(copy) != tree(root)
    return tree(copy)


def eventually(read: Callable[[], object], expected: object, seconds: float = 30) -> None:
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if read() == expected:
                return
        except FileNotFoundError:
            pass  # The editor moved a file while it was being read.
        time.sleep(0.05)
    assert read() == expected


def becomes(root: Path, expected: dict[str, bytes]) -> None:
    """The editor's work ends in exactly these bytes, and they pass the gates."""
    eventually(lambda: tree(root), expected)
    report = agent_notes.verify(root)
    assert report.ok, report.violations
