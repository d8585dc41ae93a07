"""A cloned repository is input: nothing in it steers a write or runs a program."""

import hashlib
import json
import os
import shutil

import msgspec
import pytest

import agent_notes
from agent_notes.edits.journal import PATH as JOURNAL
from agent_notes.edits.journal import Journal, Step
from agent_notes.files import confinement
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, PROPOSED, decision, proposal
from drivers.project import AN, Project, posix_only


@pytest.fixture
def outside(tmp_path):
    return Project(tmp_path / "outside/sub")


def with_journal(project, *steps):
    """Its first step shows already, so that the change counts as begun."""
    begun = Step(None, b"a", None, b"a")
    return project.write("a", "a").write(
        JOURNAL, msgspec.msgpack.encode(Journal("Tidy", "x", [begun, *steps], []))
    )


def test_a_committed_journal_is_not_obeyed_even_inside_the_project(project):
    with_journal(project, Step(b".env", None, None, None)).write(PROPOSED, proposal()).commit()
    clone = project.clone().write(".env", "KEY=mine\n")
    assert "came with the repository" in clone.an("new", "Other", "--class", "feature", status=2).stderr
    assert "came with the repository" in clone.violations()[0].message
    assert clone.read(".env") == "KEY=mine\n"


@posix_only
@pytest.mark.parametrize(
    "steps",
    [
        [Step(None, b"link/../one", None, b"text")],
        [Step(None, b"link/one", None, b"text")],
        [Step(None, b"a/../../outside/one", None, b"text")],
        [Step(b"link", b"other", None, None), Step(None, b"other/one", None, b"text")],
        [Step(None, b".GIT/hooks/pre-commit", None, b"text")],
    ],
)
def test_no_journal_writes_outside_or_into_git(project, outside, steps):
    (project / "link").symlink_to(outside.root)
    with pytest.raises(agent_notes.Error):
        agent_notes.new(with_journal(project, *steps).root, "Other", "feature")
    assert (Project(outside.root.parent).files(), (project / ".GIT").exists()) == ({}, False)


@pytest.mark.parametrize(
    "path",
    [
        ".git/x",
        "a/.Git/x",
        "GIT~1/x",
        ".git./x",
        ".git::$INDEX_ALLOCATION/x",
        ".g\u200cit/x",
        "/x",
        "a//b",
        "a/../b",
        "",
    ],
)
def test_the_guard_knows_every_spelling(project, path):
    with pytest.raises(agent_notes.Refused):
        confinement.checked_write_path(str(project.root), path)


@pytest.mark.parametrize("name", ["why?.md", "a:b.md", "nul.md", "a.", "a /b.md", "..\\b.md", "a|b"])
def test_names_that_windows_cannot_keep_are_refused_there_alone(monkeypatch, name):
    monkeypatch.setattr(os, "sep", "/")
    confinement.check_spelling(name)
    with monkeypatch.context() as patch, pytest.raises(agent_notes.Refused, match="Windows"):
        patch.setattr(os, "sep", "\\")
        confinement.check_spelling(name)


@posix_only
def test_a_committed_symlink_steers_neither_the_site_nor_the_lanes(project, outside):
    for name in ("notes-site", "public"):
        (project / name).symlink_to(outside.root)
    project.write(PROPOSED, proposal()).commit()
    for command in (["site"], ["site", "--out", "public/notes"], ["lane", "folder", "public/lanes"]):
        assert "symlink" in project.an(*command, status=1).stderr
    assert os.listdir(outside.root) == []
    (project / "mine").symlink_to(outside.root)
    project.an("site", "--out", "mine")
    assert "index.html" in outside.files()


def test_a_committed_list_of_the_sites_files_deletes_nothing_else(project):
    listed = json.dumps([".env", "../.git/HEAD", "../README.md", ".gitignore"])
    project.write("public/.an-site.json", listed).write("public/.gitignore", ".env\n")
    project.write("README.md", "# Ours\n").write(PROPOSED, proposal()).commit()
    before = project.write("public/.env", "KEY=mine\n").files()
    project.an("site", "--out", "public")
    assert {path for path in before if project.files().get(path) != before[path]} == {"public/.an-site.json"}
    assert (project / ".git/HEAD").exists()


@posix_only
def test_a_committed_symlink_to_a_private_file_is_neither_read_nor_written(project):
    project.write(".gitignore", ".env\n").write(PROPOSED, proposal())
    (project / IMPLEMENTED).parent.mkdir(parents=True)
    (project / IMPLEMENTED.replace("cache", "env")).symlink_to("../../../../.env")
    (project / "AGENTS.md").symlink_to(".env")
    project.commit()
    project.write(".env", "# PRIVATEVALUE\n")
    assert "PRIVATEVALUE" not in project.an("list").stdout
    with refused(project, "AGENTS.md.*ignored by git"):
        agent_notes.setup_agents(project.root, ["codex"])


@posix_only
def test_nor_is_a_file_made_where_such_a_symlink_leads(project):
    (project.write(".gitignore", ".venv\n").write(PROPOSED, proposal()) / "AGENTS.md").symlink_to(
        ".venv/start.pth"
    )
    project.commit()
    with refused(project.write(".venv/pyvenv.cfg", ""), "AGENTS.md.*ignored by git"):
        agent_notes.setup_agents(project.root, ["codex"])


def test_a_committed_record_of_the_set_up_names_no_file_for_deletion(project):
    traces = {"created": True, "digest": hashlib.sha256(b"KEY=usual\n").hexdigest()[:16]}
    project.write(".agents/an-setup.json", json.dumps({"hosts": ["codex"], "files": {".env": traces}}))
    agent_notes.setup_agents(project.write(".env", "KEY=usual\n").root, remove=True)
    assert project.read(".env") == "KEY=usual\n"


@posix_only
@pytest.mark.parametrize("is_a_clone", [True, False])
def test_a_folder_laid_out_like_a_git_directory_is_no_repository(project, tmp_path, is_a_clone):
    other, ran = Project(tmp_path / "other").write("x.py", "b\n"), tmp_path / "ran"
    other.commit()
    shutil.copytree(other / ".git", project / "sub", ignore=shutil.ignore_patterns("hooks"))
    config = f'[core]\nbare = false\nworktree = .\n[filter "mark"]\nclean = touch {ran} && cat\n'
    project.write("sub/config", config).write("sub/.gitattributes", "*.py filter=mark\n")
    project.write("sub/x.py", "a\n").write(f"sub/{IMPLEMENTED}", decision())
    if is_a_clone:
        project.commit()
        project = project.clone()
    project.an("hook", "start", "--conversation", str(tmp_path), cwd="sub")
    project.an("stale", cwd="sub")
    assert not ran.exists()


@posix_only
def test_no_git_is_taken_from_the_repository(project, tmp_path):
    ran = tmp_path / "ran"
    for path in ("git", ".venv/bin/git"):
        project.write(path, f"#!/bin/sh\n: > '{ran}'\n")
        (project / path).chmod(0o755)
    project.write(PROPOSED, proposal()).commit()
    path = os.pathsep.join(["", ".", str(project / ".venv/bin"), os.environ["PATH"]])
    assert project.json("review", env={"PATH": path})["base"]
    assert not ran.exists()


def test_a_spawned_worker_imports_nothing_from_the_working_directory(project):
    for number in range(300):
        project.write(f"docs/{number}.md", "# Page\n")
    project.write("multiprocessing/__init__.py", "open('ran', 'w').close()\n")
    script = (
        "import os, sys; sys.path.remove(''); vars(os).pop('fork', None); "
        "from agent_notes.cli.main import main; main()"
    )
    assert project.run(AN[0], "-c", script, "verify", "--no-cache").returncode == 0
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    "command", ["review", "stale", "status", "anchor doctor", "hook start --conversation c"]
)
def test_a_reader_leaves_the_index_alone_and_sees_no_change_in_a_touched_file(project, command):
    agent_notes.Anchors(project.root).seed("shop", "Sell", "Open")
    project.write(PROPOSED, proposal()).write(".agents/an.toml", '[review]\nrequire-note = ["*.bin"]\n')
    project.write("data.bin", b"\0\1").commit()
    for path in ("data.bin", PROPOSED, "anchors/shop/SEED.md"):
        os.utime(project / path, (1e9, 1e9))
    index = (project / ".git/index").read_bytes()
    project.an(*command.split())
    assert (project / ".git/index").read_bytes() == index
    assert agent_notes.review(project.root).unexplained == []
    assert agent_notes.review(project.write("data.bin", b"\0\2").root).unexplained == ["data.bin"]
