"""The files that a shell command shows, for a host whose model reads through the shell. Nothing is run."""

import os
import shlex
from collections.abc import Iterator

_PAGERS = frozenset(
    {"cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk", "get-content", "gc", "type"}
)
_SHELLS = frozenset({"sh", "bash", "zsh", "pwsh", "powershell"})
_LONGEST_COMMAND = 10_000
_MOST_FILES = 5


def files_read(command: str, folder: str) -> list[str]:
    """Return the existing files that the command prints. A search for a word in them is no read."""
    if len(command) > _LONGEST_COMMAND:
        return []
    found: list[str] = []
    for program, *words in _commands(command):
        name = os.path.basename(program).lower().removesuffix(".exe")
        if name == "cd" and words:
            folder = os.path.join(folder, words[-1])
        elif name in _SHELLS and len(words) > 1:
            found += files_read(words[-1], folder)
        elif name in _PAGERS and not any(word.startswith(("-i", "--in-place")) for word in words):
            found += filter(os.path.isfile, (os.path.join(folder, word) for word in words))
    return found[:_MOST_FILES]


def _commands(text: str) -> Iterator[list[str]]:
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
