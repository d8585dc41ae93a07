"""The findings that a project already had when it adopted the tool, and is excused."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from agent_notes.base.errors import BadFile
from agent_notes.base.wording import encodable
from agent_notes.documents.seals import load_json
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import encode_like, text_of

PATH = ".agents/an-baseline.json"

_VERSIONS = (1, 2)


class Entry(NamedTuple):
    """One excused finding. It holds no line number, so edits elsewhere leave it true."""

    path: str
    rule: str
    key: str
    evidence: str
    """Empty where the key says it all, and in version 1 of the file. It then fits any evidence."""


class _Item(msgspec.Struct):
    key: str
    evidence: str


class _Stored(msgspec.Struct):
    version: int
    findings: dict[str, dict[str, list[str | _Item]]]


def entry(finding: Finding) -> Entry:
    return Entry(finding.path, finding.rule, finding.key, finding.evidence)


def read(snapshot: Snapshot) -> Counter[Entry]:
    return _parse(snapshot, snapshot.steering_file(PATH))


@per_layout
def _parse(_: Snapshot, data: bytes | None) -> Counter[Entry]:
    if data is None:
        return Counter()
    try:
        stored = msgspec.convert(load_json(PATH, text_of(PATH, data)), _Stored)
    except msgspec.ValidationError as error:
        raise BadFile(PATH, f"is not a baseline ({error}); restore it from git, or delete it") from None
    if stored.version not in _VERSIONS:
        raise BadFile(PATH, f"has version {stored.version}, which this release cannot read; upgrade `an`")
    return Counter(
        Entry(path, rule, item, "") if isinstance(item, str) else Entry(path, rule, item.key, item.evidence)
        for path, rules in stored.findings.items()
        for rule, items in rules.items()
        for item in items
    )


def written(snapshot: Snapshot, entries: Iterable[Entry]) -> bytes:
    """Version 1 is kept while no entry has evidence, so that a move alone shuts out no older release."""
    findings: dict[str, dict[str, list[object]]] = {}
    version = 1
    for path, rule, key, evidence in sorted(entries):
        findings.setdefault(path, {}).setdefault(rule, []).append(
            {"key": key, "evidence": evidence} if evidence else key
        )
        version = 2 if evidence else version
    text = json.dumps({"version": version, "findings": findings}, indent=2, ensure_ascii=False)
    # A file name that is not UTF-8 is kept as JSON escapes.
    return encode_like(f"{encodable(text)}\n", snapshot.data(PATH) or b"")


def excuses(findings: Sequence[Finding], entries: Counter[Entry]) -> list[Entry | None]:
    """Return for each finding the entry that hides it. Each hides one, so a second finding like it shows."""
    if not entries:
        return [None] * len(findings)
    left = entries.copy()
    found: list[Entry | None] = []
    for finding in findings:
        excuse = None
        if finding.excusable:
            exact = entry(finding)
            fitting = (exact, exact._replace(evidence=""))
            excuse = next((candidate for candidate in fitting if left[candidate] > 0), None)
        if excuse:
            left[excuse] -= 1
        found.append(excuse)
    # The findings that are as recorded come first, so that the one which is shown is the new one.
    for part in (0, -1):
        spare: dict[tuple[str, ...], list[Entry]] = {}
        for unused in left.elements():
            spare.setdefault(_loosely(unused, part), []).append(unused)
        for number, finding in enumerate(findings):
            if (
                finding.is_counted
                and not found[number]
                and (alike := spare.get(_loosely(entry(finding), part)))
            ):
                found[number] = used = alike.pop()
                left[used] -= 1
    return found


def _loosely(whole: Entry, part: int) -> tuple[str, ...]:
    return *whole[:3], whole.evidence.split(" ")[part]


def needs_evidence(snapshot: Snapshot) -> bool:
    """Return False for an editor's view of a project with no baseline, where nothing would read it."""
    return not snapshot.disk.is_watched or bool(read(snapshot))


def unexcused(findings: Sequence[Finding], entries: Counter[Entry]) -> list[Finding]:
    return [
        finding for finding, excuse in zip(findings, excuses(findings, entries), strict=True) if not excuse
    ]


def excused(findings: Sequence[Finding], entries: Counter[Entry]) -> list[Finding]:
    return [finding for finding, excuse in zip(findings, excuses(findings, entries), strict=True) if excuse]


def loosely_excused(findings: Sequence[Finding], entries: Counter[Entry]) -> int:
    """Count the findings that are hidden by an entry of version 1, which would hide a different fault too."""
    pairs = zip(findings, excuses(findings, entries), strict=True)
    return sum(bool(finding.evidence and not excuse.evidence) for finding, excuse in pairs if excuse)
