"""The official client, over stdio."""

import contextlib
import os

from mcp import ClientSession, StdioServerParameters, stdio_client

import agent_notes
from drivers.project import AN


@contextlib.asynccontextmanager
async def connected(project):
    server = StdioServerParameters(
        command=AN[0], args=[*AN[1:], "mcp"], cwd=project.root, env=dict(os.environ)
    )
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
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
            f"notes-{name}" for name in ("verify", "recall", "search", "why", "list", "review", "stale")
        }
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
        ("panel-folder", {"folder": str(tmp_path / "lanes"), "context": {"session": "session-0001"}}),
    ]
    async with connected(history) as session:
        assert [(await session.call_tool(*it)).is_error for it in calls] == [True] * len(calls)
    assert (history.files(), sorted(os.listdir(tmp_path))) == (
        before,
        sorted([history.root.name, "outside.md"]),
    )
