"""This module remembers the diagnostics that a client was last sent, so as to send only what changes."""

from collections.abc import Iterable

from lsprotocol import types
from pygls.lsp.server import LanguageServer


class Published:
    def __init__(self, server: LanguageServer) -> None:
        self._publish = server.text_document_publish_diagnostics
        self._sent: dict[str, tuple[str, list[types.Diagnostic]]] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._sent

    def send(
        self, path: str, uri: str, version: int | None, diagnostics: list[types.Diagnostic], *, always: bool
    ) -> None:
        """Publish a file's diagnostics if they or its URI have changed, or if `always` is set."""
        old_uri, old = self._sent.pop(path, (uri, []))
        if diagnostics:
            self._sent[path] = (uri, diagnostics)
        if old_uri != uri:
            self._publish(types.PublishDiagnosticsParams(uri=old_uri, diagnostics=[]))
        if always or old_uri != uri or diagnostics != old:
            self._publish(types.PublishDiagnosticsParams(uri=uri, diagnostics=diagnostics, version=version))

    def clear(self, keep: Iterable[str]) -> None:
        """Withdraw the diagnostics of every file but those in `keep`."""
        for path in sorted(set(self._sent).difference(keep)):
            self._publish(types.PublishDiagnosticsParams(uri=self._sent.pop(path)[0], diagnostics=[]))
