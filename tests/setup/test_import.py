import pytest

import agent_notes
from drivers.checks import FORMS, refused
from drivers.fixture import NOTES

RECORDS = """
=== docs/adr/0001-use-tape.md
# 1. Use tape

Date: 2020-01-02

## Status

Superseded by [2. Use disks](0002-use-disks.md)

## Context

Backups are
large.

## Decision

We use tape. ![A reel](reel.png)

## Consequences

It is slow.
=== docs/adr/0002-use-disks.md
---
status: accepted
deciders: [the storage team]
---
<!-- A linter's remark. -->
# Use disks

## Context and Problem Statement

[Tape](0001-use-tape.md#context) is slow.

## Considered Options

* Punched cards
* Disks, mirrored
* Zeppelins

## Decision Outcome

Chosen option: "Disks", because they seek.

### Consequences

* Good, because it is quick.

## Pros and Cons of the Options

### Disks, mirrored

* Good, because one may fail.

### Zeppelins

* Bad, because they burn.
=== docs/adr/20210304-cloud.md
# Use the cloud

- Status: rejected, as it costs too much

We would rent the space.
=== docs/adr/0004-floppies.md
Floppies
========

**Status:** Deprecated
**Date:** 25/12/2019

Decision
--------

We used floppies.
=== docs/adr/0005-odd.md
# 5. Odd

Status: perhaps

## Decision
=== docs/adr/template.md
# Title
=== docs/adr/reel.png
=== README.md
[Why](docs/adr/0002-use-disks.md#decision-outcome)
"""
HOME = f"{NOTES}/implemented/architecture"
TAPE, DISKS = f"{HOME}/2020-01-02-adr-0001-use-tape.md", f"{HOME}/2022-02-02-adr-0002-use-disks.md"


@pytest.fixture(params=FORMS, ids=["plain", "windows"])
def imported(project, request):
    for path, data in project.lay_out(RECORDS).files().items():
        project.write(path, request.param(data.decode()))
    project.commit("2022-02-02T12:00:00")
    before = project.files()
    assert agent_notes.import_records(project.root, "docs/adr", dry_run=True).diff
    assert project.files() == before
    project.done = agent_notes.import_records(project.root, "docs/adr")
    return project


def test_each_record_gets_its_lifecycle_date_and_number_and_all_verifies(imported):
    assert [
        (found.path, found.superseded_by) for found in agent_notes.list_notes(imported.root, archived=True)
    ] == [
        (DISKS, None),
        (f"{NOTES}/rejected/architecture/2021-03-04-use-the-cloud.md", None),
        (TAPE, DISKS),
        (f"{NOTES}/archived/architecture/2019-12-25-adr-0004-floppies.md", None),
        ("docs/adr/0005-odd.md", None),
    ]
    assert (imported.rules(), agent_notes.verify(imported.root).excused) == (["records/unknown-status"], 0)
    assert (
        agent_notes.search(imported.root, "ADR-0002")[0].path == agent_notes.show(imported.root, "0002").path
    )
    assert f"[Why]({DISKS}#decision)" in imported.read("README.md")
    assert ("\r\n" in imported.read(TAPE)) == ("\r\n" in imported.read("README.md"))


def test_options_that_lost_are_alternatives_and_the_winner_is_not(imported):
    assert agent_notes.show(imported.root, "0002", section="Alternatives").text == (
        "## Alternatives considered\n\n* Punched cards\n\n### Zeppelins\n\n* Bad, because they burn.\n"
    )
    assert agent_notes.recall(imported.root, "zeppelins")[0].excerpt == "Zeppelins: Bad, because they burn."
    assert "costs too much" in agent_notes.recall(imported.root, "cloud")[0].excerpt


def test_no_sentence_is_lost_and_what_is_lacking_is_marked(imported):
    tape, disks = (agent_notes.show(imported.root, name).text for name in ("0001", "0002"))
    assert "Backups are large." in tape
    assert "## Alternatives considered\n\nNot recorded.\n" in tape
    kept = (
        "the storage team",
        "A linter's remark.",
        "one may fail",
        "## Consequences\n\n* Good",
        "use-tape.md#problem",
    )
    assert [text for text in kept if text not in disks] == []


def test_a_record_that_cannot_be_read_is_named_and_left(imported):
    assert imported.done.kept == ["docs/adr/0005-odd.md"]
    with refused(imported, "0005-odd.md has the status “perhaps”"):
        agent_notes.import_records(imported.root, "docs/adr")


def test_an_open_fence_is_not_rearranged(project):
    with refused(project.write("adr/1-a.md", "# A\n\n## Decision\n\n```\nopen\n"), "left open"):
        agent_notes.import_records(project.root, "adr")


def record(title, status="Accepted", date="2020-01-02", decision="We do.", more=""):
    return f"# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n{more}## Decision\n\n{decision}\n"


@pytest.mark.parametrize(
    ("decision", "lost"),
    [
        ("We will use MySQL, because PostgreSQL is new to us.", "* PostgreSQL"),
        ("PostgreSQL was chosen.", "* MySQL"),
        ("We chose Postgres, because MySQL lacks it.", "* MySQL"),
        ("MySQL is too weak. We take the second option.", None),
        ("We don't use MySQL.", None),
        ("We stop using MySQL.", None),
    ],
)
def test_an_option_is_called_rejected_only_where_the_record_plainly_picks_another(project, decision, lost):
    options = "## Considered Options\n\n* MySQL\n* PostgreSQL\n\n"
    project.write("adr/1-a.md", record("A", decision=decision, more=options))
    done = agent_notes.import_records(project.root, "adr")
    said = agent_notes.show(project.root, "adr-1", section="Alternatives").text
    assert said == f"## Alternatives considered\n\n{lost or 'Not recorded.'}\n"
    assert any("which option won" in line for line in done.advice) == (not lost)


def test_a_record_waits_for_a_successor_that_cannot_be_read(project):
    project.write("adr/1-a.md", record("A", "Superseded by [B](2-b.md)"))
    project.write("adr/2-b.md", record("B", "Superseded by ADR-3")).write("adr/3-c.md", record("C", "Ja"))
    project.write("adr/4-d.md", record("D")).write("adr/5-e.md", record("E", "Na, [D](4-d.md)"))
    assert len(agent_notes.import_records(project.root, "adr").kept) == 4
    project.replace("adr/3-c.md", "Ja", "Accepted").replace("adr/5-e.md", "Na,", "Superseded by")
    agent_notes.import_records(project.root, "adr")
    found = {it.title[-1]: (it.superseded_by or "")[-4:] for it in agent_notes.list_notes(project.root)}
    assert found == {"A": "b.md", "B": "c.md", "C": "", "D": "", "E": "d.md"}


def test_a_number_that_two_records_have_is_not_guessed(project):
    project.write("adr/3-a.md", record("A")).write("adr/3-b.md", record("B"))
    project.write("adr/5-c.md", record("C", "Superseded by ADR-3"))
    assert agent_notes.import_records(project.root, "adr").kept == ["adr/5-c.md"]


@pytest.mark.parametrize(
    ("other", "day"), [("25/04/2017", "2017-04-03"), ("04/25/2017", "2017-03-04"), ("", "2022-02-02")]
)
def test_a_date_that_reads_two_ways_follows_the_other_records_or_is_named(project, other, day):
    project.write("adr/1-a.md", record("A", "Not accepted", date="03/04/2017"))
    project.write("adr/2-b.md", record("B", date=other)).commit("2022-02-02T12:00:00")
    done = agent_notes.import_records(project.root, "adr")
    assert "rejected — the reason is not" in project.read(f"{NOTES}/rejected/architecture/{day}-adr-1-a.md")
    assert any("03/04/2017" in line for line in done.advice) == (not other)


def test_an_import_agrees_with_the_reading_in_place(project):
    def read():
        found = agent_notes.list_notes(project.root, archived=True)
        titles = {it.path: it.title for it in found}
        return {it.title: (it.lifecycle, titles.get(it.superseded_by)) for it in found}

    project.write("adr/1-a.md", record("A", "Superseded on 2021-01-02 by [B](2-b.html)"))
    project.write("adr/2-b.md", record("B")).write("adr/3-c/index.md", record("C", "Superseded by ADR-4"))
    project.write("adr/4-d.md", record("D", "Proposed\n\nSupersedes parts of ADR-2"))
    options = "## Alternatives\n\n### Tape\n\nSuperseded by [B](2-b.md).\n\n"
    project.write("adr/5-e.md", record("E", more=options))
    before = read()
    done = agent_notes.import_records(project.root, "adr")
    assert (read(), len(done.moved)) == (before, 5)
    assert (project.rules(), agent_notes.verify(project.root).excused) == ([], 0)


def test_citations_and_allow_comments_follow_an_imported_record(project):
    project.write(
        "adr/1-no-pickle.md", record("Safe", decision="No.\n\n```guard\nforbid='pickle'\nin='*.py'\n```")
    )
    project.write("a.py", "# See adr/1-no-pickle.md\nimport pickle  # an: allow 1-no-pickle our own files\n")
    [moved] = agent_notes.import_records(project.root, "adr").moved
    assert (
        project.read("a.py")
        == f"# See {moved.destination}\nimport pickle  # an: allow adr-1-safe our own files\n"
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/init.sh", "adr init\ncat adr/1-safe.md\n"),
        ("tests/init.expected", "adr/1-safe.md\n"),
        ("src/list.test.ts", "// It lists adr/1-safe.md.\r\nexpect(list()).toBe('adr/1-safe.md')\r\n"),
        ("test_list.py", "assert listed() == ['adr/1-safe.md']\n"),
    ],
)
def test_a_records_path_that_a_test_may_use_as_a_sample_is_listed_and_kept(project, path, text):
    project.write("adr/1-safe.md", record("Safe")).write(path, text)
    outcome = agent_notes.import_records(project.root, "adr")
    assert (project.root / path).read_bytes() == text.encode()
    assert {(found.path, found.rule) for found in outcome.review} == {(path, "refs/unrepaired")}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/init.sh", "\ufeff# See adr/1-safe.md\r\nadr init\r\n"),
        ("test_list.py", 'def test_list():\n    """See adr/1-safe.md."""\n'),
        ("tests/README.md", "See `adr/1-safe.md`.\n"),
        ("src/cli.py", "print('See adr/1-safe.md')\n"),
    ],
)
def test_any_other_path_of_a_record_follows_it(project, path, text):
    project.write("adr/1-safe.md", record("Safe")).write(path, text)
    [moved] = agent_notes.import_records(project.root, "adr").moved
    assert (project.root / path).read_bytes() == text.replace("adr/1-safe.md", moved.destination).encode()


def test_translated_records_stay_in_sync(project):
    for name, status, chinese in (
        ("1-a", "Superseded by ADR-2", "已被 ADR-2 取代"),
        ("2-b", "Deprecated", "已废弃"),
    ):
        project.write(f"docs/adr/{name}.md", record(name[-1], status, decision="We\ndo."))
        text = f"# 甲\n\n日期：2020-01-02\n\n## 状态\n\n{chinese}\n\n## 决策\n\n我们\n做。\n"
        agent_notes.pair(project.write(f"docs/adr/{name}.zh.md", text).root, [f"docs/adr/{name}.md"])
    agent_notes.import_records(project.root, "docs/adr")
    assert (project.rules(), agent_notes.verify(project.root).excused) == ([], 0)
    assert "取代" in project.read(f"{HOME}/2020-01-02-adr-1-a.zh.md").partition("\n## ")[0]


@pytest.mark.parametrize(
    ("decision", "alternatives"),
    [
        ("We use gas.\n\nOther options include:\n\n- Oil\n- Wood", "Other options include:\n\n- Oil\n- Wood"),
        ("We considered oil, gas and wood. We chose gas.", "- oil\n- wood"),
        ("We use gas.\n\n### Alternatives\n\n#### Oil\n\nIt smells.", "### Oil\n\nIt smells."),
        (
            "We use gas.\n\n## Alternatives\n\n### Gas\n\n### Oil\n\nNo.\n\n### Comparison\n\nSo.",
            "### Oil\n\nNo.",
        ),
        (
            "We use gas.\n\n## Alternatives\n\n| Option | Cost |\n|-|-|\n| Gas | Low |\n| Oil | High |",
            "| Option | Cost |\n|-|-|\n| Oil | High |",
        ),
    ],
)
def test_only_the_losers_end_among_the_alternatives(project, decision, alternatives):
    agent_notes.import_records(project.write("adr/1-a.md", record("A", decision=decision)).root, "adr")
    said = agent_notes.show(project.root, "adr-1", section="Alternatives").text
    assert (said, project.rules()) == (f"## Alternatives considered\n\n{alternatives}\n", [])


def test_an_undated_record_gets_the_day_of_its_first_commit_through_a_rename(project):
    project.write("notes/a.md", "# A\n\n## Decision\n\nWe do.\n").commit("2019-05-06T12:00:00")
    project.git("mv", "notes", "adr")
    project.write("adr/b.md", "# B\n\n## Decision\n\nWe wait.\n").write("adr/logo.png", "")
    project.commit("2022-02-02T12:00:00")
    done = agent_notes.import_records(project.root, "adr")
    assert [it.destination for it in done.moved] == [f"{HOME}/2019-05-06-a.md", f"{HOME}/2022-02-02-b.md"]
    assert "Left in place, since they are not records: adr/logo.png." in done.advice


def test_bold_labels_become_the_sections(project):
    text = (
        "# A\n\n**Status:** Accepted\n\n**Context:**\nCold.\n\n**Decision:** Gas.\n\n- **Flue:** steel.\n\n"
        "**Alternatives Considered:**\n\n- **Oil:** it smells.\n\n**Consequences:**\nWarm.\n"
    )
    project.write("adr/1-a.md", text).write("README.md", "[A](adr/1-a.md)\n")
    [moved] = agent_notes.import_records(project.root, "adr").moved
    assert project.read(moved.destination).partition("## Imported")[0] == (
        "# Agent Note: ADR-1: A\n\nStatus: implemented\n\n## Problem\n\nCold.\n\n"
        "## Decision\n\n**Decision:** Gas.\n\n- **Flue:** steel.\n\n"
        "## Alternatives considered\n\n- **Oil:** it smells.\n\n## Consequences\n\nWarm.\n\n"
    )
    assert project.read("README.md") == f"[A]({moved.destination})\n"


def test_a_wrapped_status_between_rules_leaves_the_decision(project):
    project.write(
        "adr/1-a.md", "# A\n\n---\n\nStatus: accepted, for as long as\nthe tank lasts.\n\n---\n\nGas.\n"
    )
    [moved] = agent_notes.import_records(project.root, "adr").moved
    text = project.read(moved.destination)
    assert "## Decision\n\nGas.\n\n## Alternatives" in text
    assert text.endswith("- Status: accepted, for as long as the tank lasts.\n")


def test_options_that_are_sections_of_their_own_move_if_they_lost(project):
    text = "# A\n\n## Option A: Oil\n\nIt smells.\n\n## Option B: Gas\n\nClean.\n\n## Decision\n\nOption B\n"
    [moved] = agent_notes.import_records(project.write("adr/1-a.md", text).root, "adr").moved
    assert (
        "## Option B: Gas\n\nClean.\n\n## Decision\n\nOption B\n\n"
        "## Alternatives considered\n\n### Option A: Oil\n\nIt smells.\n\n## Consequences"
    ) in project.read(moved.destination)
