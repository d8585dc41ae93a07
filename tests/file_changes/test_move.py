import os

import pytest

import agent_notes
from drivers.checks import check_change, refused
from drivers.notes import IMPLEMENTED, decision


def moving(source, destination):
    return lambda root: agent_notes.move(root, source, destination)


def test_each_link_keeps_its_spelling():
    check_change(
        """
        === README.md
        [a](docs/旧.md) [b](./docs/旧.md#x "t") [c](<docs/旧.md>) [d](/docs/旧.md?plain=1)
        [e](docs/%E6%97%A7.md) <a href='docs/旧.md'>f</a> `[g](docs/旧.md)`

        [h]: docs/旧.md
        === docs/旧.md
        [up](../README.md) [self](#x) ![gone](gone.png)
        === docs/旧.zh.md
        [English](旧.md)
        """,
        moving("docs/旧.md", "a/b/新 页.md"),
        """
        === README.md
        [a](a/b/新%20页.md) [b](./a/b/新%20页.md#x "t") [c](<a/b/新 页.md>) [d](/a/b/新%20页.md?plain=1)
        [e](a/b/%E6%96%B0%20%E9%A1%B5.md) <a href='a/b/新 页.md'>f</a> `[g](docs/旧.md)`

        [h]: a/b/新%20页.md
        === a/b/新 页.md
        [up](../../README.md) [self](#x) ![gone](../../docs/gone.png)
        === a/b/新 页.zh.md
        [English](新%20页.md)
        """,
    )


def test_a_folder_moves_whole_and_other_mentions_are_left_for_review():
    outcome = check_change(
        """
        === README.md
        [a](docs/old/) ![b](docs/old/b.svg)
        === Makefile
        lint docs/old
        === docs/old/a.md
        [b](b.svg) [up](../../README.md)
        === docs/old/b.svg
        """,
        moving("docs/old", "guide"),
        """
        === README.md
        [a](guide/) ![b](guide/b.svg)
        === Makefile
        lint docs/old
        === guide/a.md
        [b](b.svg) [up](../README.md)
        === guide/b.svg
        """,
    )
    assert [(it.path, it.line) for it in outcome.review] == [("Makefile", 1)]
    assert agent_notes.explain(outcome.review[0].rule)


def test_mixed_line_endings_a_missing_last_one_and_the_mode_survive(project):
    project.write("a.md", "").write("README.md", b"[a](a.md)\r\n\r[a](a.md)\n\n\t[a](a.md)\n\n[a](a.md)")
    (project / "README.md").chmod(0o750)
    mode = (project / "README.md").stat().st_mode
    agent_notes.move(project.root, "a.md", "b.md")
    assert project.files()["README.md"] == b"[a](b.md)\r\n\r[a](b.md)\n\n\t[a](a.md)\n\n[a](b.md)"
    assert (project / "README.md").stat().st_mode == mode


@pytest.mark.parametrize(
    ("source", "destination", "reason"),
    [
        ("a.md", "docs/b.md", "already exists"),
        ("a.md", "../a.md", "not inside"),
        ("a.md", ".git/a.md", "git's own"),
        ("a.md", "docs/b.md/a.md", "not a folder"),
        ("a.md", ".agents/notes/proposed/a.md", "no place for a note"),
        ("docs", "docs/inner", "into itself"),
        ("gone.md", "c.md", "does not exist"),
    ],
)
def test_refusals(project, source, destination, reason):
    with refused(project.write("a.md", "").write("docs/b.md", ""), reason):
        agent_notes.move(project.root, source, destination)


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks")
def test_a_symlink_stays_one_and_leads_no_write_out_of_the_root(project, tmp_path):
    project.write("a.md", "").write("AGENTS.md", "[a](a.md)\n")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    agent_notes.move(project.root, "a.md", "b.md")
    assert ((project / "CLAUDE.md").is_symlink(), project.read("CLAUDE.md")) == (True, "[a](b.md)\n")
    (tmp_path / "outside").mkdir()
    (project / "door").symlink_to(tmp_path / "outside")
    with refused(project, "not inside"):
        agent_notes.move(project.root, "b.md", "door/b.md")


@pytest.mark.parametrize(
    ("source", "destination", "moved"),
    [
        ("cache", "keys", IMPLEMENTED.replace("cache", "keys")),
        ("cache", "old", "docs/old/2026-03-01-cache.md"),
        ("a.md", "b.md", "docs/b.md"),
        ("../README.md", "b.md", "docs/b.md"),
        ("src", "lib", None),
    ],
)
def test_a_short_name_means_the_same_in_the_shell_and_the_api(project, source, destination, moved):
    for path in ("README.md", "docs/a.md", "docs/old/a.md", "src/a.py"):
        project.write(path, "# A\n")
    project.write(IMPLEMENTED, decision()).write(IMPLEMENTED.replace("cache", "src"), decision())
    arguments = ("move", source, destination, "--dry-run")
    if moved is None:  # The root has that name, so it is taken for no note's.
        assert "docs/src does not exist" in project.an(*arguments, cwd="docs", status=1).stderr
    else:
        assert [it["to"] for it in project.json(*arguments, cwd="docs")["moved"]] == [moved]
        done = agent_notes.move(project.root, source, destination, start="docs")
        assert [it.destination for it in done.moved] == [moved]


def test_a_note_does_not_leave_the_notes_unremarked(project):
    project.write(IMPLEMENTED, decision())
    assert "destination is empty" in project.an("move", "cache", "", status=2).stderr
    assert agent_notes.move(project.root, "cache", "store", dry_run=True).advice == []
    assert "takes 1 note out of" in agent_notes.move(project.root, IMPLEMENTED, "cache.md").advice[0]
