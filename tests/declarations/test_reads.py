"""A read gives the same through the API and through its tool."""

import datetime
import inspect
import json

import msgspec
import pytest

import agent_notes
from agent_notes.operations import catalogue
from drivers.notes import IMPLEMENTED, decision

SPELLED_IN_THE_TOOL = {"lifecycles": "lifecycle", "classes": "class"}
NOT_FOR_A_MODEL = {"root", "workers", "progress", "cache", "semantic", "model"}


def call(project, name, arguments):
    return project.json("tool", "call", f"notes-{name}", stdin=json.dumps(arguments))


@pytest.mark.parametrize("function", ["verify", "recall", "search", "why", "list_notes", "show"])
def test_a_tool_takes_all_that_its_function_does(function):
    parameters = inspect.signature(getattr(agent_notes, function)).parameters.keys() - NOT_FOR_A_MODEL
    declaration = catalogue.all_operations()[f"notes-{function.removesuffix('_notes')}"]
    assert {SPELLED_IN_THE_TOOL.get(it, it) for it in parameters} == set(declaration.__struct_encode_fields__)


@pytest.mark.parametrize(
    ("name", "function", "arguments"),
    [
        ("search", agent_notes.search, {"text": "nightly"}),
        ("recall", agent_notes.recall, {"text": "timestamps"}),
        ("list", agent_notes.list_notes, {}),
        ("why", agent_notes.why, {"path": "night.py"}),
    ],
)
def test_the_archive_is_read_on_request(history, name, function, arguments):
    history.write("night.py", f"# See {history.one('.agents/notes/archived/*/*nightly.md')}.\n")
    found = call(history, name, arguments | {"archived": True})["data"]["results"]
    assert found == msgspec.to_builtins(list(function(history.root, **arguments, archived=True)))
    assert "archived" in [it["lifecycle"] for it in found]


def test_a_list_starts_at_a_day_or_a_time_ago(history):
    day = datetime.date(2026, 2, 2)
    for since in (day.isoformat(), f"{(datetime.date.today() - day).days}d"):
        by_tool = call(history, "list", {"since": since})["data"]["results"]
        assert by_tool == history.json("list", "--since", since)["results"]
        assert [it["title"] for it in by_tool] == ["Weekly releases"]
    assert [it.title for it in agent_notes.list_notes(history.root, since=day)] == ["Weekly releases"]
    assert "or a time ago" in history.an("list", "--since", "soon", status=2).stderr


def test_stale_mentions_are_put_into_words(history):
    history.commit()
    assert "0 stale mentions and 0 idle proposals." in call(history, "stale", {})["text"]


def test_verify_takes_a_base_and_leaves_out_untracked_files(project):
    agent_notes.archive(project.write(IMPLEMENTED, decision()).root, ["cache"])
    sealed = project.commit()
    project.git("rm", "-rq", ".agents/notes/archived", ".agents/notes/an-archive-manifest.json")
    project.write(IMPLEMENTED, decision()).commit()
    project.write("docs/a.md", "[a](gone.md)\n")
    assert call(project, "verify", {"tracked": True})["ok"]
    answer = call(project, "verify", {"tracked": True, "base": sealed})
    assert {it["rule"].partition("/")[0] for it in answer["data"]["violations"]} == {"archive"}
    assert not call(project, "verify", {"base": "--output=written"})["ok"]
    assert not (project / "written").exists()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("recall", {"text": "a", "model": "a/b"}),
        ("recall", {"text": "a", "semantic": True}),
        ("move", {"from": "a", "to": "b", "start": "/"}),
    ],
)
def test_a_tool_is_not_given_what_only_a_user_may_set(project, name, arguments):
    assert "unknown field" in call(project, name, arguments)["text"]
