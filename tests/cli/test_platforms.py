"""What other systems do differently, as far as it can be staged on any of them."""

import ntpath
import os
import unicodedata

import pytest
from pygls.uris import to_fs_path

import agent_notes
from agent_notes.base import paths
from drivers.notes import (
    ARCHIVED,
    IMPLEMENTED,
    PROPOSED,
    chinese_proposal,
    decision,
    proposal,
    translation_of,
)
from drivers.project import AN, Project

C_LOCALE = {"LC_ALL": "C", "LANG": "C", "PYTHONCOERCECLOCALE": "0"}


def test_a_c_locale_changes_nothing(project):
    project.write("docs/设计.md", "[a](设计.md) [b](没有.md)\n")
    expected = project.an("verify", status=1).stdout
    assert expected.startswith("docs/设计.md:1:16: links/missing-file `没有.md`")
    assert project.an("verify", status=1, env=C_LOCALE).stdout == expected
    [path] = project.json("new", "缓存", "--class", "feature", env=C_LOCALE)["created"]
    assert project.read(path).startswith("# Agent Note: 缓存\n")


@pytest.mark.parametrize("command", ["verify", "status", "stale", "review", "fix"])
def test_a_system_whose_paths_are_ascii_gives_the_same_answer_cold_and_cached(project, command):
    project.write(IMPLEMENTED, decision(text="See [the café](../../../../café/menü.md) and `pack_entry`."))
    project.write("src/pack.py", "def pack_entry(): ...\n").commit()
    project.write("src/pack.py", "size = 3\n").write("src/设计.py", "name = 'é'\n")
    runs = [project.run(*AN, command, env=env) for env in [C_LOCALE | {"PYTHONUTF8": "0"}] * 2 + [{}]]
    assert len({(done.returncode, done.stdout, done.stderr) for done in runs}) == 1, runs


def test_a_checkout_with_autocrlf_verifies_and_changes_clean(project, tmp_path):
    project.write(IMPLEMENTED, decision())
    agent_notes.archive(project.root, ["cache"])
    other = PROPOSED.replace("cache", "other")
    project.write(other, proposal()).write(translation_of(other), chinese_proposal())
    agent_notes.pair(project.root, [other])
    project.commit()
    project.git("clone", "-c", "core.autocrlf=true", ".", tmp_path / "windows")
    windows = Project(tmp_path / "windows")
    assert ("\r\n" in windows.read(ARCHIVED), windows.rules()) == (True, [])
    agent_notes.promote(windows.root, ["other"])
    agent_notes.archive(windows.root, ["other"])
    windows.commit()
    project.git("pull", windows.root)
    assert (windows.rules(), project.rules()) == ([], [])


def test_a_name_in_another_case_or_form_is_dead_everywhere_and_is_named(project):
    decomposed = unicodedata.normalize("NFD", "café.md")
    project.write(f"docs/{decomposed}", "").write("docs/a.md", "")
    project.write("docs/b.md", f"[a]({decomposed}) [b](A.md) [c](café.md)\n")
    first, second = project.violations()
    assert ("`a.md`?" in first.message, f"`{decomposed}`?" in second.message) == (True, True)


def test_a_move_may_change_only_the_letter_case(project):
    project.write("docs/guide.md", "").write("README.md", "[a](docs/guide.md)\n")
    agent_notes.move(project.root, "docs/guide.md", "docs/Guide.md")
    assert (os.listdir(project / "docs"), project.rules()) == (["Guide.md"], [])


@pytest.mark.parametrize(
    ("given", "path"),
    [
        (r"docs\a.md", "docs/a.md"),
        (r"c:\Repo\docs\a.md", "docs/a.md"),
        ("C:/Repo", ""),
        (to_fs_path("file:///c%3A/Repo/docs/a%20b.md"), "docs/a b.md"),
        (to_fs_path("file:///C:/Repo/a.md"), "a.md"),
        (r"..\a.md", "../a.md"),
    ],
)
def test_windows_paths(monkeypatch, given, path):
    with monkeypatch.context() as patch:
        patch.setattr(os, "path", ntpath)
        patch.setattr(os, "sep", "\\")
        found, other_drive = paths.from_root(r"C:\Repo", given), paths.from_root(r"C:\Repo", r"D:\a.md")
    assert (found, paths.leaves_root(other_drive)) == (path, True)


def test_workers_change_no_verdict_and_are_not_needed(project):
    for number in range(300):
        project.write(
            f"docs/{number}.md", f"# Page\n\n[a]({number + 1}.md#page) [b]({number // 2}.md#gone)\n"
        )
    script = "import os; vars(os).pop('fork', None); from agent_notes.cli.main import main; main()"
    without_fork = project.run(AN[0], "-c", script, "verify")
    assert len(without_fork.stdout.splitlines()) == 301
    assert project.an("verify", "--no-cache", status=1).stdout == without_fork.stdout
