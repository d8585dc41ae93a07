"""This repository's own workflows for GitHub."""

import os
import sys

import pytest
import yaml

import agent_notes
from drivers.project import REPO, Project
from hosts.programs import installed, run

WORKFLOWS = sorted((REPO / ".github/workflows").iterdir())


def steps(workflow):
    jobs = yaml.safe_load(workflow.read_bytes())["jobs"]
    return [step for job in jobs.values() for step in job["steps"]]


def test_they_pass_actionlint_and_put_no_expression_into_a_shell():
    assert (len(WORKFLOWS), run(installed("actionlint/bin/actionlint"), *WORKFLOWS)) == (2, "")
    assert [step for it in WORKFLOWS for step in steps(it) if "${{" in step.get("run", "")] == []


@pytest.mark.parametrize(("suffix", "status"), [("", 0), ("1", 1), ("-rc1", 1)])
def test_a_release_needs_the_tag_of_its_version(suffix, status):
    release = steps(REPO / ".github/workflows/release.yml")
    [script] = (it["run"] for it in release if it.get("name") == "Check the tag")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {"GITHUB_REF_NAME": f"v{agent_notes.__version__}{suffix}", "PATH": path}
    done = Project(REPO).run("bash", "-e", "-c", script, env=env)
    assert (done.returncode, "but the version is" in done.stdout) == (status, bool(status)), done.stderr
