import os

import pytest

import agent_notes
from drivers.checks import refused
from drivers.project import Project

SKILL = "---\nname: greet\ndescription: Greets.\n---\n"
INSTALLED = ".agents/skills/greet/SKILL.md"


@pytest.fixture
def source(tmp_path):
    return Project(tmp_path / "team/skills.git").write("skills/greet/SKILL.md", SKILL)


def test_ours_are_those_of_the_formats_in_use_and_verify_clean(project):
    agent_notes.add_skills(project.root)
    assert sorted(os.listdir(project / ".agents/skills")) == [
        "archive-notes",
        "note-workflow",
        "prose-standard",
        "review-change",
    ]
    agent_notes.Work(project.root).init()
    assert agent_notes.add_skills(project.root, force=True).created == [".agents/skills/work-items/SKILL.md"]
    assert project.rules() == []


@pytest.mark.parametrize("form", ["folder", "url", "owner/repo"])
def test_each_form_of_source(empty, source, tmp_path, form):
    source.commit()
    # Git reads the local folder in GitHub's place.
    local = {
        "GIT_CONFIG_KEY_0": f"url.{tmp_path.as_uri()}/.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://github.com/",
    }
    given = {"folder": source.root, "url": source.root.as_uri(), "owner/repo": "team/skills"}[form]
    empty.an("skills", "add", given, env=local | {"GIT_CONFIG_COUNT": "1"})
    assert empty.files() == {INSTALLED: SKILL.encode()}


def test_nothing_is_overwritten_without_force(empty, source):
    with refused(empty.write(INSTALLED, "Ours.\n"), "--force"):
        agent_notes.add_skills(empty.root, source.root)
    assert agent_notes.add_skills(empty.root, source.root, force=True).changed == [INSTALLED]


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks")
def test_no_link_is_followed_out_of_the_source(empty, source, tmp_path):
    private = Project(tmp_path / "private").write("SKILL.md", SKILL)
    (source / "skills/greet/file.md").symlink_to(private / "SKILL.md")
    (source / "skills/greet/folder").symlink_to(private.root)
    (source / "skills/other").symlink_to(private.root)
    outcome = agent_notes.add_skills(empty.root, source.root)
    assert (list(empty.files()), len(outcome.advice)) == ([INSTALLED], 2)


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_the_patch_of_a_dry_run_keeps_a_script_executable(empty, source):
    source.write("skills/greet/run.sh", "echo hello\n")
    (source / "skills/greet/run.sh").chmod(0o755)
    patch = agent_notes.add_skills(empty.root, source.root, dry_run=True).diff
    assert empty.run("git", "apply", stdin=patch).returncode == 0
    assert os.access(empty / ".agents/skills/greet/run.sh", os.X_OK)
    assert not os.access(empty / INSTALLED, os.X_OK)
