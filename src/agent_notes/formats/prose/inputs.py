"""The `input` gate reports files that are in scope but cannot be read."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.documents import presence, scope
from agent_notes.files.disk import MISSING, EntryKind
from agent_notes.files.document import Unreadable
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint import conflicts
from agent_notes.lint.rules import START, FileRules, Finding, Policy, Project, Rules
from agent_notes.markdown.text import Span


def _why_unreadable(snapshot: Snapshot, path: str) -> Unreadable | None:
    """Return why a path cannot be read, or None if it can. A symlink to an ignored file is broken."""
    if path in scope.pages(snapshot).unlistable:
        return snapshot.layout.why_unlistable(path)
    problem = snapshot.problem(path)
    if snapshot.layout.is_plain_file(path) or snapshot.layout.entry(path) is not EntryKind.SYMLINK:
        return problem
    state = presence.presence_of(snapshot, snapshot.layout.real(path), path)
    if problem is MISSING or (not problem and state is presence.Presence.IGNORED):
        cause = f"is a symlink whose target {state.value}; point it at another file, or remove it"
        return Unreadable("broken-symlink", cause)
    return problem


RULES = FileRules(_why_unreadable)
PROJECT_RULES = Rules[Project]()


def _report_if_kind(problem: Unreadable, kind: str) -> Iterator[Finding]:
    if problem.kind == kind:
        yield Finding(Span.at(problem.line), f"this path {problem.cause}")


@RULES.rule("input/encoding")
def encoding(problem: Unreadable) -> Iterator[Finding]:
    """A Markdown file is not UTF-8.

    Guessing another encoding could garble the text on the next rewrite, so the file is left alone.
    A file with a NUL byte, as UTF-16 has, is not text. In UTF-8, a BOM and CRLF line endings are fine.

        iconv -f GBK -t UTF-8 old.md > new.md
    """
    return _report_if_kind(problem, "encoding")


@RULES.extend(conflicts.RULE)
def conflicted(problem: Unreadable) -> Iterator[Finding]:
    """Report a Markdown file that holds the markers of a merge conflict."""
    return _report_if_kind(problem, "conflict")


@RULES.rule("input/unreadable")
def unreadable(problem: Unreadable) -> Iterator[Finding]:
    """A file or folder in scope cannot be opened.

    A clean run must mean that everything was checked. Give access, or add the path to `exclude`.

        chmod u+r docs/guide.md
    """
    return _report_if_kind(problem, "unreadable")


@RULES.rule("input/broken-symlink")
def broken_symlink(problem: Unreadable) -> Iterator[Finding]:
    """A symlink in scope leads nowhere, or back to itself.

    Readers and agents that open it get nothing. Point it at the file's present place.

        ln -sf AGENTS.md CLAUDE.md
    """
    return _report_if_kind(problem, "broken-symlink")


@RULES.rule("input/special-file")
def special_file(problem: Unreadable) -> Iterator[Finding]:
    """A path that is named like Markdown is a FIFO, socket or device.

    Reading one could wait for ever. Remove it, or leave it out in `.agents/an.toml`:

        exclude = ["docs/pipe.md"]
    """
    return _report_if_kind(problem, "special-file")


@RULES.rule("input/too-large")
def too_large(problem: Unreadable) -> Iterator[Finding]:
    """A Markdown file is over 4 MiB or 150,000 lines.

    The limit bounds time and memory, and is far above what people write. Split the file or, if it
    is generated, leave it out in `.agents/an.toml`:

        exclude = ["docs/generated/**"]
    """
    return _report_if_kind(problem, "too-large")


@RULES.rule("input/too-deep")
def too_deep(problem: Unreadable) -> Iterator[Finding]:
    """Quotes or lists are nested more than 100 levels deep.

    A quote is one level and a list item two. The parser stops there, so the rest of the file would
    go unchecked. Flatten the passage, or put it in a code block.

        > > > > > > > > …
    """
    return _report_if_kind(problem, "too-deep")


@RULES.rule("input/outside-root", "warning")
def outside_root(problem: Unreadable) -> Iterator[Finding]:
    """A Markdown file in scope is a symlink to somewhere outside the project.

    Nothing outside the root is ever read, and other checkouts will not have the target. Copy the
    file in, or leave it out in `.agents/an.toml`:

        exclude = ["CLAUDE.md"]
    """
    return _report_if_kind(problem, "outside-root")


@PROJECT_RULES.rule("input/interrupted", policy=Policy(excusable=False, obeys_gitignore=False))
def interrupted(project: Project) -> Iterator[Finding]:
    """A command was stopped half-way through its writes.

    Nothing is lost: the rest of the change is in a journal. Any writing command completes it first,
    so run the same one again, or:

        an fix
    """
    if not project.snapshot.layout.entry(paths.JOURNAL):
        return
    from agent_notes.edits import journal  # It takes 4 ms to import, and a journal is rare.

    try:
        if journal.is_unfinished(project.snapshot.root):
            advice = f"run {command('fix')} to complete it, and other findings may go away"
            yield Finding(START, f"a change was interrupted; {advice}", path=paths.JOURNAL)
    except CannotRun as error:
        yield Finding(START, str(error), path=paths.JOURNAL)
