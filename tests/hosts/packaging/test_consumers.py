"""What we ship and write, given to the programs that read it."""

import json
import os
import sys

import pytest
import yaml

import agent_notes
from drivers.project import REPO
from hosts.programs import installed, run

SKILLS = sorted(os.listdir(REPO / "skills"))
WRAPPED = "One\n{two}\n"


@pytest.mark.parametrize("source", [None, "https://example.invalid/team/agent-notes.git"])
def test_the_ci_jobs_pass_actionlint_and_gitlabs_schema(empty, source):
    for service in ("github", "gitlab"):
        agent_notes.ci_setup(empty.root, ci=service, source=source, confirm=True)
    assert run(installed("actionlint/bin/actionlint"), empty / ".github/workflows/agent-notes.yml") == ""
    files = empty / ".gitlab/agent-notes.yml", empty / ".gitlab-ci.yml"
    assert "ok" in run("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", *files)


def test_the_composite_action_is_valid_and_its_commands_annotate(project, tmp_path):
    assert "ok" in run("check-jsonschema", "--builtin-schema", "vendor.github-actions", REPO / "action.yml")
    base = project.write("README.md", WRAPPED).commit()
    env = {"PYTHON": sys.executable, "RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(REPO)}
    env |= {"BASE": base, "DEFAULT_BRANCH": "main", "ROOT": ".", "SELECT": ""}
    _, *steps = yaml.safe_load((REPO / "action.yml").read_bytes())["runs"]["steps"]
    install, verify = (project.run("bash", "-eo", "pipefail", "-c", it["run"], env=env) for it in steps)
    assert (install.returncode, verify.returncode) == (0, 1), install.stderr + verify.stderr
    assert verify.stdout.startswith("::error file=README.md,line=1,")


def test_sarif_validates_against_its_schema(project, tmp_path):
    project.write("docs/设计 a.md", f"{WRAPPED}\n[a](gone.md) <img src='gone.png'>\n")
    report = project.an("verify", "--format", "sarif", status=1).stdout
    (tmp_path / "report.json").write_text(report, encoding="utf-8")
    schema = installed("sarif/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")
    assert len(json.loads(report)["runs"][0]["results"]) == 3
    assert "ok" in run(
        "check-jsonschema", "--regex-variant=python", "--schemafile", schema, tmp_path / "report.json"
    )


def test_the_hooks_in_real_pre_commit(project, bundle_url, tmp_path):
    url = bundle_url.removeprefix("git+")
    hooks = {"repo": url, "rev": project.git("ls-remote", url, "HEAD").split()[0]}
    hooks["hooks"] = [{"id": "an-verify"}, {"id": "an-fix"}]
    project.write(".pre-commit-config.yaml", json.dumps({"repos": [hooks]})).write(
        "README.md", WRAPPED
    ).commit()
    env = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    first = project.run("pre-commit", "run", "--all-files", env=env)
    second = project.run("pre-commit", "run", "--all-files", env=env)
    assert (first.returncode, "README.md:1:1: wrap/paragraph" in first.stdout) == (1, True), first.stdout
    assert project.read("README.md") == "One {two}\n"
    assert second.returncode == 0, second.stdout


@pytest.mark.parametrize("name", SKILLS)
def test_a_skill_passes_the_validator(name):
    assert "Valid" in run("agentskills", "validate", REPO / "skills" / name)


def test_npms_skills_command_installs_ours(empty, tmp_path):
    env = os.environ | {"HOME": str(tmp_path), "DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
    command = installed("node/bin/node"), installed("skills/node_modules/.bin/skills")
    run(*command, "add", REPO, "--agent", "codex", "--skill", "*", "--yes", env=env, cwd=empty.root)
    assert sorted(os.listdir(empty / ".agents/skills")) == SKILLS
