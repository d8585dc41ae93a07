"""The `an` preset, and the presets beside it."""

import json
import shutil
from collections import Counter

from drivers.project import REPO
from hosts.dsh.harness import FAULTY_WHEEL, PAGE_RELEASE, on, on_every_release
from hosts.dsh.samples import BROKEN, write
from hosts.programs import program, run

WRITE = "write", {"file_path": "docs/guide.md", "content": BROKEN}


def other_preset(dsh) -> str:
    """dsh's own `standard`, or a user's preset where the wheel cannot read the shipped ones."""
    if dsh.release != FAULTY_WHEEL:
        return "standard"
    rows = [{"id": name, "name": f"@deepseek-ai/dsh-{name}"} for name in ("tool-fs", "tool-skill")]
    write(dsh.home, ".agent-presets/plain/agent.cordis.yml", json.dumps(rows))
    return "plain"


@on_every_release
def test_the_preset_is_a_whole_coding_agent(web, workspace):
    [preset] = [it for it in web.ask("presets") if it["id"] == "an"]
    assert preset["name"] == "Agent Notes"
    assert not preset.get("broken")
    write(workspace, "AGENTS.md", "Always sign off as Ada.\n")
    turn = web.open(workspace).turn()
    expected = {"bash", "read", "write", "edit", "glob", "grep", "skill", "subagent", "exit_plan_mode"}
    assert expected | {"notes-verify"} <= set(turn.tools)
    assert "pwsh" not in turn.tools
    later = {"present", "web_fetch"}
    assert later & set(turn.tools) == (set() if web.dsh.release == PAGE_RELEASE else later)
    persona = json.loads((REPO / "templates/dsh/presets/an/agent.cordis.yml").read_text())[0]["config"]
    assert "call notes-recall before you propose" in persona["prefix"]
    assert turn.prompt.count(persona["prefix"].partition("model.")[2]) == 1
    assert "Always sign off as Ada." in turn.prompt
    assert str(workspace) in turn.prompt


@on(PAGE_RELEASE, FAULTY_WHEEL)
def test_an_installed_copy_of_the_preset_wins(web, workspace):
    run(program("an"), "preset-install", env=web.dsh.env, cwd=web.dsh.folder)
    copy = web.dsh.home / ".agent-presets/an"
    try:
        (copy / "preset.yml").write_text("name: Mine\n")
        assert [it["name"] for it in web.ask("presets") if it["id"] == "an"] == ["Mine"]
        rows = copy / "agent.cordis.yml"
        rows.write_text(rows.read_text().replace("a coding agent", "my own agent"))
        turn = web.open(workspace).turn()
        assert "my own agent" in turn.prompt
        assert "notes-verify" in turn.tools
    finally:
        shutil.rmtree(copy)


@on_every_release
def test_other_presets_are_not_altered(web, workspace):
    conversation = web.open(workspace, other_preset(web.dsh))
    turn = conversation.turn(WRITE)
    assert not [name for name in turn.tools if name.startswith("notes-")]
    assert "note-workflow" not in turn.prompt
    assert (workspace / "docs/guide.md").exists()
    assert "links/" not in turn.results[0]
    assert "links/missing-file" in conversation.command("/notes-verify")["text"]
    assert web.dsh.engine_runs(workspace) == ["tool call notes-verify --format json"]


@on_every_release
def test_a_fork_keeps_the_tools(web, workspace):
    conversation = web.open(workspace)
    conversation.turn()
    assert "links/missing-file" in conversation.fork().turn(WRITE).results[0]


def test_a_setting_gives_every_preset_the_tools_and_no_hook_fires_twice(dsh, bundle_url, workspace):
    dsh.plugin("web", "add", bundle_url)
    dsh.provide_engine()
    presets = {"one": "an", "two": other_preset(dsh)}
    with dsh.web(patch=[{"id": "an-tools", "config": {"unlessPresets": False}}]) as web:
        for name, preset in presets.items():
            call = "write", {"file_path": f"docs/{name}.md", "content": BROKEN}
            turn = web.open(workspace, preset).turn(call)
            assert "notes-verify" in turn.tools
            assert turn.results[0].count("links/missing-file") == 1
    hooks = Counter(it.split()[1] for it in dsh.engine_runs(workspace) if it.startswith("hook"))
    # Each turn comes to its end twice, since the broken link sends the model back once.
    assert hooks == {"start": 2, "prompt": 2, "before-edit": 2, "decisions": 2, "after-edit": 2, "stop": 4}
