"""The one place where the engine's positions, findings and changes meet the protocol's."""

from collections.abc import Callable, Collection, Sequence

from lsprotocol import types

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.wording import encodable, printable
from agent_notes.edits.change import Change, FileChange
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding
from agent_notes.markdown import text
from agent_notes.markdown.text import Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "hint": types.DiagnosticSeverity.Hint,
}

Operation = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


class Mapper:
    """Converts columns between code points and the client's units, for one file."""

    def __init__(self, data: bytes | None, encoding: str) -> None:
        self._data = data or b""
        self._codec, self._unit = _CODECS[encoding]
        self._lines: Sequence[str] | None = None
        self._last = (0, 0, 0)

    def _line(self, number: int) -> str:
        if self._lines is None:
            try:
                self._lines = text.decode(self._data).split("\n")
            except UnicodeDecodeError:
                self._lines = ()
        return self._lines[number] if number < len(self._lines) else ""

    def position(self, line: int, column: int) -> types.Position:
        if column == 0 or self._line(line).isascii():
            return types.Position(line=line, character=column)
        # Counting on from the last answer keeps a line with thousands of links linear.
        _, start, units = self._last if self._last[0] == line and self._last[1] <= column else (line, 0, 0)
        units += len(self._line(line)[start:column].encode(self._codec)) // self._unit
        self._last = (line, column, units)
        return types.Position(line=line, character=units)

    def range(self, span: Span) -> types.Range:
        return types.Range(start=self.position(*span.start), end=self.position(*span.end))

    def span(self, start: types.Position, end: types.Position | None = None) -> Span:
        def column(it: types.Position) -> int:
            return len(
                self._line(it.line)
                .encode(self._codec)[: it.character * self._unit]
                .decode(self._codec, "ignore")
            )

        return Span(start.line, column(start), (end or start).line, column(end or start))


def diagnostic(
    finding: Finding, mapper: Mapper, related_at: types.Location | None = None
) -> types.Diagnostic:
    related = None
    if finding.related and related_at:
        related = [
            types.DiagnosticRelatedInformation(
                location=related_at, message=printable(finding.related.message)
            )
        ]
    return types.Diagnostic(
        range=mapper.range(finding.span),
        message=printable(finding.message),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="an",
        related_information=related,
    )


def workspace_edit(
    snapshot: Snapshot,
    change: Change,
    encoding: str,
    identify: Callable[[str], types.OptionalVersionedTextDocumentIdentifier],
    *,
    moved_by_editor: Collection[str] = (),
) -> types.WorkspaceEdit:
    """Text edits go first, under the old names, and renames last.

    VS Code asks for link repair in the middle of any rename, ours too, and Neovim saves a file as it
    renames it. Both need the text to be final by then.
    """
    operations: list[Operation] = []
    for file in sorted(change.files, key=lambda it: not it.is_move):
        name = file.old_path or file.new_path or ""
        if not file.old_path:
            operations.append(types.CreateFile(uri=identify(name).uri))
        if edits := _text_edits(file, encoding):
            operations.append(types.TextDocumentEdit(text_document=identify(name), edits=edits))
    moves = [(it.old_path, it.new_path) for it in change.files if it.old_path and it.new_path and it.is_move]
    moves = [(old, new) for old, new in moves if not any(paths.within(old, it) for it in moved_by_editor)]
    for folder in sorted({paths.parent(new) for _, new in moves if not snapshot.exists(paths.parent(new))}):
        # Helix makes no folder for a rename, but does for a new file.
        placeholder = identify(f"{folder}/.an-placeholder").uri
        operations += [types.CreateFile(uri=placeholder), types.DeleteFile(uri=placeholder)]
    operations += (
        types.RenameFile(old_uri=identify(old).uri, new_uri=identify(new).uri) for old, new in moves
    )
    operations += (
        types.DeleteFile(uri=identify(it.old_path).uri)
        for it in change.files
        if it.old_path and not it.new_path
    )
    return types.WorkspaceEdit(document_changes=operations)


def _text_edits(file: FileChange, encoding: str) -> list[types.TextEdit]:
    try:
        edits, newline = file.edits(), text.newline((file.before or b"").decode(errors="replace"))
    except UnicodeDecodeError:
        path = encodable(file.old_path or "")
        raise Refused(
            f"{path} must change too but is not UTF-8; do this with the `an` command instead"
        ) from None
    mapper = Mapper(file.before, encoding)
    return [
        types.TextEdit(range=mapper.range(it.span), new_text=it.text.replace("\n", newline)) for it in edits
    ]
