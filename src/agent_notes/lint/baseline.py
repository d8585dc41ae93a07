"""The baseline lists the findings that a project had when it adopted `an`, which are not reported again."""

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
from agent_notes.markdown.text import decode_or_raise, encode_like

PATH = ".agents/an-baseline.json"

_VERSIONS = (1, 2)


class BaselineEntry(NamedTuple):
    """One excused finding. It holds no line number, so edits elsewhere leave it true."""

    path: str
    rule: str
    key: str
    evidence: str
    """This is empty where the key is enough, and in version 1 of the file. It then fits any evidence."""


class _StoredEntry(msgspec.Struct):
    key: str
    evidence: str


class _BaselineFile(msgspec.Struct):
    version: int
    findings: dict[str, dict[str, list[str | _StoredEntry]]]


def entry_for(finding: Finding) -> BaselineEntry:
    return BaselineEntry(finding.path, finding.rule, finding.key, finding.evidence)


def read(snapshot: Snapshot) -> Counter[BaselineEntry]:
    """Return how many times the baseline file lists each entry. A missing file has no entries."""
    return _parse_entries(snapshot, snapshot.read_control_file(PATH))


@per_layout
def _parse_entries(_: Snapshot, data: bytes | None) -> Counter[BaselineEntry]:
    if data is None:
        return Counter()
    try:
        stored = msgspec.convert(load_json(PATH, decode_or_raise(PATH, data)), _BaselineFile)
    except msgspec.ValidationError as error:
        raise BadFile(PATH, f"is not a baseline ({error}); restore it from git, or delete it") from None
    if stored.version not in _VERSIONS:
        raise BadFile(PATH, f"has version {stored.version}, which this release cannot read; upgrade `an`")
    return Counter(
        BaselineEntry(path, rule, item, "")
        if isinstance(item, str)
        else BaselineEntry(path, rule, item.key, item.evidence)
        for path, rules in stored.findings.items()
        for rule, items in rules.items()
        for item in items
    )


def serialize(snapshot: Snapshot, entries: Iterable[BaselineEntry]) -> bytes:
    """Return the bytes of a baseline file that lists `entries`."""
    findings: dict[str, dict[str, list[object]]] = {}
    version = 1  # It stays 1 while no entry has evidence, so that a move alone shuts out no older release.
    for path, rule, key, evidence in sorted(entries):
        item = {"key": key, "evidence": evidence} if evidence else key
        findings.setdefault(path, {}).setdefault(rule, []).append(item)
        version = 2 if evidence else version
    text = json.dumps({"version": version, "findings": findings}, indent=2, ensure_ascii=False)
    # A file name that is not UTF-8 is kept as JSON escapes.
    return encode_like(f"{encodable(text)}\n", snapshot.data(PATH) or b"")


def match_entries(findings: Sequence[Finding], entries: Counter[BaselineEntry]) -> list[BaselineEntry | None]:
    """Return for each finding the entry that hides it, or None. An entry hides only one finding."""
    if not entries:
        return [None] * len(findings)
    remaining = entries.copy()
    matches: list[BaselineEntry | None] = []
    for finding in findings:
        excuse = None
        if finding.excusable:
            exact = entry_for(finding)
            fitting = (exact, exact._replace(evidence=""))
            excuse = next((candidate for candidate in fitting if remaining[candidate] > 0), None)
        if excuse:
            remaining[excuse] -= 1
        matches.append(excuse)
    # Exact matches were made first, so that the finding which stays unmatched, and is shown, is the new one.
    for word_index in (0, -1):
        spare: dict[tuple[str, ...], list[BaselineEntry]] = {}
        for unused in remaining.elements():
            spare.setdefault(_loose_key(unused, word_index), []).append(unused)
        for number, finding in enumerate(findings):
            needs_match = finding.is_counted and not matches[number]
            if needs_match and (alike := spare.get(_loose_key(entry_for(finding), word_index))):
                matches[number] = used = alike.pop()
                remaining[used] -= 1
    return matches


def _loose_key(excuse: BaselineEntry, word_index: int) -> tuple[str, ...]:
    """Return the entry's path, rule and key, with only one word of its evidence."""
    return *excuse[:3], excuse.evidence.split(" ")[word_index]


def needs_evidence(snapshot: Snapshot) -> bool:
    """Return whether findings need evidence. In an editor, nothing reads it unless there is a baseline."""
    return not snapshot.disk.is_watched or bool(read(snapshot))


def unexcused_findings(findings: Sequence[Finding], entries: Counter[BaselineEntry]) -> list[Finding]:
    pairs = zip(findings, match_entries(findings, entries), strict=True)
    return [finding for finding, excuse in pairs if not excuse]


def excused_findings(findings: Sequence[Finding], entries: Counter[BaselineEntry]) -> list[Finding]:
    pairs = zip(findings, match_entries(findings, entries), strict=True)
    return [finding for finding, excuse in pairs if excuse]


def count_loosely_excused(findings: Sequence[Finding], entries: Counter[BaselineEntry]) -> int:
    """Count the findings that are hidden by an entry of version 1, which would hide a different fault too."""
    pairs = zip(findings, match_entries(findings, entries), strict=True)
    return sum(bool(finding.evidence and not excuse.evidence) for finding, excuse in pairs if excuse)
