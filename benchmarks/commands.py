"""Whole commands, run in turns so that a change in the machine's load reaches all alike."""

import json
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
import yaml

from benchmarks.figures import Figure, Figures
from benchmarks.subject import Subject

_QUERY = "Keep a generated index\n\nWrite one file that lists every note, and refresh it on each commit."
_WRITING = ("move", "promote")


def measure(subject: Subject, rounds: int) -> Figures:
    root, commands = subject.root, _commands(subject)
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            times[name].append(timed(command, root))
            if command[1] in _WRITING:
                subprocess.run("git reset -q --hard && git clean -qfd", shell=True, cwd=root, check=True)
        shutil.rmtree(root / "notes-site")
    # The first round only fills the caches.
    figures = {name: Figure(1000 * median(samples[1:]), "ms") for name, samples in times.items()}
    for name in ("lychee", "`an verify`, cached", "`an verify --no-cache`"):
        figures[f"{name}: peak memory"] = Figure(measured(commands[name], root)[1], "MB")
    return {"Checked": Figure(len(subject.files), "files"), **figures}


def _commands(subject: Subject) -> dict[str, list[str]]:
    """The linters run their link rules alone, which is their fastest way to do a part of our job."""
    files, beside = subject.files, subject.root.parent
    rumdl = ["rumdl", "check", "--no-config", "--enable", "MD051,MD057"]
    move = ["move", subject.edited, subject.edited.replace(".md", "-moved.md")]
    return {
        "lychee": lychee(subject.root, files),
        "rumdl, cached": [*rumdl, "--cache-dir", str(beside / "rumdl"), *files],
        "rumdl `--no-cache`": [*rumdl, "--no-cache", *files],
        "mdsmith": ["mdsmith", "check", "-c", _links_only(subject.root), *files],
        "`an verify`, cached": ["an", "verify"],
        "`an verify --no-cache`": ["an", "verify", "--no-cache"],
        "`mdsmith move`": ["mdsmith", *move],
        "`an move`": ["an", *move],
        **({"`an promote`": ["an", "promote", subject.proposal]} if subject.proposal else {}),
        "`an recall`, cached": ["an", "recall", _QUERY],
        "`an site`": ["an", "site"],
    }


def lychee(root: Path, files: list[str]) -> list[str]:
    """Return the command that checks the links of these files offline, whatever settings the project has."""
    settings = root.parent / "lychee.toml"
    settings.touch()
    return ["lychee", "-c", str(settings), "--offline", "--include-fragments", "--no-progress", *files]


def _links_only(root: Path) -> str:
    """mdsmith takes its settings' folder for the project's root, so they go there, outside the commit."""
    path = root / ".mdsmith.yml"
    path.unlink(missing_ok=True)
    subprocess.run(["mdsmith", "init"], cwd=root, capture_output=True, check=True)
    rules = yaml.safe_load(path.read_text())["rules"]
    path.write_text(json.dumps({"rules": {rule: rule == "cross-file-reference-integrity" for rule in rules}}))
    (root / ".git/info/exclude").write_text(path.name)
    return str(path)


def timed(command: list[str], root: Path, stdin: bytes = b"") -> float:
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=root, input=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False
    )
    took = time.perf_counter() - start
    # A checker may report findings, for which lychee exits with 2. A change must succeed.
    allowed = (0,) if command[1] in _WRITING else (0, 2) if command[0] == "lychee" else (0, 1)
    if done.returncode not in allowed:
        raise SystemExit(f"{' '.join(command[:2])} failed: {done.stderr.decode(errors='replace')[-500:]}")
    return took


def measured(command: list[str], root: Path, stdin: bytes = b"") -> tuple[float, float]:
    """Return the seconds and the peak MB of a process and its workers. On Linux a shared page counts once."""
    start, peak, nothing = time.perf_counter(), 0, subprocess.DEVNULL
    process = psutil.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=nothing, stderr=nothing)
    with process.stdin:
        process.stdin.write(stdin)
    while process.poll() is None:
        asked = time.perf_counter()
        with suppress(psutil.Error):
            sizes = [member.memory_full_info() for member in (process, *process.children())]
            peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
        with suppress(psutil.TimeoutExpired):  # To ask costs more as the process grows, and must not slow it.
            process.wait(min(20 * (time.perf_counter() - asked), (asked - start) / 20))
    if process.returncode not in (0, 1) and command[0] == "an":
        raise SystemExit(f"{' '.join(command[:2])} exited with {process.returncode}")
    return time.perf_counter() - start, peak / 1e6
