"""Taking back a supersession."""

import pytest

import agent_notes
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, decision, translation_of

OLD, NEW, THIRD = (IMPLEMENTED.replace("cache", name) for name in ("old", "new", "third"))


@pytest.fixture
def three(project):
    for path in (OLD, NEW, THIRD):
        project.write(path, decision()).write(translation_of(path), decision().replace("\n", "\r\n"))
    agent_notes.pair(project.root, [OLD, NEW, THIRD])
    project.commit()
    return project


@pytest.mark.parametrize("named", ["old", "new"])
@pytest.mark.parametrize("partial", [False, True])
def test_either_note_names_it_and_every_byte_returns(three, named, partial):
    before = three.files()
    agent_notes.supersede(three.root, "old", "new", partial=partial)
    three.an("withdraw", named)
    assert three.files() == before


def test_one_of_two_is_withdrawn(three):
    agent_notes.supersede(three.root, "old", "new", partial=True)
    before = three.files()
    agent_notes.supersede(three.root, "old", "third", partial=True)
    agent_notes.withdraw(three.root, "old", by="third")
    assert three.files() == before


def test_an_authors_own_words_are_not_removed(three):
    with refused(three, "in no supersession"):
        agent_notes.withdraw(three.root, "old")
    three.replace(
        OLD, "## Problem", "> Superseded by [New](2026-03-01-new.md), since tape tears.\n\n## Problem"
    )
    with refused(three, "own words"):
        agent_notes.withdraw(three.root, "old")


def test_a_sealed_note_stays_superseded(three):
    agent_notes.supersede(three.root, "old", "new")
    agent_notes.archive(three.root, ["old"])
    with refused(three, "for good"):
        agent_notes.withdraw(three.root, "new")
