"""No fault passes."""

import json
import unicodedata

import pytest

import agent_notes
from agent_notes.agent import file_hooks, tools
from drivers.checks import check_diagnostics, refused
from drivers.notes import (
    ARCHIVED,
    IMPLEMENTED,
    MANIFEST,
    PROPOSED,
    SETTINGS,
    decision,
    proposal,
    record_of,
    translation_of,
)
from drivers.project import AN, Project, posix_only

BASELINE = ".agents/an-baseline.json"
DATED = "Status: implemented (2026-01-05)"


@pytest.fixture
def adopted(project):
    for name in "abcde":
        project.write(IMPLEMENTED.replace("cache", name), decision(name))
    project.write(IMPLEMENTED, decision().replace("Status: implemented", DATED))
    project.write("docs/old/a.md", "# A\n\n[a](first/README.md) [b](b.md#gone)\n").write(
        "docs/old/b.md", "# B\n"
    )
    project.write("docs/guide.md", "Ship it.\n").write("docs/guide.zh.md", "发布。\n")
    agent_notes.pair(project.root, ["docs/guide.md"])
    agent_notes.adopt(project.write("docs/guide.md", "Ship it now.\n").root)
    assert project.rules() == []
    return project


def test_the_baseline_excuses_no_later_fault_in_the_same_place(adopted):
    adopted.replace(IMPLEMENTED, DATED, "Status: rejected — too dear")
    adopted.replace("docs/old/a.md", "first/", "second/").replace("docs/old/a.md", "b.md#", "#")
    agent_notes.pair(adopted.root, ["docs/guide.md"])
    adopted.write("docs/guide.md", "Cancel it.\n")
    assert adopted.rules() == [
        "format/status",
        "pairing/out-of-sync",
        "links/missing-file",
        "links/missing-anchor",
    ]


def test_nor_a_further_edit_of_one_language(adopted):
    assert adopted.write("docs/guide.md", "Cancel it.\n").rules() == ["pairing/out-of-sync"]


def test_what_it_recorded_outlives_moves_and_other_edits(adopted):
    agent_notes.move(adopted.root, "docs/old", "docs/new/deep")
    agent_notes.move(adopted.root, "docs/new/deep/b.md", "docs/c.md")
    agent_notes.move(adopted.root, "docs/guide.md", "docs/manual.md")
    agent_notes.reclassify(adopted.root, "cache", "process")
    assert adopted.replace("docs/new/deep/a.md", "[a]", "See [it]").rules() == []


def test_a_baseline_of_version_1_opens_and_a_prune_makes_it_exact(project):
    old = {"version": 1, "findings": {IMPLEMENTED: {"format/status": [""]}}}
    project.write(IMPLEMENTED, decision().replace("Status: implemented", DATED)).write(
        BASELINE, json.dumps(old)
    )
    report = agent_notes.verify(project.root)
    assert (report.violations, report.excused, "an baseline prune" in report.advice[0]) == ([], 1, True)
    agent_notes.prune_baseline(project.root)
    report = agent_notes.verify(project.root)
    assert (report.violations, report.excused, report.advice) == ([], 1, [])
    assert project.replace(IMPLEMENTED, DATED, "Status: proposed").rules() == ["format/status"]


def test_words_in_one_language_go_ahead_and_leave_the_pair_listed(project):
    project.write("AGENTS.md", "# Agents\n").write("AGENTS.zh.md", "# 代理\n").write(
        SETTINGS, 'include = ["*.md"]\n'
    )
    agent_notes.pair(project.root, ["AGENTS.md"])
    done = agent_notes.setup_agents(project.root, ["codex"])
    assert (done.changed, "pairing/out-of-sync" in [found.rule for found in done.review]) == (
        ["AGENTS.md"],
        True,
    )


def test_a_note_that_starts_with_one_language_written_is_not_in_sync(project):
    project.write(SETTINGS, "[notes]\nrequire-translations = true\n")
    path = agent_notes.new(project.root, "Cache", "feature", sections={"Problem": "Slow."}).created[1]
    assert {"pairing/out-of-sync", "pairing/unwritten"} <= set(project.rules())
    agent_notes.pair(project.root, [path])
    [found] = project.violations(select=["pairing"])
    assert (found.rule, found.path, found.line) == ("pairing/unwritten", path, 5)


@pytest.mark.parametrize("record", [b"", b"cache.md: 12ab\n", b"\xff\xfe"])
def test_a_record_that_cannot_be_understood_is_reported(project, record):
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), proposal())
    assert project.write(record_of(PROPOSED), record).rules() == ["pairing/unknown-record"]


def test_so_is_one_with_other_text_above_its_entries(project):
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), proposal())
    agent_notes.pair(project.root, [PROPOSED])
    project.replace(record_of(PROPOSED), "# The", "The").commit()
    assert project.rules() == ["pairing/unknown-record"]


@pytest.fixture
def sealed(project):
    agent_notes.archive(project.write(IMPLEMENTED, decision()).root, ["cache"])
    project.commit()
    return project


def forge(project):
    (project / MANIFEST).unlink()
    agent_notes.seal(project.write(ARCHIVED, decision("Rewritten")).root)
    return project


def test_a_branch_is_held_to_where_it_left_the_default_one_and_may_repair_itself(sealed):
    sealed.git("checkout", "-qb", "work")
    forge(sealed).commit()
    [found] = sealed.violations()
    assert (found.rule, "since this branch left main" in found.message) == ("archive/append-only", True)
    assert not tools.call(sealed.root, "notes-verify", {}).ok
    sealed.git("checkout", "main", "--", ".")
    assert sealed.rules() == []


def test_a_seal_that_the_branch_itself_made_is_held_to_head(project):
    project.write(IMPLEMENTED, decision()).commit()
    project.git("checkout", "-qb", "work")
    agent_notes.archive(project.root, ["cache"])
    project.commit()
    assert forge(project).rules() == ["archive/append-only"]
    project.git("reset", "-q", "--hard")
    project.git("revert", "-n", "HEAD")
    assert project.rules() == []


def test_a_log_is_held_to_the_default_branch_too(project):
    anchors = agent_notes.Anchors(project.root)
    anchors.seed("shop", "Sell", "Open")
    anchors.promote("shop")
    anchors.decide("shop", "Cash only", "Cards cost a fee")
    project.commit()
    project.git("checkout", "-qb", "work")
    project.replace("anchors/shop/EVOLUTION.md", "a fee", "nothing").commit()
    assert project.rules() == ["anchors/append-only"]
    assert project.replace("anchors/shop/EVOLUTION.md", "nothing", "a fee").rules() == []


@pytest.mark.parametrize(
    ("setting_up", "name"),
    [
        ([], "origin/main"),
        ([["remote", "set-head", "origin", "-d"]], "origin/main"),
        # The local branch, or the remote's copy, or a branch of the former name, was left behind.
        ([["branch", "-f", "main", "main~1"]], "origin/main"),
        ([["update-ref", "refs/remotes/origin/main", "main~1"]], "main"),
        (
            [
                ["update-ref", "refs/remotes/origin/master", "main~1"],
                ["remote", "set-head", "origin", "master"],
            ],
            "origin/main",
        ),
        (
            [
                ["remote", "set-head", "origin", "-d"],
                ["update-ref", "refs/remotes/origin/develop", "main"],
                ["update-ref", "refs/remotes/origin/main", "main~1"],
                ["branch", "-D", "main"],
            ],
            "origin/develop",
        ),
        # A contributor's `main` is the branch itself.
        ([["update-ref", "refs/remotes/fork/main", "HEAD"]], "origin/main"),
    ],
)
def test_the_default_branch_is_found_and_named_and_is_never_a_stale_one(sealed, setting_up, name):
    tip, clone = sealed.commit(), sealed.clone()
    clone.git("checkout", "-qb", "work")
    clone.commit()
    for command in setting_up:
        clone.git(*command)
    review = agent_notes.review(clone.root)
    assert (review.base, review.base_name) == (tip, name)
    assert "this branch left" in clone.an("verify").stderr


@pytest.mark.parametrize(
    "steps",
    [
        "remote set-head origin -d; checkout -qb work; forge; push -qu origin work:mine/work",
        "remote set-head origin -d; checkout -qb develop; forge; push -qu origin develop",
        "checkout -qb master; forge",
        "forge; checkout -qb work",
        "remote rename origin upstream; forge; update-ref refs/remotes/origin/main HEAD",
        "remote set-head origin -d; update-ref refs/remotes/origin/dev HEAD; branch -dr origin/main; "
        "branch -m work; forge",
    ],
)
def test_no_branch_that_holds_the_forgery_is_taken_as_the_base(sealed, steps):
    clone = sealed.clone()
    for step in steps.split("; "):
        if step == "forge":
            forge(clone).commit()
        else:
            clone.git(*step.split())
    assert clone.rules() == ["archive/append-only"]


def test_where_no_base_is_found_that_is_said(sealed):
    sealed.git("branch", "-m", "work")
    assert "No default branch" in agent_notes.verify(sealed.root).advice[0]


def test_on_the_default_branch_an_older_one_is_no_base(sealed):
    sealed.git("branch", "master")
    assert sealed.commit() == agent_notes.review(sealed.root).base


def test_a_pull_request_into_any_branch_is_held_to_its_merges_first_parent(sealed):
    sealed.git("checkout", "-qb", "release")
    sealed.git("checkout", "-qb", "work")
    sealed.write("a.txt", "").commit()
    sealed.git("checkout", "-q", "release")
    tip = sealed.write("b.txt", "").commit()
    sealed.git("checkout", "-q", "--detach")
    sealed.git("merge", "-q", "--no-ff", "-m", "Merge", "work")
    env = {"GITHUB_REF": "refs/pull/1/merge", "GITHUB_SHA": sealed.git("rev-parse", "HEAD")}
    assert sealed.json("review", env=env)["base"] == tip


@pytest.fixture
def packages(project):
    project.write(PROPOSED, proposal()).write(f"api/{IMPLEMENTED}", decision("Page by cursor")).write(
        "api/src/a.py", ""
    )
    project.write("web/a.py", "").commit()
    return project


@pytest.mark.parametrize(("folder", "root"), [("api/src", "api"), ("api/.agents/notes", "api"), ("web", "")])
def test_every_shell_finds_the_same_root(packages, folder, root):
    assert packages.json("verify", cwd=folder)["prefix"].removesuffix("/") == root
    found = {
        file_hooks.root_of(str(packages / folder / "new.py"), "/"),
        tools.project_among([str(packages / folder)], "/"),
    }
    assert found == {str(packages / root)}


def test_the_search_for_a_root_stops_at_the_repository(packages):
    inner = Project(packages / "web")
    inner.commit()
    assert "nothing to check" in inner.an("verify", status=2).stderr


@pytest.mark.parametrize("command", ["verify", "review", "status", "list", "stale", "fix", "site"])
def test_a_run_at_the_top_names_the_packages_that_it_leaves_out(packages, command):
    done = packages.an(command)
    assert "notes of their own" in done.stdout + done.stderr
    assert " api" in done.stdout + done.stderr


def test_a_change_at_the_top_heeds_a_packages_seals_and_one_inside_heeds_links_from_the_top(packages):
    packages.write("docs/a.md", f"[a](../api/{PROPOSED})\n").write(f"api/{PROPOSED}", proposal())
    packages.replace(f"api/{IMPLEMENTED}", "Runs are slow.", "[a](../../../../../docs/a.md)")
    agent_notes.archive(packages / "api", [IMPLEMENTED])
    packages.commit()
    assert agent_notes.move(packages.root, "docs/a.md", "docs/b.md").changed == []
    with refused(packages, "sealed"):
        agent_notes.move(packages.root, f"api/{ARCHIVED}", "docs/old.md")
    packages.commit()
    with refused(packages, "docs/b.md"):
        agent_notes.delete(packages / "api", PROPOSED)
    agent_notes.move(packages.root, "api", "server")
    assert agent_notes.verify(packages / "server").ok


def test_outside_a_repository_a_new_project_starts_in_the_working_directory(project):
    (project / "other").mkdir()
    project.an("init", cwd="other")
    assert {path.partition("/")[0] for path in project.files()} == {"other"}


def test_an_agent_at_the_top_is_told_where_a_packages_paths_start(packages):
    event = {"cwd": str(packages.root), "tool_input": {"file_path": "api/README.md"}}
    packages.write("api/README.md", "[a](gone.md)\n")
    said = json.loads(packages.an("hook", "opencode", stdin=json.dumps(event)).stdout)["text"]
    assert said.endswith(f"These paths start from {packages / 'api'}.")


def test_a_package_keeps_the_lanes_of_its_repository(packages):
    assert agent_notes.lanes_folder(packages.root, "notes") == agent_notes.lanes_folder(packages / "api")


@posix_only
def test_a_commit_hook_in_a_worktree_checks_the_files_of_the_commit(packages, tmp_path):
    packages.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {' '.join(AN)} verify --tracked --root api\n")
    (packages / ".git/hooks/pre-commit").chmod(0o755)
    packages.git("worktree", "add", "-qb", "side", tmp_path / "side")
    side = Project(tmp_path / "side").replace(f"api/{IMPLEMENTED}", "Runs are slow.", "[a](gone.md)")
    assert "links/missing-file" in side.run("git", "commit", "-am", "Break").stderr


def test_a_folder_named_like_a_lane_is_checked_and_a_lane_is_not(project):
    agent_notes.Conversation(project.root, directory="docs").add("deferred_work", "See [a](gone.md)")
    project.write("docs/deferred_work/migration-plan.md", f"[a](../../{PROPOSED}) [b](gone.md)\n")
    agent_notes.promote(project.write(PROPOSED, proposal()).root, ["cache"])
    [found] = project.violations()
    assert (found.path, "gone.md" in found.message) == ("docs/deferred_work/migration-plan.md", True)


def test_the_doctor_counts_the_work_on_a_task(project):
    anchors = agent_notes.Anchors(project.root)
    anchors.seed("shop", "Sell", "Open")
    anchors.promote("shop")
    project.an("anchor", "task", "shop", "till", "--next", "Count")
    project.commit("2020-01-01T12:00")
    project.replace("anchors/shop/tasks/till.md", "Count", "Count twice").commit()
    assert [patient["state"] for patient in project.json("anchor", "doctor")["projects"]] == ["active"]


@posix_only
@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("docs/a.md", "docs/A.md", "letter case"),
        ("docs/old/a.md", "docs/Old/b.md", "letter case"),
        ("docs/café.md", unicodedata.normalize("NFD", "docs/café.md"), "Unicode form"),
    ],
)
def test_names_that_are_one_elsewhere_are_reported(project, first, second, cause):
    [found] = project.write(first, "").write(second, "").violations()
    assert (found.rule, cause in found.message) == ("input/name-clash", True)


@pytest.mark.parametrize(
    ("title", "cause"),
    [
        ("# Agent\u00a0Note: Cache", "U+00A0 (no-break space)"),
        ("#\u3000Agent Note: Cache", "U+3000 (ideographic space)"),
        ("# Agent Note:\u200b Cache", "U+200B (zero width space)"),
        ("# Agent Note:\tCache", "U+0009 (tab)"),
        ("# Agent Note:  Cache", "with its spaces just so"),
    ],
)
def test_an_odd_space_in_a_title_is_named(title, cause):
    body = decision().partition("\n")[2]
    check_diagnostics(f"=== {IMPLEMENTED}\n{title}\n%% format/title: {cause}\n{body}")


def test_a_rename_that_git_does_not_notice_fails_here_as_it_would_in_ci(project):
    project.write("docs/guide.md", "").write("README.md", "[a](docs/guide.md)\n").commit()
    project.git("config", "core.ignoreCase", "true")
    assert (
        "git rm --cached docs/guide.md"
        in agent_notes.move(project.root, "docs/guide.md", "docs/Guide.md").advice[0]
    )
    [found] = project.violations()
    assert "known to git in another letter case" in found.message
    project.git("rm", "--cached", "docs/guide.md")
    project.git("add", "docs/Guide.md")
    assert project.rules() == []
