"""The `an` group lists the commands, and imports only the one that is run."""

import importlib

import click

from agent_notes.base.version import VERSION
from agent_notes.base.wording import nearest

# Each command's module is imported only when it runs, since start-up is most of a cached `an verify`.
_SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Start here": {
        "init": ("init",),
        "notes": ("new",),
        "searches": ("recall", "why"),
        "reviews": ("review",),
        "checks": ("verify",),
    },
    "Read": {"overview": ("status", "site"), "searches": ("list", "search", "show")},
    "Change a note": {
        "notes": (
            "promote",
            "reject",
            "reopen",
            "supersede",
            "withdraw",
            "archive",
            "reclassify",
            "move",
            "delete",
        )
    },
    "Keep the notes in order": {
        "notes": ("fix", "pair", "seal"),
        "reviews": ("stale",),
        "guards": ("guard",),
        "checks": ("explain",),
    },
    "Bring a project in, as `an init` advises": {
        "setup": ("adopt", "setup", "ci-setup", "import", "migrate", "baseline")
    },
    "Neighbouring formats": {"anchors": ("anchor",), "work_items": ("work",), "lanes": ("lane",)},
    "For other programs": {
        "connections": ("lsp", "completion"),
        "agents": ("mcp", "tool"),
        "hooks": ("hook",),
        "setup": ("skills", "preset-install"),
    },
}
_MODULES = {
    name: module for section in _SECTIONS.values() for module, names in section.items() for name in names
}


class _Commands(click.Group):
    """A group that imports each command's module on demand, and lists the commands in sections."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"agent_notes.cli.{_MODULES[cmd_name]}")
        return next(
            command
            for command in vars(module).values()
            if isinstance(command, click.Command) and command.name == cmd_name
        )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not args[0].startswith("-") and not ctx.resilient_parsing:
            guess = "verify" if args[0] in ("check", "lint") else nearest(args[0], _MODULES, 0.6)
            ctx.fail(f"`{args[0]}` is not a command" + (f"; did you mean `{guess}`?" if guess else "."))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in _SECTIONS.items():
            commands = (self.get_command(ctx, name) for names in section.values() for name in names)
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (f"{command.name:14}", command.get_short_help_str(70))
                        for command in commands
                        if command
                    ]
                )


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 clean or done; 1 errors found, or refused with nothing written; 2 could not run.",
)
@click.version_option(VERSION, "-V", "--version", prog_name="an", message="%(prog)s %(version)s")
def an() -> None:
    """Keep a project's decisions as Agent Notes, and in front of whoever is about to undo one.

    \b
    To start, in any project:   an init
    About one command:          an COMMAND --help
    """
