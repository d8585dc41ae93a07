"""The official client, over stdio."""

import contextlib
import json
import os

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client, types
from mcp.shared.exceptions import MCPError

import agent_notes
from drivers.notes import PROPOSED, proposal
from drivers.project import AN, Project


@contextlib.asynccontextmanager
async def connected(project, **options):
    server = StdioServerParameters(
        command=AN[0], args=[*AN[1:], "mcp"], cwd=project.root, env=dict(os.environ)
    )
    async with stdio_client(server) as streams, ClientSession(*streams, **options) as session:
        await session.initialize()
        yield session


async def test_recall_create_promote_and_verify(history):
    async with connected(history) as session:
        recalled = await session.call_tool("notes-recall", {"text": "sessions in Redis"})
        assert "one more server" in recalled.content[0].text
        created = await session.call_tool("notes-new", {"title": "Zip the 日志", "class": "feature"})
        [path] = created.structured_content["created"]
        promoted = await session.call_tool("notes-promote", {"note": path})
        assert (history / promoted.structured_content["moved"][0]["to"]).exists()
        assert (await session.call_tool("notes-verify", {})).structured_content["ok"]
        history.write("README.md", "[a](gone.md)\n")
        failed = await session.call_tool("notes-verify", {})
        assert (failed.is_error, failed.structured_content["ok"]) == (False, False)
        assert "README.md:1:5: links/missing-file" in failed.content[0].text


async def test_read_only_tools_are_marked_and_other_formats_are_offered_where_used(history):
    async with connected(history) as session:
        tools = (await session.list_tools()).tools
        read_only = {it.name for it in tools if it.annotations.read_only_hint}
        assert read_only == {
            f"notes-{name}"
            for name in ("verify", "recall", "search", "why", "list", "review", "stale", "show", "guard-list")
        }
        additive = {tool.name for tool in tools if not tool.annotations.destructive_hint}
        assert additive - read_only == {"notes-new"}
        assert all(it.name.startswith("notes-") for it in tools)
        agent_notes.Work(history.root).init()
        agent_notes.Anchors(history.root).seed("cache", "Be quick", "Measure it")
        names = {it.name for it in (await session.list_tools()).tools}
        assert {it.partition("-")[0] for it in names} == {"notes", "work", "anchor"}
        await session.call_tool("work-create", {"title": "Ship it"})
        assert "Ship it" in (await session.call_tool("work-list", {})).content[0].text
        assert (
            "Measure it" in (await session.call_tool("anchor-resume", {"project": "cache"})).content[0].text
        )


async def test_bad_arguments_and_paths_outside_the_root_are_errors(history, tmp_path):
    (tmp_path / "outside.md").write_text("Kept.\n")
    before = history.files()
    calls = [
        ("notes-recall", {"text": 3}),
        ("notes-verify", {"root": "/"}),
        ("notes-verify", {"paths": [str(tmp_path)]}),
        ("notes-why", {"path": "../outside.md"}),
        ("notes-move", {"from": "../outside.md", "to": "docs/a.md"}),
        ("notes-move", {"from": "src", "to": str(tmp_path / "src")}),
    ]
    async with connected(history) as session:
        assert [(await session.call_tool(*it)).is_error for it in calls] == [True] * len(calls)
        for unknown in ("notes-verfy", "panel-folder"):
            with pytest.raises(MCPError, match="is not a tool") as raised:
                await session.call_tool(unknown, {"folder": str(tmp_path / "lanes")})
            assert raised.value.code == types.INVALID_PARAMS
    assert (history.files(), sorted(os.listdir(tmp_path))) == (
        before,
        sorted([history.root.name, "outside.md"]),
    )


async def test_the_structured_part_alone_has_the_verdict_the_totals_and_the_cut(history):
    history.write("README.md", '<img src="a.png">\n\n' * 60 + "[a](gone.md)\n\n" * 121)
    history.write(PROPOSED, proposal(idea="We will wait. " * 400))
    async with connected(history) as session:
        data = (await session.call_tool("notes-verify", {})).structured_content
        preview = await session.call_tool("notes-promote", {"note": "cache", "dry_run": True})
    assert "121 errors and 60 warnings" in data["summary"]
    assert data["cut"] == {"violations": f"the first {len(data['violations'])} of 181"}
    assert {found["severity"] for found in data["violations"]} == {"error"}
    assert max(len(preview.content[0].text), len(json.dumps(preview.structured_content))) < 4000


@pytest.mark.filterwarnings("ignore:The roots capability")
async def test_each_call_asks_for_the_roots_and_a_note_is_written_whole(history, tmp_path):
    other = Project(tmp_path / "other tree").lay_out("")
    roots = [history]

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=roots[-1].root.as_uri())])

    sections = {
        "problem": "Slow.",
        "Decision": "Zip.",
        "Alternatives considered": "**Tar.** Big.",
        "Consequences": "Few.",
    }
    async with connected(history, list_roots_callback=list_roots) as session:
        assert (await session.call_tool("notes-list", {})).structured_content["results"]
        roots.append(other)
        request = {"title": "Zip", "class": "feature", "lifecycle": "implemented", "sections": sections}
        await session.call_tool("notes-new", request)
        shown = await session.call_tool("notes-show", {"note": "zip", "section": "decision"})
    assert (len(other.files()), other.rules()) == (1, [])
    assert shown.structured_content["text"] == "## Decision\n\nZip.\n"
