"""Each host's events are understood, and answered in its own form."""

import json
import os
import re
import uuid
from pathlib import Path

import pytest

import agent_notes
from agent_notes.agent import file_hooks
from agent_notes.hook import events, shell
from drivers.code import KEYED, NO_PICKLE, SESSIONS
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


@pytest.mark.parametrize("host", WRITES)
def test_each_host_is_refused_a_sealed_note_and_hears_a_decision_once(shop, host):
    agent_notes.archive(shop.root, [SESSIONS])
    (before, after), payload = WRITES[host]
    common = {"cwd": str(shop / "src"), "session_id": uuid.uuid4().hex}

    def heard(event, path):
        return shop.an("hook", host, event, stdin="\ufeff" + json.dumps(common | payload(path))).stdout

    assert "is sealed" in heard(before, f"../{SESSIONS.replace('implemented', 'archived')}")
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


def test_copilot_and_cursor_run_no_hook_for_a_tool_that_touches_no_file(shop):
    agent_notes.setup_agents(shop.root, ["copilot", "cursor"])
    wanted = {
        ".github/hooks/agent-notes.json": ("bash", "write_agent", "view", "create", "edit", "apply_patch"),
        ".cursor/hooks.json": ("Shell", "Grep", "Read", "Write", "Delete"),
    }
    for path, tools in wanted.items():
        wired = json.loads(shop.read(path))["hooks"]
        for [hook], first in ((wired["preToolUse"], 3), (wired["postToolUse"], 2)):
            assert [tool for tool in tools if re.fullmatch(hook["matcher"], tool)] == list(tools[first:])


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
    agent_notes.archive(shop.root, [SESSIONS])
    read = {"toolName": "view", "toolArgs": {"path": SESSIONS.replace("implemented", "archived")}}
    assert shop.an("hook", "copilot", "preToolUse", stdin=json.dumps(read)).stdout == ""
    write = json.dumps(WRITES["claude"][1]("src/cache.py"))
    assert shop.write(SETTINGS, "what").an("hook", "claude", "PreToolUse", stdin=write).stdout == ""


def test_a_sealed_note_is_known_in_another_letter_case(shop, monkeypatch):
    agent_notes.archive(shop.root, [SESSIONS])
    lexists = os.path.lexists
    monkeypatch.setattr(
        os.path,
        "lexists",
        lambda path: lexists(path.replace("ARCHIVED", "archived").replace("SESSIONS", "sessions")),
    )
    assert "is sealed" in file_hooks.before_edit(
        file_hooks.open_unless_broken(shop.root),
        SESSIONS.replace("implemented", "ARCHIVED").replace("sessions", "SESSIONS"),
    )


def cursor(shop, named, event, **said):
    common = {"hook_event_name": event, "cursor_version": "3", "conversation_id": str(shop.root), "cwd": ""}
    payload = json.dumps(common | {"workspace_roots": [str(shop.root)]} | said)
    return json.loads(shop.an("hook", named, stdin=payload).stdout or "{}")


def test_claudes_hook_answers_cursor_in_its_form_unless_cursor_has_its_own(shop):
    assert list(cursor(shop, "claude", "sessionStart")) == ["additional_context"]
    agent_notes.setup_agents(shop.root, ["cursor"])
    read = {"tool_name": "Read", "tool_input": {"file_path": "src/cache.py"}}
    assert cursor(shop, "claude", "postToolUse", **read) == {}
    assert KEYED in cursor(shop, "cursor", "postToolUse", **read)["additional_context"]
    cursor(shop, "cursor", "preCompact")
    assert KEYED in cursor(shop, "cursor", "postToolUse", **read)["additional_context"]
    answer = cursor(shop, "cursor", "beforeSubmitPrompt", prompt="Use PostgreSQL")
    assert (answer["continue"], "One more server" in answer["additional_context"]) == (True, True)


def test_cursor_is_told_to_allow_whatever_is_not_refused(shop):
    allow, write = {"permission": "allow"}, {"tool_name": "Write", "tool_input": {"path": "src/cache.py"}}
    agent_notes.setup_agents(shop.root, ["cursor"])
    assert [cursor(shop, named, "preToolUse", **write) for named in ("cursor", "claude")] == [allow] * 2
    assert cursor(shop, "cursor", "preToolUse", tool_name="Grep") == allow
    assert json.loads(shop.an("hook", "cursor", "preToolUse", stdin="{").stdout) == allow


def test_cursor_gets_a_follow_up_in_any_turn_but_one_that_the_user_stopped(shop):
    cursor(shop, "cursor", "sessionStart")
    shop.write("src/colours.py", "import pickle\n")
    assert [cursor(shop, "cursor", "stop", status=status) for status in ("aborted", "error")] == [{}, {}]
    assert NO_PICKLE in cursor(shop, "cursor", "stop", status="completed", loop_count=7)["followup_message"]
    cursor(shop, "cursor", "stop", status="aborted", loop_count=8)
    cursor(shop, "cursor", "beforeSubmitPrompt", prompt="Leave it, and write the guide.")
    shop.write("docs/guide.md", "[a](gone.md)\n")
    assert "gone.md" in cursor(shop, "cursor", "stop", status="completed", loop_count=8)["followup_message"]


def test_cursors_windows_roots_are_respelled_only_on_windows():
    spellings = ["/c:/work", "/C%3A/work", "c:\\work", "/cache"]
    assert [events.native_path(path, "nt") for path in spellings] == [
        "c:/work",
        "C:/work",
        "c:\\work",
        "/cache",
    ]
    assert events.native_path("/c:/work", "posix") == "/c:/work"


def test_an_answer_is_ascii_and_cmds_leftover_words_do_no_harm(shop):
    said = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"path": "src/cache.py"}}
    answer = shop.an("hook", "codex", ";", "exit", "0", stdin=json.dumps(said)).stdout
    assert answer.isascii()
    assert "“Key by content”" in json.loads(answer)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    ("command", "read"),
    [
        ("cat src/cache.py", ["src/cache.py"]),
        (
            "sed -n '1,200p' \"src/cache.py\" && nl -ba docs/guide.md | head",
            ["src/cache.py", "docs/guide.md"],
        ),
        ("cd src; ls\ntail -n 5 cache.py 2>&1", ["src/cache.py"]),
        ("bash -lc 'cat src/cache.py'", ["src/cache.py"]),
        ("Get-Content -Raw src/cache.py", ["src/cache.py"]),
        ("cat docs/guide.md > src/cache.py", ["docs/guide.md"]),
        ("cat > a.sh <<E\ncat src/cache.py\nE", []),
        ("sed -i s/a/b/ src/cache.py", []),
        ("rg key src/cache.py; pytest src/cache.py; cat src gone.py", []),
        ("echo it's; cat src/cache.py", []),
    ],
)
def test_a_shell_command_reads_the_files_that_it_prints(shop, command, read):
    assert [Path(file) for file in shell.files_read(command, str(shop.root))] == [
        shop / path for path in read
    ]
