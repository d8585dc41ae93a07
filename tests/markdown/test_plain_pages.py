"""A page that is read without the parser must get the very facts that the parser gives."""

import random
from pathlib import Path

import pytest

from agent_notes.markdown import parser, plain

STARTS = [*[""] * 8, "# ", "## ", "- ", "- ", "* ", "+ ", "1. ", "2. ", "> ", "3", " ", "1) ", "-", "#", "| "]
PLAIN = [
    "word",
    "word",
    " ",
    " ",
    "缓存",
    "`code`",
    "[a](b.md)",
    "[`a`](b.md#c%20d)",
    "**bold**",
    "[x](https://e.com)",
]
ODD = [
    *"`*_~[]()<>!\\&#|-=:^$.\t\x0b\x0c\x1c\x85\xa0\u3000\u2028é²\u0301\ufeff",
    "``",
    "](",
    "[^1]",
    "&amp;",
    "a_b",
    "<!-- ",
    "-->",
    '<a id="',
    '"></a>',
    "  ",
]
BLOCKS = [
    "```",
    "```sh\n# no\n\n[a](b)\n```",
    "|a|b|\n|-|:-:|",
    "| a |\n| --- |",
    "| [a](b) | `c` |",
    "||",
    "<!-- [a](b) <h1 id='c'>d</h1> -->",
    "<!-- a\n\n[b]: c",
    "-->",
    '<a id="a b"></a>',
    "---",
]


def random_page(rng):
    lines = []
    for _ in range(rng.randint(1, 5)):
        words = (rng.choice(ODD if rng.random() < 0.2 else PLAIN) for _ in range(rng.randint(1, 4)))
        line = rng.choice(STARTS) + "".join(words)
        if line.startswith("|"):
            line = f"{rng.choice(BLOCKS[2:4])}\n{line}|"
        lines += [rng.choice(BLOCKS) if rng.random() < 0.15 else line, *[""] * rng.choice([0, 1, 1, 1, 2])]
    return "\n".join(lines)


def check_agreement(pages, monkeypatch):
    """Return how many of the pages are plain."""
    facts = {page: parser.parse(page) for page in pages if plain.read(page, has_conflict_markers=False)}
    monkeypatch.setattr(plain, "read", lambda *_, **__: None)
    for page, read in facts.items():
        assert read == parser.parse(page), ascii(page)
    return len(facts)


def test_random_pages_read_as_by_the_parser(monkeypatch):
    rng = random.Random(28)
    assert check_agreement((random_page(rng) for _ in range(30_000)), monkeypatch) > 3_000


def test_this_projects_own_notes_read_as_by_the_parser(monkeypatch):
    notes = (Path(__file__).parents[2] / ".agents").rglob("*.md")
    assert check_agreement((note.read_text(encoding="utf-8") for note in notes), monkeypatch) > 15


@pytest.mark.parametrize(
    "page", ["one\ntwo", "- a\n  b", "[a]: b", "![a](b)", "Title\n===", "# A\n\n# A", "```\na"]
)
def test_any_other_page_is_left_to_the_parser(page):
    assert plain.read(page, has_conflict_markers=False) is None
