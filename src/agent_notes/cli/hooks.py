"""The `an hook` commands, which a coding agent's host runs around the agent's work."""

from collections.abc import Callable

import click

from agent_notes.cli import host_events, options
from agent_notes.hook.hosts import PROTOCOLS


class _Hooks(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from agent_notes.cli import moments  # It takes 85 ms to import.

        return [*PROTOCOLS, *moments.COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in PROTOCOLS:
            return self.commands[cmd_name]
        from agent_notes.cli import moments  # It takes 85 ms to import.

        return moments.COMMANDS.get(cmd_name)


@click.group(cls=_Hooks)
def hook() -> None:
    """Tell an agent of the decisions, and check what it edits.

    `an setup` wires the commands that are named for hosts. The others are for any other host.
    """


def _make_host_command(host: str) -> Callable[..., None]:
    """Return the command that answers a host's hook event."""

    @click.argument("event", required=False)
    @click.option("--personal", is_flag=True, hidden=True)
    @options.common()
    def answer(event: str | None, personal: bool, root: str | None, output_format: str) -> None:
        """Read the host's event from standard input, and print the reply if there is one."""
        host_events.answer(host, event, root, is_personal=personal)

    return answer


for _host in PROTOCOLS:
    hook.command(
        _host,
        help=f"Answer the event that {_host} gives on standard input.",
        context_settings={"allow_extra_args": True},
    )(_make_host_command(_host))
