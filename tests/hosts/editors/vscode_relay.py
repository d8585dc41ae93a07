"""Runs a server, and holds back each edit that it sends for as long as FOLDER/hold exists.

Usage: vscode_relay.py FOLDER COMMAND...
FOLDER/pid is the server's, and FOLDER/held appears when an edit is waiting.
"""

import subprocess
import sys
import time
from pathlib import Path


def main(folder: Path, command: list[str]) -> None:
    server = subprocess.Popen(command, stdout=subprocess.PIPE)
    assert server.stdout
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
