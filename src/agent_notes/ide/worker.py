"""This is the process that reads the code for the server, so that no keystroke ever waits for that.

It answers the latest request on its standard input, and answers it again when the code changes on the disk.
"""

import contextlib
import logging
import os
import pickle
import queue
import sys
import threading
import time

from agent_notes.base import spelling
from agent_notes.base.errors import Error
from agent_notes.ide import commands, reports, updates
from agent_notes.ide.analysis import Analysis
from agent_notes.ide.session import Session, polling_pause
from agent_notes.ide.updates import Request, Update

logger = logging.getLogger(__name__)


def main(root: str) -> None:
    """Answer the server's requests on standard input until it closes, or until one report is sent."""
    logging.basicConfig(level=logging.ERROR, format="an lsp: %(message)s")
    if hasattr(os, "nice"):
        os.nice(5)
    requests = queue.SimpleQueue[Request]()
    threading.Thread(target=_queue_requests_from_stdin, args=(requests,), daemon=True).start()
    request = requests.get()
    if request.names_commands:
        spelling.use_editors_names(commands.names_in(request.names_commands))
    if request.report:
        _send_to_server(_build_report_update(root, request))
        os._exit(0)  # The thread that reads standard input would hold up an ordinary exit.
    analysis = Analysis(root)
    while True:
        while not requests.empty():
            request = requests.get()
        _answer(analysis, request, requests)
        request = _next_request(analysis, requests) or request


def _queue_requests_from_stdin(requests: queue.SimpleQueue[Request]) -> None:
    while header := sys.stdin.buffer.read(updates.HEADER_BYTES):
        requests.put(pickle.loads(sys.stdin.buffer.read(int.from_bytes(header))))
    os._exit(0)


def _send_to_server(update: Update) -> None:
    try:
        sys.stdout.buffer.write(updates.encode_message(update))
        sys.stdout.buffer.flush()
    except OSError:  # The server has ended.
        os._exit(0)


def _build_report_update(root: str, request: Request) -> Update:
    session = Session(root)
    session.replace_buffers(request.buffers)
    try:
        build = reports.build_review_report if request.report == "review" else reports.build_stale_report
        return Update(request.number, report=build(session.snapshot()), is_last=True)
    except Error as error:
        return Update(request.number, refusal=str(error), is_last=True)


def _answer(analysis: Analysis, request: Request, requests: queue.SimpleQueue[Request]) -> None:
    """Send the updates of each stage of the analysis, and stop early if a newer request is waiting."""
    with contextlib.suppress(Error):  # The server reports broken settings itself.
        for stage in analysis.stages(request.buffers, wants_sources=request.wants_sources):
            try:
                with contextlib.closing(stage()) as steps:
                    for step in steps:
                        if isinstance(step, Update):
                            step.number = request.number
                            _send_to_server(step)
                        elif not requests.empty():
                            return
            except Exception:  # A fault in one stage must not keep the others back.
                logger.exception("could not hold the notes against the code")
    _send_to_server(Update(request.number, is_last=True))


def _next_request(analysis: Analysis, requests: queue.SimpleQueue[Request]) -> Request | None:
    """Wait for a request, or return None once the disk has changed."""
    spent = 0.0
    while True:
        with contextlib.suppress(queue.Empty):
            return requests.get(timeout=polling_pause(spent))
        start = time.process_time()
        with contextlib.suppress(Error):
            if analysis.has_disk_changed():
                return None
        spent = time.process_time() - start


if __name__ == "__main__":
    main(sys.argv[1])
