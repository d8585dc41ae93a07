"""Runs the CI jobs' own commands, in a clone and with the variables that each service gives for an event."""

import os
import re
import sys
import tempfile
from dataclasses import dataclass

import yaml

from drivers.project import REPO, Project

ZEROS = "0" * 40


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
    unset = dict.fromkeys(["GITHUB_ACTIONS", "BASE", "PULL_HEAD", "BEFORE", "REF", "DEFAULT_BRANCH"], "")
    done = clone.run(*program, "-c", script, env={"PATH": path} | unset | env)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def workflow(clone, event, name="agent-notes"):
    jobs = yaml.safe_load(clone.read(f".github/workflows/{name}.yml"))["jobs"]
    return _step(clone, jobs[name]["steps"][-1], event, {}, {})


def action(clone, event, **inputs):
    spec = yaml.safe_load((REPO / "action.yml").read_bytes())
    context = {f"inputs.{key}": inputs.get(key, it["default"]) for key, it in spec["inputs"].items()}
    context["steps.python.outputs.python-path"] = sys.executable
    env = {"GITHUB_ACTION_PATH": str(REPO), "RUNNER_TEMP": str(clone.root.parent)}
    return _step(clone, spec["runs"]["steps"][-1], event, context, env)


def _step(clone, step, event, context, env):
    context = context | {
        "github.ref": event.ref,
        "github.event.before": event.before,
        "github.event.pull_request.base.sha": event.base * (event.name == "pull_request"),
        "github.event.pull_request.head.sha": event.head,
        "github.event.merge_group.base_sha": event.base * (event.name == "merge_group"),
        "github.event.repository.default_branch": "main" * (event.name != "schedule"),
    }

    def value(expression):
        names = re.fullmatch(r"\$\{\{ (.*) \}\}", expression)[1].split(" || ")
        return next(filter(None, [context[it] for it in names]), "")

    env = env | {key: value(it) for key, it in step["env"].items()}
    return shell(clone, step["run"], env | {"GITHUB_ACTIONS": "true"})


def gitlab(clone, event, name="agent-notes"):
    env = {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": ZEROS}
    if event.name == "pull_request":
        env["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = event.base
    elif event.name == "merge_group":
        env["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = event.base
    elif event.ref.startswith("refs/heads/"):
        env["CI_COMMIT_BRANCH"] = event.ref.removeprefix("refs/heads/")
        env["CI_COMMIT_BEFORE_SHA"] = event.before or ZEROS
    return shell(clone, yaml.safe_load(clone.read(f".gitlab/{name}.yml"))[name]["script"][-1], env)
