"""An edit lands only on the text that it was planned on, and the server sends only what a client can take."""

import asyncio
import os

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import agent_notes
from drivers.editor import editing, until
from drivers.notes import (
    IMPLEMENTED,
    PROPOSED,
    REJECTED,
    chinese_proposal,
    decision,
    proposal,
    rejection,
    translation_of,
)

SOURCE = f"import os\n\n# See {PROPOSED}\ncompute_timeout(retries=3)\n"
TYPED = "# One\n# Two\n" + SOURCE


@pytest.fixture
def cited(project):
    return project.write(PROPOSED, proposal()).write("src/cache.py", SOURCE)


async def promote(editor, how):
    editor.open(PROPOSED)
    if how == "command":
        await editor.command("an.promote", editor.uri(PROPOSED))
    else:
        await editor.run((await editor.actions(PROPOSED, "Status"))["Promote to Implemented"])


@pytest.mark.parametrize("how", ["command", "action"])
async def test_a_source_file_that_a_client_may_hold_unseen_is_changed_only_on_disk(cited, profile, how):
    async with editing(cited, profile) as editor:
        editor.unsent["src/cache.py"] = TYPED
        await promote(editor, how)
    assert editor.unsent == {"src/cache.py": TYPED}
    assert cited.read("src/cache.py") == SOURCE.replace(PROPOSED, IMPLEMENTED)


async def test_a_guarding_client_has_its_unsaved_text_edited_and_not_saved(cited):
    async with editing(cited, guards=True) as editor:
        editor.unsent["src/cache.py"] = TYPED
        await promote(editor, "command")
    assert editor.unsent == {"src/cache.py": TYPED.replace(PROPOSED, IMPLEMENTED)}
    assert cited.read("src/cache.py") == SOURCE


async def test_citations_follow_a_rename_only_once_it_has_happened(cited):
    new = PROPOSED.replace("cache", "store")
    async with editing(cited) as editor:
        params = types.RenameFilesParams([types.FileRename(editor.uri(PROPOSED), editor.uri(new))])
        assert await editor.client.workspace_will_rename_files_async(params) is None
        assert cited.read("src/cache.py") == SOURCE
        (cited / PROPOSED).rename(cited / new)
        editor.client.workspace_did_rename_files(params)
        await until(lambda: new in cited.read("src/cache.py"))
    assert cited.read("src/cache.py") == SOURCE.replace(PROPOSED, new)


async def test_a_doubled_command_is_carried_out_once(cited, profile):
    async with editing(cited.write("README.md", f"[a]({PROPOSED}#proposal)\n"), profile) as editor:
        editor.open(PROPOSED)
        twice = (editor.command("an.promote", editor.uri(PROPOSED)) for _ in range(2))
        first, second = await asyncio.gather(*twice, return_exceptions=True)
    assert (type(first), isinstance(second, JsonRpcException)) == (dict, True)
    assert cited.read("README.md") == f"[a]({IMPLEMENTED}#decision)\n"


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
async def test_a_read_only_file_is_named_before_anything_changes(cited):
    (cited / "src/cache.py").chmod(0o444)
    before = cited.files()
    async with editing(cited) as editor:
        with pytest.raises(JsonRpcException, match=r"src/cache\.py .* read-only"):
            await promote(editor, "command")
    assert cited.files() == before


async def test_a_note_that_is_open_but_deleted_does_not_exist_for_others(project):
    async with editing(project.write("README.md", f"[a]({PROPOSED})\n")) as editor:
        editor.open(PROPOSED, proposal())
        editor.open("README.md")
        await editor.sees({"README.md": ["links/missing-file"]})
        editor.type(PROPOSED, proposal("Typed again"))
        await editor.sees({})


async def test_after_an_undo_in_one_buffer_the_way_back_restores_every_file(cited):
    cited.write(translation_of(PROPOSED), chinese_proposal()).write(
        "README.md", f"[a]({PROPOSED}#proposal)\n"
    )
    agent_notes.pair(cited.root, [PROPOSED])
    before = cited.files()
    async with editing(cited) as editor:
        await promote(editor, "command")
        cited.write(IMPLEMENTED, proposal())
        editor.type(IMPLEMENTED, proposal())
        await editor.run((await editor.actions(IMPLEMENTED, "Status"))["Move back to proposed"])
    assert cited.files() == before


async def test_the_way_back_needs_no_memory_of_the_move(project):
    project.write(IMPLEMENTED, proposal()).write("README.md", f"[a]({IMPLEMENTED}#decision)\n")
    async with editing(project) as editor:
        editor.open(IMPLEMENTED)
        await editor.run((await editor.actions(IMPLEMENTED, "Status"))["Move back to proposed"])
    assert (project.read("README.md"), project.rules()) == (f"[a]({PROPOSED}#proposal)\n", [])


@pytest.mark.parametrize(
    ("path", "text", "place", "title", "holds"),
    [
        (
            PROPOSED,
            proposal().replace("## Problem\n\nRuns are slow.\n\n", ""),
            "## Proposal",
            "Add ## Problem",
            "-->\n\n## Proposal\n",
        ),
        (
            REJECTED,
            rejection(reason="too costly").replace("rejected", "rejeced"),
            "Status",
            "Write `Status: rejected — <reason>`",
            "Status: rejected — too costly\n",
        ),
        (
            PROPOSED,
            rejection(reason="too costly"),
            "Status",
            "Write `Status: proposed`",
            "Status: proposed\n\ntoo costly\n",
        ),
    ],
)
async def test_a_quick_fix_keeps_the_authors_words(project, path, text, place, title, holds):
    async with editing(project.write(path, text)) as editor:
        editor.open(path)
        await editor.run((await editor.actions(path, place))[title])
    assert (holds in project.read(path), project.errors()) == (True, [])


async def test_renaming_a_heading_says_that_a_sealed_link_dies(project):
    old = IMPLEMENTED.replace("cache", "old")
    project.write(PROPOSED, proposal()).write(old, decision(text=f"[a](../../../../{PROPOSED}#risks)"))
    agent_notes.archive(project.root, ["old"])
    async with editing(project) as editor:
        editor.open(PROPOSED)
        await editor.client.text_document_rename_async(
            types.RenameParams(**editor.at(PROPOSED, "## Ris"), new_name="Dangers")
        )
        await until(lambda: editor.client.messages)
    assert "archived/feature/2026-03-01-old.md, sealed" in editor.client.messages[0].message


async def test_a_no_to_sealing_an_unwritten_note_changes_nothing(project):
    path = agent_notes.new(project.root, "Cache", "feature", lifecycle="implemented").created[0]
    async with editing(project) as editor:
        editor.answer = "No"
        with pytest.raises(JsonRpcException, match="nothing was changed"):
            await editor.command("an.archive", editor.uri(path))
    assert ("still to be written" in editor.questions[0], list(project.files())) == (True, [path])


async def test_a_space_keeps_only_a_links_menu_open(cited):
    async with editing(cited) as editor:
        editor.open(PROPOSED, proposal(status=""))
        editor.open("docs/a.md", "[a](cache ")
        context = types.CompletionContext(types.CompletionTriggerKind.TriggerCharacter, " ")
        link, status = [
            await editor.client.text_document_completion_async(
                types.CompletionParams(**editor.at(*place), context=context)
            )
            for place in (("docs/a.md", "cache "), (PROPOSED, "Status: "))
        ]
    assert ([item.label for item in link.items], list(status.items)) == (["Cache", "cache.py"], [])


async def test_a_client_with_plain_edits_gets_those_and_no_move(cited):
    def plain(capabilities):
        capabilities.workspace.workspace_edit = None

    async with editing(cited.write("README.md", f"[a]({PROPOSED}#risks)\n"), declares=plain) as editor:
        with pytest.raises(JsonRpcException, match="cannot rename files"):
            await promote(editor, "command")
        params = types.RenameParams(**editor.at(PROPOSED, "## Ris"), new_name="Dangers")
        edit = await editor.client.text_document_rename_async(params)
    assert (len(edit.changes), edit.document_changes) == (2, None)


async def test_a_work_items_own_rules_answer_the_keystroke(project):
    agent_notes.Work(project.root).create("Tides", plan=True)
    path = project.one(".agentprotocol/open/*/plan.md")
    async with editing(project) as editor:
        editor.open(path)
        await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        editor.type(path, project.read(path).replace("status: draft", "status: nope"))
        while (
            pushed := await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        ).version != 1:
            pass
    assert [diagnostic.code for diagnostic in pushed.diagnostics] == ["work/status"]
