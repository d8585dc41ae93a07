"""The commands that connect `an` to another program."""

import gc

import click
from click.shell_completion import get_completion_class

from agent_notes.cli import options, output


@click.command()
@click.option("--stdio", is_flag=True, help="The only transport. Accepted because editors pass it.")
@options.common()
def lsp(stdio: bool, root: str | None, output_format: str) -> None:
    """Run the language server on stdio.

    An editor starts this. It serves the editor's workspace folders, unless --root names a project.
    """
    gc.disable()  # The protocol's types are some 50,000 objects, none of which is garbage.
    from agent_notes.lsp.main import serve  # It takes 580 ms to import, which `an --help` saves.

    serve(root)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@options.common()
@click.pass_context
def completion(ctx: click.Context, shell: str, root: str | None, output_format: str) -> None:
    """Print a shell's completion script.

    \b
    bash:  eval "$(an completion bash)"    in ~/.bashrc
    zsh:   eval "$(an completion zsh)"     in ~/.zshrc
    fish:  an completion fish | source     in ~/.config/fish/config.fish
    """
    completer = get_completion_class(shell)
    assert completer
    output.result(completer(ctx.find_root().command, {}, "an", "_AN_COMPLETE").source() + "\n")
