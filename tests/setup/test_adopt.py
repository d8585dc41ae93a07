import tomllib

import pytest

import agent_notes
from drivers.checks import refused
from drivers.notes import ARCHIVED, IMPLEMENTED, SETTINGS, decision

BASELINE = ".agents/an-baseline.json"


def adopt(project):
    """The settings that were written. No other file may change, and the project must then be clean."""
    before = project.files()
    agent_notes.adopt(project.root)
    assert {it: data for it, data in project.files().items() if it not in (SETTINGS, BASELINE)} == before
    assert project.rules() == []
    return tomllib.loads(project.read(SETTINGS)) if (project / SETTINGS).exists() else {}


@pytest.mark.parametrize(
    ("folder", "old", "new", "settings"),
    [
        (".agents/notes/implemented/feature", "", "", {}),
        (".agents/notes/implemented/security", "", "", {"classes": ["security"]}),
        (".agents/notes/implemented", "", "", {"classes": []}),
        ("docs/decisions/implemented/feature", "", "", {"folder": "docs/decisions"}),
        (".agents/notes/implemented/feature", "Agent Note: ", "ADR: ", {"title-prefix": "ADR: "}),
        (".agents/notes/implemented/feature", "Status: ", "**Status:** ", {"status-label": "**Status:** "}),
        (
            ".agents/notes/implemented/feature",
            "## Problem",
            "## Context",
            {"headings": {"Problem": ["Context", "Problem"]}},
        ),
        (
            ".agents/notes/implemented/feature",
            "## Consequences\n\n",
            "",
            {"required": {"implemented": ["Decision", "Alternatives considered"]}},
        ),
        (
            ".agents/notes/implemented/feature",
            "\nStatus",
            "\nDate: today\nStatus",
            {"header-lines": ["Date:"]},
        ),
    ],
)
def test_a_habit_becomes_the_smallest_setting(empty, folder, old, new, settings):
    for number in range(5):
        empty.write(
            f"{folder}/2026-03-01-topic-{number}.md", decision(f"Topic {number}").replace(old, new, 1)
        )
    assert adopt(empty).get("notes", {}) == settings
    assert not (empty / BASELINE).exists()


@pytest.fixture
def adopted(project):
    adopt(project.write(IMPLEMENTED, decision(text="[a](gone.md)")).write("docs/a.md", "[a](gone.md)\n"))
    return project


def test_the_baseline_outlives_line_shifts_and_moves(adopted):
    adopted.replace("docs/a.md", "[a]", "# A title\n\n[a]")
    agent_notes.move(adopted.root, "docs/a.md", "docs/deep/b.md")
    agent_notes.move(adopted.root, IMPLEMENTED, IMPLEMENTED.replace("feature", "testing"))
    report = agent_notes.verify(adopted.root)
    assert (report.violations, report.excused) == ([], 2)


def test_an_excused_paragraph_stays_excused_when_its_link_is_repaired(project):
    project.write(IMPLEMENTED, decision()).write("docs/b.md", "").write("docs/a.md", "See [it](b.md)\nnow.\n")
    assert adopt(project) == {}
    agent_notes.move(project.root, "docs/b.md", "docs/deep/b.md")
    assert project.rules() == []


def test_the_baseline_hides_only_what_it_recorded(adopted):
    adopted.write("docs/a.md", "[a](gone.md) [b](gone.md) [c](new.md)\n").write("docs/b.md", "[a](gone.md)\n")
    assert [it.path for it in adopted.violations()] == ["docs/a.md", "docs/a.md", "docs/b.md"]


def test_what_is_pruned_cannot_come_back(adopted):
    assert len(adopted.an("baseline", "list").stdout.splitlines()) == 2
    adopted.write("docs/a.md", "").an("baseline", "prune")
    assert adopted.write("docs/a.md", "[a](gone.md)\n").rules() == ["links/missing-file"]


def test_no_baseline_excuses_a_broken_seal(project):
    agent_notes.archive(project.write(IMPLEMENTED, decision()).root, ["cache"])
    project.write(ARCHIVED, "Edited.\n").an("adopt", status=1)
    assert project.rules() == ["archive/changed"]


def test_a_dry_run_does_not_give_its_advice_as_if_it_had_written(project):
    project.write(IMPLEMENTED, decision()).write("README.md", "One\ntwo.\n")
    planned, done = (project.an("adopt", *flags).stderr.splitlines() for flags in (["--dry-run"], []))
    assert planned[1:] == ["Nothing was written. A real run would say:", *done[1:]]


def test_an_archive_without_a_manifest_is_unsealed_until_it_is_sealed(project):
    project.write(ARCHIVED, decision()).write("README.md", "One\ntwo.\n")
    advice = " ".join(agent_notes.adopt(project.root, dry_run=True).advice)
    assert ("`an seal`" in advice, "`an fix`" in advice) == (True, True)
    assert adopt(project)["notes"] == {"sealed": False}
    agent_notes.seal(project.root)
    assert project.write(ARCHIVED, "Edited.\n").rules() == ["archive/changed"]


def test_with_no_notes_there_is_nothing_to_adopt(empty):
    with refused(empty.write("README.md", ""), "an init", agent_notes.CannotRun):
        agent_notes.adopt(empty.root)


def test_a_dated_note_is_never_taken_for_a_template(project):
    path = ".agents/notes/implemented/feature/2026-03-01-email-template.md"
    agent_notes.adopt(project.write(path, "# Use one email template\n").root)
    assert [note.path for note in agent_notes.list_notes(project.root)] == [path]
