"""`an setup`."""

import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import agent_notes
from agent_notes.setup.hosts import json_text
from agent_notes.setup.hosts.parts import JsonSetting, Traces
from agent_notes.setup.hosts.table import HOSTS
from drivers.checks import refused

TEAM = {
    "AGENTS.md": "# Rules\n\nBe kind.",
    "GEMINI.md": "",
    ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
    ".claude/settings.json": '{\n\t"hooks": {\n\t\t"Stop": [],\n'
    '\t\t"PreToolUse": [\n\t\t\t{"hooks": []}\n\t\t]\n\t}\n}\n',
    ".gemini/settings.json": '// Ours.\n{\n    "theme": "dark" // Please.\n    /* "a": 1 */\n}\n',
    "opencode.jsonc": '{\n  "mcp": { },\n  "model": "x",\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {\n}}',
    ".codex/config.toml": '# Ours.\n[sandbox_workspace_write]\nwritable_roots = ["../out"] # Builds.\n'
    '\n[mcp_servers.db]\ncommand = "db"',
    ".agents/skills/note-workflow/SKILL.md": "---\nname: note-workflow\n---\n\nOur own.\n",
}


def tree(project):
    return project.files(), sorted(path for path in project.root.rglob("*") if path.is_dir())


@pytest.mark.parametrize("form", [str, lambda text: text and "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize("files", [{}, TEAM], ids=["bare", "team"])
def test_it_keeps_what_is_there_repeats_nothing_and_leaves_no_trace(project, files, form):
    for path, text in files.items():
        project.write(path, form(text))
    before = tree(project)
    assert agent_notes.setup_agents(project.root, HOSTS, dry_run=True).diff
    assert tree(project) == before
    agent_notes.setup_agents(project.root, HOSTS)
    assert project.rules() == []
    for path in (".mcp.json", ".gemini/settings.json"):
        servers = json_text.parse(project.read(path).lstrip("\ufeff")).value["mcpServers"]
        assert servers["agent-notes"] == {"command": "an", "args": ["mcp"]}
    codex = tomllib.loads(project.read(".codex/config.toml").lstrip("\ufeff"))
    assert codex["sandbox_workspace_write"]["writable_roots"] == ["../out"] * bool(files) + [
        "../.agents/notes"
    ]
    again = agent_notes.setup_agents(project.root)
    assert (again.created, again.changed) == ([], [])
    agent_notes.setup_agents(project.root, remove=True)
    assert tree(project) == before


@pytest.mark.parametrize("host", HOSTS)
def test_removing_the_others_leaves_one_host_as_if_alone(project, host):
    agent_notes.setup_agents(project.root, [host])
    alone = project.files()
    agent_notes.setup_agents(project.root, HOSTS)
    agent_notes.setup_agents(project.root, set(HOSTS) - {host}, remove=True)
    assert project.files() == alone


def test_what_the_team_adds_afterwards_stays(project):
    agent_notes.setup_agents(project.root, ["claude", "codex"])
    settings = json.loads(project.read(".claude/settings.json"))
    settings["hooks"]["Stop"].append({"hooks": []})
    project.write(".claude/settings.json", json.dumps({"model": "x", **settings}))
    project.write(".codex/config.toml", project.read(".codex/config.toml") + "network_access = true\n")
    project.write("CLAUDE.md", project.read("CLAUDE.md") + "\nBe kind.\n")
    agent_notes.setup_agents(project.root, remove=True)
    assert json.loads(project.read(".claude/settings.json")) == {
        "model": "x",
        "hooks": {"Stop": [{"hooks": []}]},
    }
    assert tomllib.loads(project.read(".codex/config.toml")) == {
        "sandbox_workspace_write": {"network_access": True}
    }
    assert project.read("CLAUDE.md") == "Be kind.\n"


def test_with_no_name_it_takes_the_hosts_that_show(project):
    assert "name yours" in project.an("setup", status=2).stderr
    assert "did you mean `claude`" in project.an("setup", "cluade", status=2).stderr
    (project / ".codex").mkdir()
    said = project.an("setup").stderr
    assert ("approve its hooks" in said, (project / "CLAUDE.md").exists()) == (True, False)


def test_a_new_claude_file_does_not_hide_the_agents_file(project):
    agent_notes.setup_agents(project.write("AGENTS.md", "Be kind.\n").root, ["claude"])
    assert "\n@AGENTS.md\n" in project.read("CLAUDE.md")


def test_a_linked_instruction_file_is_written_once(project):
    (project.write("AGENTS.md", "Be kind.\n") / "CLAUDE.md").symlink_to("AGENTS.md")
    agent_notes.setup_agents(project.root, ["claude", "codex"])
    agent_notes.setup_agents(project.root, ["claude"], remove=True)
    assert (project.read("AGENTS.md").count("## Agent Notes"), (project / "CLAUDE.md").is_symlink()) == (
        1,
        True,
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude/settings.json", '{\n"hooks": }'),
        (".claude/settings.json", '{"hooks": []}'),
        (".mcp.json", "[]"),
        (".mcp.json", "{\n<<<<<<< HEAD\n=======\n>>>>>>> other\n}"),
        (".codex/config.toml", "model = "),
        (".codex/config.toml", "[sandbox_workspace_write]\nwritable_roots = 3"),
        ("AGENTS.md", b"caf\xe9"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_unchanged(project, path, text):
    with refused(project.write(path, text), path):
        agent_notes.setup_agents(project.root, HOSTS)


SCALARS = st.none() | st.integers() | st.text('a"/\\,}', max_size=4)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("xy"), inner, max_size=2)
)
OBJECTS = st.dictionaries(st.sampled_from("xyz"), VALUES)


@given(OBJECTS, st.none() | OBJECTS, st.sampled_from([None, 0, 2, "\t"]))
def test_any_json_takes_a_setting_and_gives_it_back(others, hooks, indent):
    text = json.dumps(others | ({} if hooks is None else {"hooks": hooks}), indent=indent)
    setting, traces = JsonSetting("f", ("hooks", "Stop"), {"run": "an hook"}, "an hook"), Traces()
    wired = setting.add(text, traces)
    assert json.loads(wired) == others | {"hooks": (hooks or {}) | {"Stop": [{"run": "an hook"}]}}
    assert setting.remove(wired, traces) == text


def test_a_line_added_to_the_instructions_outlives_a_second_run_and_the_removal(project):
    agent_notes.setup_agents(project.root, ["gemini"])
    project.replace("GEMINI.md", "- Record a", "- Our rule.\n- Record a")
    assert agent_notes.setup_agents(project.root).changed == []
    assert agent_notes.setup_agents(project.root, remove=True).cautions == []
    assert project.read("GEMINI.md") == "- Our rule.\n"
