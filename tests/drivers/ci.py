"""Runs the CI jobs' own commands, in a clone and with the variables that each service gives for an event."""

import json
import os
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from drivers.project import REPO, Project

ZEROS = "0" * 40
ACTION = yaml.safe_load((REPO / "action.yml").read_bytes())
NO_SERVICE = dict.fromkeys(["GITHUB_ACTIONS", "GITLAB_CI", "BASE", "BEFORE", "REF", "DEFAULT_BRANCH"], "")
"""This hides the service on which the tests themselves may run."""


@dataclass
class Event:
    name: str
    """As GitHub calls it."""
    ref: str = "refs/heads/main"
    before: str = ""
    base: str = ""
    head: str = ""
    """The tip of a pull request's own branch."""


def checkout(origin, ref, *, shallow=False):
    """As runners do it: over a real transport, with HEAD detached, and without `origin/HEAD`."""
    clone = Project(tempfile.mkdtemp(dir=origin.root.parent))
    clone.git("init", "-q")
    clone.git("remote", "add", "origin", origin.root.as_uri())
    if not shallow:
        clone.git("fetch", "-q", "origin")
    clone.git("fetch", "-q", *(["--depth=1"] if shallow else []), "origin", ref)
    clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
    return clone


def shell(clone, script, env, program=("bash", "-euo", "pipefail")):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = clone.run(*program, "-c", script, env={"PATH": path} | NO_SERVICE | env)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def workflow(clone, event, name="agent-notes"):
    return _verify_step(clone, workflow_steps(clone, name), event, {})


def workflow_steps(clone, name="agent-notes"):
    return yaml.safe_load(clone.read(f".github/workflows/{name}.yml"))["jobs"][name]["steps"]


def action(clone, event, **inputs):
    context = {f"inputs.{key}": inputs.get(key, it["default"]) for key, it in ACTION["inputs"].items()}
    context["steps.python.outputs.python-path"] = sys.executable
    return _verify_step(clone, ACTION["runs"]["steps"], event, context)


def runner_temp(clone):
    """Return the folder outside the clone that GitHub's runner empties before each job."""
    folder = Path(f"{clone.root}-temp")
    folder.mkdir(exist_ok=True)
    return folder


def github_variables(clone, event):
    """Write the event's file, and return the variables that GitHub gives every step."""
    payload = {"before": event.before} if event.before else {}
    if event.name != "schedule":
        payload["repository"] = {"default_branch": "main"}
    if event.name == "pull_request":
        payload["pull_request"] = {"base": {"sha": event.base}, "head": {"sha": event.head}}
    if event.name == "merge_group":
        payload["merge_group"] = {"base_sha": event.base}
    temp = runner_temp(clone)
    (temp / "event.json").write_text(json.dumps(payload), encoding="utf-8")
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_REF": event.ref,
        "GITHUB_EVENT_PATH": str(temp / "event.json"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary.md"),
        "RUNNER_TEMP": str(temp),
    }


def _verify_step(clone, steps, event, context):
    [step] = (it for it in steps if it.get("name") == "Verify the notes")
    context = context | {"runner.temp": str(runner_temp(clone))}
    env = {
        key: re.sub(r"\$\{\{ (.*?) \}\}", lambda it: context[it[1]], text)
        for key, text in step["env"].items()
    }
    return shell(clone, step["run"], github_variables(clone, event) | env)


def gitlab(clone, event, name="agent-notes"):
    env = {"GITLAB_CI": "true", "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": ZEROS}
    if event.name == "pull_request":
        env["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = event.base
    elif event.name == "merge_group":
        env["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = event.base
    elif event.ref.startswith("refs/heads/"):
        env["CI_COMMIT_BRANCH"] = event.ref.removeprefix("refs/heads/")
        env["CI_COMMIT_BEFORE_SHA"] = event.before or ZEROS
    job = yaml.safe_load(clone.read(f".gitlab/{name}.yml"))[name]
    done = shell(clone, job["script"][-1], env)
    after = shell(clone, "\n".join(job["after_script"]), env)
    assert after.returncode == 0, after.stderr
    return done
