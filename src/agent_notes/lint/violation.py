"""This module turns findings into violations, the form in which users and programs get them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from agent_notes.base.wording import Style, encodable, printable, unstyled

if TYPE_CHECKING:
    from agent_notes.lint.rules import Finding

_MAX_WITHOUT_COUNTS = 10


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


def to_violations(findings: Iterable["Finding"]) -> list[Violation]:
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


def format_violation(violation: Violation, style: Style = unstyled) -> str:
    """Format a violation as `path:line:column: rule message`, with the rule coloured by `style`."""
    is_error = violation.severity == "error"
    place = f"{printable(violation.path)}:{violation.line}:{violation.column}"
    rule = style(violation.rule, "red" if is_error else "yellow")
    return f"{place}: {rule} {'' if is_error else 'warning: '}{violation.message}"


def format_rule_counts(found: Sequence[Violation]) -> list[str]:
    """Return a line with the count of each rule, the commonest first, or no lines for a short list."""
    if len(found) <= _MAX_WITHOUT_COUNTS:
        return []
    counts = sorted(Counter(violation.rule for violation in found).items(), key=lambda row: (-row[1], row[0]))
    return [f"{number:>7,}  {rule}" for rule, number in counts]
