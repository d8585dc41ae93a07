"""This module shows the progress of a project's first check, in clients that can show it."""

import asyncio
import uuid

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

_STEP_PERCENT = 10
_ANSWER_SECONDS = 1.0


class Progress:
    """A `Progress` reports how many of `total` files are checked, once `begin` has succeeded."""

    def __init__(self, server: LanguageServer, total: int) -> None:
        self._server = server
        self._total = total
        self._done = self._shown = 0
        self._token: str | None = None

    async def begin(self) -> None:
        """Start a progress report, if the client shows them and accepts this one in time."""
        window = self._server.client_capabilities.window
        if not window or not window.work_done_progress:
            return
        token = uuid.uuid4().hex
        try:
            await asyncio.wait_for(self._server.work_done_progress.create_async(token), _ANSWER_SECONDS)
        except (JsonRpcException, TimeoutError):
            return
        self._token = token
        report = types.WorkDoneProgressBegin(title="Checking notes", percentage=0)
        self._server.work_done_progress.begin(token, report)

    def advance(self) -> None:
        """Count one more file as checked, and tell the client at every ten percent."""
        self._done += 1
        percent = 100 * self._done // max(self._total, self._done)
        if self._token and percent >= self._shown + _STEP_PERCENT:
            self._shown = percent
            report = types.WorkDoneProgressReport(message=f"{self._done}/{self._total}", percentage=percent)
            self._server.work_done_progress.report(self._token, report)

    def end(self) -> None:
        if self._token:
            self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
