"""This module reads `an: allow NOTE REASON`, the comment with which a line knowingly goes against a note."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct

from agent_notes.base.patterns import lazy_regex
from agent_notes.documents import note_names
from agent_notes.markdown.text import Span, decode_for_search
from agent_notes.source import comments
from agent_notes.source.edits import FileEdit

PLACEHOLDER = "REASON"
"""This word stands for a reason that is still to be written."""

_ALLOW = lazy_regex(rf"{note_names.ALLOW}`?(?P<reason>.*)")
_NAMING = lazy_regex(note_names.ALLOW)
_CLOSER = lazy_regex(r"""(?:\*/|-->|#>|#\}|\*\)|-\}).*""")


class Allow(Struct, frozen=True, array_like=True):
    span: Span
    note: str
    """The note's name, as the comment spells it."""
    reason: str
    line: int
    """The line that the comment allows: its own, or the next with any code if it stands alone."""

    def answers(self, main: str) -> bool:
        """Return whether this comment gives a reason and names the note whose main file is `main`."""
        return bool(self.reason) and note_names.is_name_of(self.note, main)


def in_file(path: str, text: str) -> list[Allow]:
    """Return the allow comments in a file of code, each with the line that it applies to."""
    if "an:" not in text or not (matches := list(_ALLOW.finditer(text))):
        return []
    code = comments.blank_out(text, comments.find_by_lexer(path, text, len(text), docstrings=False))
    lines, allows = code.split("\n"), []
    for match in matches:
        if code[match.start()] != " ":
            continue
        line = comment_line = text.count("\n", 0, match.start())
        # In JSX a comment stands in braces, which are no code of their own.
        if lines[comment_line].replace(" ", "").strip() in ("", "{}"):
            line = next((n for n in range(comment_line + 1, len(lines)) if lines[n].strip()), comment_line)
        column = match.start() - text.rfind("\n", 0, match.start()) - 1
        # The comment may end before its line does, and the code after it is no reason.
        rest = code[match.start("reason") : match.end()]
        reason = _CLOSER.sub("", match["reason"][: len(rest) - len(rest.lstrip())]).strip(" \t:,-—–，：；")
        span = Span.on(comment_line, column, column + match.end("note") - match.start())
        note = _CLOSER.sub("", match["note"])
        is_reason = re.search(r"\w", reason) and reason != PLACEHOLDER
        allows.append(Allow(span, note, reason if is_reason else "", line))
    return allows


def added_by(edit: FileEdit, is_new_name: Callable[[str, str], bool] = operator.eq) -> list[Allow]:
    """Return the comments that a change adds to a file, or makes cover other code.

    `is_new_name` says whether a note's name in an old comment and that in a new one mean the same.
    """
    after = decode_for_search(edit.after)
    if not (found := in_file(edit.path, after)):
        return []
    before = decode_for_search(edit.before)
    old_lines, new_lines = before.split("\n"), after.split("\n")
    old_names = defaultdict[tuple[str, str], list[str]](list)
    for allow in in_file(edit.path, before):
        old_names[allow.reason, _allowed_line_text(allow, old_lines)].append(allow.note)
    new = []
    for allow in found:
        names = old_names[allow.reason, _allowed_line_text(allow, new_lines)]
        same = next((name for name in names if name == allow.note or is_new_name(name, allow.note)), None)
        if same is None:
            new.append(allow)
        else:
            names.remove(same)
    return new


def _allowed_line_text(allow: Allow, lines: list[str]) -> str:
    """Return the line that a comment allows, less the note's name."""
    return _NAMING.sub("", lines[allow.line]).strip()
