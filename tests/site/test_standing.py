"""What a note's page and the lists say of how far it still holds."""

import re
import string
import tomllib

import pytest

import agent_notes
from agent_notes.base import resources
from drivers import site
from drivers.notes import IMPLEMENTED, PROPOSED, decision, proposal

STRIP, CHAIN = 'p class="standing', 'ol class="chain"'


@pytest.fixture
def notes(project):
    for name in "abc":
        project.write(IMPLEMENTED.replace("cache", name), decision(name.upper(), site.GUARD))
    return project.write(PROPOSED.replace("cache", "p"), proposal("P", site.GUARD))


def chain(page):
    return re.sub(r" ?\d{4}-\d\d-\d\d", "", page.text(CHAIN))


def test_a_superseded_note_names_its_successors_once_and_is_not_called_implemented(notes):
    agent_notes.supersede(notes.root, "a", "b")
    agent_notes.supersede(notes.root, "b", "c")
    page = site.page_of(notes, "a")
    assert page.text("title").startswith("[Superseded] A · ")
    assert (page.text(STRIP), page.text('p class="facts"')) == (
        "superseded by B and since by C",
        "feature 2026-03-01",
    )
    assert "upersede" not in page.text("article")
    assert chain(page) == "This notesuperseded superseded by Bsuperseded superseded by Cimplemented"
    assert chain(site.page_of(notes, "c")).endswith("Bsuperseded superseded by This noteimplemented")


def test_an_authors_own_words_are_the_one_notice(notes):
    said = "> Superseded by [B](2026-03-01-b.md): tapes snap.\n\n## Problem"
    page = site.page_of(notes.replace(IMPLEMENTED.replace("cache", "a"), "## Problem", said), "a")
    assert page.text(STRIP) == "superseded Go to the successor"
    assert page.text("article").startswith("Superseded by B: tapes snap.")


def test_a_part_is_superseded_only_by_a_decision(notes):
    agent_notes.supersede(notes.root, "a", "b", partial=True)
    agent_notes.supersede(notes.root, "c", "p")
    assert site.page_of(notes, "a").text(STRIP) == "partly superseded by B"
    page = site.page_of(notes, "c")
    assert (page.part(STRIP), chain(page)) == (None, "This noteimplemented would be superseded by Pproposed")
    counts = site.Page(notes / "notes-site/index.html").text('ul class="counts"')
    assert counts == "2 implemented 1 partly superseded 1 proposed 0 rejected 0 archived"


def test_notes_that_supersede_each_other_have_pages(notes):
    for old, new in ("ab", "ba"):
        said = f"> Superseded by [{new}](2026-03-01-{new}.md).\n\n## Problem"
        notes.replace(IMPLEMENTED.replace("cache", old), "## Problem", said)
    assert site.page_of(notes, "a").text(STRIP) == "superseded by B"


def test_the_archive_is_named_with_its_date_and_not_again_in_the_text(notes):
    notes.an("archive", "a", "--yes")
    page = site.page_of(notes, "a")
    assert page.text(STRIP).startswith("archived This is history")
    assert ("archived 20" in page.text('p class="facts"'), "Archived" in page.text("article")) == (
        True,
        False,
    )


def test_each_guard_is_shown_with_whether_it_binds(notes):
    agent_notes.supersede(notes.root, "a", "b")
    found = [site.page_of(notes, name).text('section class="guards"') for name in "bap"]
    assert [text.removeprefix("Guards 1 ").removesuffix(" Forbids rewind in src/**") for text in found] == [
        "In force: an verify holds the code to them.",
        "Not in force.",
        "Not in force until this is decided.",
    ]


def test_both_languages_have_each_phrase_with_the_same_blanks():
    def blanks(language):
        table = tomllib.loads(resources.template(f"{language}/site.toml"))
        return {
            name: {field for _, field, _, _ in string.Formatter().parse("".join(phrase)) if field}
            for name, phrase in table.items()
        }

    assert blanks("zh") == blanks("en")
