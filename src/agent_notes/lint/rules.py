"""What a rule is: a documented, pure function that yields findings."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.text import Edit, Span

S = TypeVar("S")
Severity = Literal["error", "warning", "hint"]

START = Span.at(0)


class Fix(Struct, frozen=True):
    """Edits to the file of a finding. A safe fix changes no meaning, so `an fix` applies it unasked."""

    title: str
    edits: tuple[Edit, ...]
    is_safe: bool

    @classmethod
    def safe(cls, title: str, *edits: Edit) -> "Fix":
        return cls(title, edits, True)

    @classmethod
    def needs_review(cls, title: str, *edits: Edit) -> "Fix":
        return cls(title, edits, False)


class Related(NamedTuple):
    path: str
    span: Span
    message: str


class Finding(Struct, frozen=True):
    """The engine fills in `rule`, `severity` and, for a rule about one file, `path`."""

    span: Span
    message: str
    fix: Fix | None = None
    key: str = ""
    """Tells this finding from others of its rule and file, and outlives line shifts and moves."""
    path: str = ""
    related: Related | None = None
    rule: str = ""
    severity: Severity = "error"


class Rule(Struct, Generic[S], frozen=True):
    id: str
    severity: Severity
    check: Callable[[S], Iterable[Finding]]

    @property
    def gate(self) -> str:
        return self.id.partition("/")[0]

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.check) or ""


class Rules(Generic[S]):
    """Rules that share a subject. Use `rule` as a decorator to add one."""

    def __init__(self) -> None:
        self._rules: list[Rule[S]] = []

    def __iter__(self) -> Iterator[Rule[S]]:
        return iter(self._rules)

    def rule(
        self, id: str, severity: Severity = "error"
    ) -> Callable[[Callable[[S], Iterable[Finding]]], Callable[[S], Iterable[Finding]]]:
        def add(check: Callable[[S], Iterable[Finding]]) -> Callable[[S], Iterable[Finding]]:
            self._rules.append(Rule(id, severity, check))
            return check

        return add


class FileRules(Rules[S]):
    """Rules about one file, which an editor runs on each keystroke.

    `subject` gives what the rules look at, or None for a file that they do not apply to.
    """

    def __init__(self, subject: Callable[[Snapshot, str], S | None]) -> None:
        super().__init__()
        self.subject = subject


class Project(NamedTuple):
    """The subject of rules about the project as a whole."""

    snapshot: Snapshot
    base: str | None
