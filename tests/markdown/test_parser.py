from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it.common.utils import unescapeAll

from agent_notes.markdown import escaping, front_matter, rendering, tables, text
from agent_notes.markdown.facts import LinkKind
from agent_notes.markdown.parser import parse
from drivers import markdown


@given(markdown.documents)
def test_links_are_those_of_a_stock_parser_and_their_spans_are_exact(source):
    links = [it for it in parse(source).links if it.written and it.kind is not LinkKind.HTML]
    lines = source.split("\n")
    spanned = [lines[it.span.line][it.span.column : it.span.end_column] for it in links]
    assert sorted(unquote(unescapeAll(it)) for it in spanned) == sorted(
        map(unquote, markdown.destinations(source))
    )


@given(st.text())
def test_any_text_parses_and_an_empty_edit_keeps_its_bytes(source):
    data = source.encode()
    assert parse(text.decode(data)).too_deep_at is None
    assert text.apply(data, []) == data


@given(st.one_of(markdown.documents, st.text()))
def test_a_users_text_opens_no_block_and_no_link(said):
    facts = parse(f"Before.\n\n{escaping.as_prose(said)}\n\nAfter.\n")
    assert (facts.links, facts.headings, facts.code) == ((), (), ())
    assert rendering.visible_text(escaping.literal(said)) == escaping.one_line(said)


@given(st.one_of(st.text(), st.sampled_from(["no", "a: b", "a #b", "[a]", "'a'", '"a"', "1", "a | b"])))
def test_a_users_text_survives_front_matter_and_tables(said):
    said = escaping.one_line(said)
    lines = front_matter.format_block({"title": front_matter.quoted(said)}).split("\n")
    assert front_matter.read(lines)["title"].text == said
    assert tables.split_row(tables.format_row([said, "next"])) == [said, "next"]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("title: Fix: the cache", "Fix: the cache"),
        ("title: no # why", "no"),
        ('title: "a "b" c"', '"a "b" c"'),
    ],
)
def test_front_matter_that_is_not_valid_yaml_still_loads(line, value):
    assert front_matter.read(["---", line, "---"])["title"].text == value


def test_a_long_table_and_a_long_lazy_quote_are_one_block_each():
    table, quote = "| a |\n|---|\n" + "| b |\n" * 50, "> a\n" * 50 + "lazy\n" * 50
    assert parse(f"{quote}\n{table}\n{quote}").blocks == (0, 101, 154)
