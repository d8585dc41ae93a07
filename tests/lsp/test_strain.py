"""Whatever happens, the server goes on answering, and ends up saying what `an verify` says."""

import asyncio
import shutil

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from drivers.editor import editing

DEAD, MISSING = "[a](gone.md)\n", ["links/missing-file"]


async def answers(editor):
    return await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("no such title")) in (
        [],
        (),
    )


async def test_a_branch_switch_that_changes_1000_files(project):
    for number in range(1000):
        project.write(f"docs/{number}.md", f"# Old\n\n[a]({(number + 1) % 1001}.md#old)\n")
    project.commit()
    project.git("switch", "-c", "other")
    for number in range(1000):
        project.write(f"docs/{number}.md", f"# New {number % 3}\n\n[a]({number // 2}.md#new-1)\n")
    project.commit()
    async with editing(project) as editor:
        for branch in ("main", "other", "main"):
            project.git("switch", branch)
            assert await answers(editor)
            await editor.agrees_with_verify()


async def test_10000_edits_in_a_row(project):
    project.write("README.md", "[a](docs/a.md#title-0)\n").write("docs/a.md", "# Title 0\n")
    async with editing(project) as editor:
        editor.open("docs/a.md")
        for number in range(10_000):
            editor.type("docs/a.md", f"# Title {number}\n\n[a](gone-{number}.md)\n")
            if number % 500 == 0:
                assert await answers(editor)
        project.write("docs/a.md", editor.buffers["docs/a.md"])
        await editor.agrees_with_verify()


async def test_a_root_that_is_deleted_and_comes_back(project):
    async with editing(project.write("README.md", DEAD)) as editor:
        await editor.sees({"README.md": MISSING})
        shutil.rmtree(project.root)
        await editor.sees({})
        assert await answers(editor)
        project.lay_out("").write("docs/a.md", DEAD)
        await editor.sees({"docs/a.md": MISSING})


async def test_cancelled_requests(project):
    async with editing(project.write("README.md", DEAD)) as editor:
        protocol, requests = editor.client.protocol, []
        for number in range(100):
            params = types.WorkspaceSymbolParams("")
            requests.append(
                asyncio.wrap_future(
                    protocol.send_request(types.WORKSPACE_SYMBOL, params, msg_id=f"m{number}")
                )
            )
            protocol.notify(types.CANCEL_REQUEST, types.CancelParams(f"m{number}"))
        protocol.notify(types.CANCEL_REQUEST, types.CancelParams("never sent"))
        _, unanswered = await asyncio.wait(requests, timeout=60)
        assert not unanswered
        await editor.agrees_with_verify()


async def test_any_document_and_any_position(project, profile):
    texts = ["", "\0\x0c\u2028", ">" * 5000, "[" * 5000, "x" * 5_000_000, "---\n", "[a](%00) [b](%ff#%)", "#"]
    far = types.Position(10**6, 10**6)
    async with editing(project, profile) as editor:
        for text in texts:
            editor.open(".agents/notes/proposed/feature/2026-03-01-a.md", text)
            document = editor.document(".agents/notes/proposed/feature/2026-03-01-a.md")
            assert not await editor.client.text_document_hover_async(types.HoverParams(document, far))
            await editor.client.text_document_completion_async(types.CompletionParams(document, far))
            params = types.CodeActionParams(document, types.Range(far, far), types.CodeActionContext([]))
            await editor.client.text_document_code_action_async(params)
        for uri in (
            "untitled:Untitled-1",
            "file:///c%3A/Users/a.md",
            "file://host/share/a.md",
            "file:///%00",
        ):
            item = types.TextDocumentItem(uri, "markdown", 1, DEAD)
            editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        with pytest.raises(JsonRpcException, match="no open project"):
            await editor.command("an.promote", "untitled:Untitled-1")
        assert await answers(editor)
