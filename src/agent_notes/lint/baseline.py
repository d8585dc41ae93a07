"""The findings that a project already had when it adopted the tool, and is excused."""

import json
from collections import Counter
from collections.abc import Iterable

import msgspec

from agent_notes.base.errors import BadFile
from agent_notes.base.wording import encodable
from agent_notes.documents.seals import load_json
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import decode, encode_like

PATH = ".agents/an-baseline.json"

Entry = tuple[str, str, str]
"""A path, a rule and a finding's key. It holds no line number, so edits elsewhere leave it true."""


class _Stored(msgspec.Struct):
    version: int
    findings: dict[str, dict[str, list[str]]]


def entry(finding: Finding) -> Entry:
    return finding.path, finding.rule, finding.key


def read(snapshot: Snapshot) -> Counter[Entry]:
    return _parse(snapshot, snapshot.steering_file(PATH))


@per_layout
def _parse(_: Snapshot, data: bytes | None) -> Counter[Entry]:
    if data is None:
        return Counter()
    try:
        stored = msgspec.convert(load_json(PATH, decode(data)), _Stored)
    except (msgspec.ValidationError, UnicodeDecodeError) as error:
        raise BadFile(PATH, f"is not a baseline ({error}); restore it from git, or delete it") from None
    if stored.version != 1:
        raise BadFile(PATH, f"has version {stored.version}, which this release cannot read; upgrade `an`")
    return Counter(
        (path, rule, key)
        for path, rules in stored.findings.items()
        for rule, keys in rules.items()
        for key in keys
    )


def written(snapshot: Snapshot, entries: Iterable[Entry]) -> bytes:
    findings: dict[str, dict[str, list[str]]] = {}
    for path, rule, key in sorted(entries):
        findings.setdefault(path, {}).setdefault(rule, []).append(key)
    text = json.dumps({"version": 1, "findings": findings}, indent=2, ensure_ascii=False)
    # A file name that is not UTF-8 is kept as JSON escapes.
    return encode_like(f"{encodable(text)}\n", snapshot.data(PATH) or b"")


def unexcused(findings: Iterable[Finding], entries: Counter[Entry]) -> list[Finding]:
    """Each entry hides one finding, so a second one like it still shows."""
    used: Counter[Entry] = Counter()
    shown = []
    for finding in findings:
        used[entry(finding)] += 1
        if not finding.excusable or used[entry(finding)] > entries[entry(finding)]:
            shown.append(finding)
    return shown
