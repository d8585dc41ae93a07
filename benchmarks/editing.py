"""`python -m benchmarks.editing CLONE` times the server with source files open and 50 guards."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from agent_notes.check.runner import open_project
from agent_notes.guards.guard import notes_in_force
from agent_notes.source.files import code_files
from benchmarks.figures import Figure, Figures, table
from benchmarks.servers import Server
from benchmarks.subject import Subject

_GUARDS = 50
_OPEN_FILES = 10
_ROUNDS = 30
_SUFFIXES = (".ts", ".py", ".go", ".rs", ".js", ".cpp", ".cs", ".java")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.editing")
    parser.add_argument("clone", type=Path, help="It is cloned again, and left as it is.")
    clone = parser.parse_args().clone.resolve()
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve() / "clone"
        os.environ["XDG_CACHE_HOME"] = str(root.parent / "cache")
        subprocess.run(["git", "clone", "-q", clone, root], check=True)
        snapshot = open_project(root)
        for number, note in enumerate(notes_in_force(snapshot)[:_GUARDS]):
            with (root / note).open("a", encoding="utf-8") as file:
                file.write(f"\n```guard\nforbid = '\\bbanned_name_{number}\\('\nin = '**'\n```\n")
        code = [root / path for path in code_files(snapshot) if path.endswith(_SUFFIXES)]
        largest = sorted(code, key=lambda path: path.stat().st_size)[-_OPEN_FILES:]
        subject = Subject.of(root)
        figures = _measure(["rumdl", "server"], subject, []) | _measure(["an", "lsp"], subject, largest)
        print(table({clone.name: figures}))


def _measure(command: list[str], subject: Subject, sources: list[Path]) -> Figures:
    """The peer reads no code, and so is sent none."""
    server = Server(command, subject)
    texts = {path.as_uri(): path.read_text(encoding="utf-8") for path in sources}
    for uri, text in texts.items():
        server.open(uri, f"{text}\nlet edited = 1\n", "plaintext")
    server.settle()

    def in_code(line: str) -> None:
        for uri in list(texts)[:1]:
            server.change(uri, f"{texts[uri]}\n{line}\n")

    def after_code(number: int) -> float:
        in_code(f"let typed = {number}")
        return server.keystroke(0.25)

    def breach(number: int) -> float:
        server.settle()
        start = time.perf_counter()
        in_code(f"banned_name_{number}()")
        server.reports(f"banned_name_{number}\\(")
        return time.perf_counter() - start

    seconds = {
        "keystroke": median(server.keystroke(0.1) for _ in range(_ROUNDS)),
        "keystroke after a pause": median(server.keystroke(0.25) for _ in range(_ROUNDS)),
        "keystroke after typing in code": median(map(after_code, range(_ROUNDS))),
    }
    if sources:
        seconds["a broken guard is marked"] = median(map(breach, range(5)))
    server.settle()
    figures = {name: Figure(1000 * value, "ms") for name, value in seconds.items()} | {
        "memory": server.memory()
    }
    server.process.kill()
    server.process.wait()
    return {f"`{' '.join(command)}`: {name}": figure for name, figure in figures.items()}


main()
