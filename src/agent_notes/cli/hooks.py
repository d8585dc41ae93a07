"""The `an hook` commands, which a coding agent's host runs around the agent's work."""

import json
from collections.abc import Callable

import click

from agent_notes.cli import options, output
from agent_notes.hook import events, hosts
from agent_notes.hook.hosts import PROTOCOLS

# Most commands that Codex runs in its shell need no answer.
# So the engine is imported only for an event that needs it.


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
    """Return the command that answers a host's hook event, and reports an error without failing."""

    @click.argument("event", required=False)
    @click.option("--personal", is_flag=True, hidden=True)
    @options.common()
    def answer(event: str | None, personal: bool, root: str | None, output_format: str) -> None:
        """Read the host's event from standard input, and print the reply if there is one."""
        # cmd.exe does not know `; exit 0`, and hands it to us as arguments.
        name = None if event == ";" else event
        parsed, reply = events.parse_event({"cwd": "."}, name), None
        try:
            parsed = events.parse_event(options.json_from_stdin(), name)
            if parsed.moment and not hosts.is_left_to_another(host, parsed, is_personal=personal):
                from agent_notes.hook import answering  # It takes 85 ms to import.

                reply = answering.reply(hosts.choose_protocol(host, parsed), parsed, root)
        except Exception as error:
            # Hosts take a failure as a refusal, and a fault of ours must stop no edit.
            output.complain("an hook", str(error) or type(error).__name__)
        if not reply and parsed.awaits_permission:
            reply = hosts.choose_protocol(host, parsed).assent
        if reply:
            # It is ASCII, since Windows PowerShell decodes what passes through it by the console's code page.
            output.result(f"{json.dumps(reply, separators=(',', ':'))}\n")

    return answer


for _host in PROTOCOLS:
    hook.command(
        _host,
        help=f"Answer the event that {_host} gives on standard input.",
        context_settings={"allow_extra_args": True},
    )(_make_host_command(_host))
