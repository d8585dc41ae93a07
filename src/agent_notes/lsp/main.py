"""This module puts the language server together and runs it."""

import gc
import logging
import os

from lsprotocol import types

from agent_notes.base import paths
from agent_notes.lsp import browsing, commands, editing, lenses, reading, renaming, reports, server


def serve(root: str | None) -> None:
    logging.basicConfig(level=logging.ERROR, format="an lsp: %(message)s")
    # pygls logs even a plain refusal with a traceback. Real faults reach `report_server_error`.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    notes_server = server.NotesServer(root and paths.checked_root(root))
    for module in (server, reading, browsing, lenses, editing, renaming, commands, reports):
        module.register(notes_server)

    @notes_server.feature(types.EXIT)
    def exit_process(params: None) -> None:
        # The thread that reads standard input cannot be stopped, and would hold up an ordinary exit.
        os._exit(0 if notes_server.protocol.is_shut_down else 1)

    gc.freeze()  # All that is loaded by now stays, so no collection need look at it again.
    gc.enable()
    notes_server.start_io()
