"""This module draws Mermaid diagrams."""

import subprocess  # an: allow clone-is-input: it starts our own Python, and takes nothing from the clone.
import sys
from functools import lru_cache

_MAX_SOURCE_LENGTH = 10_000
_MAX_SECONDS = 10


class NotDrawn(Exception):
    """This error says why a diagram could not be drawn."""


@lru_cache(maxsize=64)  # A translation often has the same diagram.
def draw(source: str) -> bytes:
    """Return the diagram in SVG, or raise `NotDrawn`."""
    if len(source) > _MAX_SOURCE_LENGTH:
        raise NotDrawn(f"it is longer than {_MAX_SOURCE_LENGTH:,} characters")
    # mmdr is native code, which only a process of its own can stop, or survive. With `-P`, Python takes no
    # module from the working directory, which may be a clone.
    command = [sys.executable, "-P", "-X", "utf8", "-m", "mmdr", "--input", "-", "--output", "-"]
    try:
        done = subprocess.run(command, input=source.encode(), capture_output=True, timeout=_MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise NotDrawn(f"it took more than {_MAX_SECONDS} seconds") from None
    except OSError as error:
        raise NotDrawn(f"mmdr cannot be started: {error.strerror}") from None
    if done.returncode:
        raise NotDrawn(done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "mmdr failed")
    return done.stdout
