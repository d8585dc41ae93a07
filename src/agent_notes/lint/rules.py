"""This module defines a rule: a documented, pure function that yields findings."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.text import Edit, Span

S = TypeVar("S")
Check = Callable[[S], Iterable["Finding"]]
Severity = Literal["error", "warning", "info", "hint"]

START = Span.at(0)


class Fix(Struct, frozen=True):
    """A `Fix` edits the file of a finding. A safe fix changes no meaning, so `an fix` applies it unasked."""

    title: str
    edits: tuple[Edit, ...]
    is_safe: bool
    keeps_page: bool = False
    """Whether the fix claims to change only white space for a reader. It is applied once that is proved."""
    replaces: str = ""
    """The words that the fix removes on purpose. A safe fix that would lose any other is not applied."""
    is_mechanical: bool = True
    """This is False if the fix writes new text, such as a row, which a translation then lacks."""

    @classmethod
    def safe(cls, title: str, *edits: Edit, replaces: str = "", is_mechanical: bool = True) -> "Fix":
        return cls(title, edits, True, replaces=replaces, is_mechanical=is_mechanical)

    @classmethod
    def needs_review(cls, title: str, *edits: Edit) -> "Fix":
        """Build a fix that may change the meaning, and so is applied only when the user picks it."""
        return cls(title, edits, False)


class Related(NamedTuple):
    path: str
    span: Span
    message: str


class Finding(Struct, frozen=True):
    """A `Finding` is one place that breaks a rule.

    The engine fills in `rule`, `severity`, the fields of the policy and, for a rule about one file, `path`.
    """

    span: Span
    message: str
    fix: Fix | None = None
    key: str = ""
    """The key tells this finding from others of its rule and file, and outlives line shifts and moves."""
    path: str = ""
    related: Related | None = None
    rule: str = ""
    severity: Severity = "error"
    excusable: bool = True
    evidence: str = ""
    """The exact fault, where another could later have the same key. The baseline excuses only this fault."""
    awaits_author: bool = False
    is_counted: bool = False
    other_fixes: tuple[Fix, ...] = ()
    """Alternatives to `fix`, which only an editor offers."""

    @property
    def sort_key(self) -> tuple[object, ...]:
        return self.path, self.span.start, self.rule, self.message


def fingerprint(*parts: object) -> str:
    """Return a short hash of the parts, for use as evidence that is too long to be written out."""
    text = "\0".join(part if isinstance(part, str) else ascii(part) for part in parts)
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


class Policy(Struct, frozen=True):
    """A `Policy` says how all the findings of a rule are treated."""

    excusable: bool = True
    """Whether the baseline may hide a finding."""
    obeys_exclude: bool = True
    """Whether a finding is dropped for a path that the settings exclude."""
    obeys_gitignore: bool = True
    """Whether a finding is dropped for a path that git ignores."""
    free_prose_only: bool = False
    """Whether the rule skips the files whose lines a format lays out."""
    awaits_author: bool = False
    """Whether a change that causes a finding goes ahead and lists it, since only an author can mend it."""
    is_counted: bool = False
    """Whether a finding's evidence has two words, of which either is enough to match a baseline entry."""


_DEFAULT_POLICY = Policy()


class Rule(Struct, Generic[S], frozen=True):
    id: str
    severity: Severity
    check: Callable[[S], Iterable[Finding]]
    policy: Policy = _DEFAULT_POLICY
    doc: str = ""

    @property
    def gate(self) -> str:
        """Return the rule's group, which is the part of its id before the slash."""
        return self.id.partition("/")[0]


class Rules(Generic[S]):
    """A collection of rules whose checks all take the same kind of subject."""

    def __init__(self) -> None:
        self._rules: list[Rule[S]] = []

    def __iter__(self) -> Iterator[Rule[S]]:
        return iter(self._rules)

    def rule(
        self, id: str, severity: Severity = "error", policy: Policy = _DEFAULT_POLICY
    ) -> Callable[[Check[S]], Rule[S]]:
        """Return a decorator that adds a check as a rule, with its docstring as the documentation."""
        return lambda check: self._add(Rule(id, severity, check, policy, check.__doc__ or ""))

    def extend(self, rule: Rule[Any]) -> Callable[[Check[S]], Rule[S]]:
        """Return a decorator that adds a check of this subject to a rule that is declared elsewhere."""
        return lambda check: self._add(Rule(rule.id, rule.severity, check, rule.policy, rule.doc))

    def _add(self, rule: Rule[S]) -> Rule[S]:
        self._rules.append(rule)
        return rule


class FileRules(Rules[S]):
    """Rules about one file, which an editor runs on each keystroke.

    `subject` gives what the rules look at, or None for a file that they do not apply to. `prepare`
    does any slow work of theirs ahead, in small steps.
    """

    def __init__(
        self,
        subject: Callable[[Snapshot, str], S | None],
        prepare: Callable[[Snapshot, str], Iterable[object]] | None = None,
    ) -> None:
        super().__init__()
        self.subject = subject
        self.prepare = prepare


class Project(NamedTuple):
    """The subject of rules about the project as a whole."""

    snapshot: Snapshot
    base: str | None


Group = FileRules[Any] | Rules[Project]
