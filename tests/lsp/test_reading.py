import pytest
from lsprotocol import types

import agent_notes
from drivers.editor import editing, plain_drive
from drivers.notes import (
    IMPLEMENTED,
    PROPOSED,
    REJECTED,
    SETTINGS,
    chinese_proposal,
    proposal,
    rejection,
    translation_of,
)

REDIS = REJECTED.replace("cache", "redis")


@pytest.fixture
def notes(project):
    project.write(PROPOSED, proposal("Key by content")).write(translation_of(PROPOSED), chinese_proposal())
    return project.write(REDIS, rejection("Use a `<server>`", reason="one more to run"))


async def complete(editor, path, text):
    """The items at the `|` in `text`."""
    editor.open(path, text.replace("|", ""))
    params = types.CompletionParams(**editor.at(path, text.partition("|")[0]))
    return list((await editor.client.text_document_completion_async(params)).items)


async def test_links_complete_by_any_word_in_the_readers_language(notes, profile):
    async with editing(notes, profile) as editor:
        [item] = await complete(editor, "docs/a.md", "😀 [a](content key|)\n")
        assert (item.label, item.detail) == ("Key by content", "proposed · feature")
        editor.edit("docs/a.md", [item.text_edit])
        assert notes.read("docs/a.md") == f"😀 [a](../{PROPOSED})\n"
        [item] = await complete(editor, "docs/a.zh.md", "[a](content|")
        assert (item.label, item.text_edit.new_text) == ("缓存", f"../{translation_of(PROPOSED)}")
        items = await complete(editor, "README.md", f"[a]({PROPOSED}#pro|)")
        assert [it.label for it in items] == ["problem", "proposal"]
        assert await complete(editor, "README.md", "```\n[a](content|\n```\n") == []


async def test_a_status_a_missing_section_and_a_skeleton_complete(notes, profile):
    async with editing(notes, profile) as editor:
        [status] = await complete(editor, IMPLEMENTED, "# Agent Note: A\n\nSta|\n\n## Problem\n")
        assert status.text_edit.new_text == "Status: implemented"
        items = await complete(editor, PROPOSED, proposal().replace("## Risks", "## R|"))
        assert [it.label for it in items] == ["## Risks"]
        [skeleton] = await complete(editor, IMPLEMENTED, "|")
        assert skeleton.text_edit.new_text.startswith(
            "# Agent Note: Cache\n\nStatus: implemented\n\n## Problem"
        )


async def test_completion_follows_the_dialect(empty):
    agent_notes.init(empty.root, preset="chinese")
    assert "chinese" in empty.read(SETTINGS)
    async with editing(empty) as editor:
        [skeleton] = await complete(editor, ".agents/notes/提案/feature/2026-03-01-缓存.md", "|")
        assert skeleton.text_edit.new_text.startswith("# Agent 笔记：缓存\n\n状态：提议中\n\n## 问题")


async def test_hover_definition_references_and_links(notes, profile):
    notes.write("README.md", f"See [the server]({REDIS}) and [a]({PROPOSED}#risks).\n")
    notes.write("src/a.py", f"# {REDIS}\n")
    async with editing(notes, profile) as editor:
        client = editor.client
        editor.open("README.md")
        hover = await client.text_document_hover_async(types.HoverParams(**editor.at("README.md", "[the")))
        assert hover.contents.value.split("\n\n") == [
            r"**Use a \<server\>**",
            "rejected · feature · 2026-03-01",
            "Rejected because: one more to run",
            "Key it by content.",
        ]
        place = await client.text_document_definition_async(
            types.DefinitionParams(**editor.at("README.md", "#ri"))
        )
        assert (editor.path(place.uri), place.range.start.line) == (PROPOSED, 20)
        params = types.ReferenceParams(types.ReferenceContext(False), **editor.at("README.md", "[the"))
        found = await client.text_document_references_async(params)
        assert [editor.path(it.uri) for it in found] == ["README.md", "src/a.py"]
        links = await client.text_document_document_link_async(
            types.DocumentLinkParams(editor.document("README.md"))
        )
        assert [plain_drive(it.target) for it in links] == [editor.uri(REDIS), f"{editor.uri(PROPOSED)}#L21"]


async def test_symbols(notes, profile):
    async with editing(notes, profile) as editor:
        params = types.DocumentSymbolParams(editor.document(PROPOSED))
        [title] = await editor.client.text_document_document_symbol_async(params)
        assert [it.name for it in title.children][:2] == ["Problem", "Proposal"]
        found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("content"))
        assert [it.name for it in found] == ["Key by content", "缓存"]
