"""What each host's agent hears, and when."""

import json
import os
import re
import shutil
import time
import uuid

import pytest

import agent_notes
from agent_notes.agent import hooks, warming
from agent_notes.agent.conversations import Conversation
from drivers.code import KEYED, LOGS, WAL
from drivers.notes import SETTINGS

# Each host's events around a write, and its payload for one.
WRITES = {
    "claude": (
        ("PreToolUse", "PostToolUse"),
        lambda path: {"tool_name": "Edit", "tool_input": {"file_path": path}},
    ),
    "codex": (
        ("PreToolUse", "PostToolUse"),
        lambda path: {
            "tool_name": "apply_patch",
            "tool_input": {
                "command": f"*** Begin Patch\n*** Add File: a.txt\n+a\n*** Update File: {path}\n*** End Patch"
            },
        },
    ),
    "gemini": (
        ("BeforeTool", "AfterTool"),
        lambda path: {"tool_name": "replace", "tool_input": {"file_path": path}},
    ),
    "opencode": (("PreToolUse", "PostToolUse"), lambda path: {"tool_input": {"filePath": path}}),
    "copilot": (
        ("preToolUse", "postToolUse"),
        lambda path: {"toolName": "edit", "toolArgs": json.dumps({"path": path})},
    ),
    "cursor": (
        ("preToolUse", "postToolUse"),
        lambda path: {"tool_name": "Write", "tool_input": {"path": path}},
    ),
}


@pytest.fixture
def conversation():
    name = uuid.uuid4().hex
    return lambda: Conversation(name)


@pytest.mark.parametrize("host", WRITES)
def test_each_host_is_refused_a_sealed_note_and_hears_a_decision_once(shop, host):
    agent_notes.archive(shop.root, [WAL])
    (before, after), payload = WRITES[host]
    common = {"cwd": str(shop / "src"), "session_id": uuid.uuid4().hex}

    def heard(event, path):
        return shop.an("hook", host, event, stdin="\ufeff" + json.dumps(common | payload(path))).stdout

    assert "is sealed" in heard(before, f"../{WAL.replace('implemented', 'archived')}")
    said = [heard(event, "cache.py") for event in (before, after, after)]
    is_early = host in ("claude", "codex", "copilot")
    assert [KEYED in text for text in said] == [is_early, not is_early, False]
    assert heard(after, "colours.py") == ""


def test_claudes_hook_answers_copilot_in_its_form_unless_copilot_has_its_own(shop):
    def heard(**more):
        said = WRITES["claude"][1]("src/cache.py") | {"session_id": uuid.uuid4().hex} | more
        variables = {"COPILOT_PROJECT_DIR": str(shop.root)}
        answer = shop.an("hook", "claude", "PreToolUse", stdin=json.dumps(said), env=variables).stdout
        return list(json.loads(answer or "{}"))

    assert heard(timestamp="2026-01-01T00:00:00Z") == ["additionalContext"]
    agent_notes.setup_agents(shop.root, ["copilot"])
    assert heard(timestamp="2026-01-01T00:00:00Z") == []
    assert heard() == ["hookSpecificOutput"], "Claude Code, with a variable that it only inherited"


def test_copilot_runs_no_hook_for_a_tool_that_only_reads(shop):
    agent_notes.setup_agents(shop.root, ["copilot"])
    events = json.loads(shop.read(".github/hooks/agent-notes.json"))["hooks"]
    for [hook] in (events["preToolUse"], events["postToolUse"]):
        tools = ("view", "bash", "write_agent", "create", "edit", "apply_patch")
        assert [tool for tool in tools if re.fullmatch(hook["matcher"], tool)] == list(tools[3:])


@pytest.mark.parametrize("own", [{}, {"CLAUDE.md": "@AGENTS.md\n\nBe brief.\n"}], ids=["new", "the team's"])
def test_a_claude_file_that_imports_the_agents_file_does_not_repeat_it(shop, own):
    for path, text in (own | {"AGENTS.md": "Be kind.\n"}).items():
        shop.write(path, text)
    before = shop.files()
    for hosts in (["claude"], ["codex"], []):
        agent_notes.setup_agents(shop.root, hosts)
        assert [shop.read(path).count("## Agent Notes") for path in ("CLAUDE.md", "AGENTS.md")] == [0, 1]
    agent_notes.setup_agents(shop.root, remove=True)
    assert shop.files() == before


@pytest.mark.parametrize(
    "stdin", ["{", "[]", '{"tool_input": {"file_path": "a\\u0000b"}}', '{"cwd": 3, "tool_input": 1}']
)
def test_a_hook_that_cannot_run_lets_the_edit_through(shop, stdin):
    assert shop.an("hook", "claude", stdin=stdin).stdout == ""


def test_broken_settings_stop_no_edit_and_a_read_is_no_write(shop):
    agent_notes.archive(shop.root, [WAL])
    read = {"toolName": "view", "toolArgs": {"path": WAL.replace("implemented", "archived")}}
    assert shop.an("hook", "copilot", "preToolUse", stdin=json.dumps(read)).stdout == ""
    write = json.dumps(WRITES["claude"][1]("src/cache.py"))
    assert shop.write(SETTINGS, "what").an("hook", "claude", "PreToolUse", stdin=write).stdout == ""


def test_a_sealed_note_is_known_in_another_letter_case(shop, monkeypatch):
    agent_notes.archive(shop.root, [WAL])
    lexists = os.path.lexists
    monkeypatch.setattr(
        os.path, "lexists", lambda path: lexists(path.replace("ARCHIVED", "archived").replace("WAL", "wal"))
    )
    assert "is sealed" in hooks.before_edit(
        shop.root, WAL.replace("implemented", "ARCHIVED").replace("wal", "WAL")
    )


def test_a_stop_tells_only_what_the_conversation_broke_and_only_once(shop, conversation):
    shop.write("README.md", "[before](gone.md)\n").write("src/logs.py", "")
    assert "3 implemented" in hooks.start(shop.root, conversation())
    assert hooks.stop(conversation()) is None
    shop.write("README.md", "Now:\n\n[before](gone.md) [after](missing.md)\n").git(
        "mv", "src/cache.py", "src/store.py"
    )
    shop.commit()
    said = hooks.stop(conversation())
    assert [word in said for word in ("missing.md", "is now `src/store.py`", "gone.md", "rotate_logs")] == [
        True,
        True,
        False,
        False,
    ]
    shop.write("docs/a.md", "[again](nowhere.md)\n")
    assert hooks.stop(conversation()) is None
    assert hooks.stop(conversation()).count("\n") == 1
    assert hooks.stop(conversation(), is_repeated=False) is None


def test_an_old_error_in_an_untracked_page_is_not_blamed_on_its_move(shop, conversation):
    hooks.start(shop.write("docs/a.md", "[a](gone.md)\n").root, conversation())
    agent_notes.move(shop.root, "docs/a.md", "docs/old/b.md")
    assert hooks.stop(conversation()) is None


def test_a_new_page_with_the_same_fault_as_an_old_one_is_the_one_that_is_named(shop, conversation):
    hooks.start(shop.write("docs/older.md", "[a](gone.md)\n").root, conversation())
    shop.write("docs/guide.md", "[a](gone.md)\n")
    assert [line.partition(":")[0] for line in hooks.stop(conversation()).split("\n")[1:]] == [
        "docs/guide.md"
    ]


def test_an_old_dead_fragment_is_not_blamed_on_the_move_of_its_page(shop, conversation):
    shop.write("docs/a.md", "# A\n\n[a](#gone)\n").commit()
    hooks.start(shop.root, conversation())
    agent_notes.move(shop.root, "docs/a.md", "docs/b.md")
    assert hooks.stop(conversation()) is None


def test_without_git_a_stop_knows_what_was_wrong_at_the_first_hook(shop, conversation):
    shutil.rmtree(shop / ".git")
    shop.write("README.md", "[a](gone.md)\n")
    hooks.notice(shop.root, LOGS, conversation())
    shop.replace(LOGS, "Runs are slow.", "[b](missing.md)")
    assert hooks.stop(conversation()).split("\n")[1:] == [
        shop.an("verify", LOGS, status=1).stdout.strip(),
    ]


def test_a_large_unread_project_is_read_in_the_background(shop, conversation):
    for number in range(warming._MOST_UNREAD):
        shop.write(f"src/more/{number}.py", f"N = {number}\n")
    shop.commit()
    assert KEYED in hooks.decisions(shop.root, "src/cache.py", conversation())
    assert hooks.decisions(shop.root, "src/logs.py", conversation()) is None
    deadline = time.monotonic() + 60
    while (
        not (said := hooks.decisions(shop.root, "src/logs.py", conversation()))
        and time.monotonic() < deadline
    ):
        time.sleep(0.1)
    assert LOGS in said
