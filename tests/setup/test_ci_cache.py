"""What the jobs keep between runs, and the one report that GitLab is given."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml

import agent_notes
from drivers import ci
from drivers.ci import Event
from drivers.desktop import CODE, DECISIONS, go_frameless
from drivers.project import posix_only

pytestmark = posix_only
each_job = pytest.mark.parametrize("job", [ci.workflow, ci.gitlab, ci.action])
TOPIC = Event("push", "refs/heads/topic")


@pytest.fixture
def clone(project):
    """A runner's clone of a branch that has a dead link, and goes against a decision."""
    for service in ("github", "gitlab"):
        agent_notes.ci_setup(project.root, ci=service)
    for path, text in (CODE | DECISIONS).items():
        project.write(path, text)
    project.commit()
    project.git("checkout", "-qb", "topic")
    go_frameless(project).write("README.md", "[a](gone.md)\n").commit()
    return ci.checkout(project, TOPIC.ref)


def kept_folder(clone, job):
    """Return the folder that the job tells its service to restore, and to save even after a failure."""
    if job is ci.gitlab:
        cache = yaml.safe_load(clone.read(".gitlab/agent-notes.yml"))["agent-notes"]["cache"]
        [path] = cache["paths"]
        assert cache["when"] == "always"
        return clone / path
    steps = ci.ACTION["runs"]["steps"] if job is ci.action else ci.workflow_steps(clone)
    restore, _, save = steps[-3:]
    assert (restore["with"]["path"], "!cancelled()" in save["if"]) == (save["with"]["path"], True)
    assert restore["with"]["key"].startswith(restore["with"]["restore-keys"])
    return Path(save["with"]["path"].replace("${{ runner.temp }}", str(ci.runner_temp(clone))))


@each_job
def test_a_failed_run_leaves_a_cache_that_a_fresh_clone_uses(clone, job, tmp_path):
    kept = kept_folder(clone, job)
    pristine = shutil.copytree(clone.root, tmp_path / "pristine")
    first = job(clone, TOPIC)
    saved = shutil.move(kept, tmp_path / "saved")
    shutil.rmtree(clone.root)
    shutil.copytree(pristine, clone.root)
    shutil.copytree(saved, kept)
    [facts] = kept.glob("*.facts")
    restored = facts.stat()
    second = job(clone, TOPIC)
    assert (first.returncode, second.returncode, second.stdout) == (1, 1, first.stdout)
    # A run that had to parse anything would have replaced the file.
    assert (facts.stat().st_ino, facts.stat().st_mtime_ns) == (restored.st_ino, restored.st_mtime_ns)


@each_job
def test_git_cannot_hold_a_file_where_the_cache_is(clone, job):
    job(clone, TOPIC)
    [facts] = kept_folder(clone, job).glob("*.facts")
    clone.run("git", "add", "--force", facts)
    assert ".facts" not in clone.git("ls-files", "--cached", "--others")


@each_job
def test_a_judges_answers_are_not_kept(clone, job, monkeypatch):
    answer = json.dumps({"against": [{"n": 1, "why": "PRIVATE"}]})
    monkeypatch.setenv("AN_JUDGE", shlex.join([sys.executable, "-c", f"print({answer!r})"]))
    assert "PRIVATE" in job(clone, TOPIC).stdout
    kept = list(kept_folder(clone, job).iterdir())
    assert kept and [it.name for it in kept if b"PRIVATE" in it.read_bytes()] == []


def test_gitlab_gets_findings_and_objections_in_one_report(clone):
    assert ci.gitlab(clone, TOPIC).returncode == 1
    entries = json.loads(clone.read("gl-code-quality-report.json"))
    rules = {it["location"]["path"]: it["check_name"] for it in entries}
    assert (rules["README.md"], rules["src/window.ts"]) == ("links/missing-file", "drift/objection")
    assert "frame: false" in clone.read("agent-notes-review.md")


def test_a_report_to_merge_may_be_empty_but_not_anything_else(project):
    merge = ("verify", "--format", "gitlab", "--merge", "other.json")
    assert "does not exist" in project.an(*merge, status=2).stderr
    assert project.write("other.json", "").an(*merge).stdout == "[]\n"
    assert "other.json is not a code quality" in project.write("other.json", "{}").an(*merge, status=2).stderr
    assert "goes with --format gitlab" in project.an("verify", "--merge", "other.json", status=2).stderr
