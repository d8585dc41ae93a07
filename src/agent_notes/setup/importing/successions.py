"""Which records replaced which, as their own words say."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import targets
from agent_notes.setup.importing.records import Record, Unreadable

_CLAIM = re.compile(
    r"(?P<partly>part\w+ )?(?:(?P<passive>(?:super[sc]eded|replaced)(?P<in_part> in part)?[ -]by)"
    r"|super[sc]edes|replaces)\b(?P<what>[^;]*)",
    re.IGNORECASE,
)


class Succession(NamedTuple):
    old: str
    new: str
    is_partial: bool


def of(record: Record, numbers: Mapping[str, str | None], notes: Collection[str]) -> Iterator[Succession]:
    """From its status, and any line that opens with the word. A link or a number names the other.

    `numbers` has every file of the import, read or not. A link may also lead to one of the `notes`.
    """
    document, own = record.document, record.document.path
    status = list(filter(None, map(str.strip, record.status.split("\n"))))
    for number, line in enumerate(document.lines):
        for claim in () if document.in_code(number) else _CLAIM.finditer(line):
            if any(part in line for part in status) or not re.search(r"\w", line[: claim.start()]):
                linked = (
                    targets.target(own, link)
                    for link in document.facts.links
                    if link.span.line == number and claim.start() < link.span.column < claim.end()
                )
                others = [path for path in linked if path in numbers or path in notes]
                is_partial = bool(claim["partly"] or claim["in_part"])
                for other in others or _numbered(claim["what"], own, numbers):
                    if other != own:
                        yield Succession(*((own, other) if claim["passive"] else (other, own)), is_partial)


def _numbered(words: str, own: str, numbers: Mapping[str, str | None]) -> Iterator[str]:
    for digits in re.findall(r"(?i)(?:ADR[-_ #]*|^\W*)(\d{1,5})\b", words):
        found = [
            path
            for path, number in numbers.items()
            if number and int(number) == int(digits) and paths.parent(path) == paths.parent(own)
        ]
        if len(found) > 1:
            raise Unreadable(f"names the number {digits}, which {len(found)} records have; link to one")
        yield from found
