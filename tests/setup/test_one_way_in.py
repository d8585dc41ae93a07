"""`an init` names the commands that a project calls for, and runs them only if a person agrees."""

import os
import re
import subprocess

import pytest

from drivers.notes import IMPLEMENTED, decision
from drivers.project import AN, posix_only

ADR = "# 1. Use SQLite\n\n## Status\n\nAccepted\n\n## Context\n\nOrders.\n\n## Decision\n\nOne file.\n"
WRAPPED = decision(text="It is keyed\nby content.")
README = ".agents/notes/README.md"
JOB = ".github/workflows/agent-notes.yml"


def named(text):
    return re.findall(r"^(?:  )?`an ([^`]+)`", text, re.MULTILINE)


def at_a_terminal(project, answers):
    """Run `an init` with these answers typed ahead, and return its exit status and its questions."""
    screen, terminal = os.openpty()
    os.write(screen, answers.encode())
    done = subprocess.run(
        [*AN, "init"], cwd=project.root, stdin=terminal, stdout=terminal, stderr=terminal, timeout=60
    )
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as file, pytest.raises((OSError, EOFError)):
        while True:
            if not (more := file.read(4096)):
                raise EOFError
            shown += more
    return done.returncode, re.findall(r"Run `an ([^`]+)`\?", shown.decode())


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({}, []),
        ({IMPLEMENTED: decision()}, []),
        ({IMPLEMENTED: WRAPPED}, ["adopt"]),
        ({"docs/adr/0001-use-sqlite.md": ADR}, ["import docs/adr"]),
        ({"CLAUDE.md": "", ".codex/config.toml": ""}, ["setup claude codex"]),
        ({".github/workflows/test.yml": ""}, ["ci-setup"]),
        ({JOB: ""}, []),
        ({".gitlab-ci.yml": ""}, ["ci-setup --confirm"]),
        ({"CLAUDE.md": "", ".agents/an-setup.json": "{"}, []),
    ],
)
def test_it_names_the_commands_for_this_project_and_runs_none(empty, files, commands):
    for path, text in files.items():
        empty.write(path, text)
    empty.commit()
    done = empty.an("init", stdin="y\ny\n")
    assert named(done.stderr) == commands
    written = {path for path, data in empty.files().items() if data.decode() != files.get(path)}
    others = {path for path in written if not path.startswith(".agents/notes/")}
    assert others == {".agents/an-version", ".rgignore", ".gitattributes"}


def test_a_second_init_is_refused_and_names_what_is_left(empty):
    empty.write("CLAUDE.md", "").write(".gitlab-ci.yml", "").commit()
    empty.an("init")
    empty.an("setup")
    before = empty.write(".agents/an-version", "0.2.0\n").files()
    assert named(empty.an("init", status=1).stderr) == ["migrate", "ci-setup --confirm"]
    assert empty.files() == before


def test_the_commands_work_from_where_the_user_stands(empty):
    empty.write("pkg/CLAUDE.md", "").write("pkg/docs/adr/0001-use-sqlite.md", ADR).commit()
    root = f"--root '{empty / 'pkg'}'"
    assert named(empty.an("init", "--root", "pkg").stderr) == [
        f"setup claude {root}",
        f"import pkg/docs/adr {root}",
    ]
    assert named(empty.an("init", cwd="pkg/docs", status=1).stderr) == ["setup claude", "import adr"]


@posix_only
def test_on_a_terminal_it_runs_what_is_agreed_to_and_imports_nothing_by_default(empty):
    empty.write(IMPLEMENTED, WRAPPED).write("docs/adr/0001-use-sqlite.md", ADR)
    empty.write("CLAUDE.md", "").write(".github/CODEOWNERS", "").commit()
    assert at_a_terminal(empty, "\nn\ny\n\n") == (0, ["adopt", "setup claude", "ci-setup", "import docs/adr"])
    assert empty.errors() == []
    wanted = (JOB, "docs/adr/0001-use-sqlite.md", ".claude")
    assert [(empty / path).exists() for path in wanted] == [True, True, False]
    assert at_a_terminal(empty, "y\n") == (1, [])


@posix_only
def test_a_project_with_a_readme_of_its_own_is_offered_the_rest(empty):
    before = empty.write(README, "# Ours\n").write(IMPLEMENTED, WRAPPED).files()
    assert (at_a_terminal(empty, "n\n"), empty.files()) == ((1, ["adopt"]), before)
    assert at_a_terminal(empty, "y\n") == (0, ["adopt"])
    assert (empty.errors(), empty.read(README)) == ([], "# Ours\n")


@posix_only
def test_the_end_of_input_stops_the_questions_and_keeps_the_skeleton(empty):
    empty.write("CLAUDE.md", "").write(".gitlab-ci.yml", "").commit()
    assert at_a_terminal(empty, "\x04") == (0, ["setup claude"])
    assert (empty / README).exists()


def test_outside_git_it_says_to_start_a_repository(empty):
    assert "Next: run `git init`, commit this" in empty.an("init").stderr


def test_adopting_learns_the_wrapping_of_a_teams_only_page(empty):
    empty.write("README.md", "# App\n\nIt is\nwrapped.\n\nSo is\nthis.\n").commit()
    assert named(empty.an("init").stderr) == ["adopt"]
    empty.an("adopt")
    assert empty.replace("README.md", "It is", "It was").errors() == []


def test_setting_an_agent_up_names_what_git_would_leave_out(empty):
    empty.write(".gitignore", ".agents/skills/\n").commit()
    empty.an("init")
    assert "`git add -f`:\n  .agents/skills/" in empty.an("setup", "codex").stderr
    assert "git add -f" not in empty.write(".gitignore", "").an("setup", "claude").stderr


def test_an_imported_record_is_a_move_to_the_review_and_keeps_its_number(empty):
    empty.write("docs/adr/0008-use-sqlite.md", ADR.replace("# 1.", "# 8.")).commit(date="2018-08-08T12:00")
    empty.an("init")
    empty.commit()
    empty.an("import", "docs/adr")
    assert [(note["change"], note["undoes"]) for note in empty.json("review")["notes"]] == [("moved", "")]
    empty.an("new", "Use 8 workers", "--class", "feature")
    assert {empty.json("show", name)["title"] for name in ("8", "ADR-8")} == {"ADR-0008: Use SQLite"}
