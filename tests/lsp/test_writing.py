"""How the server helps to write a note, and keeps a slip from doing harm."""

import asyncio
import re
import shutil

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import agent_notes
from agent_notes.ide import commands, snippets
from drivers.editor import editing, until
from drivers.notes import ARCHIVED, IMPLEMENTED, PROPOSED, REJECTED, SETTINGS, decision, proposal, rejection

ASKING = {"clientCommands": ["an.client.ask"]}
CODE = "class Store:\n    max_bytes: int = 1\n\n    def content_key(self):\n        return 1\n"


async def completed(editor, path, text, trigger=None):
    """Returns, for each item at the `‸`, the line that choosing it leaves."""
    before, _, after = text.partition("‸")
    editor.type(path, f"{decision()}\n{before}{after}\n")
    kind = types.CompletionTriggerKind.TriggerCharacter if trigger else types.CompletionTriggerKind.Invoked
    line = decision().count("\n") + 1 + before.count("\n")
    position = types.Position(line, len(before.split("\n")[-1]))
    params = types.CompletionParams(editor.document(path), position, types.CompletionContext(kind, trigger))
    own = editor.buffers[path].split("\n")[line]
    edits = [it.text_edit for it in (await editor.client.text_document_completion_async(params)).items]
    return [own[: it.range.start.character] + it.new_text + own[it.range.end.character :] for it in edits]


async def test_names_and_paths_complete_in_a_code_span_and_source_files_in_a_link(project):
    cases = {
        "See `conte‸": "See `content_key",
        "See `Store.co‸nt()` now.": "See `Store.content_key()` now.",
        "中 `MAX_‸ and `b`": "中 `max_bytes and `b`",
        "See `src/ca‸` now.": "See `src/cache.py` now.",
        "See `cache.p‸`": "See `src/cache.py`",
        "See `sr‸": "See `src/",
        "See `‸": "See `src/",
        "A `wrapped\nspan` and `Sto‸": "span` and `Store",
        "[a](cache.p‸)": "[a](../../../../src/cache.py)",
    }
    async with editing(project.write(IMPLEMENTED, decision()).write("src/cache.py", CODE)) as editor:
        editor.open(IMPLEMENTED)
        assert {typed: (await completed(editor, IMPLEMENTED, typed))[0] for typed in cases} == cases
        for typed in ("See `a`‸", "See `a` conte‸", "```\n`conte‸", "A `wrapped\nspan`‸"):
            assert await completed(editor, IMPLEMENTED, typed) == []


async def test_a_guard_has_snippets_that_a_bare_fence_does_not_offer(project):
    async with editing(project.write(IMPLEMENTED, decision())) as editor:
        editor.open(IMPLEMENTED)
        assert await completed(editor, IMPLEMENTED, "```‸", trigger="`") == []
        assert await completed(editor, IMPLEMENTED, "```py‸") == []
        offered = await completed(editor, IMPLEMENTED, "```g‸")
        assert offered == await completed(editor, IMPLEMENTED, "guard‸")
    assert len(offered) == 3
    project.write(IMPLEMENTED, "\n\n".join([decision(), *map(snippets.to_plain_text, offered)])).write(
        "src/a", "expression"
    )
    assert [guard.kind for guard in agent_notes.list_guards(project.root)] == [
        "forbid",
        "require",
        "forbid-path",
    ]


async def test_a_new_note_opens_as_a_snippet_with_a_stop_in_each_section(project):
    project.write(SETTINGS, "[notes]\nrequire-translations = true\n").write(
        f"{PROPOSED.rpartition('/')[0]}/.gitkeep", ""
    )
    async with editing(project) as editor:
        result = await editor.command("an.new", editor.uri(""), "Pay $5 {now}\\", "feature", "proposed")
        await until(lambda: editor.client.shown_documents)
        assert [it.uri for it in editor.client.shown_documents] == [result["uri"]]
    assert result["uri"].endswith("pay-5-now.md")
    assert snippets.to_plain_text(result["snippet"]) == project.read(editor.path(result["uri"]))
    stops = [re.findall(r"\$\{(\d+):", section) for section in result["snippet"].split("\n## ")]
    assert stops == [[], ["1"], ["2"], ["3"], ["4"], ["5"]]


@pytest.mark.parametrize("options", [ASKING, {}])
async def test_a_note_is_started_from_the_code_only_when_asked_for(project, options):
    async with editing(
        project.write(IMPLEMENTED, decision()).write("src/cache.py", CODE), **options
    ) as editor:
        editor.open("src/cache.py")
        place = types.Range(*[editor.position("src/cache.py", "return")] * 2)
        context = types.CodeActionContext([], trigger_kind=types.CodeActionTriggerKind.Automatic)
        params = types.CodeActionParams(editor.document("src/cache.py"), place, context)
        assert not await editor.client.text_document_code_action_async(params)
        [action] = (await editor.actions("src/cache.py", "return")).values()
        result = await editor.run(action, "Hash it", "feature", "proposed")
    assert "## Proposal\n\n`content_key` (`src/cache.py`): <!--" in project.read(editor.path(result["uri"]))
    assert [it.rule for it in project.violations()] == ["format/unfilled"] * 5


@pytest.mark.parametrize("command", [("an.init",), ("an.new", "First", "feature", "implemented")])
async def test_the_first_note_leaves_older_docs_green(project, command):
    shutil.rmtree(project / ".agents")
    readme = "A line that is\nwrapped, and [a link](gone.md).\n"
    async with editing(project.write("README.md", readme), namesCommands=":An") as editor:
        result = await editor.command(command[0], editor.uri(""), *command[1:])
    assert (project.errors(), project.read("README.md")) == ([], readme)
    assert ("format/unfilled" in project.rules()) is (command[0] == "an.new")
    assert "`an " not in result["message"]


async def test_a_first_note_written_by_hand_is_followed_by_an_offer_to_adopt(project):
    async with editing(project.write("README.md", "[a](gone.md)\n").write(IMPLEMENTED, decision())) as editor:
        editor.open("README.md")
        await editor.sees({"README.md": ["links/missing-file"]})
        await editor.run((await editor.actions("README.md", "[a"))["Adopt the Existing Notes and Docs"])
        await editor.sees({})


async def test_committed_notes_with_other_habits_are_offered_adoption_and_a_new_note_is_not(project):
    project.write(IMPLEMENTED, decision(text="[a](gone.md)")).commit()
    async with editing(project.write(PROPOSED, proposal() + "\n[a](gone.md)\n")) as editor:
        for path in (IMPLEMENTED, PROPOSED):
            editor.open(path)
            offered = "Adopt the Existing Notes and Docs" in await editor.actions(path, "[a")
            assert offered is (path == IMPLEMENTED)


async def test_a_finished_change_is_told_as_done(project):
    async with editing(project.write(PROPOSED, proposal())) as editor:
        promoted = await editor.command("an.promote", editor.uri(PROPOSED))
        started = await editor.command("an.new", editor.uri(""), "Next", "feature", "proposed")
    assert [it["message"].split()[0] for it in (promoted, started)] == ["Promoted", "Started"]


async def test_no_finding_on_anchors_or_work_items_sends_an_editor_to_the_shell(project):
    project.an("anchor", "seed", "site", "--goal", "Ship it.", "--next", "Build.")
    project.an("work", "init")
    project.write("anchors/site/tasks/stray.md", "# Stray\n").write(
        ".agentprotocol/build/odd/README.md", "# Odd\n"
    )
    (project / "anchors/INDEX.md").unlink()
    assert sum("`an " in it.message for it in project.violations()) == 2
    async with editing(project, namesCommands=":An") as editor:
        await until(lambda: sum(map(len, editor.shown().values())) == len(project.violations()))
        assert [it.message for found in editor.shown().values() for it in found if "`an " in it.message] == []


@pytest.mark.parametrize(
    ("style", "named"),
    [("palette", "“Promote to Implemented”"), (":An", "`:An promote`"), ("", "`an promote`")],
)
async def test_a_message_names_the_editors_own_command(project, style, named):
    async with editing(project.write(IMPLEMENTED, proposal()), namesCommands=style) as editor:
        await until(editor.shown)
        [status] = [it for it in editor.shown()[IMPLEMENTED] if it.code == "format/status"]
    assert status.message.endswith(f"finish the move with {named}")


@pytest.mark.parametrize(
    ("path", "text"), [(PROPOSED, proposal()), (IMPLEMENTED, decision()), (REJECTED, rejection())]
)
async def test_the_light_bulb_has_the_notes_menu_with_what_is_final_last(project, path, text):
    async with editing(project.write(path, text), **ASKING) as editor:
        editor.open(path)
        menu = [
            commands.declarations()[name] for name in await editor.command("an.actions", editor.uri(path))
        ]
        assert list(await editor.actions(path, "Status")) == [it.label for it in menu]
    assert not menu[0].finality
    assert menu[-1].finality


async def test_the_baseline_waits_for_a_save(project):
    async with editing(project.write(IMPLEMENTED, decision()).write("README.md", "[a](gone.md)\n")) as editor:
        editor.open("README.md", "Mended.\n")
        for name in ("an.adopt", "an.baseline-prune"):
            with pytest.raises(JsonRpcException, match="has unsaved changes"):
                await editor.command(name, editor.uri(""))


async def test_a_command_is_refused_before_its_questions(project):
    async with editing(project.write(IMPLEMENTED, decision()).write("README.md", "")) as editor:
        assert await editor.command("an.precheck", editor.uri(IMPLEMENTED), "supersede") is None
        for path, name, why in [
            (IMPLEMENTED, "reject", "only a proposal"),
            ("README.md", "merge", "this file is not a note"),
            ("", "move", "open a file first"),
        ]:
            with pytest.raises(JsonRpcException, match=why):
                await editor.command("an.precheck", editor.uri(path), name)


@pytest.mark.parametrize("command", [("an.archive",), ("an.delete",), ("an.import", "docs/adr")])
async def test_what_cannot_be_undone_asks_first_and_holds_nothing_up(project, command):
    other = PROPOSED.replace("cache", "other")
    record = (
        "# 1. Use Go\n\nDate: 2020-01-01\n\n## Status\n\nAccepted\n\n## Context\n\nA.\n\n## Decision\n\nB.\n"
    )
    project.write(IMPLEMENTED, decision()).write(other, proposal()).write(
        "docs/adr/0001-use-go.md", record
    ).commit()
    async with editing(project) as editor:
        editor.answer = None
        asking = asyncio.create_task(editor.command(command[0], editor.uri(IMPLEMENTED), *command[1:]))
        await until(lambda: editor.questions)
        await editor.command("an.promote", editor.uri(other))
        before, editor.answer = project.files(), "No"
        with pytest.raises(JsonRpcException, match="nothing was changed"):
            await asking
        assert (project.files(), len(editor.questions)) == (before, 1)
        editor.answer = "Yes"
        await editor.command(command[0], editor.uri(IMPLEMENTED), *command[1:])
    assert project.files() != before


async def test_a_yes_does_not_cover_typing_that_came_during_the_question(project):
    async with editing(project.write(IMPLEMENTED, decision())) as editor:
        editor.open(IMPLEMENTED)
        editor.answer = None
        asking = asyncio.create_task(editor.command("an.archive", editor.uri(IMPLEMENTED)))
        await until(lambda: editor.questions)
        editor.type(IMPLEMENTED, decision("Typed"))
        editor.answer = "Yes"
        with pytest.raises(JsonRpcException, match="unsaved"):
            await asking
    assert list(project.files()) == [IMPLEMENTED]


async def test_a_sealed_note_refuses_a_rename_and_its_links_lead_where_they_led(project):
    peer, moved = (IMPLEMENTED.replace("cache", name) for name in ("peer", "moved"))
    text = "See [a](2026-03-01-peer.md#decision), [b](2026-03-01-moved.md) and [c](../../../../src/a.py#L2)."
    project.write(IMPLEMENTED, decision(text=text)).write(peer, decision()).write(moved, decision())
    project.write("src/a.py", "\n\n").commit()
    agent_notes.archive(project.root, ["cache"])
    agent_notes.reclassify(project.root, "moved", "process")
    async with editing(project) as editor:
        editor.open(ARCHIVED)
        found = []
        for label in ("[a", "[b", "[c"):
            place = await editor.client.text_document_definition_async(
                types.DefinitionParams(**editor.at(ARCHIVED, label))
            )
            found.append((editor.path(place.uri), place.range.start.line))
        assert found == [(peer, 8), (moved.replace("feature", "process"), 0), ("src/a.py", 1)]
        with pytest.raises(JsonRpcException, match="sealed"):
            await editor.client.text_document_prepare_rename_async(
                types.PrepareRenameParams(**editor.at(ARCHIVED, "## Dec"))
            )


async def test_the_folders_of_one_repository_have_one_root(project):
    project.write(IMPLEMENTED, decision()).write("a/x", "").write("b/x", "")
    async with editing(project, folders=("a", "b")) as editor:
        assert [await editor.command("an.root", editor.uri(it)) for it in ("a", "b")] == [editor.uri("")] * 2
