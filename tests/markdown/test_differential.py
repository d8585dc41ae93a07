"""The native parser against stock markdown-it, on whole pages."""

import pytest

from agent_notes.markdown import text
from agent_notes.markdown.parser import parse
from drivers import markdown, oracle


@pytest.mark.parametrize("seed", range(25))
def test_a_long_page_has_the_facts_that_a_stock_parser_finds(seed):
    page = oracle.page(seed)
    facts, lines = parse(page), page.split("\n")
    assert oracle.comparable(facts) == oracle.facts(page)

    def spanned(span):
        return lines[span.line][span.column : span.end_column if span.line == span.end_line else None]

    assert [spanned(link.span) for link in facts.links] == [link.written for link in facts.links]
    assert [spanned(head.span) for head in facts.headings] == [
        head.title.split("\n")[0] for head in facts.headings
    ]
    joins = [edit for run in facts.wrapped if run.joinable for edit in run.joins]
    assert joins
    assert markdown.rendered(text.apply(page.encode(), joins).decode()) == markdown.rendered(page)
