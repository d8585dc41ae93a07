"""`an hook`: what a coding agent's host runs around the agent's work."""

import json
from collections.abc import Callable

import click

from agent_notes.cli import options, output
from agent_notes.hook import events, hosts
from agent_notes.hook.hosts import PROTOCOLS

# The engine takes 100 ms to import, and most commands that Codex runs in its shell are nothing to us.
# So it is imported only for an event that needs it.


class _Hooks(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from agent_notes.cli import moments

        return [*PROTOCOLS, *moments.COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in PROTOCOLS:
            return self.commands[cmd_name]
        from agent_notes.cli import moments

        return moments.COMMANDS.get(cmd_name)


@click.group(cls=_Hooks)
def hook() -> None:
    """Tell an agent of the decisions, and check what it edits.

    `an setup` wires the commands that are named for hosts. The others are for any other host.
    """


def _for_host(host: str) -> Callable[..., None]:
    @click.argument("event", required=False)
    @click.option("--personal", is_flag=True, hidden=True)
    @options.common()
    def answer(event: str | None, personal: bool, root: str | None, output_format: str) -> None:
        # cmd.exe does not know `; exit 0`, and hands it to us as arguments.
        name = None if event == ";" else event
        heard, reply = events.read({"cwd": "."}, name), None
        try:
            heard = events.read(options.json_from_stdin(), name)
            if heard.moment and not hosts.is_left_to_another(host, heard, is_personal=personal):
                from agent_notes.hook import answering

                reply = answering.reply(hosts.spoken(host, heard), heard, root)
        except Exception as error:
            # Hosts take a failure as a refusal, and a fault of ours must stop no edit.
            output.complain("an hook", str(error) or type(error).__name__)
        if not reply and heard.awaits_permission:
            reply = hosts.spoken(host, heard).assent
        if reply:
            # It is ASCII, since Windows PowerShell decodes what passes through it by the console's code page.
            output.result(f"{json.dumps(reply, separators=(',', ':'))}\n")

    return answer


for _host in PROTOCOLS:
    hook.command(
        _host,
        help=f"Answer the event that {_host} gives on standard input.",
        context_settings={"allow_extra_args": True},
    )(_for_host(_host))
