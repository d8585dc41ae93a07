"""Several files in one string, with the findings that are expected in them.

    === docs/guide.md
    See [why](gone.md).
    %%        ^^^^^^^ links/missing-file: a part of the message

A `%%` line expects a finding on the line above it. Carets give its exact range, and are optional.
`~/` at the start of a path stands for the notes folder.
"""

import re
import textwrap
from typing import NamedTuple

NOTES = ".agents/notes"

_MARK = re.compile(r"%% *(?P<carets>\^*) *(?P<rule>[a-z]+/[a-z-]+)(?:: (?P<says>.*))?")


class Mark(NamedTuple):
    path: str
    line: int
    rule: str
    columns: tuple[int, int] | None
    says: str


class Fixture(NamedTuple):
    files: dict[str, str]
    marks: list[Mark]


def parse(text):
    files, marks, path = {}, [], None
    for line in textwrap.dedent(text).strip("\n").split("\n"):
        if line.startswith("=== "):
            path = line.removeprefix("=== ").replace("~/", f"{NOTES}/")
            files[path] = ""
        elif line.startswith("%%"):
            mark = _MARK.fullmatch(line)
            columns = (mark.start("carets") + 1, mark.end("carets") + 1) if mark["carets"] else None
            marks.append(
                Mark(path, max(1, files[path].count("\n")), mark["rule"], columns, mark["says"] or "")
            )
        elif path:
            files[path] += f"{line}\n"
    return Fixture(files, marks)
