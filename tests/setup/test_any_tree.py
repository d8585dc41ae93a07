"""Commands follow the habits of a tree that they did not start."""

import datetime

import pytest

import agent_notes
from drivers.fixture import NOTES
from drivers.notes import (
    IMPLEMENTED,
    PROPOSED,
    REJECTED,
    SETTINGS,
    chinese_proposal,
    proposal,
    translation_of,
)

DAY = datetime.date(2026, 5, 1)
NEW = f"{NOTES}/proposed/feature/2026-05-01-zip.md"


def three(project, text):
    for name in ("cache", "b", "c"):
        project.write(PROPOSED.replace("cache", name), text(f"2026-03-01-{name}"))
    return project


def start(project):
    agent_notes.new(project.root, "Zip", "feature", date=DAY)
    assert project.errors() == []
    return project.read(NEW).partition("## ")[0]


@pytest.fixture
def in_front_matter(project):
    body = proposal().replace("Status: proposed\n\n", "")
    agent_notes.adopt(
        three(
            project,
            lambda name: f'---\nstatus: "proposed" # Or so.\ndate: 2026-03-01\nid: {name}\n---\n\n{body}',
        ).root
    )
    assert not (project / ".agents/an-baseline.json").exists()
    return project


def test_a_status_in_front_matter_stays_the_only_one(in_front_matter):
    project = in_front_matter
    agent_notes.promote(project.root, ["cache"])
    assert project.read(IMPLEMENTED).startswith("---\nstatus: implemented # Or so.\n")
    assert project.read(IMPLEMENTED).lower().count("status") == 1
    agent_notes.archive(project.root, ["cache"], date=DAY)
    assert "archived: 2026-05-01\n---" in project.read(IMPLEMENTED.replace("implemented", "archived"))
    assert start(project) == "---\nstatus: proposed\ndate: 2026-05-01\nid:\n---\n\n# Agent Note: Zip\n\n"


def test_a_reason_in_front_matter_is_valid_yaml_and_outlives_a_reopening(in_front_matter):
    project = in_front_matter
    agent_notes.reject(project.root, "cache", "cost: too high")
    assert 'status: rejected # Or so.\nreason: "cost: too high"' in project.read(REJECTED)
    assert "cost: too high" in agent_notes.recall(project.root, "cache")[0].excerpt
    agent_notes.reopen(project.root, "cache")
    assert (project.read(PROPOSED).count("too high"), "reason:" in project.read(PROPOSED)) == (1, False)
    assert project.rules() == []
    assert project.replace(PROPOSED, "status: proposed", "status: implemented").rules() == ["format/status"]


@pytest.mark.parametrize("reason", ["see #12", 'a "tab\\table"'])
def test_any_reason_in_front_matter_outlives_a_reopening(in_front_matter, reason):
    agent_notes.reject(in_front_matter.root, "cache", reason)
    assert "\\x" not in in_front_matter.read(REJECTED)
    agent_notes.reopen(in_front_matter.root, "cache")
    assert reason in in_front_matter.read(PROPOSED)


def test_new_has_the_header_lines_that_the_notes_have(project):
    def text(name):
        return proposal().replace(
            "proposed\n", f"proposed\nCreated: 2026-03-01\nTranslation: pending\nOwner: {name}\n"
        )

    agent_notes.adopt(three(project, text).root)
    assert start(project).split("\n")[2:6] == [
        "Status: proposed",
        "Created: 2026-05-01",
        "Translation: pending",
        "Owner: <!-- TODO: fill this in -->",
    ]


def test_new_follows_the_trees_template(project):
    template = (
        "# Agent Note: <title>\n\nStatus: <status>\n\nOpened YYYY-MM-DD, by [the rules](README.md).\n\n"
    )
    template += "## Problem\n\nWho hurts?\n\n## Proposal\n\n## Rollout\n\nBy stages.\n"
    project.write(f"{NOTES}/_template.md", template).write(f"{NOTES}/README.md", "# Notes\n")
    assert (
        start(project)
        == "# Agent Note: Zip\n\nStatus: proposed\n\nOpened 2026-05-01, by [the rules](../../README.md).\n\n"
    )
    assert "Who hurts?\n\n## Proposal\n\n## Rollout\n\nBy stages.\n\n## Alternatives" in project.read(NEW)
    agent_notes.new(project.root, "Done", "feature", lifecycle="implemented")
    assert project.errors() == []


def test_where_every_note_is_translated_new_starts_each_side_and_the_record(project):
    three(
        project,
        lambda name: proposal().replace("## Problem", f"English | [中文]({name}.zh.md)\n\n## Problem"),
    )
    for path in list(project.files()):
        switcher = f"[English]({path.rpartition('/')[2]}) | 中文\n\n## 问题"
        project.write(translation_of(path), chinese_proposal().replace("## 问题", switcher))
    agent_notes.adopt(project.root)
    assert "require-translations = true" in project.read(SETTINGS)
    assert start(project).endswith("English | [中文](2026-05-01-zip.zh.md)\n\n")
    assert "[English](2026-05-01-zip.md) | 中文\n\n## 问题" in project.read(translation_of(NEW))
    assert (project / NEW.replace(".md", ".i18n.yaml")).exists()
    (project / translation_of(PROPOSED)).unlink()
    assert "pairing/untranslated" in project.rules()


def test_adopt_leaves_another_repositorys_skills_out(project):
    project.write(PROPOSED, proposal()).write(
        ".agents/skills/theirs/SKILL.md", "[a](../../../packages/a.md)\n"
    )
    agent_notes.adopt(project.write(".agents/skills/ours/SKILL.md", "[a](typo.md)\n").root)
    assert [found.path for found in agent_notes.list_baseline(project.root).violations] == [
        ".agents/skills/ours/SKILL.md"
    ]


def test_adopt_is_never_green_over_no_note_and_points_to_the_import(project):
    assert "found no notes" in project.write(f"{NOTES}/a.md", "# A\n").an("adopt", status=2).stderr
    project.write("docs/adr/0001-a.md", "# 1. A\n\nWe do.\n")
    for command, status in (("adopt", 2), ("init", 0)):
        assert (
            "`an import docs/adr`" in project.an(command, *["--force"] * (not status), status=status).stderr
        )
