"""Serves the engine's table of tools over stdio."""

import anyio
from anyio import to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from agent_notes.agent import tools
from agent_notes.base.version import VERSION

_INSTRUCTIONS = (
    "This project keeps its decisions as Agent Notes. Call notes-recall before you propose a design, "
    "notes-why before you change how a file works, and notes-verify before you finish. "
    "Move notes with these tools, never by hand."
)


def serve(root: str) -> None:
    anyio.run(_serve, root)


async def _serve(root: str) -> None:
    # The engine's caches are not made for threads, so calls take turns on one.
    turn = anyio.CapacityLimiter(1)

    async def list_tools(
        context: ServerRequestContext[object], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=list(map(_tool, await to_thread.run_sync(tools.offered, root, limiter=turn)))
        )

    async def call_tool(
        context: ServerRequestContext[object], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        answer = await to_thread.run_sync(tools.call, root, params.name, params.arguments or {}, limiter=turn)
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=answer.text)],
            structured_content=answer.data and {"ok": answer.ok, **answer.data},
            # A gate that fails has still run, so its findings are a result and not an error.
            is_error=answer.data is None,
        )

    server = Server(
        "agent-notes",
        version=VERSION,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _tool(tool: tools.Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only, destructive_hint=tool.destructive, open_world_hint=False
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints
    )
