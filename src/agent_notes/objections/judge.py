"""This module runs the user's judge on one prompt, within limits of time and size, and reads its verdict."""

import contextlib
import hashlib
import json
import os
import shlex
import signal
import subprocess
import tempfile
import threading
from typing import IO, NamedTuple

from agent_notes.base import paths, programs
from agent_notes.base.errors import CannotRun
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import printable, shortened
from agent_notes.markdown import escaping

VARIABLE = "AN_JUDGE"
MAX_CALLS = 4
TIMEOUT_SECONDS = 90

_MAX_OUTPUT_BYTES = 1024 * 1024
_MAX_REASON_LENGTH = 300
_OBJECT_START = lazy_regex(r'\{\s*"')
_MAX_OBJECTS_TRIED = 200
_SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")


class Failed(Exception):
    """The judge gave no verdict. The message completes "The judge …"."""


class Verdict(NamedTuple):
    against: dict[int, str]
    """The judge's reason for each sentence that the change goes against, by the sentence's number."""
    is_sound: bool
    """Whether the judge named only offered sentences. If it named others, its silence means nothing."""


class Judge(NamedTuple):
    words: list[str]
    calls: int = MAX_CALLS
    seconds: float = TIMEOUT_SECONDS


def parse_command(command: str, calls: int = MAX_CALLS, seconds: float = TIMEOUT_SECONDS) -> Judge:
    """Return the judge that a command line names, or raise `CannotRun` if the command or a limit is bad."""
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
    """Run the judge on a prompt that has `offered` sentences, and return its verdict or raise `Failed`."""
    return _parse_verdict(_run_judge(judge, root, prompt).replace(prompt.strip(), ""), offered)


def identity(judge: Judge, root: str) -> list[str]:
    """Return the command's words, and a hash of its program and of each script that it names."""
    scripts = [word for word in judge.words[1:] if os.path.isabs(word) and word.endswith(_SCRIPT_SUFFIXES)]
    hashes = []
    for path in filter(None, [_find_program(judge, root), *scripts]):
        # A judge that cannot be read fails when it is run, and that failure is the one to report.
        with contextlib.suppress(OSError), open(path, "rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return [*judge.words, *hashes]


def _find_program(judge: Judge, root: str) -> str | None:
    """Return the judge's path, or None. A bare name is looked up in `PATH`, outside the repository."""
    name = judge.words[0]
    # It starts in an empty folder, so a path is made whole here, where the user gave it.
    if os.path.dirname(name):
        return os.path.abspath(os.path.expanduser(name))
    return programs.find(name, paths.repository_top(root) or root, os.environ.get("PATH", os.defpath))


def _run_judge(judge: Judge, root: str, prompt: str) -> str:
    """Run the judge in an empty folder with `prompt` as its input. Return its output, or raise `Failed`."""
    program = _find_program(judge, root)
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
        return _collect_output(process, judge.seconds)


def _collect_output(process: "subprocess.Popen[bytes]", seconds: float) -> str:
    """Wait for the process and return its stdout. Raise `Failed` if it fails, is late or prints too much."""
    stdout, stderr = bytearray(), bytearray()

    def read(stream: IO[bytes], into: bytearray) -> None:
        """Read a stream to its end into `into`, and kill the process if it prints too much."""
        with stream:
            while len(into) <= _MAX_OUTPUT_BYTES and (more := os.read(stream.fileno(), 65536)):
                into += more
        if len(into) > _MAX_OUTPUT_BYTES:
            _kill_process_group(process)

    streams = ((process.stdout, stdout), (process.stderr, stderr))
    readers = [threading.Thread(target=read, args=pair, daemon=True) for pair in streams]
    for reader in readers:
        reader.start()
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise Failed(f"gave no answer in {seconds:g} seconds, and was stopped") from None
    finally:
        _kill_process_group(process)
        process.wait()
        for reader in readers:
            reader.join(1)
    if max(len(stdout), len(stderr)) > _MAX_OUTPUT_BYTES:
        raise Failed(f"printed more than {_MAX_OUTPUT_BYTES >> 20} MiB, and was stopped")
    if status:
        last = (stderr or stdout).decode(errors="replace").strip().rpartition("\n")[2]
        detail = f": {printable(shortened(last, _MAX_REASON_LENGTH))}" if last else ""
        raise Failed(f"exited with {status}{detail}")
    return stdout.decode(errors="replace")


def _kill_process_group(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()


def _parse_verdict(output: str, offered: int) -> Verdict:
    """Return the last verdict in the output, since a model may think aloud first, or raise `Failed`."""
    decoder = json.JSONDecoder()
    starts = [found.start() for found in _OBJECT_START.finditer(output)]
    for start in reversed(starts[-_MAX_OBJECTS_TRIED:]):
        try:
            entries = decoder.raw_decode(output, start)[0].get("against")
        except (ValueError, RecursionError):
            continue
        if isinstance(entries, list):
            valid = [entry for entry in entries if _has_offered_number(entry, offered)]
            if entries and not valid:
                raise Failed("named only sentences that it was not offered")
            against = {int(entry["n"]): _clean_reason(entry.get("why")) for entry in valid}
            return Verdict(against, len(valid) == len(entries))
    raise Failed('printed no verdict of the form {"against": […]}')


def _has_offered_number(entry: object, offered: int) -> bool:
    return isinstance(entry, dict) and str(entry.get("n")) in map(str, range(1, offered + 1))


def _clean_reason(why: object) -> str:
    """Return the judge's reason as one short printable line, or "" if it is not a string."""
    return printable(shortened(escaping.one_line(why), _MAX_REASON_LENGTH)) if isinstance(why, str) else ""
