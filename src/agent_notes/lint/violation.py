"""A finding as users and programs get it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from agent_notes.base.wording import Style, encodable, printable, unstyled
from agent_notes.lint.rules import Finding

_LONG_LIST = 10


class Violation(Struct, frozen=True):
    """One finding. Lines and columns count from 1, columns in code points, and the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    severity: Literal["error", "warning"]
    message: str
    fixable: bool
    """Whether `fix` mends it."""


def violations(findings: Iterable[Finding]) -> list[Violation]:
    return [
        Violation(
            path=encodable(finding.path),
            line=finding.span.line + 1,
            column=finding.span.column + 1,
            end_line=finding.span.end_line + 1,
            end_column=finding.span.end_column + 1,
            rule=finding.rule,
            severity="error" if finding.severity == "error" else "warning",
            message=printable(finding.message),
            fixable=bool(finding.fix and finding.fix.is_safe),
        )
        for finding in findings
    ]


def as_line(violation: Violation, style: Style = unstyled) -> str:
    is_error = violation.severity == "error"
    place = f"{printable(violation.path)}:{violation.line}:{violation.column}"
    rule = style(violation.rule, "red" if is_error else "yellow")
    return f"{place}: {rule} {'' if is_error else 'warning: '}{violation.message}"


def by_rule(found: Sequence[Violation]) -> list[str]:
    """A count for each rule, if the list is too long to take in at a glance."""
    counts = sorted(Counter(violation.rule for violation in found).items(), key=lambda row: (-row[1], row[0]))
    return [f"{number:>7,}  {rule}" for rule, number in counts] if len(found) > _LONG_LIST else []
