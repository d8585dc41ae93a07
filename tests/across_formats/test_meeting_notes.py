"""Anchors, work items and lanes meet the notes."""

import pytest

import agent_notes
from drivers.notes import IMPLEMENTED, decision


@pytest.fixture
def anchors(empty):
    found = agent_notes.Anchors(empty.root)
    found.seed("shop", "Sell", "Open")
    found.promote("shop")
    return found


@pytest.mark.parametrize("has_notes", [False, True])
def test_search_recall_and_why_cover_an_anchors_log(empty, anchors, has_notes):
    if has_notes:
        empty.write(IMPLEMENTED, decision())
    empty.write("src/till.py", "def open_drawer():\n    pass\n").write("src/other.py", "")
    anchors.decide("shop", "No zeppelins", "They burn")
    anchors.decide("shop", "Cash only", "`open_drawer` is all that we have")
    for find in (agent_notes.search, agent_notes.recall):
        [first] = find(empty.root, "zeppelins")
        assert (first.path, first.title, "They burn" in first.excerpt) == (
            "anchors/shop/EVOLUTION.md",
            "shop: No zeppelins",
            True,
        )
    [logged] = empty.json("search", "zeppelins", "--class", "anchor")["results"]
    assert logged["excerpt"] == "What: No zeppelins. Why: They burn."
    assert [(found.title, found.strong) for found in agent_notes.why(empty.root, "src/till.py")] == [
        ("shop: Cash only", True)
    ]
    assert agent_notes.why(empty.root, "src/other.py") == []


def test_a_finished_task_is_logged_by_more_than_its_keyword_and_resume_has_no_empty_table(empty, anchors):
    anchors.task("shop", "till")
    assert "| till |" in anchors.resume("shop")
    anchors.done("shop", "till", why="Cards cost a fee", yes=True)
    assert ": till: Cards cost a fee\n**What**: Cards cost a fee\n" in empty.read("anchors/shop/EVOLUTION.md")
    assert "| Task |" not in anchors.resume("shop")


def test_a_finished_item_names_its_open_proposal(project):
    project.an("work", "init")
    project.an("work", "create", "Zip it", "--plan")
    project.an("work", "propose", "zip", "--class", "feature")
    said = project.an("work", "status", "zip", "done").stderr
    command = said.partition("is still open: `an ")[2].partition("`")[0]
    project.an(*command.split())
    assert "proposal" not in project.an("work", "archive", "zip").stderr


def test_a_proposal_keeps_the_escapes_and_the_diagram_of_its_plan(project):
    project.an("work", "init")
    project.an("work", "create", "Zip it", "--plan")
    [plan] = project.root.glob("**/plan.md")
    summary = "## Summary\n\nZip \\*all\\* files.\n\n```mermaid\npie title Sizes\n```\n"
    project.replace(plan, "## Summary\n", summary).an("work", "propose", "zip", "--class", "feature")
    [note] = project.root.glob(".agents/notes/proposed/*/*.md")
    assert ("Zip \\*all\\* files." in note.read_text(), "pie title Sizes" in note.read_text()) == (True, True)


def test_lanes_need_no_session_and_a_key_may_be_short(project):
    project.an("lane", "folder", "notes")
    project.an("lane", "add", "L1", "Mine")
    project.an("lane", "add", "L2", "Theirs", "--session", "session-0001")
    assert [note["text"] for note in project.json("lane", "list")["notes"]] == ["Mine"]
    _, theirs = project.json("lane", "list", "--all")["notes"]
    assert theirs["session"] == "session-0001"
    assert project.json("lane", "close", theirs["key"][:-2])["note"]["text"] != "Theirs"
    assert (
        "no note" in project.an("lane", "close", theirs["key"], "--session", "session-0002", status=1).stderr
    )


def test_keep_files_are_counted(empty):
    lines = empty.an("init").stdout.splitlines()
    assert [line for line in lines if "gitkeep" in line] == ["created 18 .gitkeep files, for empty folders"]
