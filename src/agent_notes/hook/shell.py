"""This module finds, without running it, the files that a shell command prints for a model to read."""

import os
import shlex
from collections.abc import Iterator

_PAGERS = frozenset(
    {"cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk", "get-content", "gc", "type"}
)
_SHELLS = frozenset({"sh", "bash", "zsh", "pwsh", "powershell"})
_MAX_COMMAND_LENGTH = 10_000
_MAX_FILES = 5


def files_read(command: str, folder: str) -> list[str]:
    """Return the existing files that the command prints. A search for a word in them is no read."""
    if len(command) > _MAX_COMMAND_LENGTH:
        return []
    files: list[str] = []
    for program, *words in _split_commands(command):
        name = os.path.basename(program).lower().removesuffix(".exe")
        if name == "cd" and words:
            folder = os.path.join(folder, words[-1])
        elif name in _SHELLS and len(words) > 1:
            files += files_read(words[-1], folder)
        elif name in _PAGERS and not any(word.startswith(("-i", "--in-place")) for word in words):
            files += filter(os.path.isfile, (os.path.join(folder, word) for word in words))
    return files[:_MAX_FILES]


def _split_commands(text: str) -> Iterator[list[str]]:
    """Yield the words of each simple command, less the files that it writes to."""
    lexer = shlex.shlex(text, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    if os.name == "nt":
        lexer.escape = ""
    words: list[str] = []
    try:
        for token in lexer:
            if token.startswith("<<"):  # What follows is a document's text.
                return
            if token in (">", ">>", ">&", "&>"):
                next(lexer, None)
            elif token.strip(lexer.punctuation_chars) or token == "<":
                words.append(token)
            elif token and words:
                yield words
                words = []
    except ValueError:  # A quote is left open.
        return
    if words:
        yield words
