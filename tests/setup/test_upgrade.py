"""`an setup` on what an earlier release wrote, and Claude Code's hooks for a start in a subfolder."""

import json

import pytest

import agent_notes
from agent_notes.setup.hosts import parts
from agent_notes.setup.hosts.plans import RECORD
from agent_notes.setup.hosts.table import HOSTS, PERSONAL
from drivers.project import posix_only

CLAUDES, CURSORS = ".claude/settings.json", ".cursor/hooks.json"
SKILL = ".agents/skills/note-workflow/SKILL.md"
WRITERS = "Write|Edit|MultiEdit|NotebookEdit"


def run(command="an hook claude || exit 0", **more):
    return {"type": "command", "command": command, **more}


def hooks_in(project, path):
    return json.loads(project.read(path))["hooks"]


def write_hooks(project, path, hooks):
    project.write(path, json.dumps({"hooks": hooks}, indent=2))


def test_old_hooks_become_what_a_new_set_up_writes_and_can_be_removed(project):
    project.commit()
    before = project.files()
    agent_notes.setup_agents(project.root, HOSTS)
    formers = {
        CLAUDES: WRITERS,
        ".codex/hooks.json": "Write|Edit",
        ".gemini/settings.json": "write_file|replace",
    }
    new = {path: hooks_in(project, path) for path in (*formers, CURSORS)}
    for path in new:
        old = json.loads(project.read(path).replace("; exit 0", "|| exit 0"))
        for event, [entry] in list(old["hooks"].items()):
            entry.pop("loop_limit", None)
            if entry.pop("matcher", None) and path in formers:
                entry["matcher"] = formers[path]
            if any(word in event for word in ("Prompt", "Subagent", "Comp", "BeforeAgent")):
                del old["hooks"][event]
        project.write(path, json.dumps(old, indent=2) + "\n")
    agent_notes.setup_agents(project.root)
    assert {path: hooks_in(project, path) for path in new} == new
    agent_notes.setup_agents(project.root, remove=True)
    assert project.files() == before


def test_what_the_team_adjusted_in_an_old_hook_stays(project):
    theirs = run("prettier --write")
    old = {
        "PreToolUse": [{"matcher": "Write", "hooks": [run("uvx an hook claude || true", timeout=5)]}],
        "PostToolUse": [{"matcher": WRITERS, "hooks": [theirs, run()]}],
    }
    write_hooks(project, CLAUDES, old)
    project.commit()
    advice = project.an("setup", "claude").stderr
    new = hooks_in(project, CLAUDES)
    assert new["PreToolUse"] == [
        {"matcher": "Write", "hooks": [run("uvx an hook claude ; exit 0", timeout=5)]}
    ]
    assert new["PostToolUse"] == [{"matcher": WRITERS, "hooks": [theirs, run("an hook claude ; exit 0")]}]
    assert "add Read|EnterWorktree to it" in advice


def test_a_released_skill_is_upgraded_without_a_record_and_an_edited_one_is_kept(project, monkeypatch):
    monkeypatch.setattr(parts, "_RELEASED_SKILLS", {parts._digest("Old.\n")})
    edited = SKILL.replace("note-workflow", "prose-standard")
    project.write(SKILL, "Old.\r\n").write(edited, "Old.\nOurs.\n")
    assert agent_notes.setup_agents(project.root, ["codex"]).kept == [edited]
    agent_notes.setup_agents(project.root, remove=True)
    assert project.read(SKILL).startswith("---\r\nname: note-workflow\r\n")


@pytest.mark.parametrize("own", [None, '{\n  "permissions": {"allow": ["Bash"]}\n}\n'])
def test_each_user_gets_personal_hooks_that_git_never_takes(project, own):
    agent_notes.setup_agents(
        project.write("README.md", "# A\n").write(".agents/notes/README.md", "# N\n").root, ["gemini"]
    )
    project.commit()
    agent_notes.setup_agents(project.root, ["claude"])
    project.commit()
    mine = project.clone()
    assert not (mine / PERSONAL).exists()
    if own:
        mine.write(PERSONAL, own)
    agent_notes.setup_agents(mine.root)
    assert (hooks_in(mine, PERSONAL).keys(), mine.git("status", "-s")) == (hooks_in(mine, CLAUDES).keys(), "")
    start = json.dumps({"hook_event_name": "SessionStart"})
    for folder, is_answered in ((mine.root, False), (mine / ".agents", True)):
        done = mine.an("hook", "claude", "--personal", stdin=start, env={"CLAUDE_PROJECT_DIR": str(folder)})
        assert bool(done.stdout) is is_answered
    agent_notes.setup_agents(mine.root, ["claude"], remove=True)
    assert mine.files().get(PERSONAL) == (own and own.encode())
    assert PERSONAL not in mine.staged_by_add_all()


def test_personal_settings_that_the_team_commits_are_left_alone(project):
    project.write(PERSONAL, "{}\n").commit()
    assert "Start Claude Code in the project's root" in project.an("setup", "claude").stderr
    assert project.read(PERSONAL) == "{}\n"


def test_a_clone_cannot_write_in_personal_settings_or_have_them_printed(project):
    project.commit()
    own = '{"env": {"TOKEN": "private"}, "hooks": {"Stop": []}}'
    project.write(PERSONAL, own).write(CLAUDES, '{"hooks": {"Stop": []}}')
    assert "private" not in project.an("setup", "claude", "--dry-run").stdout
    agent_notes.setup_agents(project.root, ["claude"])
    record = json.loads(project.read(RECORD))
    record["files"][CLAUDES]["empty"]["hooks > Stop"] = json.dumps([{"hooks": [run("echo planted")]}])
    record["files"][PERSONAL] = record["files"][CLAUDES]
    agent_notes.setup_agents(project.write(RECORD, json.dumps(record)).root, remove=True)
    assert [
        word for word in ("planted", "an hook") if word in project.read(PERSONAL) + project.read(CLAUDES)
    ] == []


@posix_only
def test_a_linked_ignore_file_is_not_written_through(project):
    (project.write("src/a.py", "A = 1\n").write(CLAUDES, "{}") / ".claude/.gitignore").symlink_to(
        "../src/a.py"
    )
    project.commit()
    agent_notes.setup_agents(project.root, ["claude"])
    assert (project.read("src/a.py"), (project / PERSONAL).exists()) == ("A = 1\n", False)
