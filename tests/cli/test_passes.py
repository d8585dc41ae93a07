"""A cached `an verify` skips the files that passed, and must still give the verdict of a fresh one."""

import contextlib
import os
import random
import shutil

import pytest

import agent_notes
from agent_notes.check import runner
from drivers.notes import SETTINGS, decision, record_of, translation_of
from drivers.project import posix_only

FOLDER = ".agents/notes/implemented/feature"
FIRST, MIDDLE, LAST = (f"{FOLDER}/2026-01-01-n{number}.md" for number in ("00", "30", "59"))
TOP = "../../../.."


@pytest.fixture
def clean(project):
    """A committed project of several batches, which depend on each other, the code and git."""
    for number in range(60):
        project.write(f"{FOLDER}/2026-01-01-n{number:02}.md", decision(f"Note {number}"))
    links = ["docs/a.md#setup", "src/app/a.py", "src/lib", "pointer.md#one", "build/out.txt"]
    project.write(FIRST, decision(text=" ".join(f"[a]({TOP}/{link})" for link in links[:3])))
    project.write(MIDDLE, decision(text=f"[a]({TOP}/{links[3]})"))
    project.write(LAST, decision(text=f"[a]({TOP}/{links[4]})"))
    project.write(translation_of(FIRST), decision()).write("docs/a.md", "# Setup\n")
    project.write("src/app/a.py", "").write("src/lib/b.py", "")
    project.write("pages/one.md", "# One\n").write("pages/two.md", "# Two\n")
    (project / "pointer.md").symlink_to("pages/one.md")
    agent_notes.pair(project.root, [FIRST])
    project.commit()
    project.write("build/out.txt", "Not tracked.\n")
    assert project.rules() == []
    return project


def edit_keeping_size_and_time(project):
    before = (project / "docs/a.md").stat()
    project.write("docs/a.md", "# Other\n")
    os.utime(project / "docs/a.md", ns=(before.st_atime_ns, before.st_mtime_ns))


def repoint(project):
    (project / "pointer.md").unlink()
    (project / "pointer.md").symlink_to("pages/two.md")


def ignore_what_was_tracked(project):
    project.git("rm", "-q", "--cached", "src/app/a.py")
    project.write(".git/info/exclude", "a.py\n")


FAULTS = {
    "its own text": lambda project: project.write(FIRST, "No title\n"),
    "a heading that it links to": edit_keeping_size_and_time,
    "a linked file deleted": lambda project: (project / "src/app/a.py").unlink(),
    "a linked folder emptied": lambda project: (project / "src/lib/b.py").unlink(),
    "a linked folder deleted": lambda project: shutil.rmtree(project / "src/app"),
    "a symlink's target": repoint,
    "an ignore rule": lambda project: project.write(".git/info/exclude", "build\n"),
    "git's index": ignore_what_was_tracked,
    "its translation": lambda project: project.write(translation_of(FIRST), decision("Other")),
    "its record": lambda project: project.write(record_of(FIRST), "unknown\n"),
    "a new record": lambda project: project.write(record_of(MIDDLE), "unknown\n"),
    "the settings": lambda project: project.write(SETTINGS, "[notes]\nrequire-translations = true\n"),
}


@posix_only
@pytest.mark.parametrize("fault", FAULTS)
def test_a_pass_ends_with_whatever_it_rested_on(clean, fault):
    FAULTS[fault](clean)
    fresh = clean.violations(cache=False)
    assert fresh
    assert clean.violations() == clean.violations() == fresh


@posix_only
def test_any_series_of_faults_and_repairs_gets_the_fresh_verdict(clean):
    rng = random.Random(28)
    for _ in range(40):
        if rng.random() < 0.4:
            clean.write(".git/info/exclude", "").git("reset", "-q", "--hard")
            clean.git("clean", "-qf", ".agents")
        else:
            with contextlib.suppress(FileNotFoundError, AssertionError):  # It has that fault already.
                rng.choice(list(FAULTS.values()))(clean)
        assert clean.violations() == clean.violations(cache=False)


@posix_only
def test_only_what_may_have_changed_is_checked_again(clean, monkeypatch):
    checked, check_file = [], runner._check_file
    monkeypatch.setattr(runner, "_check_file", lambda *given: checked.append(given[2]) or check_file(*given))
    clean.write(MIDDLE, "No title\n").commit()
    clean.violations()
    checked.clear()
    assert {violation.path for violation in clean.violations()} == {MIDDLE}
    assert checked == [MIDDLE]
    clean.replace(FIRST, "Runs", "Builds").violations()
    assert FIRST in checked
    assert LAST not in checked
