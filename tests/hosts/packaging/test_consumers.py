"""What we ship and write, given to the programs that read it."""

import json
import os
import re
import sys

import pytest

import agent_notes
from drivers import ci
from drivers.notes import PROPOSED
from drivers.project import REPO, Project
from hosts.programs import installed, run

SKILLS = sorted(os.listdir(REPO / "skills"))
WRAPPED = "One\nand {two} more\n"


@pytest.mark.parametrize("source", [None, "https://example.invalid/team/agent-notes.git"])
def test_the_ci_jobs_pass_actionlint_and_gitlabs_schema(empty, source):
    empty.commit()
    for service in ("github", "gitlab"):
        for root in empty.root, Project(empty / "libs/设计 a").root:
            agent_notes.ci_setup(root, ci=service, source=source, confirm=True)
    workflows = list(empty.root.glob(".github/workflows/*.yml"))
    assert (len(workflows), run(installed("actionlint/bin/actionlint"), *workflows)) == (2, "")
    files = *empty.root.glob(".gitlab/*.yml"), empty / ".gitlab-ci.yml"
    assert "ok" in run("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", *files)


def test_the_composite_action_is_valid_and_its_commands_annotate(project, tmp_path):
    assert "ok" in run("check-jsonschema", "--builtin-schema", "vendor.github-actions", REPO / "action.yml")
    base = project.write("README.md", WRAPPED).commit()
    # As in a container, this Python starts only if the loader is told where its library is.
    python = tmp_path / "tool cache/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(
        f'#!/bin/sh\n[ "$LD_LIBRARY_PATH" = "{python.parents[1]}/lib:/theirs" ] || exit 127\n'
        f'exec "{sys.executable}" "$@"\n'
    )
    python.chmod(0o755)
    env = ci.github_variables(project, ci.Event("push")) | {"GITHUB_ACTION_PATH": str(REPO)}
    env |= {"PYTHON": str(python), "LD_LIBRARY_PATH": "/theirs", "GITHUB_OUTPUT": str(tmp_path / "output")}
    env |= {"BASE": base, "ROOT": ".", "SELECT": ""}
    scripts = [it["run"] for it in ci.ACTION["runs"]["steps"] if "run" in it]
    install, verify = (project.run("bash", "-eo", "pipefail", "-c", it, env=env) for it in scripts)
    assert (install.returncode, verify.returncode) == (0, 1), install.stderr + verify.stderr
    assert verify.stdout.startswith("::error file=README.md,line=1,")
    assert re.fullmatch(r"project=\d+\n", (tmp_path / "output").read_text())


@pytest.mark.parametrize("folder", ["", "libs/a"])
def test_sarif_validates_against_its_schema(empty, tmp_path, folder):
    empty.commit()
    project = Project(empty / folder).lay_out("")
    project.write("docs/设计 a.md", f"{WRAPPED}\n[a](gone.md) <img src='gone.png'>\n")
    report = project.an("verify", "--root", ".", "--format", "sarif", status=1).stdout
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
    scratch = f"{WRAPPED}\n[a](gone.md)\n"
    project.write("docs/scratch.md", scratch).write(PROPOSED, scratch)
    env = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    first = project.run("pre-commit", "run", "--all-files", env=env)
    second = project.run("pre-commit", "run", "--all-files", env=env)
    assert (first.returncode, "README.md:1:1: wrap/paragraph" in first.stdout) == (1, True), first.stdout
    assert project.read("README.md") == "One and {two} more\n"
    assert second.returncode == 0, second.stdout
    assert (project.read("docs/scratch.md"), project.read(PROPOSED)) == (scratch, scratch)

    # Git gives a hook an index of its own for a commit of named paths.
    assert project.run("pre-commit", "install", env=env).returncode == 0
    project.git("add", "docs/scratch.md")
    project.git("commit", "-m", "Join", "README.md", **env)
    assert project.read("docs/scratch.md") == scratch
    staged = project.run("git", "commit", "-m", "Add", env=env)
    assert (staged.returncode, "docs/scratch.md:4:5: links/missing-file" in staged.stderr) == (1, True)
    assert (project.read("docs/scratch.md").splitlines()[0], project.read(PROPOSED)) == (
        "One and {two} more",
        scratch,
    )


@pytest.mark.parametrize("name", SKILLS)
def test_a_skill_passes_the_validator(name):
    assert "Valid" in run("agentskills", "validate", REPO / "skills" / name)


def test_npms_skills_command_installs_ours(empty, tmp_path):
    env = os.environ | {"HOME": str(tmp_path), "DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
    command = installed("node/bin/node"), installed("skills/node_modules/.bin/skills")
    run(*command, "add", REPO, "--agent", "codex", "--skill", "*", "--yes", env=env, cwd=empty.root)
    assert sorted(os.listdir(empty / ".agents/skills")) == SKILLS
