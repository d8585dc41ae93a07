"""A `Worker` is the server's handle on a worker process."""

import asyncio
import contextlib
import pickle
import sys
from collections.abc import AsyncIterator
from typing import Self

from agent_notes.ide import updates
from agent_notes.ide.updates import Request, Update


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

    @classmethod
    async def start(cls, root: str) -> Self:
        # Without `-P`, Python would import modules from the working folder, which is a cloned repository.
        command = (sys.executable, "-P", "-m", "agent_notes.ide.worker", root)
        pipe = asyncio.subprocess.PIPE
        return cls(await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe))

    def send(self, request: Request) -> None:
        assert self._process.stdin
        self._process.stdin.write(updates.encode_message(request))

    async def updates(self) -> AsyncIterator[Update]:
        """Yield the updates that the process sends, until it ends."""
        stream = self._process.stdout
        assert stream
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                size = int.from_bytes(await stream.readexactly(updates.HEADER_BYTES))
                yield pickle.loads(await stream.readexactly(size))

    def stop(self) -> None:
        """Close the process's input, which ends it, as would also happen if the server were killed."""
        assert self._process.stdin
        self._process.stdin.close()
