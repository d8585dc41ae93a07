"""The comment `an: allow NOTE REASON`, with which a line says that it goes against a note knowingly."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct

from agent_notes.documents import note_names
from agent_notes.markdown.text import Span, searchable
from agent_notes.source import comments
from agent_notes.source.edits import FileEdit

PLACEHOLDER = "REASON"
"""Stands for a reason that is still to be written."""

_ALLOW = re.compile(rf"{note_names.ALLOW}`?(?P<reason>.*)")
_NAMING = re.compile(note_names.ALLOW)
_CLOSER = re.compile(r"""(?:\*/|-->|#>|#\}|\*\)|-\}).*""")


class Allow(Struct, frozen=True, array_like=True):
    span: Span
    note: str
    """As written."""
    reason: str
    line: int
    """The line that it allows: its own, or the next with any code if it stands alone."""

    def answers(self, main: str) -> bool:
        return bool(self.reason) and note_names.is_name_of(self.note, main)


def in_file(path: str, text: str) -> list[Allow]:
    if "an:" not in text or not (written := list(_ALLOW.finditer(text))):
        return []
    code = comments.blanked(text, comments.exact(path, text, len(text), docstrings=False))
    lines, found = code.split("\n"), []
    for match in written:
        if code[match.start()] != " ":
            continue
        line = own = text.count("\n", 0, match.start())
        # In JSX a comment stands in braces, which are no code of their own.
        if lines[own].replace(" ", "").strip() in ("", "{}"):
            line = next((n for n in range(own + 1, len(lines)) if lines[n].strip()), own)
        column = match.start() - text.rfind("\n", 0, match.start()) - 1
        # The comment may end before its line does, and the code after it is no reason.
        rest = code[match.start("reason") : match.end()]
        reason = _CLOSER.sub("", match["reason"][: len(rest) - len(rest.lstrip())]).strip(" \t:,-—–，：；")
        span = Span.on(own, column, column + match.end("note") - match.start())
        note = _CLOSER.sub("", match["note"])
        is_reason = re.search(r"\w", reason) and reason != PLACEHOLDER
        found.append(Allow(span, note, reason if is_reason else "", line))
    return found


def added(edit: FileEdit, is_new_name: Callable[[str, str], bool] = operator.eq) -> list[Allow]:
    """Return the comments that a change adds to a file, or makes cover other code.

    `is_new_name` says whether a note's name in an old comment and that in a new one mean the same.
    """
    after = searchable(edit.after)
    if not (found := in_file(edit.path, after)):
        return []
    before = searchable(edit.before)
    old_lines, new_lines = before.split("\n"), after.split("\n")
    old_names = defaultdict[tuple[str, str], list[str]](list)
    for allow in in_file(edit.path, before):
        old_names[allow.reason, _covered(allow, old_lines)].append(allow.note)
    new = []
    for allow in found:
        names = old_names[allow.reason, _covered(allow, new_lines)]
        same = next((name for name in names if name == allow.note or is_new_name(name, allow.note)), None)
        if same is None:
            new.append(allow)
        else:
            names.remove(same)
    return new


def _covered(allow: Allow, lines: list[str]) -> str:
    """Return the line that a comment allows, less the note's name."""
    return _NAMING.sub("", lines[allow.line]).strip()
