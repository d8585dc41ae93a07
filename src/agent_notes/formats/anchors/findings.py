"""The anchor rules use these helpers to point at a line, and to offer to remove one."""

from agent_notes.files.document import Document
from agent_notes.lint.rules import Finding, Fix
from agent_notes.markdown.text import Edit, Span


def finding_at(
    document: Document, line: int, message: str, fix: Fix | None = None, key: str = "", evidence: str = ""
) -> Finding:
    return Finding(document.line_span(line), message, fix, key, document.path, evidence=evidence)


def removal_fix(what: str, line: int) -> Fix:
    """Return a fix, to be reviewed, that deletes `line`. Its title calls the line `what`."""
    return Fix.needs_review(f"Remove the {what}", Edit(Span.lines(line, line + 1), ""))
