"""This module serves the engine's tools over standard input and output."""

import os
import re
from urllib.parse import ParseResult, urlparse
from urllib.request import url2pathname

import anyio
from anyio import to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.runner import serve_loop
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from agent_notes.agent import tools
from agent_notes.base.version import VERSION

_INSTRUCTIONS = (
    "These tools know a project's decisions, kept as Agent Notes or as ADRs. Call notes-recall before you "
    "propose a design, notes-why before you change how a file works, and notes-review and notes-verify "
    "before you finish. Move an Agent Note with these tools, never by hand."
)
_ROOTS_SECONDS = 5


def serve(root: str, *, is_fixed: bool) -> None:
    """Serve until the input ends. Unless `is_fixed`, the host's open folders may replace `root`."""
    anyio.run(_serve, root, is_fixed)


async def _ask_for_project_root(context: ServerRequestContext[object], started_in: str) -> str:
    """Return the root of the project that the host has open, or `started_in` if the host does not say."""
    session = context.session
    if not (session.client_capabilities and session.client_capabilities.roots and session.can_send_request):
        return started_in
    try:
        with anyio.fail_after(_ROOTS_SECONDS):
            answer = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    except (MCPError, TimeoutError, ValueError):
        return started_in
    addresses = (urlparse(str(root.uri)) for root in answer.roots)
    return tools.project_among([_url_to_path(url) for url in addresses if url.scheme == "file"], started_in)


def _url_to_path(url: ParseResult) -> str:
    # VS Code writes a drive as `c%3A`, in which `url2pathname` sees none.
    path = re.sub(r"(?i)^(/[a-z])%3A", r"\1:", url.path)
    is_share = os.name == "nt" and url.netloc not in ("", "localhost")
    return url2pathname(f"//{url.netloc}{path}" if is_share else path)


async def _serve(started_in: str, is_fixed: bool) -> None:
    """Answer a host's requests to list and call tools, one at a time, until the input ends."""
    # The engine's caches are not made for threads, so calls take turns on one.
    limiter = anyio.CapacityLimiter(1)

    async def list_tools(
        context: ServerRequestContext[object], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        offered = await to_thread.run_sync(tools.offered, started_in, limiter=limiter)
        return types.ListToolsResult(tools=list(map(_to_mcp_tool, offered)))

    async def call_tool(
        context: ServerRequestContext[object], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if unknown := await to_thread.run_sync(tools.why_unknown, params.name, limiter=limiter):
            raise MCPError(types.INVALID_PARAMS, unknown)
        # A host may keep the server while the agent moves to another worktree, so it is asked each time.
        root = started_in if is_fixed else await _ask_for_project_root(context, started_in)
        arguments = params.arguments or {}
        answer = await to_thread.run_sync(tools.call, root, params.name, arguments, limiter=limiter)
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=answer.text)],
            # Some hosts pass on this part alone.
            structured_content=answer.data and {"ok": answer.ok, "summary": answer.summary, **answer.data},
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
        # Serve only the protocols with a handshake. In 2026-07-28, which has none, a server cannot ask for
        # the roots, and would refuse the handshake of a host that has tired of waiting for its probe.
        await serve_loop(server, reader, writer, lifespan_state={})


def _to_mcp_tool(tool: tools.Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only,
        destructive_hint=not tool.only_adds,
        idempotent_hint=tool.idempotent,
        open_world_hint=False,
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints
    )
