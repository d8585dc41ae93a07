import pytest

import agent_notes
from drivers.checks import check_diagnostics
from drivers.fixture import NOTES
from drivers.notes import IMPLEMENTED, SETTINGS, decision


@pytest.mark.parametrize(
    ("path", "rule", "says"),
    [
        ("implemeted/feature/2026-03-01-a.md", "tree/lifecycle", "did you mean `implemented`?"),
        ("implemented/2026-03-01-a.md", "tree/depth", "belongs at"),
        ("implemented/feature/web/2026-03-01-a.md", "tree/depth", "belongs at"),
        ("implemented/feature/a.md", "tree/file-name", "yyyy-mm-dd"),
        ("implemented/feature/2026-31-03-a.md", "tree/calendar-date", "not a date"),
        ("implemented/bugfix/2026-03-01-a.md", "classification/class", "did you mean `bug-fix`?"),
        ("INDEX.md", "tree/index", "an list"),
    ],
)
def test_a_file_in_the_wrong_place(path, rule, says):
    check_diagnostics(f"=== ~/{path}\n%% {rule}: {says}\n{decision()}")


def test_instructions_may_stand_beside_the_folders():
    check_diagnostics(
        "=== ~/README.md\n=== ~/AGENTS.md\n=== ~/implemented/CLAUDE.md\n=== ~/rejected/feature/.gitkeep"
    )


def test_a_wrong_folder_without_notes_is_reported_itself(project):
    project.write(f"{NOTES}/drafts/.gitkeep", "").write("docs/rfcs/old.md", "")
    assert [(it.path, it.rule) for it in project.violations()] == [
        (f"{NOTES}/drafts", "tree/lifecycle"),
        ("docs/rfcs", "classification/legacy-folder"),
    ]


def test_citations_in_source_files_are_checked_once_named(project):
    moved = IMPLEMENTED.replace("implemented", "proposed")
    project.write(IMPLEMENTED, decision())
    project.write("src/a.py", f"# See {moved}.\n# {IMPLEMENTED}\n# https://example.invalid/x/{moved}\n")
    assert project.rules() == []
    project.write(SETTINGS, '[refs]\ninclude = ["src/**/*.py"]\n')
    assert [(it.line, it.column, it.rule) for it in project.violations()] == [(1, 7, "refs/missing-note")]
    agent_notes.fix(project.root)
    assert project.read("src/a.py").startswith(f"# See {IMPLEMENTED}.\n")
