"""The `wrap` gate."""

import re
from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.wording import count, shortened
from agent_notes.documents.scope import Page, page
from agent_notes.lint.rules import FileRules, Finding, Fix, Policy
from agent_notes.markdown.text import Edit, Span

RULES = FileRules(page)


@RULES.rule("wrap/paragraph", policy=Policy(free_prose_only=True))
def paragraph(page: Page) -> Iterator[Finding]:
    """A paragraph is wrapped over several lines.

    With one line to a paragraph, a search finds whole sentences and a diff shows no reflow. Hard
    line breaks, an alert's `[!NOTE]` line, `$$` math and the syntax of site generators are not wrapping.
    `an fix` joins lines that are plainly prose, with no space between Chinese or Japanese characters.

        The cache is keyed
        by content.                       wrong

        The cache is keyed by content.    right
    """
    for wrapped in page.document.facts.wrapped:
        edits = [edit for join in wrapped.joins if (edit := _mend(page, join))]
        if edits:
            joins = [edit for edit in edits if edit.text != "\n"]
            fix = Fix("Join the paragraph's lines", tuple(edits), True, keeps_page=joins == edits)
            message = f"this paragraph is wrapped over {count(len(edits) + 1, 'line')}; join them into one"
            first_line = page.document.lines[wrapped.span.line][wrapped.span.column :]
            yield Finding(
                wrapped.span, message, fix if wrapped.joinable or not joins else None, _key(first_line)
            )


def _key(line: str) -> str:
    """Moves rewrite destinations and paths, so those stay out of it."""
    return shortened(" ".join(it for it in re.sub(r"\]\(\S*", "", line).split() if "/" not in it))


def _mend(page: Page, join: Edit) -> Edit | None:
    """A note's header lines are fields, not prose: they may be stacked, and the status joins no neighbour."""
    dialect, document, span = page.snapshot.dialect, page.document, join.span
    past_header = document.sections and span.line > document.sections[0].line
    if past_header or not paths.within(document.path, dialect.folder):
        return join
    lines = document.lines[span.line : span.end_line + 1]
    others = [line for line in lines if not dialect.is_status_line(line)]
    if others and all(map(dialect.is_header_line, others)):
        return None
    return join if others == lines else Edit(Span.at(span.end_line), "\n")
