"""This module serves one project: it tracks the open documents, checks them and publishes the findings."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from agent_notes.base.errors import BadFile, CannotRun
from agent_notes.check.runner import Checker
from agent_notes.documents import scope
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.registry import checked_files, in_use
from agent_notes.guards import guard
from agent_notes.ide import directory, sources
from agent_notes.ide.session import Session, polling_pause
from agent_notes.lint.rules import Finding
from agent_notes.lsp import convert
from agent_notes.lsp.client import Client
from agent_notes.lsp.code_watch import CodeWatch
from agent_notes.lsp.convert import Mapper
from agent_notes.lsp.progress import Progress
from agent_notes.lsp.publishing import Published
from agent_notes.lsp.slices import sliced
from agent_notes.markdown.text import Span
from agent_notes.source.files import is_source

_QUIET_SECONDS = 0.2
"""How long typing must pause before the files that were not edited are checked again."""
_OPENING_SECONDS = 0.05
"""How long the first pass waits for the editor to open its files, whose findings should come first."""
_GUARDS_SECONDS = 60
"""How long the progress of the first pass waits for the guards."""
logger = logging.getLogger(__name__)


class OpenDocument(NamedTuple):
    uri: str
    version: int


class ServedProject:
    """A project that the server checks. It needs no locks, as its work is in slices on one event loop."""

    def __init__(self, server: LanguageServer, client: Client, root: str, client_root: str) -> None:
        """Start to watch and check `root`, which the client calls `client_root`, perhaps by a symlink."""
        self.session = Session(root)
        self.open: dict[str, OpenDocument] = {}
        self.project_findings: dict[str, list[Finding]] = {}
        self.pending_write: tuple[str, Change] | None = None
        """The id of a pending change, and the part to write to disk once the editor has applied its own."""
        self.reading_code = asyncio.Lock()
        """This is held while a source file's decisions are looked for, so that the code is read once."""
        self._server = server
        self._client = client
        self._lenses_are_old = False
        self._client_root = client_root
        self._published = Published(server)
        self.code = CodeWatch(self.session, client, self._on_worker_update)
        self._notice = ""
        self._previews = self.code.previews
        """The notice and the previews are those that the client was last told of."""
        self.hints: dict[str, list[Finding]] = {}
        self._loaded = False
        self._has_begun = False
        self._is_outdated = False
        self._shown_error = ""
        self._full_check: asyncio.Task[None] | None = None
        self._progress_ending: asyncio.Task[None] | None = None
        self._poll_now = asyncio.Event()
        self._watcher = asyncio.create_task(self._poll_disk_forever())
        self.recheck(_OPENING_SECONDS)

    def stop(self) -> None:
        """Stop watching and checking the project, and clear what the client shows of it."""
        if self._full_check:
            self._full_check.cancel()
        self._watcher.cancel()
        self._stop_worker_and_clear()

    def _stop_worker_and_clear(self) -> None:
        self.code.stop()
        self._published.clear(keep=())
        self._show_notice("")

    # Names and positions

    @property
    def encoding(self) -> str:
        encoding = self._server.workspace.position_encoding or "utf-16"
        return str(getattr(encoding, "value", encoding))

    def uri(self, path: str) -> str:
        return self.open[path].uri if path in self.open else Path(self._client_root, path).as_uri()

    def versioned_identifier(self, path: str) -> types.OptionalVersionedTextDocumentIdentifier:
        version = self.open[path].version if path in self.open else None
        return types.OptionalVersionedTextDocumentIdentifier(uri=self.uri(path), version=version)

    def mapper(self, snapshot: Snapshot, path: str) -> Mapper:
        buffer = snapshot.overlay.get(path) if path in self.open else None
        return Mapper(snapshot.data(path), self.encoding, buffer.lines if buffer else None)

    def to_location(self, snapshot: Snapshot, path: str, span: Span) -> types.Location:
        return types.Location(uri=self.uri(path), range=self.mapper(snapshot, path).range(span))

    def to_diagnostics(
        self, snapshot: Snapshot, path: str, findings: Iterable[Finding]
    ) -> list[types.Diagnostic]:
        mapper = self.mapper(snapshot, path)
        converted = []
        for finding in findings:
            related = finding.related
            related_at = self.to_location(snapshot, related.path, related.span) if related else None
            converted.append(convert.diagnostic(finding, mapper, related_at))
        return converted

    def snapshot(self, path: str = "") -> Snapshot | None:
        """Return the snapshot for `path`, or None if the project has no notes or has broken settings."""
        try:
            snapshot = self.session.snapshot_for(path)
            return snapshot if in_use(snapshot) else None
        except CannotRun:
            return None

    # Events

    def on_edit(self, path: str, document: OpenDocument, text: str) -> None:
        """Record a document's text and check it at once. All other files are checked once typing pauses."""
        self.open[path] = document
        self.session.edit(path, text)
        snapshot = self.snapshot(path)
        is_code = bool(snapshot and self._is_source(snapshot, path))
        # No other file's verdict rests on the text of code.
        if not snapshot or not is_code or sources.is_gated(snapshot, path):
            self.recheck(_QUIET_SECONDS if self._loaded else 0)
        elif self._full_check and not self._full_check.done():
            self.recheck(_QUIET_SECONDS)  # It would publish this file's hints as they were.
        if snapshot and scope.has_decisions(snapshot):
            self.code.request_check(_QUIET_SECONDS)
        if snapshot and (is_code or path in checked_files(snapshot)):
            checker = Checker(snapshot)
            try:
                if is_code:
                    self.hints[path] = list(sources.hints(snapshot, path))
                self._publish(checker, path, checker.check_file(path), always=not is_code)
            except CannotRun:
                return  # The full pass reports it.

    def _is_source(self, snapshot: Snapshot, path: str) -> bool:
        """Return whether `path` is a source file, and the user has not turned source files off."""
        return self._client.wants_sources and is_source(snapshot, path)

    async def wait_until_checked(self) -> None:
        """Wait until every file is checked, and the open files have their hints."""
        while self._full_check and not self._full_check.done():
            await asyncio.wait([self._full_check])

    def on_close(self, path: str) -> None:
        self.open.pop(path, None)
        self.hints.pop(path, None)
        self.session.close(path)
        self.poll_soon()
        self.recheck(0)

    def poll_soon(self) -> None:
        """Have the disk polled without the usual pause, and a running worker check the open files again."""
        self._poll_now.set()
        if self.code.is_running:
            self.code.request_check(_OPENING_SECONDS)

    def cross_file_findings(self, snapshot: Snapshot, path: str) -> list[Finding]:
        """Return the latest findings about a file from the rules that look at more than it."""
        return [*self.project_findings.get(path, ()), *self.code.findings(path, snapshot.overlay.get(path))]

    def refresh(self) -> None:
        """Catch up with the disk now, as one must before planning a change."""
        if self.session.refresh():
            self._on_disk_change()

    def _on_disk_change(self) -> None:
        self._lenses_are_old = True
        self.recheck(0)
        if self.code.is_running:
            self.code.request_check()
        if self._client.lists_notes:
            self._server.protocol.notify("an/filesChanged")

    def recheck(self, delay: float) -> None:
        """Schedule a check of all files in `delay` seconds. It replaces any running check but the first."""
        if self._full_check and not self._full_check.done() and self._has_begun and not self._loaded:
            self._is_outdated = True  # The first pass runs to its end, so that its progress does too.
            return
        if self._full_check:
            self._full_check.cancel()
        self._is_outdated = False
        self._full_check = asyncio.create_task(self._check_after(delay))

    # Background work

    async def _poll_disk_forever(self) -> None:
        while True:
            start = time.process_time()
            try:
                if any([changed async for changed in sliced(self.session.poll_in_steps()) if changed]):
                    self._on_disk_change()
            except Exception:
                logger.exception("could not look for changes in %s", self.session.root)
            pause = polling_pause(time.process_time() - start)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._poll_now.wait(), pause)
                await asyncio.sleep(0.02)  # Events come in bursts.
            self._poll_now.clear()

    async def _check_after(self, delay: float) -> None:
        """Wait `delay` seconds, check all files, and show or log any error that stops the check."""
        await asyncio.sleep(delay)
        self._has_begun = True
        try:
            await self._check_all()
            self._shown_error = ""
        except CannotRun as error:
            self._show_error(error)
        except Exception:
            logger.exception("could not check %s", self.session.root)
        self._loaded = True
        if self._is_outdated:
            self._full_check = None
            self.recheck(0)

    async def _check_all(self) -> None:
        """Check every file in slices, the open ones first, and publish the findings."""
        snapshot = self.session.snapshot()
        if not in_use(snapshot):
            self._stop_worker_and_clear()
        else:
            checker, files = Checker(snapshot), checked_files(snapshot)
            has_guards = not self.code.is_running and guard.may_have_guards(snapshot)
            if has_guards or (self.open and not self.code.is_running and scope.has_decisions(snapshot)):
                self.code.request_check()
            self.project_findings = {}
            for finding in checker.check_project(with_guards=False):
                self.project_findings.setdefault(finding.path, []).append(finding)
            first = [path for path in self.open if path in files or self.session.is_fileless(path)]
            to_check = dict.fromkeys([*first, *files, *self.project_findings, *self.code.marked_paths()])
            progress = Progress(self._server, len(to_check))
            try:
                if not self._loaded:
                    await progress.begin()
                async for path in sliced(to_check):
                    self._check_and_publish(checker, path)
                    progress.advance()
            finally:
                if has_guards and not self._loaded:
                    self._progress_ending = asyncio.create_task(self._end_progress_after_guards(progress))
                else:
                    progress.end()
            open_code = [path for path in self.open if self._is_source(snapshot, path)]
            kept_open = self.open if self._is_outdated else open_code
            self._published.clear(keep={*to_check, *self.code.marked_paths(), *kept_open})
            self._loaded = not self._is_outdated
            async for _ in sliced(directory.all_pages(snapshot)):
                pass  # Reading the titles now makes the first completion as quick as the rest.
            await self._publish_hints(checker)
            snapshot.disk.cache.save()

    async def _end_progress_after_guards(self, progress: Progress) -> None:
        """End the progress once the guards are checked. Lenses and lists do not wait for the guards."""
        await self.code.wait_for_answer("guards", _GUARDS_SECONDS)
        progress.end()

    async def _publish_hints(self, checker: Checker) -> None:
        """Work out and publish the hints of the open files, and have the client renew old lenses."""
        snapshot = checker.snapshot
        for path in list(self.open):
            is_page = path in checked_files(snapshot)
            if is_page:
                async for _ in sliced(checker.prepare_hints(path)):
                    pass
            if not self._is_outdated and path in self.open and (is_page or self._is_source(snapshot, path)):
                self.hints[path] = checker.hints(path) if is_page else list(sources.hints(snapshot, path))
                self._check_and_publish(checker, path)
        if self._lenses_are_old and self._client.refreshes_lenses and self.open:
            self._server.workspace_code_lens_refresh(None)
        self._lenses_are_old = False

    def _check_and_publish(self, checker: Checker, path: str) -> None:
        """Check one file and publish its findings, unless it is open and the check is already outdated."""
        # During the first pass, a file may have been edited since its snapshot was taken.
        if path in self.open and self._is_outdated:
            return
        if self.session.is_fileless(path):
            checker = Checker(self.session.snapshot_for(path))
        try:
            self._publish(checker, path, checker.check_file(path))
        except CannotRun:
            raise
        except Exception:
            logger.exception("could not check %s", path)

    async def _on_worker_update(self, changed_paths: Collection[str]) -> None:
        """Publish again the files whose marks the worker changed, and renew the notice and the lenses."""
        async for path in sliced(sorted(changed_paths)):
            # A keystroke may come between two slices.
            if snapshot := self.snapshot(path):
                with contextlib.suppress(CannotRun):  # The full pass reports it.
                    checker = Checker(snapshot)
                    self._publish(checker, path, checker.check_file(path))
        self._show_notice(self.code.notice)
        if self._previews != self.code.previews and self._client.refreshes_lenses:
            self._previews = self.code.previews
            self._server.workspace_code_lens_refresh(None)

    def _show_notice(self, notice: str) -> None:
        """Show the notice of stale mentions. A client with no lasting notice gets one message at first."""
        if self._client.shows_notices and notice != self._notice:
            params = {"uri": self.uri(""), "message": notice, "command": "an.stale"}
            self._server.protocol.notify("an/notice", params)
        elif notice and not self._notice:
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Info, f"{notice}."))
        self._notice = notice

    def _publish(self, checker: Checker, path: str, findings: list[Finding], *, always: bool = False) -> None:
        """Publish a file's own findings with the project's, less the baseline's, and its hints."""
        found = checker.unexcused([*findings, *self.cross_file_findings(checker.snapshot, path)])
        found += self.hints.get(path, [])
        if found or always or path in self._published:
            self._send_diagnostics(path, self.to_diagnostics(checker.snapshot, path, found), always=always)

    def _send_diagnostics(
        self, path: str, diagnostics: list[types.Diagnostic], *, always: bool = False
    ) -> None:
        version = self.open[path].version if path in self.open else None
        self._published.send(path, self.uri(path), version, diagnostics, always=always)

    def _show_error(self, error: CannotRun) -> None:
        """Show the error that stopped the check in place of all findings, since no verdict is known."""
        self._published.clear(keep=[error.path] if isinstance(error, BadFile) else ())
        if isinstance(error, BadFile):
            finding = Finding(Span.lines(error.line - 1, error.line), error.cause, rule="input/settings")
            self._send_diagnostics(error.path, [convert.diagnostic(finding, Mapper(None, self.encoding))])
        if self._shown_error != str(error):
            self._shown_error = str(error)
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, str(error)))
