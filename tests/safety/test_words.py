"""No command loses what a user wrote."""

import json
import os
import tomllib

import pytest

import agent_notes
from agent_notes.agent import tools
from agent_notes.formats.prose import wrap
from agent_notes.markdown.text import Edit
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, PROPOSED, SETTINGS, decision, proposal
from drivers.project import posix_only

OLD, NEW, THIRD = (IMPLEMENTED.replace("cache", name) for name in ("old", "new", "third"))


def test_text_that_git_has_never_seen_goes_only_with_the_users_consent(project):
    anchors = agent_notes.Anchors(project.root)
    anchors.seed("shop", "Sell", "Open")
    anchors.promote("shop")
    project.an("anchor", "task", "shop", "till", "--next", "Count")
    project.write(PROPOSED, proposal()).commit()
    project.replace(PROPOSED, "slow", "very slow").replace(
        "anchors/shop/tasks/till.md", "Count", "Count twice"
    )
    before = project.files()
    calls = {"notes-delete": {"note": "cache"}, "anchor-done": {"project": "shop", "keyword": "till"}}
    for name, arguments in calls.items():
        assert "Only the user" in tools.call(project.root, name, arguments).text
        assert "Bad arguments" in tools.call(project.root, name, arguments | {"yes": True}).text
    commands = (["delete", "cache"], ["anchor", "done", "shop", "till"])
    for command in commands:
        assert "--yes" in project.an(*command, status=1).stderr
    assert project.files() == before
    for command in commands:
        assert "deleted" in project.an(*command, "--yes").stdout


@pytest.mark.parametrize("options", [["--object-format=sha1"], ["--object-format=sha256"]])
def test_staged_text_can_be_deleted_in_any_line_ending(project, options):
    project.git("init", "-q", *options)
    project.write(".gitattributes", "*.md text\n").write(PROPOSED, proposal().replace("\n", "\r\n"))
    project.git("add", "-A")
    assert tools.call(project.root, "notes-delete", {"note": "cache"}).ok


def test_the_removal_of_a_set_up_keeps_what_the_team_put_beside_ours(project):
    agent_notes.setup_agents(project.root, ["claude", "codex"])
    settings, servers = (json.loads(project.read(path)) for path in (".claude/settings.json", ".mcp.json"))
    theirs = {"type": "command", "command": "npx prettier --write ."}
    settings["hooks"]["PostToolUse"][0]["hooks"].append(theirs)
    settings["hooks"]["Stop"][0]["hooks"][0]["command"] += "; make lint"
    servers["mcpServers"]["agent-notes"]["args"] += ["--root", "api"]
    project.write(".claude/settings.json", json.dumps(settings)).write(".mcp.json", json.dumps(servers))
    project.write(
        ".codex/config.toml", project.read(".codex/config.toml") + '[mcp_servers.agent-notes.env]\nA = "1"\n'
    )
    done = agent_notes.setup_agents(project.root, remove=True)
    left = json.loads(project.read(".claude/settings.json"))["hooks"]
    assert (left.pop("PostToolUse")[0]["hooks"], left) == ([theirs], {"Stop": settings["hooks"]["Stop"]})
    assert json.loads(project.read(".mcp.json")) == servers
    server = {"command": "an", "args": ["mcp"], "env": {"A": "1"}}
    assert tomllib.loads(project.read(".codex/config.toml")) == {"mcp_servers": {"agent-notes": server}}
    assert len([line for line in done.advice if "by hand" in line]) == 3


def test_an_edited_preset_is_kept_and_one_of_an_earlier_release_is_renewed(empty, monkeypatch):
    edited, other = (f".agent-presets/an/{name}" for name in ("agent.cordis.yml", "preset.yml"))
    with monkeypatch.context() as patch:
        patch.setattr("agent_notes.base.resources.template", lambda name: f"# The earlier {name}\n")
        agent_notes.install_preset(empty.root)
    done = agent_notes.install_preset(empty.write(edited, "# Mine\n").root)
    assert (done.kept, empty.read(edited), other in done.changed) == ([edited], "# Mine\n", True)
    assert agent_notes.install_preset(empty.root, force=True).changed == [edited]


@pytest.fixture
def notes(project):
    for path, title in ((OLD, "Old"), (NEW, "New"), (THIRD, "Third")):
        project.write(path, decision(title))
    project.commit()
    return project


def saying(project, line):
    return project.replace(OLD, "## Problem", f"{line}\n\n## Problem")


@pytest.mark.parametrize(
    "line",
    ["> Superseded on Windows only by [New]({}).", "> Superseded by [the rewrite after the outage]({})."],
)
def test_a_merge_keeps_an_authors_line_and_lists_it(notes, line):
    done = agent_notes.delete(saying(notes, line.format("2026-03-01-new.md")).root, "new", into="third")
    assert [text for text in notes.read(OLD).split("\n") if "uperseded" in text] == [
        line.format("2026-03-01-third.md")
    ]
    assert [found.path for found in done.review] == [OLD]


def test_a_wider_succession_keeps_the_label_and_never_drops_a_remark(notes):
    link = "[the rewrite after the outage](2026-03-01-new.md)"
    agent_notes.supersede(saying(notes, f"> Partly superseded by {link}.").root, "old", "new")
    assert f"\n\n> Superseded by {link}.\n\n## Problem" in notes.read(OLD)
    with refused(notes.replace(OLD, "Superseded by", "Superseded on Windows by"), "old.md:5 says"):
        agent_notes.supersede(notes.root, "old", "new")
    with refused(notes.replace(OLD, " on Windows", "").replace(OLD, ").", "), for ops."), "the whole"):
        agent_notes.supersede(notes.root, "old", "new", partial=True)


def test_a_cards_own_title_outlives_its_promotion(project):
    anchors = agent_notes.Anchors(project.root)
    anchors.seed("shop", "Sell", "Open")
    project.replace("anchors/shop/SEED.md", "# shop", "# shop (owned by sales)")
    anchors.promote("shop")
    assert "owned by sales" in project.read("anchors/shop/README.md")


def test_a_safe_fix_that_would_lose_a_word_is_not_applied(project, monkeypatch):
    project.write("docs/a.md", "One\ntwo.\n")
    swallowing = lambda page, join: Edit(type(join.span)(0, 0, 1, 0), "\n")  # noqa: E731
    monkeypatch.setattr(wrap, "_mend", swallowing)
    assert [found.rule for found in agent_notes.fix(project.root).review] == ["wrap/paragraph"]
    assert project.read("docs/a.md") == "One\ntwo.\n"


@pytest.mark.parametrize("rewrite", [agent_notes.fix, lambda root: agent_notes.Work(root).reindex()])
def test_a_sentence_or_a_column_between_an_indexs_markers_stays(project, rewrite):
    agent_notes.Work(project.root).create("First")
    index, end = ".agentprotocol/README.md", "<!-- ACTIVE_WORK_INDEX_END -->"
    project.replace(index, end, f"\nAsk before you start one.\n{end}").replace(index, "First", "Stale")
    project.replace(index, "Description |", "Description | Owner |").replace(index, "- |\n", "- | - |\n")
    rewrite(project.replace(index, "todo) |", "todo) | Ops |").root)
    assert "First (plan:-, build:todo) | Ops |" in project.read(index)
    assert ("Ask before you start one." in project.read(index), project.rules()) == (True, [])


@pytest.fixture
def with_symlinks(project):
    project.write("AGENTS.md", "# Rules\n\nBe brief.\n").write("docs/guide/a.md", "# A\n").write(
        PROPOSED, proposal()
    )
    project.write("README.md", "[a](CLAUDE.md#rules) [b](docs/latest/a.md#a) [c](docs/latest/gone.md)\n")
    links = {
        "CLAUDE.md": "AGENTS.md",
        "docs/latest": "guide",
        "docs/dead.md": "gone.md",
        "docs/b.md": "latest/a.md",
    }
    for path, target in links.items():
        (project / path).symlink_to(target)
    project.commit()
    return project


@posix_only
def test_a_checkout_without_symlinks_gets_the_same_verdict_and_the_same_changes(with_symlinks):
    windows = with_symlinks.clone("-c", "core.symlinks=false")
    assert windows.violations() == with_symlinks.violations()
    assert windows.rules() == ["links/missing-file", "input/broken-symlink"]
    for project in (windows, with_symlinks):
        agent_notes.setup_agents(project.root, ["claude"])
        project.git("add", "-A")
    assert windows.git("write-tree") == with_symlinks.git("write-tree")
    with refused(windows, "git mv"):
        agent_notes.move(windows.root, "CLAUDE.md", "GEMINI.md")


@posix_only
def test_a_file_put_in_a_symlinks_place_is_a_file(with_symlinks):
    (with_symlinks / "docs/dead.md").unlink()
    assert with_symlinks.write("docs/dead.md", "# Alive\n").rules() == ["links/missing-file"]


@posix_only
@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["new", "{}", "--class", "feature"], "TITLE"),
        (["new", "Hours", "--class", "feature", "--section", "Problem", "{}"], "--section"),
        (["reject", "cache", "--reason", "{}"], "--reason"),
        (["anchor", "seed", "shop", "--goal", "{}", "--next", "Open"], "--goal"),
    ],
)
def test_an_argument_that_is_not_utf8_is_refused_by_name(project, arguments, name):
    before = project.write(PROPOSED, proposal()).files()
    said = project.an(*(word.format(os.fsdecode(b"Caf\xe9")) for word in arguments), status=2).stderr
    assert (name in said, "not UTF-8" in said, project.files()) == (True, True, before)


@pytest.mark.parametrize(
    "write",
    [
        lambda root, text: agent_notes.new(root, "Hours", "feature", sections={"Problem": text}),
        lambda root, text: agent_notes.reject(root, "cache", text),
        lambda root, text: agent_notes.Anchors(root).seed("shop", text, "Open"),
        lambda root, text: agent_notes.Work(root).create(text),
    ],
)
def test_a_program_cannot_have_such_text_written_either(project, write):
    with refused(project.write(PROPOSED, proposal()), "not UTF-8", agent_notes.CannotRun):
        write(project.root, "Caf\udce9")


@pytest.mark.parametrize("codec", ["utf-16", "utf-16-le", "gbk"])
@pytest.mark.parametrize("path", [SETTINGS, ".agents/an-baseline.json"])
def test_a_steering_file_that_is_not_utf8_is_refused_by_name(project, path, codec):
    project.write(path, "# 设置\n".encode(codec))
    assert f"{path}:1: is not UTF-8" in project.an("verify", status=2).stderr


def test_nothing_is_appended_to_such_a_file(empty):
    with refused(
        empty.write(".rgignore", "dist\n".encode("utf-16")), ".rgignore.*not UTF-8", agent_notes.CannotRun
    ):
        agent_notes.init(empty.root)


@pytest.fixture
def renamed(project):
    """`content_key` has left `cache.py`."""
    project.write(IMPLEMENTED, decision(text="`content_key` hashes a file."))
    project.write("cache.py", "def content_key(): pass\n").write(
        "tools/keys.py", "content_key = 1\n"
    ).commit()
    project.write("cache.py", "def digest(): pass\n").commit()
    return project


@pytest.mark.parametrize(
    "data",
    ["content_key = 1\n".encode("utf-16"), b"# \xe9\ncontent_key = 1\n", b"x\n" * 5_000_000 + b"content_key"],
    ids=["utf-16", "latin-1", "vast"],
)
def test_a_name_is_not_gone_while_a_file_may_hold_it(renamed, data):
    assert agent_notes.stale(renamed.write("tools/keys.py", data).root).stale == []
    assert len(agent_notes.stale(renamed.write("tools/keys.py", b"\0other").root).stale) == 1


def test_a_file_that_cannot_be_read_is_named_instead(renamed, monkeypatch):
    def forbidden(full):
        raise PermissionError(full)

    monkeypatch.setattr("agent_notes.source.usage.read_chunks", forbidden)
    found = agent_notes.stale(renamed.root)
    assert (found.stale, "cache.py and 1 other file cannot be read" in found.advice[0]) == ([], True)


def test_a_sparse_checkout_finds_a_name_in_the_files_that_it_leaves_out(renamed):
    renamed.git("sparse-checkout", "set", ".agents")
    assert agent_notes.stale(renamed.root).stale == []
