"""Puts the server together and runs it."""

import logging

from agent_notes.base import paths
from agent_notes.lsp import commands, editing, reading, server


def serve(root: str | None) -> None:
    logging.basicConfig(level=logging.ERROR, format="an lsp: %(message)s")
    # pygls logs even a plain refusal with a traceback. Real faults reach `report_server_error`.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    notes_server = server.NotesServer(root and paths.checked_root(root))
    for module in (server, reading, editing, commands):
        module.register(notes_server)
    notes_server.start_io()
