"""Language servers, timed from a message sent to its answer read."""

import itertools
import json
import subprocess
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import psutil

from benchmarks.figures import Figure, Figures
from benchmarks.subject import Subject

Message = dict[str, Any]

_KEYSTROKES = 30
_BURST = 10_000


class Server:
    """A bare client, since a typed one would spend more time on a message than the server does."""

    def __init__(self, command: list[str], subject: Subject) -> None:
        pipe = subprocess.PIPE
        self.process = psutil.Popen(
            command, cwd=subject.root, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        self.uri = (subject.root / subject.edited).as_uri()
        self.text = (subject.root / subject.edited).read_text(encoding="utf-8")
        self.numbers = itertools.count(1)
        self.ask("initialize", {"capabilities": {}, "processId": None, "rootUri": subject.root.as_uri()})
        self.send({"method": "initialized", "params": {}})
        self.open(self.uri, f"{self.text}\n[a](first.md)", "markdown")
        self.reports("first.md")

    def open(self, uri: str, text: str, language: str) -> None:
        document = {"uri": uri, "languageId": language, "version": 0, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def change(self, uri: str, text: str) -> None:
        params = {
            "textDocument": {"uri": uri, "version": next(self.numbers)},
            "contentChanges": [{"text": text}],
        }
        self.send({"method": "textDocument/didChange", "params": params})

    def send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def wait(self, is_wanted: Callable[[Message], bool]) -> Message:
        while True:
            length, *_ = iter(lambda: self.process.stdout.readline().strip(), b"")
            message: Message = json.loads(self.process.stdout.read(int(length.split()[1])))
            if "id" in message and "method" in message:
                self.send({"id": message["id"], "result": None})
            elif is_wanted(message):
                return message

    def ask(self, method: str, params: Message) -> Any:
        number = next(self.numbers)
        self.send({"id": number, "method": method, "params": params})
        return self.wait(lambda message: message.get("id") == number)["result"]

    def reports(self, name: str) -> None:
        self.wait(
            lambda message: any(
                name in found["message"] for found in message.get("params", {}).get("diagnostics", ())
            )
        )

    def append(self, line: str) -> None:
        self.change(self.uri, f"{self.text}\n{line}")

    def keystroke(self, pause: float = 0) -> float:
        time.sleep(pause)
        name, start = f"gone-{next(self.numbers)}.md", time.perf_counter()
        self.append(f"[a]({name})")
        self.reports(name)
        return time.perf_counter() - start

    def completion(self, typed: str) -> float:
        self.append(f"[a]({typed}")
        position = {"line": self.text.count("\n") + 1, "character": len(f"[a]({typed}")}
        time.sleep(0.05)
        start = time.perf_counter()
        self.ask("textDocument/completion", {"textDocument": {"uri": self.uri}, "position": position})
        return time.perf_counter() - start

    def settle(self) -> None:
        """Waits for the whole project to be indexed."""
        while any(process.cpu_percent(1.0) > 30 for process in self._family()):
            pass

    def memory(self) -> Figure:
        return Figure(sum(process.memory_info().rss for process in self._family()) / 1e6, "MB")

    def _family(self) -> list[psutil.Process]:
        """Return the server and its worker, but not the runs of git, which end at any moment."""
        return [self.process, *self.process.children()]


def measure(subject: Subject) -> Figures:
    peer, ours = _figures(["rumdl", "server"], subject), _figures(["an", "lsp"], subject)
    return {f"`rumdl server`: {value}": peer[value] for value in peer} | {
        f"`an lsp`: {value}": ours[value] for value in ours
    }


def _figures(command: list[str], subject: Subject) -> Figures:
    start = time.perf_counter()
    server = Server(command, subject)
    figures = {"first diagnostic": Figure(1000 * (time.perf_counter() - start), "ms")}
    server.settle()
    # After a longer pause a server may have begun to check the other files, and the keystroke interrupts it.
    for name, pause in (("keystroke", 0.1), ("keystroke after a pause", 0.25)):
        figures[name] = Figure(1000 * median(server.keystroke(pause) for _ in range(_KEYSTROKES)), "ms")
    figures["completion"] = Figure(1000 * median(server.completion("session"[:n]) for n in range(7)), "ms")
    server.settle()
    figures["memory"] = server.memory()
    if command[0] == "an":
        for _ in range(_BURST):
            server.keystroke()
        server.settle()
        figures[f"memory after {_BURST:,} edits"] = server.memory()
    server.process.kill()
    server.process.wait()
    return figures
