"""This module corrects pygls where it departs from LSP 3.17, or from what a long session needs."""

from collections.abc import Callable
from typing import Any

import attrs
from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import JsonRPCRequestMessage, LanguageServerProtocol, default_converter, lsp_method


@attrs.define
class GuardedEdit(types.WorkspaceEdit):
    """An edit that names, by their digests, the texts that it was planned on."""

    planned_on: dict[str, str] = attrs.field(factory=dict)


def converter() -> Converter:
    """Return pygls's converter, extended to send a `GuardedEdit`'s digests as `plannedOn`."""
    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    plain = converter.get_unstructure_hook(types.WorkspaceEdit)

    def unstructure(edit: types.WorkspaceEdit) -> Any:
        return plain(edit) | ({"plannedOn": edit.planned_on} if isinstance(edit, GuardedEdit) else {})

    converter.register_unstructure_hook(types.WorkspaceEdit, unstructure)
    return converter


class Protocol(LanguageServerProtocol):
    on_change: Callable[[str, int, str], None]
    """The function to call with a changed document's URI, version and text."""
    is_initialized = False
    is_shut_down = False

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """Update the document and call `on_change`. pygls's handler, a generator, leaks a future per call."""
        document = params.text_document
        for change in params.content_changes:
            self.workspace.update_text_document(document, change)
        self.on_change(document.uri, document.version, self.workspace.get_text_document(document.uri).source)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Parse a message. A request whose parameters cannot be read gets an error as its `params`."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if not isinstance(data.get("id"), int | str) or "method" not in data:
                raise
            # pygls would drop the request, which leaves the client waiting.
            error = JsonRpcInvalidParams(f"the parameters of {data['method']} cannot be read")
            return JsonRPCRequestMessage(id=data["id"], method=data["method"], jsonrpc="2.0", params=error)

    def handle_message(self, message: Any) -> None:
        """Dispatch a message. If it is out of turn or unreadable, answer with an error or drop it."""
        method = getattr(message, "method", None)
        error = self._out_of_turn_error(method) if method else None
        if error is None and isinstance(getattr(message, "params", None), JsonRpcException):
            error = message.params
        if error is None:
            self.is_initialized |= method == types.INITIALIZE
            self.is_shut_down |= method == types.SHUTDOWN
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=error.to_response_error())

    def _out_of_turn_error(self, method: str) -> JsonRpcException | None:
        """Return the error for a method that comes too early or too late in the session, or None."""
        if method == types.EXIT:
            return None
        if self.is_shut_down:
            return JsonRpcInvalidRequest("the server has been shut down")
        if method == types.INITIALIZE:
            return JsonRpcInvalidRequest("the server is initialized already") if self.is_initialized else None
        return None if self.is_initialized else JsonRpcServerNotInitialized()
