"""An address that was once published still leads to its note, in a site that is built from nothing."""

import posixpath
import shutil

import pytest

import agent_notes
from drivers import site
from drivers.fixture import NOTES
from drivers.notes import IMPLEMENTED, PROPOSED, decision, proposal, translation_of

PAGE = "notes/2026-03-01-cache.html"
BY_FOLDER = "notes/proposed/feature/2026-03-01-cache.html"


def leads_to(project, *addresses):
    """The pages at which a reader arrives."""
    shutil.rmtree(project / "notes-site", ignore_errors=True)
    agent_notes.build_site(project.root)
    found = []
    for address in addresses:
        page = site.Page(project / "notes-site" / address)
        onward = [posixpath.join(posixpath.dirname(address), link) for link in page.addresses]
        found += [address] if "article" in page.tags else map(posixpath.normpath, onward)
    return found


@pytest.mark.parametrize(
    "steps",
    [
        [["promote", "cache"]],
        [["reject", "cache", "--reason", "too slow"]],
        [["promote", "cache"], ["archive", "cache"]],
    ],
)
def test_a_change_of_lifecycle_needs_no_history(project, steps):
    project.write(PROPOSED, proposal())
    for step in steps:
        project.an(*step)
    assert leads_to(project, PAGE, BY_FOLDER) == [PAGE, PAGE]


def test_a_rename_and_a_change_of_class_are_followed_in_each_language(project):
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), proposal("缓存" * 99)).commit()
    for change in (
        lambda: agent_notes.reclassify(project.root, "cache", "process"),
        lambda: agent_notes.move(project.root, "cache", f"{NOTES}/proposed/process/2026-03-01-store.md"),
        lambda: agent_notes.move(project.root, "store", f"{NOTES}/proposed/testing/2026-03-02-keep.md"),
    ):
        change()
        project.commit()
    former = [PAGE, BY_FOLDER, "notes/2026-03-01-store.html", "notes/proposed/process/2026-03-01-cache.html"]
    assert leads_to(project, *former) == ["notes/2026-03-02-keep.html"] * 4
    assert leads_to(project, PAGE.replace(".html", ".zh.html")) == ["notes/2026-03-02-keep.zh.html"]


def test_an_address_that_two_notes_have_had_is_the_present_ones_page_or_offers_both(project):
    project.write(PROPOSED, proposal()).commit()
    agent_notes.move(project.root, "cache", PROPOSED.replace("cache", "store"))
    project.commit()
    project.write(PROPOSED, proposal("Another"))
    assert leads_to(project, PAGE, BY_FOLDER) == [PAGE, PAGE, "notes/2026-03-01-store.html"]


def test_notes_of_one_name_each_have_a_page_and_the_name_offers_both(project):
    project.write(PROPOSED, proposal()).write(IMPLEMENTED.replace("feature", "process"), decision())
    assert sorted(leads_to(project, PAGE)) == ["notes/implemented/process/2026-03-01-cache.html", BY_FOLDER]
    assert site.dead_links(project / "notes-site") == []


def test_a_renamed_record_is_followed(project):
    project.write(
        "docs/adr/0001-a.md", "# 1. Tape\n\n## Status\n\nAccepted\n\n## Decision\n\nUse tape.\n"
    ).commit()
    project.git("mv", "docs/adr/0001-a.md", "docs/adr/0001-tape.md")
    project.commit()
    assert leads_to(project, "records/docs/adr/0001-a.html") == ["records/docs/adr/0001-tape.html"]
