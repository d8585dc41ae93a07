"""This module converts the engine's positions and findings to the protocol's, and positions back."""

from collections.abc import Sequence

from lsprotocol import types

from agent_notes.base.wording import printable
from agent_notes.lint.rules import Finding
from agent_notes.markdown import text
from agent_notes.markdown.text import Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}


class Mapper:
    """A `Mapper` converts columns between code points and the client's units, for one file."""

    def __init__(self, data: bytes | None, encoding: str, lines: Sequence[str] | None = None) -> None:
        """Map the file `data`. A caller that has its `lines` already can pass them, to save the split."""
        self._data = data or b""
        self._codec, self._unit = _CODECS[encoding]
        self._lines = lines
        self._last = (0, 0, 0)

    def _line_text(self, number: int) -> str:
        if self._lines is None:
            self._lines = text.decode_for_search(self._data).split("\n")
        return self._lines[number] if number < len(self._lines) else ""

    def position(self, line: int, column: int) -> types.Position:
        """Return the position in the client's encoding for a line and a column in code points."""
        if column == 0 or self._line_text(line).isascii():
            return types.Position(line=line, character=column)
        # Counting on from the last answer keeps a line with thousands of links linear.
        _, start, units = self._last if self._last[0] == line and self._last[1] <= column else (line, 0, 0)
        units += len(self._line_text(line)[start:column].encode(self._codec)) // self._unit
        self._last = (line, column, units)
        return types.Position(line=line, character=units)

    def range(self, span: Span) -> types.Range:
        return types.Range(start=self.position(*span.start), end=self.position(*span.end))

    def span(self, start: types.Position, end: types.Position | None = None) -> Span:
        """Return the engine's span between two of the client's positions, or at `start` alone."""

        def code_point_column(position: types.Position) -> int:
            encoded = self._line_text(position.line).encode(self._codec)
            return len(encoded[: position.character * self._unit].decode(self._codec, "ignore"))

        end = end or start
        return Span(start.line, code_point_column(start), end.line, code_point_column(end))


def diagnostic(
    finding: Finding, mapper: Mapper, related_at: types.Location | None = None
) -> types.Diagnostic:
    related = None
    if finding.related and related_at:
        message = printable(finding.related.message)
        related = [types.DiagnosticRelatedInformation(location=related_at, message=message)]
    return types.Diagnostic(
        range=mapper.range(finding.span),
        message=printable(finding.message),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="an",
        related_information=related,
    )
