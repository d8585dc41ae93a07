"""Runs a server, and holds back each edit that it sends for as long as FOLDER/hold exists.

Usage: vscode_relay.py FOLDER COMMAND...
FOLDER/pid is the server's, and FOLDER/held appears when an edit is waiting. FOLDER/received has all that
the server was sent.
"""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO


def pass_on(log: Path, server: IO[bytes]) -> None:
    with server, log.open("ab", buffering=0) as received:
        while data := os.read(0, 65536):
            received.write(data)
            server.write(data)
            server.flush()


def main(folder: Path, command: list[str]) -> None:
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert server.stdout
    threading.Thread(target=pass_on, args=[folder / "received", server.stdin], daemon=True).start()
    (folder / "pid").write_text(str(server.pid))
    while first := server.stdout.readline():
        head = first + b"".join(iter(server.stdout.readline, b"\r\n")) + b"\r\n"
        body = server.stdout.read(int(first.partition(b":")[2]))
        while b'"documentChanges"' in body and (folder / "hold").exists():
            (folder / "held").touch()
            time.sleep(0.02)
        sys.stdout.buffer.write(head + body)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
