"""A `Client` holds what the editor has declared that it can do."""

from typing import Self

from lsprotocol import types
from msgspec import Struct


class Client(Struct, frozen=True):
    commands: tuple[str, ...] = ()
    """The commands that the client runs itself."""
    guards_edits: bool = False
    """The client sends every unsaved buffer, and applies an edit only to the text it was planned on."""
    lists_notes: bool = False
    """The client shows a list of notes, and so wants to hear when files change on disk."""
    shows_notices: bool = False
    names_commands: str = ""
    """How the user runs a command: `palette`, or an Ex command such as `:An`."""
    applies_edits: bool = False
    takes_document_changes: bool = False
    file_operations: frozenset[str] = frozenset()
    takes_code_actions: bool = False
    """A client that takes no code actions is sent commands instead."""
    resolves_edits: bool = False
    shows_documents: bool = False
    refreshes_lenses: bool = False
    wants_sources: bool = True
    """The user has not turned off what is shown in source files."""

    @classmethod
    def from_params(cls, params: types.InitializeParams) -> Self:
        options = params.initialization_options if isinstance(params.initialization_options, dict) else {}
        workspace, document = params.capabilities.workspace, params.capabilities.text_document
        window = params.capabilities.window
        edits = workspace.workspace_edit if workspace else None
        actions = document.code_action if document else None
        resolving = actions.resolve_support if actions else None
        kinds = edits.resource_operations if edits else None
        operations = frozenset(str(getattr(kind, "value", kind)) for kind in kinds or ())
        return cls(
            commands=tuple(options.get("clientCommands") or ()),
            guards_edits=options.get("guardsEdits") is True,
            lists_notes=options.get("listsNotes") is True,
            shows_notices=options.get("showsNotices") is True,
            names_commands=str(options.get("namesCommands") or ""),
            applies_edits=bool(workspace and workspace.apply_edit),
            # File operations stand only in `documentChanges`, so to declare one is to declare both.
            takes_document_changes=bool(operations or (edits and edits.document_changes)),
            file_operations=operations,
            takes_code_actions=bool(actions and actions.code_action_literal_support),
            resolves_edits=bool(resolving and "edit" in resolving.properties),
            shows_documents=bool(window and window.show_document and window.show_document.support),
            refreshes_lenses=bool(workspace and workspace.code_lens and workspace.code_lens.refresh_support),
            wants_sources=options.get("sourceFiles") is not False,
        )
