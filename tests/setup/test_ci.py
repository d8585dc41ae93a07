import os
import sys

import pytest
import yaml

import agent_notes
from drivers.checks import refused
from drivers.notes import ARCHIVED, IMPLEMENTED, MANIFEST, decision
from drivers.project import Project

WORKFLOW, JOB, MAIN = ".github/workflows/agent-notes.yml", ".gitlab/agent-notes.yml", ".gitlab-ci.yml"
SOURCE = "https://example.invalid/team/agent-notes.git"


def steps(project):
    return yaml.safe_load(project.read(WORKFLOW))["jobs"]["agent-notes"]["steps"]


def test_the_service_is_detected_and_nothing_is_overwritten(empty):
    assert "an verify" in agent_notes.ci_setup(empty.root).snippet
    assert agent_notes.ci_setup(empty.write(MAIN, "").root).created == [JOB]
    outcome = agent_notes.ci_setup(empty.write(".github/CODEOWNERS", "").root, source=SOURCE)
    assert (outcome.created, steps(empty)[2]["env"]) == ([WORKFLOW], {"AN_SOURCE": f"git+{SOURCE}"})
    with refused(empty, "never overwritten"):
        agent_notes.ci_setup(empty.root)


def test_without_a_source_the_variable_is_explained_and_a_package_name_is_refused(empty):
    with refused(empty, "not on PyPI", agent_notes.CannotRun):
        agent_notes.ci_setup(empty.root, source="agent-notes")
    assert "AN_SOURCE" in agent_notes.ci_setup(empty.root, ci="github").advice[0]
    assert steps(empty)[2]["env"] == {"AN_SOURCE": "${{ vars.AN_SOURCE }}"}


@pytest.mark.parametrize("include", ["", "include:\n- local: other.yml\n"])
def test_gitlabs_own_file_changes_only_once_confirmed(empty, include):
    text = f"stages: [lint]\n{include}"
    agent_notes.ci_setup(empty.write(MAIN, text).root)
    assert (empty.read(MAIN), yaml.safe_load(empty.read(JOB))["agent-notes"]["stage"]) == (text, "lint")
    agent_notes.ci_setup(empty.root, confirm=True)
    others = yaml.safe_load(text).get("include", [])
    assert yaml.safe_load(empty.read(MAIN))["include"] == [{"local": JOB}, *others]


@pytest.mark.skipif(os.name != "posix", reason="runs bash")
@pytest.mark.parametrize("event", ["a known base", "a new branch", "a forced push"])
def test_the_jobs_commands_fail_a_commit_that_edits_a_note_with_its_seal(project, tmp_path, event):
    agent_notes.archive(project.write(IMPLEMENTED, decision()).root, ["cache"])
    for service in ("github", "gitlab"):
        agent_notes.ci_setup(project.root, ci=service)
    base = {"a known base": project.commit(), "a new branch": "0" * 40, "a forced push": "1" * 40}[event]
    project.git("clone", ".", tmp_path / "runner")
    runner = Project(tmp_path / "runner")
    env = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    env |= {"BASE": base, "CI_COMMIT_BEFORE_SHA": base, "DEFAULT_BRANCH": "main", "CI_DEFAULT_BRANCH": "main"}
    scripts = steps(project)[3]["run"], yaml.safe_load(project.read(JOB))["agent-notes"]["script"][1]

    def results():
        return [runner.run("bash", "-e", "-c", it, env=env) for it in scripts]

    runner.commit()
    assert [it.returncode for it in results()] == [0, 0]
    (runner / MANIFEST).unlink()
    agent_notes.seal(runner.write(ARCHIVED, decision("Rewritten")).root)
    runner.commit()
    runner.commit()
    github, gitlab = results()
    assert (github.returncode, gitlab.returncode) == (1, 1)
    assert f"::error file={ARCHIVED}," in github.stdout
    assert "archive/append-only" in runner.read("gl-code-quality-report.json")
