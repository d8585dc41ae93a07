import re

import pytest
import yaml

import agent_notes
from drivers.checks import refused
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


def test_the_workflow_runs_in_a_merge_queue_and_by_hand(empty):
    agent_notes.ci_setup(empty.root, ci="github")
    events = yaml.load(empty.read(WORKFLOW), yaml.BaseLoader)["on"]
    assert set(events) == {"pull_request", "merge_group", "push", "workflow_dispatch"}


def is_in_pipeline(project, source, **variables):
    """Whether the first of the GitLab job's rules that matches adds the job."""
    variables |= {"PIPELINE_SOURCE": source, "DEFAULT_BRANCH": "main"}

    def value(word):
        return variables.get(word.removeprefix("$CI_")) if word[0] == "$" else word.strip('"')

    def holds(term):
        left, sign, right = re.fullmatch(r"(\S+)(?: ([=!]=) (\S+))?", term).groups()
        return (value(left) == value(right)) == (sign == "==") if sign else value(left)

    rules = yaml.safe_load(project.read(JOB))["agent-notes"]["rules"]
    matching = (it for it in rules if all(map(holds, it["if"].split(" && "))))
    return next((it.get("when") != "never" for it in matching), False)


@pytest.mark.parametrize(
    ("main", "may_lack_merge_request_pipelines"),
    [
        ("", False),
        (f"include:\n- local: {JOB}\n", False),
        ("workflow:\n  rules:\n  - if: $CI_COMMIT_BRANCH\n", True),
        ("include:\n- template: Workflows/Branch-Pipelines.gitlab-ci.yml\n", True),
    ],
)
def test_the_gitlab_job_skips_only_a_push_that_a_merge_request_checks(
    empty, main, may_lack_merge_request_pipelines
):
    agent_notes.ci_setup(empty.write(MAIN, main).root)
    request = {"OPEN_MERGE_REQUESTS": "team/app!1"}
    assert is_in_pipeline(empty, "merge_request_event", **request)
    assert is_in_pipeline(empty, "push", COMMIT_BRANCH="topic")
    assert is_in_pipeline(empty, "push", COMMIT_TAG="v1")
    assert is_in_pipeline(empty, "push", COMMIT_BRANCH="main", **request)
    assert is_in_pipeline(empty, "web", COMMIT_BRANCH="topic", **request)
    assert is_in_pipeline(empty, "push", COMMIT_BRANCH="topic", **request) == may_lack_merge_request_pipelines


@pytest.mark.parametrize(
    ("main", "is_told"),
    [
        ("", False),
        ("test:\n  script: make\n", True),
        ("workflow:\n  rules: []\ntest: {script: make}\n", False),
    ],
)
def test_a_project_whose_jobs_would_miss_merge_request_pipelines_is_told(empty, main, is_told):
    advice = agent_notes.ci_setup(empty.write(MAIN, main).root).advice
    assert any("workflow:rules" in it for it in advice) == is_told


@pytest.mark.parametrize("marker", [".github/CODEOWNERS", MAIN])
def test_projects_below_the_top_each_get_their_own_job_there(empty, marker):
    empty.write(marker, "").commit()
    folders = ["pkg", "", "a/b", "a-b", "设计", "缓存"]
    jobs = [agent_notes.ci_setup(Project(empty / it).root, confirm=True).created[0] for it in folders]
    assert jobs[0] in (".github/workflows/agent-notes-pkg.yml", ".gitlab/agent-notes-pkg.yml")
    assert "an verify --root pkg --" in empty.read(jobs[0])
    assert "--root" not in empty.read(jobs[1])
    parsed = [yaml.safe_load(empty.read(it)) for it in jobs]
    assert len({name for it in parsed for name in it.get("jobs", it)}) == len(folders)
    if marker == MAIN:
        assert {it["local"] for it in yaml.safe_load(empty.read(MAIN))["include"]} == set(jobs)
    with refused(empty, "never overwritten"):
        agent_notes.ci_setup(empty / "pkg", confirm=True)


def test_a_folder_whose_name_a_job_would_evaluate_is_refused(empty):
    empty.commit()
    with refused(empty, "rename", agent_notes.CannotRun):
        agent_notes.ci_setup(Project(empty / "${{ github.sha }}").root, ci="github")
