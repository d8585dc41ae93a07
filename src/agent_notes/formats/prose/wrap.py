"""The `wrap` gate reports paragraphs that run over several lines."""

import re
from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.wording import count, shortened
from agent_notes.documents import decision_records
from agent_notes.documents.scope import Page, page
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import FileRules, Finding, Fix, Policy
from agent_notes.markdown.facts import Wrapped
from agent_notes.markdown.text import Edit, Span


def _page(snapshot: Snapshot, path: str) -> Page | None:
    """Return the page at `path`, or None if it is not checked. An ADR is wrapped as its team likes."""
    return None if decision_records.is_record(snapshot, path) else page(snapshot, path)


RULES = FileRules(_page)


@RULES.rule("wrap/paragraph", policy=Policy(free_prose_only=True))
def paragraph(page: Page) -> Iterator[Finding]:
    """A paragraph of plain prose is wrapped over several lines.

    With one line to a paragraph, a search finds whole sentences and a diff shows no reflow. Hard
    line breaks, an alert's `[!NOTE]` line, `$$` math and the syntax of site generators are not wrapping.
    `an fix` joins lines that are plainly prose, with no space between Chinese or Japanese characters.

        The cache is keyed
        by content.                       wrong

        The cache is keyed by content.    right
    """
    for wrapped, edits in _wrapped_paragraphs(page, joinable=True):
        joins = [edit for edit in edits if edit.text != "\n"]
        fix = Fix("Join the paragraph's lines", tuple(edits), True, keeps_page=joins == edits)
        message = f"this paragraph is wrapped over {count(len(edits) + 1, 'line')}; join them into one"
        yield Finding(wrapped.span, message, fix, _key(page, wrapped))


@RULES.rule("wrap/unclear", "warning", Policy(free_prose_only=True))
def unclear(page: Page) -> Iterator[Finding]:
    """Several lines make one paragraph, but are not plainly prose.

    GitHub shows them as one line, while a site generator may give them a meaning of its own, so `an fix`
    leaves them alone. Join them, or make them a list or a code block.

        **Date:** 1 March
        **Owner:** the cache team
    """
    for wrapped, edits in _wrapped_paragraphs(page, joinable=False):
        lines = len(edits) + 1
        message = f"these {lines} lines read as one paragraph; join them, or make them a list or code"
        fix = Fix.needs_review("Join these lines", *edits)
        yield Finding(wrapped.span, message, fix, _key(page, wrapped))


def _wrapped_paragraphs(page: Page, *, joinable: bool) -> Iterator[tuple[Wrapped, list[Edit]]]:
    """Yield each wrapped paragraph with the edits that mend it. `joinable` picks plain prose or the rest."""
    for wrapped in page.document.facts.wrapped:
        if wrapped.joinable is joinable:
            mends = (_mend(page, join) for join in wrapped.joins)
            if edits := [edit for edit in mends if edit]:
                yield wrapped, edits


def _key(page: Page, wrapped: Wrapped) -> str:
    """Return a finding's key: the paragraph's first words, less the links and paths that a move rewrites."""
    line = page.document.lines[wrapped.span.line][wrapped.span.column :]
    return shortened(" ".join(word for word in re.sub(r"\]\(\S*", "", line).split() if "/" not in word))


def _mend(page: Page, join: Edit) -> Edit | None:
    """Return the edit for one line break: `join` itself, a blank line, or None to leave the break.

    A note's header lines are fields, not prose: they may be stacked, and the status joins no neighbour.
    """
    dialect, document, span = page.snapshot.dialect, page.document, join.span
    past_header = document.sections and span.line > document.sections[0].line
    if past_header or not paths.within(document.path, dialect.folder):
        return join
    lines = document.lines[span.line : span.end_line + 1]
    others = [line for line in lines if not dialect.is_status_line(line)]
    if others and all(map(dialect.is_header_line, others)):
        return None
    return join if others == lines else Edit(Span.at(span.end_line), "\n")
