"""The commands through which an agent's host reaches the engine."""

import click

from agent_notes.agent import skills, tools
from agent_notes.base import paths, spelling
from agent_notes.cli import options, output, stdin


@click.command()
@options.common()
def mcp(root: str | None, output_format: str) -> None:
    """Run the MCP server on stdio.

    It serves the project that the host says it is in, unless --root names one. `an setup` adds it to a host.
    """
    from agent_notes.mcp.server import serve  # It takes 770 ms to import, which `an tool` saves.

    serve(paths.checked_root(root), is_fixed=root is not None)


@click.group()
def tool() -> None:
    """List or call the tools that agents get."""


@tool.command("list")
@click.option(
    "--all", "everything", is_flag=True, help="Also the tools of formats that this project does not use."
)
@options.common()
def list_tools(everything: bool, root: str | None, output_format: str) -> None:
    """List the tools on offer here. JSON gives their schemas, and the skills in their terms."""
    found = tools.all_tools() if everything else tools.offered(root)
    if output_format == "json":
        output.json({"tools": found, "skills": skills.for_dsh()})
    else:
        output.lines(f"{tool.name:16} {tool.description}" for tool in found)


@tool.command("call")
@click.argument("name")
@options.common()
def call_tool(name: str, root: str | None, output_format: str) -> None:
    """Call a tool, with a JSON object of arguments on standard input.

    Exits with 0 whenever the tool answered; `ok` in the answer says how it went. Its advice names tools.
    """
    with spelling.for_dsh():
        answer = tools.call(root, name, stdin.read_json(), in_conversation=True)
    if output_format == "json":
        output.json(answer)
    else:
        output.lines([answer.text])
