import pytest

import agent_notes
from drivers.checks import check_diagnostics
from drivers.notes import IMPLEMENTED, PROPOSED, REJECTED, decision, proposal, rejection, translation_of

EXEMPT = "<!-- agent-note-format: alternatives-not-recorded (pre-format Agent Note) -->"
ALTERNATIVES = "## Alternatives considered\n\n**Timestamps.** A checkout resets them."
VALID = {PROPOSED: proposal(), IMPLEMENTED: decision(), REJECTED: rejection()}


@pytest.mark.parametrize("path", VALID)
def test_a_valid_note_has_no_finding(path):
    check_diagnostics(f"=== {path}\n{VALID[path]}")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (PROPOSED, "# Agent Note: Cache", "# Cache\n%% format/title"),
        (PROPOSED, "Cache\n\nStatus: proposed", "Cache\nStatus: proposed\n%% format/header-spacing"),
        (PROPOSED, "\nStatus", "\nCreated: today\n%% format/header-spacing\n\nStatus"),
        (PROPOSED, "\nStatus: proposed\n\n", "\n%% format/status: missing\n"),
        (PROPOSED, "Status: proposed", "Status: proposed (for now)\n%% format/status: nothing after it"),
        (PROPOSED, "Status: proposed", "Status: proposed  \n%% format/status: none at the end"),
        (IMPLEMENTED, "Status: implemented", "Status: proposed\n%% format/status: `an promote`"),
        (REJECTED, " — it goes stale", "\n%% format/status: <reason>"),
        (PROPOSED, "Runs are slow.", "Status: blocked\n%% format/second-status"),
        (PROPOSED, "Runs are slow.", "```\nStatus: shown as code\n## Plan\n```"),
        (PROPOSED, "## Problem", "## Summary\n%% ^^^^^^^ format/opening-section"),
        (PROPOSED, "## Risks", "## Risk\n%% ^^^^ format/missing-section: is `## Risk` meant"),
        (IMPLEMENTED, "## Consequences", "## Migration plan B\n%% format/proposal-heading\n## Consequences"),
        (IMPLEMENTED, "## Consequences", "## Planets\n\n### Plan\n\n## Consequences"),
        (IMPLEMENTED, ALTERNATIVES, EXEMPT),
        (IMPLEMENTED, ALTERNATIVES, f"{ALTERNATIVES}\n\n{EXEMPT}\n%% format/alternatives: remove"),
        (IMPLEMENTED, "Runs are slow.", "<!-- XXX: legacy ADR/RFC body format -->\n%% format/legacy-marker"),
        (PROPOSED, "## Risks\n\nHashing takes time.", "## Risks\n%% ^^^^^ format/unfilled"),
    ],
)
def test_one_edit_to_a_valid_note(path, old, new):
    assert old in VALID[path]
    check_diagnostics(f"=== {path}\n{VALID[path].replace(old, new, 1)}")


def test_alternatives_are_required_and_a_late_note_is_not_exempt(project):
    project.write(IMPLEMENTED, decision().replace(ALTERNATIVES, ""))
    project.write(IMPLEMENTED.replace("03-01", "07-05"), decision().replace(ALTERNATIVES, EXEMPT))
    assert project.rules() == ["format/alternatives"] * 2


def test_a_translation_has_no_format_of_its_own(project):
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), "# 缓存\n\n## 问题\n")
    assert project.rules() == []


@pytest.mark.parametrize(
    ("path", "right", "wrong"),
    [
        (PROPOSED, "Cache\n\nStatus: proposed\n\n", "Cache\nStatus: proposed\n"),
        (PROPOSED, "Cache\n\n", "Cache\n\n\n\n"),
        (PROPOSED, "Agent Note: ", "agent note - "),
        (PROPOSED, "Status: proposed", "status:Proposed"),
        (REJECTED, " — ", " - "),
        (REJECTED, " — ", ": "),
    ],
)
def test_fix_mends_the_header(project, path, right, wrong):
    project.write(path, VALID[path].replace(right, wrong, 1))
    assert agent_notes.fix(project.root).ok
    assert project.read(path) == VALID[path]


def test_fix_never_turns_a_plan_into_a_decision(project):
    project.write(IMPLEMENTED, proposal())
    assert not agent_notes.fix(project.root).ok
    assert project.read(IMPLEMENTED) == proposal()
