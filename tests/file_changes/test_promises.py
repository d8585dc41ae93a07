"""No change loses an author's words, or adds an error. What it cannot repair, it lists."""

import os
import re
import subprocess

import pytest

import agent_notes
from agent_notes.check.consequences import check_change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from drivers.checks import refused
from drivers.notes import ARCHIVED, IMPLEMENTED, PROPOSED, REJECTED, SETTINGS, decision, proposal
from drivers.project import AN, posix_only


def test_a_write_that_drops_a_word_is_refused_unless_it_announces_it(project):
    draft = Draft(Snapshot.open(str(project.write("a.md", "One two 中文\n").root), cache=False))
    draft.write("a.md", "中\n\n**two**, one 文\n".encode())
    with pytest.raises(agent_notes.Refused, match=r"lose words from a\.md, such as `文`"):
        draft.write("a.md", "one two 中\n".encode())
    draft.write("a.md", "one 中文\n".encode(), replacing="two")


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        ("**Status:** proposed", None),
        ("- **Status**: `proposed`", None),
        ("Status: proposed (waiting on [the vendor](#risks))", "(waiting on [the vendor](#risks))"),
        ("Status: in review with legal", "in review with legal"),
        ("Status: propsed — after the audit", "after the audit"),
        ("Status: rejected — too costly, for now", "too costly, for now"),
    ],
)
def test_a_transition_leaves_one_status_and_all_the_lines_other_words(project, line, remark):
    agent_notes.promote(project.write(PROPOSED, proposal().replace("Status: proposed", line)).root, ["cache"])
    header = project.read(IMPLEMENTED).partition("\n\n## ")[0].split("\n\n")[1:]
    assert (header, project.errors()) == (list(filter(None, ["Status: implemented", remark])), [])


def test_a_status_that_is_said_again_changes_everywhere(project):
    text = proposal().replace("## Problem", "| Status | proposed |\n|---|---|\n\n## Problem")
    project.write(SETTINGS, "notes.front-matter = true\n")
    agent_notes.reject(
        project.write(PROPOSED, f"---\nstatus: proposed\n---\n{text}").root, "cache", "List<T>"
    )
    assert "proposed" not in project.read(REJECTED)
    assert "Status: rejected — List\\<T>\n" in project.read(REJECTED)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/a.md", '<video poster="i.png"><source srcset="other.png 1x, i.png 2x"></video>'),
        ("docs/a.mdx", "![a](i.png)"),
        ("docs/a.markdown", "[a]: i.png"),
    ],
)
def test_links_that_are_repaired(project, path, text):
    outcome = agent_notes.move(
        project.write("docs/i.png", "").write(path, text).root, "docs/i.png", "docs/img/i.png"
    )
    assert (project.read(path), outcome.review) == (text.replace("i.png", "img/i.png"), [])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/a.html", '<a href="b.md">'),
        ("docs/a.mdx", "import B from './b.md'"),
        ("docs/a.md", '{{< ref "b.md" >}}'),
        ("docs/a.md", "See [[b|the page]]."),
        ("docs/deep/a.rst", ".. include:: ../b.md"),
        ("mkdocs.yml", "nav:\n  - b.md"),
        ("Makefile", "lint docs/b.md"),
        ("notes.md", "[b](docs/b.md)".encode("utf-16")),
    ],
)
def test_any_other_form_of_link_is_listed(project, path, text):
    project.write("docs/b.md", "").write(path, text).write("other/b.txt", "b.mdx, ab.md, docs/z.md, x/b.md")
    outcome = agent_notes.move(project.root, "docs/b.md", "docs/z.md")
    assert (outcome.changed, {found.path for found in outcome.review}) == ([], {path})


def test_a_moved_files_own_references_are_listed(project):
    project.write("site/a.html", '<img src="i.png"> <a href="gone.html">').write("site/i.png", "")
    [found] = agent_notes.move(project.root, "site/a.html", "a.html").review
    assert "`i.png` is `site/i.png`" in found.message


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", f"git show v1.0:{PROPOSED}\n"),
        ("a.py", f"# See HEAD~2:{PROPOSED}\n"),
        ("a.sh", f"git mv {PROPOSED} elsewhere\n"),
        ("a.txt", f"{PROPOSED} -> {IMPLEMENTED}\n"),
        ("a.txt", f"It was formerly at `{PROPOSED}`.\n"),
        ("a.txt", f"R100\t{PROPOSED}\tb.md\n"),
        ("fix.patch", f"-# see {PROPOSED}\n"),
        ("docs/a.md", f"```diff\n-see {PROPOSED}\n```\n"),
    ],
)
def test_a_path_that_names_the_past_is_listed_and_stays(project, path, text):
    project.write(SETTINGS, f'refs.include = ["{path}"]\n').write(PROPOSED, proposal()).write(path, text)
    review = agent_notes.promote(project.root, ["cache"]).review
    assert (path in {found.path for found in review}, project.errors()) == (True, [])
    assert agent_notes.fix(project.root).changed == []
    assert project.read(path) == text


def test_a_note_keeps_its_links_in_an_unsealed_archive(project):
    project.write(SETTINGS, "notes.sealed = false\n").write(IMPLEMENTED.replace("cache", "other"), decision())
    agent_notes.archive(project.write(IMPLEMENTED, decision(text="[a](2026-03-01-other.md)")).root, ["cache"])
    assert "[a](../../implemented/feature/2026-03-01-other.md)" in project.read(ARCHIVED)


def test_a_move_to_where_git_ignores_it_would_kill_its_links(project):
    project.write(".gitignore", "build/\n").write("a.md", "").write("README.md", "[a](a.md)\n").commit()
    with refused(project, "README.md:1: links/missing-file"):
        agent_notes.move(project.root, "a.md", "build/a.md")


@posix_only
def test_a_move_that_would_break_a_checked_symlink_is_refused(project):
    (project.write("AGENTS.md", "") / "CLAUDE.md").symlink_to("AGENTS.md")
    with refused(project, "CLAUDE.md"):
        agent_notes.move(project.root, "AGENTS.md", "docs/agents.md")


@posix_only
def test_so_is_a_deletion(project):
    (project.write(PROPOSED, proposal()) / "AGENTS.md").symlink_to(PROPOSED)
    with refused(project, "AGENTS.md:1: input/broken-symlink"):
        agent_notes.delete(project.root, "cache")


def test_any_plan_that_kills_a_linked_heading_is_refused(project):
    project.write("docs/a.md", "# One\n").write("README.md", "[a](docs/a.md#one)\n")
    draft = Draft(Snapshot.open(str(project.root), cache=False))
    draft.write("docs/a.md", b"# One more\n")
    with pytest.raises(agent_notes.Refused, match=r"README\.md:1: links/missing-anchor"):
        check_change(draft.base, draft.finish("Retitle"), may_add_errors=False)


def test_links_follow_a_title_that_fix_mends(project):
    project.write(PROPOSED, re.sub("# .*", "# agent note - a", proposal(), count=1))
    agent_notes.fix(project.write("README.md", f"[a]({PROPOSED}#agent-note---a)\n").root)
    assert (project.read("README.md"), project.rules()) == (f"[a]({PROPOSED}#agent-note-a)\n", [])


def test_a_linked_folder_outlives_its_last_file(project):
    project.write("docs/only/a.md", "").write("docs/other/b.md", "").write("README.md", "[a](docs/only/)\n")
    project.commit()
    for path in ("docs/only/a.md", "docs/other/b.md"):
        agent_notes.move(project.root, path, path[-4:])
    assert [path for path in project.files() if path.startswith("docs/")] == ["docs/only/.gitkeep"]
    (project / "docs/only/.gitkeep").unlink()
    assert project.rules() == ["links/missing-file"]


def test_a_file_does_not_leave_the_repository_in_silence(project):
    commit = project.write(".gitignore", "build/\n").write("a.md", "").commit()
    assert (
        "git ignores build/a.md"
        in agent_notes.move(project.root, "a.md", "build/a.md", dry_run=True).cautions[0]
    )
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
    with refused(project, "submodule lib"):
        agent_notes.move(project.root, "a.md", "lib/a.md")


def test_projects_in_one_repository_keep_to_their_own_notes(project):
    cited = f"# {PROPOSED}\n"
    project.write(PROPOSED, proposal()).write(f"pkg/{PROPOSED}", proposal()).write("pkg/a.py", cited)
    project.write("docs/top.md", f"[a](../pkg/{PROPOSED})\n").commit()
    agent_notes.promote(project.root, [PROPOSED])
    assert project.read("pkg/a.py") == cited
    assert "docs/top.md" in agent_notes.promote(project / "pkg", ["cache"]).advice[0]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("site/a.html", '<img src="../docs/old%20dir/a.md">'),
        ("mkdocs.yml", "nav:\n  - old dir/a.md\n"),
        ("a.py", r'"docs\\old dir\\a.md"'),
    ],
)
def test_a_path_is_listed_however_it_is_spelled(project, path, text):
    project.write("docs/old dir/a.md", "").write(path, text).commit()
    assert [found.path for found in agent_notes.move(project.root, "docs/old dir", "docs/new").review] == [
        path
    ]


def test_a_page_that_becomes_a_note_has_its_own_errors_listed(project):
    outcome = agent_notes.move(project.write("docs/a.md", "# Cache\n").root, "docs/a.md", PROPOSED)
    assert {found.rule for found in outcome.review} == {found.rule for found in project.errors()} != set()


def test_what_cannot_be_taken_back_is_named(project):
    agent_notes.new(project.root, "Empty", "feature", lifecycle="implemented")
    assert "Problem, Decision" in agent_notes.archive(project.root, ["empty"]).advice[0]
    project.write(PROPOSED, proposal()).commit()
    assert agent_notes.delete(project.root, "cache", dry_run=True).cautions == []
    project.write(PROPOSED, proposal("Edited since"))
    assert "no way back" in agent_notes.delete(project.root, "cache", yes=True).advice[0]


@posix_only
@pytest.mark.parametrize(("answer", "status"), [(b"n\n", 1), (b"y\n", 0)])
def test_on_a_terminal_it_asks_first(project, answer, status):
    project.write(PROPOSED, proposal())
    ours, terminal = os.openpty()
    os.write(ours, answer)
    done = subprocess.run(
        [*AN, "delete", "cache"], cwd=project.root, stdin=terminal, stderr=terminal, timeout=60
    )
    assert b"git has never seen" in os.read(ours, 4000)
    assert (done.returncode, (project / PROPOSED).exists()) == (status, bool(status))


def test_users_text_starts_no_line_that_a_runner_obeys(project):
    lanes = ("--session", "session-0001", "--dir", "lanes")
    project.an("lane", "add", "L1", "a\n::error::boom", *lanes)
    assert not re.search(r"^\s*::", project.an("lane", "list", *lanes).stdout, re.MULTILINE)
