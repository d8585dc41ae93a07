"""What a rule is: a documented, pure function that yields findings."""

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
    """Edits to the file of a finding. A safe fix changes no meaning, so `an fix` applies it unasked."""

    title: str
    edits: tuple[Edit, ...]
    is_safe: bool
    keeps_page: bool = False
    """It claims to change nothing but white space for a reader, and is applied only once that is proved."""
    replaces: str = ""
    """The words that it takes out on purpose. A safe fix that would lose any other word is not applied."""
    is_mechanical: bool = True
    """False if it writes something new, such as a row, which a translation of the file then lacks."""

    @classmethod
    def safe(cls, title: str, *edits: Edit, replaces: str = "", is_mechanical: bool = True) -> "Fix":
        return cls(title, edits, True, replaces=replaces, is_mechanical=is_mechanical)

    @classmethod
    def needs_review(cls, title: str, *edits: Edit) -> "Fix":
        return cls(title, edits, False)


class Related(NamedTuple):
    path: str
    span: Span
    message: str


class Finding(Struct, frozen=True):
    """The engine fills in `rule`, `severity`, what the policy says and, for a rule about one file, `path`."""

    span: Span
    message: str
    fix: Fix | None = None
    key: str = ""
    """Tells this finding from others of its rule and file, and outlives line shifts and moves."""
    path: str = ""
    related: Related | None = None
    rule: str = ""
    severity: Severity = "error"
    excusable: bool = True
    evidence: str = ""
    """What is wrong, where another fault could later have the same key. The baseline excuses only this."""
    awaits_author: bool = False
    is_counted: bool = False
    other_fixes: tuple[Fix, ...] = ()
    """Further ways to mend it, which only an editor offers."""

    @property
    def order(self) -> tuple[object, ...]:
        return self.path, self.span.start, self.rule, self.message


def fingerprint(*parts: object) -> str:
    """Return a finding's evidence, where that is too long to be written out."""
    text = "\0".join(part if isinstance(part, str) else ascii(part) for part in parts)
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


class Policy(Struct, frozen=True):
    """How a rule's findings are treated, whatever they are."""

    excusable: bool = True
    """Whether the baseline may hide one."""
    obeys_exclude: bool = True
    """Whether one is dropped for a path that the settings exclude."""
    obeys_gitignore: bool = True
    """Whether one is dropped for a path that git ignores."""
    free_prose_only: bool = False
    """Whether it leaves alone the files whose lines a format lays out."""
    awaits_author: bool = False
    """Whether a change that causes one goes ahead and lists it, since only an author can do the rest."""
    is_counted: bool = False
    """Whether their evidence has two words, of which one is enough for an entry of the baseline to fit."""


USUAL = Policy()


class Rule(Struct, Generic[S], frozen=True):
    id: str
    severity: Severity
    check: Callable[[S], Iterable[Finding]]
    policy: Policy = USUAL
    doc: str = ""

    @property
    def gate(self) -> str:
        return self.id.partition("/")[0]


class Rules(Generic[S]):
    """Rules that share a subject. Use `rule` as a decorator to add one."""

    def __init__(self) -> None:
        self._rules: list[Rule[S]] = []

    def __iter__(self) -> Iterator[Rule[S]]:
        return iter(self._rules)

    def rule(
        self, id: str, severity: Severity = "error", policy: Policy = USUAL
    ) -> Callable[[Check[S]], Rule[S]]:
        def add(check: Check[S]) -> Rule[S]:
            self._rules.append(Rule(id, severity, check, policy, check.__doc__ or ""))
            return self._rules[-1]

        return add

    def extend(self, rule: Rule[Any]) -> Callable[[Check[S]], Rule[S]]:
        """Gives a rule that is declared for another subject a second check, of this one."""

        def add(check: Check[S]) -> Rule[S]:
            self._rules.append(Rule(rule.id, rule.severity, check, rule.policy, rule.doc))
            return self._rules[-1]

        return add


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
