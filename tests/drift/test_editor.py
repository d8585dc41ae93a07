"""The server, in source files."""

from lsprotocol import types

import agent_notes
from drivers.code import CACHE, KEYED, LOGS, REDIS, WAL
from drivers.editor import editing, until
from drivers.notes import PROPOSED, SETTINGS, proposal

DEAD = WAL.replace("wal", "gone")


async def lenses(editor, path):
    found = await editor.client.text_document_code_lens_async(types.CodeLensParams(editor.document(path)))
    return [
        (lens.range.start.line, lens.command.title, editor.path(lens.command.arguments[0]))
        for lens in found or ()
    ]


async def definition(editor, path, after):
    found = await editor.client.text_document_definition_async(
        types.DefinitionParams(**editor.at(path, after))
    )
    return found and (editor.path(found.uri), found.range.start.line)


async def test_a_lens_names_the_strong_decisions_and_opens_one(shop):
    async with editing(shop) as editor:
        editor.open("src/cache.py")
        editor.open("src/colours.py")
        assert await lenses(editor, "src/cache.py") == [(0, "Decision: Key by content", KEYED)]
        assert await lenses(editor, "src/colours.py") == []
        [lens] = await editor.client.text_document_code_lens_async(
            types.CodeLensParams(editor.document("src/cache.py"))
        )
        assert "`src/cache.py`" in shop.read(KEYED).split("\n")[lens.command.arguments[1]]
        await editor.command(lens.command.command, *lens.command.arguments)
        await until(lambda: editor.client.shown_documents)
        assert [shown.uri for shown in editor.client.shown_documents] == [editor.uri(KEYED)]


async def test_a_citation_has_hover_definition_and_hints_as_it_is_typed(shop):
    shop.replace(LOGS, "## Problem", "> Superseded by [this](2026-01-01-wal.md).\n\n## Problem")
    async with editing(shop) as editor:
        editor.open("src/colours.py")
        editor.type("src/colours.py", f"# 😀 {WAL}\n# {DEAD}\n# {LOGS}\n")
        await editor.sees({"src/colours.py": ["refs/missing-note", "refs/superseded-note"]}, hints=True)
        hover = await editor.client.text_document_hover_async(
            types.HoverParams(**editor.at("src/colours.py", "wal"))
        )
        assert hover.contents.value.startswith("**Use a write-ahead log**")
        assert await definition(editor, "src/colours.py", "wal") == (WAL, 8)
        assert await definition(editor, "src/colours.py", "#") is None
        editor.close("src/colours.py")
        await editor.sees({}, hints=True)


async def test_a_file_that_the_gate_checks_gets_its_verdict_and_no_hint(shop):
    shop.write(SETTINGS, '[refs]\ninclude = ["src"]\n').write("src/colours.py", f"# {DEAD}\n# {LOGS}\n")
    agent_notes.supersede(shop.root, LOGS, WAL)
    assert shop.rules() == ["refs/missing-note", "refs/superseded-note"]
    async with editing(shop) as editor:
        editor.open("src/colours.py")
        await editor.agrees_with_verify()
        assert editor.rules(hints=True) == {}


async def test_one_setting_turns_it_all_off(shop):
    async with editing(shop, sourceFiles=False) as editor:
        editor.open("src/cache.py", f"# {DEAD} {WAL}\n{CACHE}")
        assert (await lenses(editor, "src/cache.py"), editor.rules(hints=True)) == ([], {})
        assert await definition(editor, "src/cache.py", "wal") is None


async def test_a_code_span_leads_to_its_file_or_declaration(shop):
    async with editing(shop) as editor:
        editor.open(KEYED)
        assert await definition(editor, KEYED, "src/ca") == ("src/cache.py", 0)
        assert await definition(editor, KEYED, "`Ca") == ("src/cache.py", 46)
        assert await definition(editor, KEYED, "evict_") == ("src/cache.py", 47)
        assert await definition(editor, KEYED, "live") is None


async def test_a_proposal_shows_a_close_rejection_above_its_text(shop):
    idea = "Keep sessions in a Redis server, so that loading skips the disk."
    shop.replace(REDIS, "Keep sessions in a Redis server.", idea).write(
        PROPOSED, proposal("Sessions in Redis", idea)
    )
    async with editing(shop) as editor:
        editor.open(PROPOSED)
        [(line, title, target)] = await lenses(editor, PROPOSED)
    assert (line, title.startswith("Rejected on a close topic: Sessions in Redis"), target) == (
        8,
        True,
        REDIS,
    )


def test_adopt_checks_the_source_that_cites_notes(shop):
    shop.write("src/colours.py", f"# {WAL}\n").write("tests/data.json", f'"{DEAD}"')
    agent_notes.adopt(shop.root)
    assert 'include = ["src/**/*.py"]' in shop.read(SETTINGS)
