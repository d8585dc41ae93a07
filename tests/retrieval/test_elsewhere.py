"""A search that finds nothing names another that would, and only then."""

import re

import pytest

import agent_notes
from drivers.notes import IMPLEMENTED, decision


@pytest.fixture
def shop(project):
    project.write(IMPLEMENTED, decision(text="Entries are compressed with zstd, by `pack_entry`."))
    project.write("src/pack.py", "def pack_entry(): ...\n").write("vat", f"# See {IMPLEMENTED}\n").commit()
    return project


@pytest.mark.parametrize(
    ("asked", "status", "others"),
    [
        (["recall", "zstd"], 0, ["search zstd"]),
        (["recall", "pack_entry"], 0, ["why pack_entry", "search pack_entry"]),
        (["search", "vat"], 0, ["why vat"]),
        (["search", "timestamps", "--lifecycle", "rejected"], 0, ["recall timestamps"]),
        (["why", "zstd"], 2, ["search zstd"]),
        (["why", "use timestamps"], 2, ["search 'use timestamps'", "recall 'use timestamps'"]),
        (["search", "src/pack.py"], 0, ["why src/pack.py"]),
        (["recall", "kangaroo"], 0, []),
        (["search", "def"], 0, []),
        (["why", "kangaroo"], 2, []),
        (["why", "entries/gone.py"], 2, []),
        (["recall", "timestamps"], 0, []),
        (["why", "pack_entry"], 0, []),
    ],
)
def test_each_suggestion_is_a_command_that_finds_something(shop, asked, status, others):
    assert re.findall(r"`an ([^`]+)` finds", shop.an(*asked, status=status).stderr) == others
    for other in others:
        name, _, text = other.partition(" ")
        assert shop.json(name, text.strip("'"))["results"]


def test_programs_get_the_suggestion_as_advice(shop):
    assert agent_notes.recall(shop.root, "zstd").advice == ["`an search zstd` finds notes with those words."]
