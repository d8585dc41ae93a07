import pytest

import agent_notes
from drivers.editor import editing, plain_drive
from drivers.notes import IMPLEMENTED, PROPOSED, REJECTED, decision, proposal, rejection

OLD, NEW = (IMPLEMENTED.replace("cache", name) for name in ("old", "new"))
REDIS = REJECTED.replace("cache", "redis")


@pytest.fixture
def notes(project):
    project.write(PROPOSED, proposal("Key by content")).write(REDIS, rejection("Run a server", "Use Redis."))
    return project.write(OLD, decision("Poll the disk")).write(NEW, decision("Watch the disk"))


async def paths(editor, command, path, *arguments):
    return [item["path"] for item in await editor.command(command, editor.uri(path), *arguments)]


async def test_notes_are_listed_with_their_actions_and_found_by_title_or_text(notes):
    async with editing(notes) as editor:
        listed = {item["path"]: item for item in await editor.command("an.list", editor.uri(""))}
        assert listed.keys() == {PROPOSED, REDIS, OLD, NEW}
        assert listed[REDIS]["title"] == "Run a server"
        assert plain_drive(listed[REDIS]["uri"]) == editor.uri(REDIS)
        assert listed[REDIS]["commands"] == await editor.command("an.actions", editor.uri(REDIS))
        assert listed[REDIS]["commands"] == ["reopen", "reclassify", "delete", "merge"]
        served = editor.capabilities.execute_command_provider.commands
        assert {f"an.{name}" for item in listed.values() for name in item["commands"]} <= set(served)
        assert await paths(editor, "an.list", "", "wat") == [NEW]
        assert await paths(editor, "an.list", "", "redis") == [REDIS]
        assert await paths(editor, "an.list", "", "(?*") == []
        assert set(await paths(editor, "an.others", OLD)) == {PROPOSED, REDIS, NEW}


async def test_a_project_without_notes_lists_none_until_one_is_written(empty):
    empty.write("a.py", "x = 1\n")
    async with editing(empty) as editor:
        for request in (("an.list", ""), ("an.list", "", "cache"), ("an.why", "a.py"), ("an.others", "a.py")):
            assert await paths(editor, *request) == []
        assert await editor.command("an.actions", editor.uri("a.py")) == []
        empty.write(PROPOSED, proposal())
        assert await paths(editor, "an.list", "") == [PROPOSED]


async def test_why_gives_what_the_shell_does(notes):
    notes.write("src/a.py", f"# See {NEW}\nx = 1\n")
    async with editing(notes) as editor:
        found = await paths(editor, "an.why", "src/a.py")
        assert found == [result.path for result in agent_notes.why(notes.root, ["src/a.py"])]
        assert found[0] == (await paths(editor, "an.why", "src/a.py", 1))[0] == NEW
        assert await paths(editor, "an.why", "src/unsaved.py") == []


@pytest.mark.parametrize(("command", "successor"), [("an.supersede", NEW), ("an.supersede-partly", None)])
async def test_only_a_whole_supersession_gives_a_successor(notes, command, successor):
    async with editing(notes) as editor:
        await editor.command(command, editor.uri(OLD), NEW)
        listed = {item["path"]: item for item in await editor.command("an.list", editor.uri(""))}
    assert listed[OLD]["superseded_by"] == successor
    assert "-new.md)" in notes.read(OLD)


async def test_a_note_in_a_merge_conflict_is_listed_with_the_cause_and_no_action(notes):
    notes.write(NEW, "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    async with editing(notes) as editor:
        [item] = await editor.command("an.list", editor.uri(""), "new")
        assert (item["path"], item["commands"], "merge conflict" in item["title"]) == (NEW, [], True)
        assert NEW in await paths(editor, "an.list", "")
        assert await editor.command("an.actions", editor.uri(NEW)) == []
        assert (await paths(editor, "an.others", PROPOSED))[0] == OLD
