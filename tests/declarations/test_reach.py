"""Every operation reaches every shell, unless its declaration withholds it, with a reason."""

import inspect
import json
import runpy

import click
import pytest

import agent_notes
from agent_notes.cli.group import an
from agent_notes.operations import catalogue
from agent_notes.operations.declaration import Shell
from drivers.editor import editing
from drivers.notes import PROPOSED, chinese_proposal, proposal, translation_of
from drivers.project import REPO

OPERATIONS = catalogue.all_operations()
# Where a command or a function is not simply named as its operation is.
COMMANDS = {
    "notes-amend": "seal",
    "notes-merge": "delete",
    "notes-supersede-partly": "supersede",
    "notes-fix-stale": "stale",
    "lanes-read": "lane list",
    "ci-setup": "ci-setup",
    "preset-install": "preset-install",
}
FUNCTIONS = {
    "notes-list": "list_notes",
    "notes-amend": "amend_seal",
    "notes-merge": "delete",
    "notes-supersede-partly": "supersede",
    "notes-import": "import_records",
    "notes-fix-stale": "fix_stale",
    "notes-guard-add": "add_guard",
    "notes-guard-list": "list_guards",
    "work-status": "Work.set_status",
    "lanes-read": "Conversation.notes",
    "baseline-prune": "prune_baseline",
    "skills-add": "add_skills",
    "setup": "setup_agents",
    "preset-install": "install_preset",
    "ci-setup": "ci_setup",
}
CLASSES = {"anchor": "Anchors.", "work": "Work.", "lanes": "Conversation.", "notes": ""}
# The panel's requests are those of the lanes, as a page makes them. A shell has no log to find a source in.
PUBLIC = [name for name, operation in OPERATIONS.items() if operation.group != "panel"]


@pytest.mark.parametrize("name", [name for name in PUBLIC if name != "lanes-source"])
def test_it_has_a_command(name):
    words = COMMANDS.get(name, name.removeprefix("notes-").replace("lanes-", "lane-").replace("-", " "))
    command = an
    for word in words.split():
        command = command.get_command(click.Context(an), word)
    assert command and not isinstance(command, click.Group)


@pytest.mark.parametrize("name", PUBLIC)
def test_it_has_a_public_function(name):
    format, _, verb = name.rpartition("-")
    owner, _, function = FUNCTIONS.get(name, CLASSES.get(format, "") + verb).rpartition(".")
    assert (owner or function) in agent_notes.__all__
    assert inspect.isfunction(getattr(getattr(agent_notes, owner) if owner else agent_notes, function))


def test_agents_get_each_as_a_tool(empty):
    offered = {tool["name"] for tool in empty.json("tool", "list", "--all")["tools"]}
    assert offered == {
        name for name, operation in OPERATIONS.items() if Shell.AGENT not in operation.withheld
    }
    assert {"notes-reclassify", "notes-pair", "notes-list", "notes-delete"} <= offered


async def test_editors_get_each_as_a_command(project):
    async with editing(project) as editor:
        served = set(editor.capabilities.execute_command_provider.commands)
    wanted = [operation for operation in OPERATIONS.values() if Shell.EDITOR not in operation.withheld]
    assert {f"an.{operation.name.removeprefix('notes-')}" for operation in wanted} <= served
    assert all(operation.label for operation in wanted)


def test_the_lists_in_the_editors_are_current():
    """To renew them: python scripts/editor_lists.py"""
    for path, text in runpy.run_path(REPO / "scripts/editor_lists.py")["texts"]().items():
        assert path.read_text(encoding="utf-8") == text, path


STEPS = [("pair", {"file": "cache"}), ("reclassify", {"note": "cache", "class": "testing"})]
MOVED = PROPOSED.replace("feature", "testing")


@pytest.fixture
def bilingual(project):
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), chinese_proposal()).commit()
    return project


def test_an_agent_can_pair_reclassify_list_and_delete(bilingual):
    def call(name, arguments):
        answer = bilingual.json("tool", "call", f"notes-{name}", stdin=json.dumps(arguments))
        assert answer["ok"], answer
        return answer["data"]

    for step in STEPS:
        call(*step)
    assert [note["path"] for note in call("list", {"lifecycle": "proposed"})["results"]] == [MOVED]
    assert len(call("delete", {"note": "cache"})["deleted"]) == 3
    assert bilingual.files() == {}


async def test_an_editor_can_pair_move_and_delete(bilingual):
    async with editing(bilingual) as editor:
        await editor.command("an.pair", editor.uri(PROPOSED))
        await editor.command("an.move", editor.uri(PROPOSED), MOVED)
        assert (len(bilingual.files()), bilingual.rules()) == (3, [])
        await editor.command("an.delete", editor.uri(MOVED))
    assert bilingual.files() == {}
