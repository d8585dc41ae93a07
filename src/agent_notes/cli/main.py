"""The entry point finds the command, and turns failures into messages and exit statuses."""

import contextlib
import gc
import io
import os
import sys
from typing import NoReturn

from agent_notes.base.errors import Error, Refused


def main() -> NoReturn:
    """Run `an`, and turn a refusal into status 1 and any other expected error into status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A run makes many small objects and few cycles, so the collector's default pace only rescans them.
    gc.set_threshold(50_000)
    try:
        _run(sys.argv[1:])
    except Refused as error:
        _fail("refused", str(error), 1)
    except Error as error:
        _fail("error", str(error), 2)
    except OSError as error:
        _fail("error", f"{error.filename or 'cannot write the output'}: {error.strerror}", 2)
    except KeyboardInterrupt:  # It came while the command was being imported. Click reports any later one.
        sys.exit("\nAborted!")
    finally:
        gc.freeze()  # The process is about to end, so a last collection would free nothing worth having.


def _run(arguments: list[str]) -> NoReturn:
    """Run the command that `arguments` name. A host's hook, which runs at each tool call, needs no parser."""
    if arguments[:1] == ["hook"]:
        from agent_notes.cli import host_events  # It takes 4 ms to import, which any other command saves.

        if host_events.answer_if_plain(arguments[1:]):
            os._exit(0)  # All is written, and to take the interpreter down would add 4 ms.
    from agent_notes.cli.group import an  # Click takes 20 ms to import, a fifth of a quiet hook.

    # On Windows click would expand variables, `~` and globs, even in an argument that was quoted.
    an.main(prog_name="an", windows_expand_args=False)


def _fail(label: str, message: str, status: int) -> NoReturn:
    """Print an error, drop any output that is still waiting, and exit with `status`."""
    from agent_notes.cli import output  # It takes 20 ms to import, and longer at the collector's usual pace.

    with contextlib.suppress(OSError):
        output.complain(label, message)
    output.discard_stdout()
    sys.exit(status)
