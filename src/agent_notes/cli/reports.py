"""This module prints a report or a review in the forms that CI services read."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec
from msgspec import structs

import agent_notes
from agent_notes import Report, RuleDoc, Violation
from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import printable, shortened
from agent_notes.cli import output

if TYPE_CHECKING:
    from agent_notes.drift.review_text import Section

_MAX_DESCRIPTION_LENGTH = 1024
"""This is GitHub's limit for a rule's description in SARIF."""


def write(report: Report, service: str, merge: str | None = None) -> None:
    """Print a report in the format that `service` names: "github", "gitlab", or else SARIF.

    `merge` is the file of another report for GitLab, which takes only one from a job.
    """
    if service == "github":
        output.result("".join(f"{command}\n" for command in github(report)))
    elif service == "gitlab":
        output.json([*gitlab(report), *(_read_gitlab_report(merge) if merge else [])])
    else:
        output.json(sarif(report))


def _read_gitlab_report(path: str) -> list[dict[str, object]]:
    """Return the entries of a code quality report. A command that failed leaves an empty file, with none."""
    with open(path, "rb") as file:
        data = file.read()
    try:
        return msgspec.json.decode(data or b"[]", type=list[dict[str, object]])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CannotRun(f"{path} is not a code quality report: {error}") from None


def github_warning(message: str) -> str:
    """Return the GitHub workflow command for a warning about the whole run."""
    return _format_workflow_command("warning", {}, message)


def github(report: Report) -> Iterator[str]:
    """Yield a GitHub workflow command for each violation, which annotates the diff."""
    for violation in _with_repository_paths(report):
        fields = {"file": violation.path, "line": violation.line, "endLine": violation.end_line}
        if violation.line == violation.end_line:  # GitHub takes columns only within one line.
            fields |= {"col": violation.column, "endColumn": violation.end_column}
        # Only the first few become annotations, and the log shows the rest by their message alone.
        place = f"{printable(violation.path)}:{violation.line}:{violation.column}"
        message = f"{place}: {violation.rule} {violation.message}"
        yield _format_workflow_command(violation.severity, fields | {"title": violation.rule}, message)


def write_review(sections: "Sequence[Section]", prefix: str, service: str) -> None:
    """Print a review for "gitlab" or else GitHub. `prefix` is the root's path from the repository's top."""
    from agent_notes.drift import printing  # It takes 70 ms to import, which `an verify` saves.

    # The diff itself shows which notes changed.
    marked = [section for section in sections if section.rule != "drift/note-changed"]
    items = [(section, item, printing.as_message(item)) for section in marked for item in section.items]
    if service == "gitlab":
        placed = [(s, prefix + item.path, item.line or 1, message) for s, item, message in items if item.path]
        output.json([_gitlab_review_entry(*entry) for entry in placed])
        return
    for section, item, message in items:
        fields: dict[str, object] = {"file": prefix + item.path} if item.path else {}
        fields |= {"line": item.line} if item.line else {}
        level = "warning" if section.is_grave else "notice"
        output.result(f"{_format_workflow_command(level, fields | {'title': section.title}, message)}\n")


def _gitlab_review_entry(section: "Section", path: str, line: int, message: str) -> object:
    identity = f"{path}\0{section.rule}\0{message}"
    return {
        "description": printable(message.replace("\n", " ")),
        "check_name": section.rule,
        "fingerprint": hashlib.sha256(identity.encode()).hexdigest()[:32],
        "severity": "minor" if section.is_grave else "info",
        "location": {"path": printable(path), "lines": {"begin": line, "end": line}},
    }


def _format_workflow_command(level: str, fields: Mapping[str, object], message: str) -> str:
    """Return one annotation for GitHub Actions, such as `::error file=a.md::message`, escaped."""

    def escape(text: str) -> str:
        return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    escaped = (
        f"{key}={escape(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in fields.items()
    )
    command = f"{level} {','.join(escaped)}" if fields else level
    return f"::{command}::{escape(message)}"


def gitlab(report: Report) -> list[object]:
    """Return the report as the entries of a GitLab code quality report."""
    return [
        {
            "description": violation.message,
            "check_name": violation.rule,
            "fingerprint": fingerprint,
            "severity": "major" if violation.severity == "error" else "minor",
            "location": {
                "path": printable(violation.path),
                "lines": {"begin": violation.line, "end": violation.end_line},
            },
        }
        for violation, fingerprint in _with_fingerprints(report)
    ]


def sarif(report: Report) -> object:
    used = {violation.rule for violation in report.violations}
    rules = [rule for rule in agent_notes.explain() if rule.id in used]
    index = {rule.id: number for number, rule in enumerate(rules)}
    described = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": _rule_description(rule)},
            "help": {"text": rule.text, "markdown": rule.text},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in rules
    ]
    results = [
        {
            "ruleId": violation.rule,
            "ruleIndex": index[violation.rule],
            "level": violation.severity,
            "message": {"text": violation.message.replace("{", "{{").replace("}", "}}")},
            "locations": [{"physicalLocation": _sarif_location(violation)}],
            "partialFingerprints": {
                "agentNotes/v1": fingerprint,
                "primaryLocationLineHash": f"{fingerprint[:16]}:1",
            },
        }
        for violation, fingerprint in _with_fingerprints(report)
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


def _rule_description(rule: RuleDoc) -> str:
    """Return the rule's text up to its first example, on one line."""
    prose = " ".join(rule.text.partition("\n\n    ")[0].split())
    if prose.endswith(":"):  # That sentence needs the example.
        prose = f"{prose.rpartition('. ')[0]}."
    return shortened(prose, _MAX_DESCRIPTION_LENGTH)


def _with_repository_paths(report: Report) -> Iterator[Violation]:
    """Yield the violations with paths from the repository's top, since services do not know the root."""
    for violation in report.violations:
        yield structs.replace(violation, path=report.prefix + violation.path)


def _sarif_location(violation: Violation) -> object:
    region = {
        "startLine": violation.line,
        "startColumn": violation.column,
        "endLine": violation.end_line,
        "endColumn": violation.end_column,
    }
    return {"artifactLocation": {"uri": quote(violation.path), "uriBaseId": "%SRCROOT%"}, "region": region}


def _with_fingerprints(report: Report) -> Iterator[tuple[Violation, str]]:
    """Yield each violation with a fingerprint that omits the line, so that one that shifts is not new."""
    seen: Counter[str] = Counter()
    for violation in _with_repository_paths(report):
        identity = f"{violation.path}\0{violation.rule}\0{violation.message}"
        seen[identity] += 1
        yield violation, hashlib.sha256(f"{identity}\0{seen[identity]}".encode()).hexdigest()[:32]
