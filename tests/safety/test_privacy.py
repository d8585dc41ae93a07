"""What git ignores, what a note hides, and what a user types in confidence all stay where they are."""

import datetime
import os
import sys
from pathlib import Path

import click
import pytest

import agent_notes
from agent_notes.agent import hooks
from agent_notes.agent.contexts import Context
from agent_notes.agent.conversations import Conversation
from agent_notes.cli import main
from agent_notes.files import cache
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, PROPOSED, decision, proposal, translation_of
from drivers.project import Project, posix_only

SECRET = "privatevalue"
OTHER = IMPLEMENTED.replace("cache", "other")


def leaks(files):
    return [path for path, data in files.items() if SECRET.encode() in data.lower() or SECRET in path]


def site(project):
    project.an("site", "--out", "public")
    return Project(project / "public").files()


def test_the_site_leaves_out_ignored_notes_and_takes_back_what_it_published(project):
    private = IMPLEMENTED.replace("cache", SECRET)
    project.write(IMPLEMENTED, decision()).write(translation_of(IMPLEMENTED), decision(SECRET))
    project.write(
        private,
        decision(SECRET).replace("## Problem", "> Supersedes [it](2026-03-01-cache.md).\n\n## Problem"),
    )
    project.git("init", "-q")
    assert leaks(site(project))
    project.write(".gitignore", f"*-{SECRET}.md\n*.zh.md\n")
    assert leaks(site(project)) == []
    assert "Left out 2 files" in project.an("site").stderr


@pytest.mark.parametrize(
    "hidden",
    [
        "Shown. <!-- {} --> Too.",
        "Shown.\n\n<!--\n\n**Acme.** {}\n\n-->",
        "- Shown.\n\n  > <!-- a\n  > {} -->",
        "Shown ` alone <!-- {} -->",
        "<div>Shown.<!-- open\n\n{}\n\n--></div>",
        "Shown.\n\n[//]: # ({})",
        "Shown.\n\n[//]: # (first\n{})",
        "- Shown.\n- [//]: #\n  '{}'",
        'Shown [here][a].\n\n[a]: https://example.com\n[note]: x "{}"',
        "Shown. <?{0}?> <!X {0}>",
        "Shown.\n\n<!-- [{0}](../../../../{0}.py)",
    ],
)
def test_no_part_of_the_site_holds_a_comment(project, hidden):
    text = hidden.format(SECRET)
    note = decision(f"Cache <!-- {SECRET} -->", f"`<!-- quoted -->`\n\n{text}", text)
    project.write(IMPLEMENTED, f"---\n# {SECRET}\nowner: me\n---\n{note}").write(f"{SECRET}.py", "")
    files = site(project)
    assert leaks(files) == []
    page = files["notes/2026-03-01-cache.html"].decode()
    assert ("Shown" in page, "&lt;!-- quoted --&gt;" in page) == (True, True)


def test_the_search_data_has_no_term_of_the_front_matter(project):
    bare = site(project.write(IMPLEMENTED, f"---\nowner: me\n---\n{decision()}"))
    assert site(project.replace(IMPLEMENTED, "owner: me", f"owner: {SECRET}")) == bare


@posix_only
def test_a_symlinked_note_is_published_only_if_its_target_is_a_shared_page(project):
    project.write(".gitignore", "mine.md\n").write("mine.md", decision(SECRET)).write("keys.txt", SECRET)
    project.write("docs/page.md", decision("Shared")).write(PROPOSED, proposal()).commit()
    project.git("config", "example.token", SECRET)
    (project / IMPLEMENTED).parent.mkdir(parents=True)
    for number, target in enumerate(["docs/page.md", "mine.md", "keys.txt", ".git/config"]):
        (project / IMPLEMENTED.replace("cache", f"n{number}")).symlink_to(f"../../../../{target}")
    files = site(project)
    assert (leaks(files), b"Shared" in files["notes/2026-03-01-n0.html"]) == ([], True)


@pytest.mark.parametrize(
    "change",
    [
        lambda root: agent_notes.promote(root, ["cache"]),
        lambda root: agent_notes.reclassify(root, "cache", "process"),
        lambda root: agent_notes.move(root, "tools", "scripts"),
        lambda root: agent_notes.supersede(root, "other", "cache"),
        lambda root: agent_notes.import_records(root, "docs/adr"),
    ],
)
def test_no_change_takes_an_ignored_file_out_of_the_reach_of_its_rule(project, change):
    project.write(".gitignore", f"/{PROPOSED}\n/tools/token\n/docs/adr\n").write("tools/run.sh", "")
    project.write(OTHER, decision("Other", "See [this](gone.md).")).commit()
    project.write(PROPOSED, proposal(SECRET)).write("tools/token", SECRET)
    project.write("docs/adr/0001-a.md", f"# 1. {SECRET}\n\n## Status\n\nAccepted\n\n## Decision\n\nDo.\n")
    with pytest.raises(agent_notes.Error):
        change(project.root)
    assert leaks(project.staged_by_add_all()) == []


def test_nor_does_the_rule_move_away_from_the_file(project):
    project.write("tools/.gitignore", "token\n").write("tools/token", SECRET).commit()
    with refused(project, "no longer ignore tools/token"):
        agent_notes.move(project.root, "tools/.gitignore", "docs/old-rules")


def test_notes_in_a_submodule_are_held_to_its_own_rules_and_history(empty, tmp_path):
    inner = IMPLEMENTED.removeprefix(".agents/notes/")
    Project(tmp_path / "notes").write(inner, decision()).write(".gitignore", "*-other.md\n").commit()
    empty.commit()
    empty.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "notes", ".agents/notes")
    assert leaks(site(empty.write(OTHER, decision(SECRET)))) == []
    with refused(empty, "git ignores"):
        agent_notes.move(empty.root, "other", "public-now")
    assert agent_notes.delete(empty.root, "cache").deleted == [IMPLEMENTED]


def test_a_file_may_move_where_it_is_ignored_too(project):
    project.write(".gitignore", "*.pyc\n").write("tools/.gitignore", "token\n").commit()
    agent_notes.move(
        project.write("tools/a.pyc", SECRET).write("tools/token", SECRET).root, "tools", "lib/tools"
    )
    assert (project.read("lib/tools/token"), leaks(project.staged_by_add_all())) == (SECRET, [])


def test_the_doctor_leaves_a_project_whose_ignored_file_would_show_and_archives_the_others(project):
    anchors = agent_notes.Anchors(project.root)
    for name in ("crawl", "shop"):
        anchors.seed(name, "Goal", "Next")
    project.write(".gitignore", "/anchors/crawl/token\n").commit("2020-01-01T12:00")
    project.write("anchors/crawl/token", SECRET)
    assert "git ignores anchors/crawl/token" in project.an("anchor", "doctor", "--execute").stdout
    assert ((project / "anchors/crawl").exists(), (project / "anchors/shop").exists()) == (True, False)
    assert leaks(project.staged_by_add_all()) == []


def test_no_index_log_or_baseline_gets_the_words_of_an_ignored_file(project):
    project.write(".gitignore", "/anchors/mine\n/anchors/shop/tasks/*\nplan.md\n/.agents/notes\n").commit()
    anchors, work = agent_notes.Anchors(project.root), agent_notes.Work(project.root)
    anchors.seed("mine", SECRET, "Next")
    anchors.seed("shop", "Sell", "Open")
    anchors.promote("shop")
    project.write("anchors/shop/tasks/till.md", f"# Till\n\n## Key decisions\n\n- {SECRET}\n")
    with refused(project, "git ignores anchors/shop/tasks/till.md"):
        anchors.done("shop", "till", yes=True)
    work.create("Item")
    item = Path(project.one(".agentprotocol/open/*/build.md")).parent.as_posix()
    project.write(f"{item}/plan.md", f"---\ntitle: {SECRET}\n---\n\n## Summary\n\n{SECRET}\n")
    work.set_status("item", "ready")
    agent_notes.fix(project.root)
    with refused(project.write(IMPLEMENTED, decision(text=f"[a]({SECRET}.md)")), "an-baseline.json"):
        agent_notes.adopt(project.root)
    assert leaks(project.staged_by_add_all()) == []


def test_a_skill_comes_without_what_git_ignores_in_it(project, tmp_path):
    source = Project(tmp_path / "skills").write("deploy/SKILL.md", "# Deploy\n").write(".gitignore", ".env\n")
    source.write("deploy/.env", SECRET).commit()
    assert agent_notes.add_skills(project.root, source.root).created == [".agents/skills/deploy/SKILL.md"]
    project.write(".gitignore", "/mine\n").write("mine/SKILL.md", SECRET).commit()
    with refused(project, "git ignores mine/SKILL.md"):
        agent_notes.add_skills(project.root, project / "mine")


@pytest.mark.parametrize("service", ["github", "gitlab", "none"])
@pytest.mark.parametrize(
    "source",
    [
        "https://bot:{}@example.com/an.git@v1",
        "git+https://{}@example.com/an.git",
        "https://bot:a/{}@example.com/an.git",
        "ssh://git:{}@example.com/an.git",
        "https://example.com/an.whl?token={}",
        "https://example.com/an.git#token={}",
        "https://bot:123/{}@example.com/an.git",
        "oauth2:{}@example.com:team/an.git",
    ],
)
def test_a_job_holds_no_token(project, service, source):
    done = agent_notes.ci_setup(project.root, ci=service, source=source.format(SECRET))
    assert (leaks(project.files()), SECRET in repr(done), "AN_SOURCE" in done.advice[0]) == ([], False, True)


@pytest.mark.parametrize("source", ["ssh://git@example.com/an.git@v1", "https://example.com:8443/an.git@v1"])
def test_an_address_without_a_token_is_written_whole(project, source):
    agent_notes.ci_setup(project.root, ci="github", source=source)
    assert f"git+{source}" in project.read(".github/workflows/agent-notes.yml")


def test_hooks_keep_no_file_and_drop_old_conversations(project, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    kept = (
        Project(cache.folder()).write("1.conversation", "A copy.").write("2.hooks", "").write("3.hooks", "")
    )
    os.utime(kept / "2.hooks", (1e9, 1e9))
    project.write(IMPLEMENTED, decision()).commit()
    project.write(".env", SECRET * 1000).write("README.md", "[a](gone.md)\n")
    hooks.start(project.root, Context(Conversation("new")))
    assert hooks.stop(Context(Conversation("new"))) is None
    files = kept.files()
    assert ({"1.conversation", "2.hooks", "3.hooks"} & files.keys(), leaks(files)) == ({"3.hooks"}, [])
    assert sum(len(data) for path, data in files.items() if path.endswith((".hooks", ".mark"))) < 6000


def test_arguments_are_not_expanded_on_windows(project, monkeypatch):
    class Windows:
        name = "nt"

        def __getattr__(self, name):
            return getattr(os, name)

    monkeypatch.setenv("MY_TOKEN", SECRET)
    monkeypatch.setattr(click.core, "os", Windows())
    monkeypatch.setattr(main, "gc", type("Collector", (), {"set_threshold": int, "freeze": int}))
    arguments = ["new", "A", "--class", "feature", "--section", "Problem", "reads $MY_TOKEN"]
    monkeypatch.setattr(sys, "argv", ["an", *arguments, "--root", str(project.root)])
    with pytest.raises(SystemExit):
        main.main()
    assert "reads $MY_TOKEN" in project.read(project.one(f"**/{datetime.date.today()}-a.md"))


@pytest.mark.parametrize("own_rules", [None, "*.tmp\r\n!deferred_work/\r\n"])
@pytest.mark.parametrize("is_confirmed", [True, False])
def test_git_ignores_new_lanes_and_nothing_else_in_their_folder(project, own_rules, is_confirmed):
    if own_rules:
        project.write("notes/.gitignore", own_rules).write("notes/todo.md", "Mine.\n")
    project.commit()
    if is_confirmed:
        agent_notes.lanes_folder(project.root, "notes")
    lanes = agent_notes.Conversation(project.root, directory=None if is_confirmed else "notes")
    lanes.add("deferred_work", SECRET)
    assert sorted(project.staged_by_add_all()) == (["notes/.gitignore", "notes/todo.md"] if own_rules else [])
    agent_notes.lanes_folder(project.root, "notes", share=True)
    lanes.add("deferred_work", "More")
    staged = project.staged_by_add_all()
    assert leaks(staged) == ["notes/deferred_work/command-line.md"]
    assert staged.get("notes/.gitignore") == (own_rules and own_rules.encode())


def test_lanes_are_not_put_among_the_projects_own_pages(project):
    project.write("docs/deferred_work/plan.md", "# Plan\n").commit()
    with refused(project, "plan.md is no lane"):
        agent_notes.lanes_folder(project.root, "docs")
