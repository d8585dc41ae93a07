"""This module reads standard input, which must be UTF-8."""

import contextlib
import json
import sys
from typing import Any

from agent_notes.base.errors import CannotRun
from agent_notes.markdown.text import is_binary


def read_text() -> str:
    data = sys.stdin.buffer.read()
    if not is_binary(data):
        with contextlib.suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    raise CannotRun("standard input is not UTF-8")


def read_if_piped() -> str:
    """Return the text of standard input, or "" if that is a terminal."""
    return "" if sys.stdin.isatty() else read_text()


def read_json() -> Any:
    """Parse standard input as JSON, where no input means `{}`, or raise `CannotRun`."""
    try:
        return json.loads(read_if_piped().strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise CannotRun(f"standard input is not JSON: {error}") from None
