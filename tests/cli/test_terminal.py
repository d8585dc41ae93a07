"""What a person at a terminal sees, and where their own files go by default."""

import contextlib
import os
import re
import subprocess
import sys

import pytest

from drivers.notes import IMPLEMENTED, PROPOSED, decision, proposal
from drivers.project import posix_only


def on_a_terminal(steps):
    """What stderr shows while `steps` report their progress."""
    script = f"""
import time
from agent_notes.base.steps import Advance, Wait
from agent_notes.cli import output
with output.progress() as show:
    {steps}
"""
    screen, terminal = os.openpty()
    subprocess.run([sys.executable, "-c", script], stderr=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown, contextlib.suppress(OSError):
        return shown.read(10_000).decode()
    return ""


@posix_only
@pytest.mark.parametrize(
    ("steps", "line"),
    [
        ("show(Wait('Asking', 1, 2))", "Asking: 1 of 2"),
        ("time.sleep(0.6); show(Advance('Reading', 0, 5000))", "Reading: 0 of 5,000"),
        ("time.sleep(0.6); show(Advance('Reading', 1200, 5000))", "Reading: 1,200 of 5,000"),
    ],
)
def test_slow_work_shows_one_line_and_then_clears_it(steps, line):
    assert on_a_terminal(steps) == f"\r{line}\r{' ' * len(line)}\r"


@posix_only
@pytest.mark.parametrize("steps", ["pass", "show(Advance('Reading', 0, 5000))"])
def test_quick_work_shows_nothing(steps):
    assert on_a_terminal(steps) == ""


@pytest.mark.skipif(sys.platform != "linux", reason="names the folders of Linux")
@pytest.mark.parametrize("variable", ["", "inside-the-clone"])
def test_the_cache_and_the_lanes_binding_are_in_the_home_folder(project, tmp_path, variable):
    home = tmp_path / "home"
    env = {"HOME": str(home), "XDG_CACHE_HOME": variable, "XDG_STATE_HOME": variable}
    project.write(IMPLEMENTED, decision()).an("verify", env=env)
    project.an("lane", "folder", "notes", env=env)
    assert list(home.glob(".cache/agent-notes/*.facts")) and list(
        home.glob(".local/state/agent-notes/lanes/*")
    )
    assert not (project / "inside-the-clone").exists()


def test_the_overview_shows_the_most_overdue_proposals(project):
    for month in range(1, 7):
        project.write(PROPOSED.replace("03-01-cache", f"0{month}-01-idea"), proposal(f"Idea {month}"))
    shown = project.an("status").stdout
    assert "Open proposals (the 4 most overdue of 6)" in shown
    assert re.findall(r"days  Idea (\d)", shown) == ["1", "2", "3", "4"]
