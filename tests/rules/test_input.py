"""A file that cannot be read gets one finding, and the rest is still checked."""

import errno
import os

import pytest

import agent_notes
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, PROPOSED, proposal
from drivers.project import posix_only

DEAD = "[a](gone.md)\n"


def check_one_finding(project, rule):
    project.write("docs/z.md", DEAD + "\n[b](a.md#anything)\n" * os.path.exists(project / "docs/a.md"))
    found = [(it.path, it.rule) for it in project.violations()]
    assert found == [("docs/a.md", rule), ("docs/z.md", "links/missing-file")]


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        ("中文".encode("gbk"), "input/encoding"),
        ("text".encode("utf-16"), "input/encoding"),
        (b"word " * 900_000, "input/too-large"),
        (b"\n" * 150_001, "input/too-large"),
        (b">" * 100_000, "input/too-deep"),
        (b"- " * 51 + b"x", "input/too-deep"),
    ],
    ids=["gbk", "utf-16", "bytes", "lines", "quotes", "lists"],
)
def test_content(project, content, rule):
    check_one_finding(project.write("docs/a.md", content), rule)


@posix_only
@pytest.mark.parametrize(
    ("make", "rule"),
    [
        (lambda path: path.symlink_to("nowhere.md"), "input/broken-symlink"),
        (lambda path: path.symlink_to("a.md"), "input/broken-symlink"),
        (lambda path: path.symlink_to(__file__), "input/outside-root"),
        (lambda path: os.mkfifo(path), "input/special-file"),
    ],
)
def test_kind_of_file(project, make, rule):
    (project / "docs").mkdir()
    make(project / "docs/a.md")
    check_one_finding(project, rule)


def test_no_permission(project, monkeypatch):
    real_open = os.open

    def guarded(path, *rest, **options):  # The superuser ignores modes, so the refusal is staged.
        if str(path).endswith("docs/a.md"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, *rest, **options)

    monkeypatch.setattr(os, "open", guarded)
    check_one_finding(project.write("docs/a.md", ""), "input/unreadable")


@posix_only
def test_a_symlinked_file_is_checked_once_and_a_looping_folder_ends(project):
    project.write("AGENTS.md", DEAD).write("docs/b.md", "")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    (project / "docs/again").symlink_to(".")
    assert [it.path for it in project.violations()] == ["AGENTS.md"]


def test_odd_characters_shift_no_position(project):
    project.write("docs/a.md", "a\x0cb\u2028c\x85d\x01 " + DEAD + "\r" + DEAD)
    assert [(it.line, it.column) for it in project.violations()] == [(1, 14), (3, 5)]


def test_a_link_may_spell_any_depth(project):
    project.write("README.md", f"[a]({'a/' * 5000}b.md) [b]({'../' * 5000}b.md)\n").write("b.md", "")
    assert project.rules() == ["links/missing-file"] * 2
    assert agent_notes.move(project.root, "b.md", "c.md").changed == []


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_bom_is_named_and_left_alone(project, codec):
    data = proposal().encode(codec)
    assert project.write(PROPOSED, data).rules() == ["input/encoding"]
    with refused(project, "UTF-16"):
        agent_notes.promote(project.root, ["cache"])
    assert "UTF-16" in agent_notes.search(project.root, "cache").unread[0]
    assert PROPOSED in project.an("list").stderr


def test_the_limit_of_nesting_is_allowed(project):
    assert project.write("docs/a.md", ">" * 100 + " a\n").rules() == []
    assert project.write("docs/a.md", ">" * 101 + " a\n").rules() == ["input/too-deep"]


@posix_only
def test_notes_in_a_symlinked_class_folder_are_checked_and_can_move(project, tmp_path):
    project.write("shelf/2026-03-01-cache.md", "garbage\n").write("a.py", f"# {PROPOSED}\n")
    (project / PROPOSED).parent.parent.mkdir()
    (project / PROPOSED).parent.symlink_to("../../../shelf")
    assert "format/title" in project.rules()
    agent_notes.promote(project.write(PROPOSED, proposal()).root, ["cache"])
    assert (project.rules(), project.read("a.py")) == ([], f"# {IMPLEMENTED}\n")
    (project / PROPOSED).parent.with_name("testing").symlink_to(tmp_path)
    assert project.rules() == ["tree/outside-root"]
