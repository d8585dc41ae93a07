"""In dsh, messages name tools and slash commands, since there may be no `an` to run."""

import ast
import json
import re

import pytest

from agent_notes.agent import skills, tools
from agent_notes.base import spelling
from drivers.notes import IMPLEMENTED, decision
from drivers.project import REPO

SOURCE = REPO / "src/agent_notes"
SCHEMAS = {tool.name: tool.input_schema["properties"] for tool in tools.all_tools()}
# These write files, or speak only in a shell or an editor.
NEVER_IN_DSH = re.compile(
    r"(?:api|cli|hook|ide|lsp|site|setup/adoption|setup/hosts)/.*"
    r"|(?:check/catalogue|documents/pairs|lint/conflicts|operations/status)\.py"
)
WRITTEN_OR_FOR_CODEX = re.compile("Written by|# Lanes quote|Codex's sandbox")


def call(project, name, **arguments):
    return project.json("tool", "call", name, stdin=json.dumps(arguments))["text"]


def source_nodes():
    for path in SOURCE.rglob("*.py"):
        name = path.relative_to(SOURCE).as_posix()
        if not NEVER_IN_DSH.fullmatch(name):
            yield name, list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def test_no_message_spells_a_command_itself():
    found = []
    for name, nodes in source_nodes():
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        texts = [str(it.value) for it in nodes if isinstance(it, ast.Constant) and it not in docstrings]
        found += [(name, it) for it in texts if "`an " in it and not WRITTEN_OR_FOR_CODEX.search(it)]
    assert found == []


def test_only_a_command_that_has_no_tool_is_left_to_the_shell(monkeypatch):
    monkeypatch.setenv("AN_DSH_COMMAND", '["an"]')
    named = {
        node.args[0].value
        for _, nodes in source_nodes()
        for node in nodes
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("command", "command_line")
        if isinstance(node.args[0], ast.Constant)
    }
    with spelling.for_dsh():
        spelled = {spelling.command_line(words) for words in named}
    assert {it.split()[0] for it in spelled} - SCHEMAS.keys() == {"an", "/notes-init", "/ci-setup"}
    assert {it.removeprefix("an ") for it in spelled if it.startswith("an ")} == {
        *("adopt", "baseline list", "baseline prune", "ci-setup --from SOURCE", "init --root ."),
        *("lane close --reopen", "lane folder", "migrate", "review --format json", "seal --amend"),
        "work init",
    }


@pytest.mark.parametrize("name", sorted(path.parent.name for path in REPO.glob("skills/*/SKILL.md")))
def test_a_skill_names_only_tools_and_fields_that_exist(name, monkeypatch):
    monkeypatch.setenv("AN_DSH_COMMAND", '["an"]')
    skill = skills.for_dsh()[name]
    text = f"{skill.description}\n{skill.content}"
    assert not re.search(r"`an[ `]|`--|shell -->", text)
    calls = re.findall(r"`((?:notes|anchor|work|lanes)-[a-z-]+)(?: (\{.*?\}))?`", text)
    assert calls
    types = {str: "string", bool: "boolean", list: "array"}
    for tool, arguments in calls:
        given = {field: types[type(value)] for field, value in json.loads(arguments or "{}").items()}
        assert given.items() <= {field: own["type"] for field, own in SCHEMAS[tool].items()}.items()


def test_advice_can_be_followed_as_a_tool_call(project):
    old, new = (IMPLEMENTED.replace("cache", name) for name in ("old", "new"))
    link = "> Partly superseded by [New](2026-03-01-new.md).\n\n## Problem"
    project.write(old, decision("Old").replace("## Problem", link)).write(new, decision("New"))
    assert "run `an supersede 2026-03-01-old.md --by" in project.an("verify").stdout
    tool, arguments = re.search(r"run `(\S+) (.*)`", call(project, "notes-verify")).groups()
    call(project, tool, **json.loads(arguments))
    assert (tool, project.rules()) == ("notes-supersede", [])
    assert "Partly superseded" in project.read(old)


def test_a_users_own_words_stay_as_they_are(project):
    said = "Run `an verify` and `an fix --dry-run` first."
    project.write(IMPLEMENTED, decision("Use `an verify`") + f"\n{said}\n")
    assert said in call(project, "notes-show", note="cache")
    assert "`notes-list` shows them all" in call(project, "notes-show", note="zzzzzz")


def test_another_host_is_sent_to_no_slash_command(empty):
    assert "Start one with `an init`" in call(empty, "notes-verify")


def test_what_no_tool_does_is_named_by_the_command_that_starts_the_engine(empty, monkeypatch):
    monkeypatch.setenv("AN_DSH_COMMAND", json.dumps(["uvx", "--from", "/my bundle", "an"]))
    text = tools.call(empty.root, "notes-verify", {}).text
    assert "`/notes-init`" in text
    assert "`uvx --from '/my bundle' an adopt`" in text
    assert "--root" not in text
