import pytest

import agent_notes
from drivers.checks import check_diagnostics
from drivers.notes import REJECTED, SETTINGS, rejection


def test_globs_and_levels():
    check_diagnostics("""
        === .agents/an.toml
        include = ["packages/*/README.md"]
        exclude = ["docs/generated/**"]

        [rules]
        links = "off"
        "links/missing-file" = "error"
        === packages/a/README.md
        [a](gone.md) [b](#gone)
        %% links/missing-file
        === packages/a/other.md
        [a](gone.md)
        === docs/generated/a.md
        [a](gone.md)
    """)


def test_a_warning_does_not_fail_the_run(project):
    project.write(SETTINGS, '[rules]\nwrap = "warning"\n').write("README.md", "a\nb\n")
    report = agent_notes.verify(project.root)
    assert ([it.severity for it in report.violations], report.ok) == (["warning"], True)


def test_what_git_ignores_is_not_checked(project):
    project.write(".gitignore", "docs/build/\n").write("docs/build/a.md", "a\nb\n").commit()
    assert project.rules() == []


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("\nexlude = []", ":2.*`exlude` is not a setting; did you mean `exclude`"),
        ('include = "docs"', "`include` must be a list"),
        ('[rules]\nwarp = "off"', ":2.*did you mean `wrap`"),
        ('[rules]\nwrap = "no"', '"off"'),
        ('[rules]\nwrap/paragraph = "off"', "in quotes"),
        ("classes = []", r"move it under `\[notes\]`"),
        ('[notes]\npreset = "klingon"', "ponygo"),
        ('[notes]\nfolder = "../notes"', "inside the project"),
        ('[notes]\nfolder = "/etc"', "inside the project"),
        ("[notes]\nfolder = 'C:\\notes'", "inside the project"),
        ('[notes]\nclasses = ["../up"]', "one folder"),
        ('[notes.folders]\narchived = ".."', "one folder"),
        ('[anchors]\nfolder = ".git"', "inside the project"),
        ('[refs]\ninclude = ["../**"]', "from the project's root"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(project, text, says):
    project.write(SETTINGS, text)
    with pytest.raises(agent_notes.CannotRun, match=f"an.toml.*{says}"):
        project.violations()


OWN_DIALECT = """
[notes]
folder = "docs/decisions"
classes = []
title-prefix = "ADR: "
header-lines = ["Owner: "]
opening = ["Context"]
folders = { proposed = "draft", implemented = "accepted" }
statuses = { proposed = ["draft"], implemented = ["accepted", "done"] }
headings = { Decision = ["Outcome", "Decision"] }
"""


def test_gates_templates_and_transitions_all_follow_the_dialect(empty):
    empty.write(SETTINGS, OWN_DIALECT)
    [path] = agent_notes.new(empty.root, "Cache").created
    assert path.startswith("docs/decisions/draft/20")
    assert empty.read(path).startswith("# ADR: Cache\n\nStatus: draft\n\n## Context\n")
    empty.replace(path, "Status: draft\n", "Status: draft\nOwner: the build team\n")
    [moved] = agent_notes.promote(empty.root, ["cache"]).moved
    assert moved.destination == path.replace("draft", "accepted")
    assert "Status: accepted\nOwner: the build team\n" in empty.read(moved.destination)
    assert "\n## Outcome\n" in empty.read(moved.destination)
    assert empty.errors() == []


def test_the_ponygo_preset_reads_its_list_of_classes():
    check_diagnostics("""
        === .agents/an.toml
        notes.preset = "ponygo"
        === ~/classes.local
        # Our own.
        security
        === ~/rejected/security/2026-03-01-a.md
        # Agent Note: A

        Status: rejected - too slow

        ## Proposal

        Do it.

        ## Alternatives considered

        None.
    """)


def test_a_hint_is_raised_by_its_own_setting_and_not_by_its_gates(project):
    project.write(REJECTED, rejection()).write("README.md", f"[a]({REJECTED})\n")
    assert project.write(SETTINGS, 'rules.links = "error"\n').rules() == []
    assert project.write(SETTINGS, 'rules."links/retired-note" = "warning"\n').rules() == [
        "links/retired-note"
    ]
