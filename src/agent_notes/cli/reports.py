"""A report in the forms that CI services read."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from msgspec import structs

import agent_notes
from agent_notes import Report, RuleDoc, Violation
from agent_notes.base.wording import printable, shortened
from agent_notes.cli import output

_LONGEST_DESCRIPTION = 1024
"""GitHub's limit for a rule in SARIF."""


def write(report: Report, service: str) -> None:
    if service == "github":
        output.result("".join(f"{command}\n" for command in github(report)))
    else:
        output.json(gitlab(report) if service == "gitlab" else sarif(report))


def github(report: Report) -> Iterator[str]:
    """Workflow commands, which annotate the diff."""

    def data(text: str) -> str:
        return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    for it in _from_the_top(report):
        fields = {"file": it.path, "line": it.line, "endLine": it.end_line}
        if it.line == it.end_line:  # GitHub takes columns only within one line.
            fields |= {"col": it.column, "endColumn": it.end_column}
        escaped = (
            f"{key}={data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
            for key, value in fields.items()
        )
        # Only the first few become annotations, and the log shows the rest by their message alone.
        message = f"{printable(it.path)}:{it.line}:{it.column}: {it.rule} {it.message}"
        yield f"::{it.severity} {','.join(escaped)},title={it.rule}::{data(message)}"


def gitlab(report: Report) -> list[object]:
    """A code quality report."""
    return [
        {
            "description": it.message,
            "check_name": it.rule,
            "fingerprint": fingerprint,
            "severity": "major" if it.severity == "error" else "minor",
            "location": {"path": printable(it.path), "lines": {"begin": it.line, "end": it.end_line}},
        }
        for it, fingerprint in _fingerprinted(report)
    ]


def sarif(report: Report) -> object:
    used = {it.rule for it in report.violations}
    rules = [it for it in agent_notes.explain() if it.id in used]
    index = {rule.id: number for number, rule in enumerate(rules)}
    described = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": _prose(rule)},
            "help": {"text": rule.text, "markdown": rule.text},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in rules
    ]
    results = [
        {
            "ruleId": it.rule,
            "ruleIndex": index[it.rule],
            "level": it.severity,
            "message": {"text": it.message.replace("{", "{{").replace("}", "}}")},
            "locations": [{"physicalLocation": _location(it)}],
            "partialFingerprints": {
                "agentNotes/v1": fingerprint,
                "primaryLocationLineHash": f"{fingerprint[:16]}:1",
            },
        }
        for it, fingerprint in _fingerprinted(report)
    ]
    driver = {"name": "an", "version": agent_notes.__version__, "rules": described}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    if report.prefix:  # GitHub keeps one upload for each tool and category.
        run["automationDetails"] = {"id": f"agent-notes/{quote(report.prefix)}"}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _prose(rule: RuleDoc) -> str:
    """The rule's text up to its first example, on one line."""
    prose = " ".join(rule.text.partition("\n\n    ")[0].split())
    if prose.endswith(":"):  # That sentence needs the example.
        prose = f"{prose.rpartition('. ')[0]}."
    return shortened(prose, _LONGEST_DESCRIPTION)


def _from_the_top(report: Report) -> Iterator[Violation]:
    """Services know only the repository, whichever of its folders is the project's root."""
    return (structs.replace(it, path=report.prefix + it.path) for it in report.violations)


def _location(it: Violation) -> object:
    region = {
        "startLine": it.line,
        "startColumn": it.column,
        "endLine": it.end_line,
        "endColumn": it.end_column,
    }
    return {"artifactLocation": {"uri": quote(it.path), "uriBaseId": "%SRCROOT%"}, "region": region}


def _fingerprinted(report: Report) -> Iterator[tuple[Violation, str]]:
    """A fingerprint leaves out the line, so that a finding that only shifts is not shown as new."""
    seen: Counter[str] = Counter()
    for it in _from_the_top(report):
        identity = f"{it.path}\0{it.rule}\0{it.message}"
        seen[identity] += 1
        yield it, hashlib.sha256(f"{identity}\0{seen[identity]}".encode()).hexdigest()[:32]
