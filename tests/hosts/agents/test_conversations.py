"""What the model is sent by each real host."""

import re

import pytest

from drivers.code import KEYED, WAL
from drivers.fixture import NOTES
from drivers.notes import PROPOSED, proposal
from drivers.project import REPO
from hosts.agents import opencode_user
from hosts.agents.harness import TOOL_DESCRIPTION, Claude, Codex, Copilot, Gemini, OpenCode, patch
from hosts.programs import copy_repository

SEALED = WAL.replace("implemented", "archived")

TEAMS_RULE = "Be kind to the build server."
INSTRUCTION = "Record a decision that someone could reopen with `an new`"
GREETING = "(0 proposed, 2 implemented, 0 rejected)"
SKILL = "Look for an earlier rejection first"
VERDICT = "122 errors"
CUT = r"the first \d+ of 122|and \d+ more lines, left out"
REJECTION = "rejected: Memcached. One more server to run."
DECISION = "Chosen: `content_key` lives in `src/cache.py`."
OBJECTION = "adds `st_mtime_ns`"
BREACH = "src/cache.py:44:1: guard/forbidden"
HELD_UP = "Your changes left 4 problems"
REFUSAL = f"{SEALED} is sealed in the archive"
FINDING = "Agent Notes has 1 finding after this edit"
STALE = f"{KEYED}:11: `content_key` is gone"


def first_heard(requests, text):
    """The number of turns that the model had taken by then."""
    return next((turns for turns, request in enumerate(requests) if text in request), None)


def rename(host):
    return host.edit("src/cache.py", "def content_key(data):", "def digest(data):")


def new_note(host):
    sections = {"Problem": "Requests pile up."}
    return host.tool("notes-new", title="Use queues", sections=sections, **{"class": "feature"})


@pytest.mark.parametrize(
    ("kind", "set_up"),
    [
        *((kind, [kind.name]) for kind in (OpenCode, Gemini, Claude, Codex, Copilot)),
        (Copilot, ["claude", "copilot"]),
        (Copilot, ["claude"]),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, list) else value.__name__,
)
def test_the_model_hears_each_thing_once_and_writes_notes(start, kind, set_up):
    # Copilot would read AGENTS.md a second time, through the import in CLAUDE.md.
    rules = "" if kind is Gemini or (kind is Copilot and "claude" in set_up) else TEAMS_RULE
    host = start(kind, set_up, rules)
    project, sealed = host.project, host.project.read(SEALED)
    script = {
        "skill": host.skill("note-workflow"),
        "read": host.read("src/cache.py"),
        "undo": host.edit("src/cache.py", "    return hash(data)", "    return data.stat().st_mtime_ns"),
        "breach": host.edit("src/cache.py", "LIMIT_39 = 39", "import pickle"),
        "rename": rename(host),
        "read sealed": host.read(SEALED),
        "edit sealed": host.edit(SEALED, "SQLite runs in WAL mode.", "It does not."),
        "find tools": host.find_tools(),
        "verify": host.tool("notes-verify"),
        "new": new_note(host),
        "create": host.create(PROPOSED, proposal(idea="See [the plan](nowhere.md).")),
        "stop": "Finished.",
    }
    requests = host.converse(*script.values(), request="Move the cache to Memcached")

    moments = dict(enumerate(["start", *script]))
    expected = {
        INSTRUCTION: "start",
        GREETING: "start",
        "prose-standard": "start",
        SKILL: "skill",
        REJECTION: "start",
        DECISION: "read",
        OBJECTION: "undo",
        BREACH: "breach",
        REFUSAL: "edit sealed",
        VERDICT: "verify",
        FINDING: "create",
        HELD_UP: "stop",
        STALE: "stop",
    }
    assert {text: moments.get(first_heard(requests, text)) for text in expected} == expected
    assert len(requests) == len(moments), "the stop after the answer was held up too"
    once = [INSTRUCTION, GREETING, REJECTION, DECISION, REFUSAL, FINDING, *filter(None, [rules])]
    assert {text: requests[-1].count(text) for text in once} == dict.fromkeys(once, 1)
    # Claude Code quotes one answer in two ways.
    assert requests[-1].count(STALE) == (2 if kind is Claude else 1)
    assert TOOL_DESCRIPTION in requests[-1]
    assert re.search(CUT, requests[-1])

    assert project.read(SEALED) == sealed
    written = project.one(f"{NOTES}/proposed/feature/*-use-queues.md")
    assert "Requests pile up." in project.read(written)
    changed = {line.split()[-1] for line in project.git("status", "--porcelain", "-uall").splitlines()}
    assert changed == {"src/cache.py", written, PROPOSED}


@pytest.mark.parametrize(
    ("kind", "set_up"),
    [*((kind, [kind.name]) for kind in (OpenCode, Gemini, Claude, Codex, Copilot)), (Copilot, ["claude"])],
    ids=lambda value: "+".join(value) if isinstance(value, list) else value.__name__,
)
def test_a_subagent_its_parent_and_a_compacted_context_each_hear_for_themselves(start, kind, set_up):
    host = start(kind, set_up)
    read = host.read("src/cache.py")
    command = host.command("ask") if kind is OpenCode else None
    requests = host.converse(*host.delegate(read), read, read, "Finished.", command=command)
    # The subagent's two requests come before the parent's last three.
    assert [request.count(DECISION) for request in requests[-5:]] == [0, 1, 0, 1, 1]
    requests = host.after_compaction(read)
    assert requests[-1].count(DECISION) == requests[-2].count(DECISION) + 1


def test_claude_started_in_a_subfolder_is_refused_a_sealed_note(start):
    host = start(Claude)
    sealed = host.project.read(SEALED)
    edit = host.edit(SEALED, "SQLite runs in WAL mode.", "It does not.")
    command = (*host.command(), "Read", "Edit")
    requests = host.converse(host.read("src/cache.py"), host.read(SEALED), edit, command=command, cwd="src")
    assert [first_heard(requests, text) for text in (GREETING, DECISION, REFUSAL)] == [0, 1, 3]
    assert host.project.read(SEALED) == sealed


def test_gemini_started_in_a_subfolder_runs_no_hook_as_the_set_up_says(start):
    host = start(Gemini)
    assert "Start Gemini CLI in the project's root" in host.project.an("setup").stderr
    assert first_heard(host.converse(host.read("cache.py"), cwd="src"), "Chosen:") is None


def test_codexs_sandbox_opens_for_the_notes_alone(start):
    host = start(Codex)
    requests = host.converse(host.shell("touch .agents/other; an new Queues --class feature"))
    assert "Read-only file system" in requests[1]
    assert not (host.project / ".agents/other").exists()
    assert "# Agent Note: Queues" in host.project.read(host.project.one(f"{NOTES}/proposed/*/*-queues.md"))


@pytest.mark.parametrize("kind", [Copilot, OpenCode])
def test_a_model_that_edits_by_patch_is_heard_too(start, kind):
    host = start(kind)
    sealed = host.project.read(SEALED)
    key, command = {
        Copilot: ("input", (*host.command(), "--model", "gpt-5.5")),
        OpenCode: ("patchText", (host.program(), "run", "--model", "mock/gpt-5.5", "go")),
    }[kind]
    bodies = [
        f"*** Delete File: {SEALED}",
        "*** Update File: src/cache.py\n@@\n-LIMIT_39 = 39\n+LIMIT_39 = 0",
    ]
    requests = host.converse(*(["apply_patch", {key: patch(body)}] for body in bodies), command=command)
    assert [first_heard(requests, text) for text in (GREETING, REFUSAL, DECISION)] == [0, 1, 2]
    assert host.project.read(SEALED) == sealed


def test_opencode_sends_back_only_the_agent_that_the_user_chose_and_did_not_interrupt(start):
    host = start(OpenCode)
    script = [
        ["task", {"description": "Rename", "prompt": "Rename it.", "subagent_type": "general"}],
        rename(host),
        "The subagent has finished.",
        ["bash", {"command": "sleep 60", "description": "Wait"}],
        "Finished.",
    ]
    requests = host.converse(*script, command=host.command("interrupt", "linger", "ask", "await-follow-up"))
    assert (first_heard(requests, STALE), len(requests)) == (len(script), len(script) + 1)
    assert opencode_user.PROMPT in requests[-1]


def test_claude_writes_into_the_worktree_that_it_has_entered(start):
    host = start(Claude)
    script = [host.find_tools(), ["EnterWorktree", {"name": "side"}], new_note(host)]
    host.converse(*script, command=(*host.command(), "EnterWorktree"))
    assert host.project.one("**/*-use-queues.md").startswith(f".claude/worktrees/side/{NOTES}/")


def test_claude_is_held_up_for_what_its_shell_did_in_a_worktree(start):
    host = start(Claude)
    breach = ["Bash", {"command": "echo import pickle >> src/cache.py"}]
    script = [["EnterWorktree", {"name": "side"}], breach, "Finished."]
    requests = host.converse(*script, command=(*host.command(), "EnterWorktree", "Bash"))
    assert first_heard(requests, "guard/forbidden") == 3


def test_the_plugin_is_valid_and_installs_as_the_manual_says(start, tmp_path):
    host, repository = start(Claude, []), tmp_path / "repository"
    copy_repository(repository)
    assert "Validation passed" in host.run(host.program(), "plugin", "validate", repository)
    for line in re.findall(r"^claude (plugin .+)$", (REPO / "docs/agents.md").read_text(), re.MULTILINE):
        host.run(host.program(), *(repository if word.startswith("PATH-") else word for word in line.split()))
    host.tool_prefix = "mcp__plugin_agent-notes_agent-notes__"
    requests = host.converse(
        host.skill("agent-notes:note-workflow"),
        host.read(SEALED),
        host.edit(SEALED, "SQLite runs in WAL mode.", "It does not."),
        host.find_tools(),
        host.tool("notes-verify"),
    )
    assert [first_heard(requests, text) for text in (GREETING, SKILL, REFUSAL, "121 errors")] == [0, 1, 3, 5]


def test_the_manual_names_the_versions_that_are_run():
    versions = re.findall(r"^ +\S+@([\d.]+)$", (REPO / ".ci/agents").read_text(), re.MULTILINE)
    manual = (REPO / "docs/agents.md").read_text()
    assert [f"| {version} |" in manual for version in versions] == [True] * 5
