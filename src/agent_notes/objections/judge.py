"""Runs the user's judge on one prompt, within limits of time and size, and reads its verdict."""

import contextlib
import hashlib
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
import threading
from typing import IO, NamedTuple

from agent_notes.base import paths, programs
from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import printable, shortened
from agent_notes.markdown import escaping

VARIABLE = "AN_JUDGE"
MOST_CALLS, SECONDS = 4, 90

_MOST_BYTES = 1024 * 1024
_LONGEST_WHY = 300
_OPENING = re.compile(r'\{\s*"')
_MOST_TRIED = 200
_SCRIPTS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")


class Failed(Exception):
    """The judge gave no verdict. The message completes "The judge …"."""


class Verdict(NamedTuple):
    against: dict[int, str]
    """Why, by the sentence's number."""
    is_sound: bool
    """False if it also named sentences that were not offered, so that its silence means nothing."""


class Judge(NamedTuple):
    words: list[str]
    calls: int = MOST_CALLS
    seconds: float = SECONDS


def named(command: str, calls: int = MOST_CALLS, seconds: float = SECONDS) -> Judge:
    try:
        # On Windows a backslash is a part of a path, and escapes nothing.
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise CannotRun(f"the judge's command cannot be split into words: {str(error).lower()}") from None
    if not words or "\0" in command:
        raise CannotRun("the judge's command names no program")
    if calls < 1 or not seconds > 0:
        raise CannotRun("a judge needs at least one call, and some time for it")
    return Judge(words, calls, seconds)


def ask(judge: Judge, root: str, prompt: str, offered: int) -> Verdict:
    """Return the verdict on a prompt that has this many sentences, or raise `Failed`."""
    return _verdict(_run(judge, root, prompt).replace(prompt.strip(), ""), offered)


def identity(judge: Judge, root: str) -> list[str]:
    """Return the command's words, and a hash of its program and of each script that it names."""
    scripts = [word for word in judge.words[1:] if os.path.isabs(word) and word.endswith(_SCRIPTS)]
    hashes = []
    for path in filter(None, [_program(judge, root), *scripts]):
        # A judge that cannot be read fails when it is run, and that failure is the one to report.
        with contextlib.suppress(OSError), open(path, "rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return [*judge.words, *hashes]


def _program(judge: Judge, root: str) -> str | None:
    name = judge.words[0]
    # It starts in an empty folder, so a path is made whole here, where the user gave it.
    if os.path.dirname(name):
        return os.path.abspath(os.path.expanduser(name))
    return programs.find(name, paths.repository_top(root) or root, os.environ.get("PATH", os.defpath))


def _run(judge: Judge, root: str, prompt: str) -> str:
    program = _program(judge, root)
    if program is None:
        raise Failed("is not installed, or not on the PATH")
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as question,
    ):
        question.write(prompt.encode(errors="replace"))
        question.seek(0)
        hidden = (VARIABLE, "OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {key: value for key, value in os.environ.items() if key not in hidden} | {"PWD": folder}
        try:
            process = subprocess.Popen(
                [program, *judge.words[1:]],
                cwd=folder,
                env=environment,
                stdin=question,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise Failed(f"cannot be started: {error.strerror}") from None
        return _answer(process, judge.seconds)


def _answer(process: "subprocess.Popen[bytes]", seconds: float) -> str:
    said, complaint = bytearray(), bytearray()

    def read(stream: IO[bytes], into: bytearray) -> None:
        with stream:
            while len(into) <= _MOST_BYTES and (more := os.read(stream.fileno(), 65536)):
                into += more
        if len(into) > _MOST_BYTES:
            _stop(process)

    streams = ((process.stdout, said), (process.stderr, complaint))
    readers = [threading.Thread(target=read, args=pair, daemon=True) for pair in streams]
    for reader in readers:
        reader.start()
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise Failed(f"gave no answer in {seconds:g} seconds, and was stopped") from None
    finally:
        _stop(process)
        process.wait()
        for reader in readers:
            reader.join(1)
    if max(len(said), len(complaint)) > _MOST_BYTES:
        raise Failed(f"printed more than {_MOST_BYTES >> 20} MiB, and was stopped")
    if status:
        last = (complaint or said).decode(errors="replace").strip().rpartition("\n")[2]
        raise Failed(
            f"exited with {status}" + (f": {printable(shortened(last, _LONGEST_WHY))}" if last else "")
        )
    return said.decode(errors="replace")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Stop it, and whatever it has started."""
    with contextlib.suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()


def _verdict(said: str, offered: int) -> Verdict:
    """The last object of the right form counts, since a model may think aloud before it answers."""
    decoder = json.JSONDecoder()
    starts = [found.start() for found in _OPENING.finditer(said)]
    for start in reversed(starts[-_MOST_TRIED:]):
        try:
            entries = decoder.raw_decode(said, start)[0].get("against")
        except (ValueError, RecursionError):
            continue
        if isinstance(entries, list):
            valid = [entry for entry in entries if _is_offered(entry, offered)]
            if entries and not valid:
                raise Failed("named only sentences that it was not offered")
            against = {int(entry["n"]): _as_text(entry.get("why")) for entry in valid}
            return Verdict(against, len(valid) == len(entries))
    raise Failed('printed no verdict of the form {"against": […]}')


def _is_offered(entry: object, offered: int) -> bool:
    return isinstance(entry, dict) and str(entry.get("n")) in map(str, range(1, offered + 1))


def _as_text(why: object) -> str:
    return printable(shortened(escaping.one_line(why), _LONGEST_WHY)) if isinstance(why, str) else ""
