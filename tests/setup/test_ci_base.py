"""The commit that each job compares seals with, for each event."""

import json
import os

import pytest

import agent_notes
from drivers import ci
from drivers.ci import ZEROS, Event
from drivers.notes import ARCHIVED, IMPLEMENTED, MANIFEST, decision
from drivers.project import Project

pytestmark = pytest.mark.skipif(os.name != "posix", reason="runs bash")
each_job = pytest.mark.parametrize("job", [ci.workflow, ci.gitlab, ci.action])
TOPIC = "refs/heads/topic"


@pytest.fixture
def origin(project):
    """The last commit of `main` seals a note."""
    for service in ("github", "gitlab"):
        agent_notes.ci_setup(project.root, ci=service)
    project.write(IMPLEMENTED, decision()).commit()
    agent_notes.archive(project.root, ["cache"])
    project.commit()
    project.git("config", "uploadpack.allowAnySHA1InWant", "true")
    return project


def forge(project):
    (project / MANIFEST).unlink()
    agent_notes.seal(project.write(ARCHIVED, decision("Rewritten")).root)


def seal_another(project):
    project.write(IMPLEMENTED.replace("cache", "queue"), decision("Queue"))
    agent_notes.archive(project.root, ["queue"])


def head(origin):
    return origin.git("rev-parse", "HEAD")


def on_a_branch(origin, change):
    """The change is not the branch's last commit, and `main` has gone on to seal a note of its own."""
    origin.git("checkout", "-qb", "topic")
    change(origin)
    changed = origin.commit()
    origin.commit()
    origin.git("checkout", "-q", "main")
    origin.write(IMPLEMENTED.replace("cache", "index"), decision("Index"))
    agent_notes.archive(origin.root, ["index"])
    origin.commit()
    return changed


def merged_at(ref, origin, change):
    base = head(origin)
    origin.git("checkout", "-q", "--detach")
    change(origin)
    origin.commit()
    origin.git("update-ref", ref, origin.commit())
    origin.git("checkout", "-q", "main")
    return base


def push(origin, change):
    before = head(origin)
    change(origin)
    origin.commit()
    origin.commit()
    return Event("push", before=before)


def forced_push(origin, change):
    before = head(origin)
    change(origin)
    origin.git("add", "-A")
    origin.git("commit", "-q", "--amend", "--no-edit")
    origin.commit()
    return Event("push", before=before)


def new_branch(origin, change):
    on_a_branch(origin, change)
    return Event("push", TOPIC, ZEROS)


def second_push(origin, change):
    return Event("push", TOPIC, on_a_branch(origin, change))


def forced_push_to_a_branch(origin, change):
    on_a_branch(origin, change)
    return Event("push", TOPIC, "1" * 40)


def manual_run_on_a_branch(origin, change):
    on_a_branch(origin, change)
    return Event("workflow_dispatch", TOPIC)


def tag_on_a_branch(origin, change):
    on_a_branch(origin, change)
    origin.git("tag", "-am", "Release", "v1", "topic")
    return Event("push", "refs/tags/v1", ZEROS)


def pull_request(origin, change):
    ref = "refs/pull/1/merge"
    base = merged_at(ref, origin, change)
    return Event("pull_request", ref, base=base, head=origin.git("rev-parse", ref))


def merge_queue(origin, change):
    """Into a branch that is not the default one, and that alone has the seal."""
    ref = "refs/heads/gh-readonly-queue/release/pr-1"
    base = merged_at(ref, origin, change)
    origin.git("branch", "release")
    origin.git("reset", "-q", "--hard", "HEAD~1")
    return Event("merge_group", ref, base=base)


def scheduled_run(origin, change):
    change(origin)
    origin.commit()
    return Event("schedule")


def manual_run(origin, change):
    scheduled_run(origin, change)
    return Event("workflow_dispatch")


def tag(origin, change):
    scheduled_run(origin, change)
    origin.git("tag", "v1")
    return Event("push", "refs/tags/v1", ZEROS)


@pytest.mark.parametrize("change", [forge, seal_another])
@pytest.mark.parametrize(
    "happen",
    [
        push,
        forced_push,
        new_branch,
        second_push,
        forced_push_to_a_branch,
        manual_run_on_a_branch,
        tag_on_a_branch,
        pull_request,
        merge_queue,
        scheduled_run,
        manual_run,
        tag,
    ],
)
def test_a_forged_seal_fails_and_a_new_one_passes(origin, happen, change):
    event = happen(origin, change)
    for job in (ci.workflow, ci.gitlab, ci.action):
        # The action follows a checkout with default settings.
        done = job(ci.checkout(origin, event.ref, shallow=job is ci.action), event)
        verdict = done.returncode, "archive/append-only" in done.stdout
        assert verdict == ((1, True) if change is forge else (0, False)), (job, done.stdout, done.stderr)


@each_job
def test_a_full_clone_needs_no_remote(origin, job):
    event = second_push(origin, forge)
    clone = ci.checkout(origin, event.ref)
    clone.git("remote", "set-url", "origin", clone / "gone")
    done = job(clone, event)
    assert (done.returncode, "the merge base with the default branch" in done.stderr) == (1, True)


@each_job
def test_a_shallow_clone_that_cannot_reach_the_remote_is_checked_and_told_the_cost(origin, job):
    event = push(origin, forge)
    clone = ci.checkout(origin, event.ref, shallow=True)
    clone.git("remote", "set-url", "origin", clone / "gone")
    done = job(clone, event)
    label = "" if job is ci.gitlab else "::warning::"
    assert done.returncode == 0, done.stderr
    assert f"\n{label}The history cannot be fetched" in done.stderr
    assert f"\n{label}The base can only be HEAD itself" in done.stderr
    assert done.stderr.count("::warning::The history") == (1 if label else 0)
    assert job(clone.write("README.md", "[a](gone.md)\n"), event).returncode == 1


def test_a_forced_push_whose_old_tip_is_gone_says_how_little_is_checked(origin):
    scheduled_run(origin, forge)
    done = ci.workflow(ci.checkout(origin, "main"), Event("push", before="1" * 40))
    assert (done.returncode, "only the last commit" in done.stderr) == (1, True)
    assert f"::warning::{'1' * 40} cannot be fetched" in done.stderr


@pytest.mark.parametrize("base", ["release", "origin/release", "v1"])
def test_the_action_fetches_a_base_that_is_given_by_name(origin, base):
    origin.git("branch", "release")
    origin.git("tag", "-am", "Release", "v1")
    push(origin, forge)
    done = ci.action(ci.checkout(origin, "main", shallow=True), Event("schedule"), base=base)
    assert (done.returncode, "archive/append-only" in done.stdout) == (1, True)


def test_the_action_finds_a_repository_below_the_workspace(origin):
    event = push(origin, forge)
    clone = ci.checkout(origin, event.ref, shallow=True)
    done = ci.action(Project(clone.root.parent), event, root=clone.root.name, select="archive")
    assert (done.returncode, f"::error file={ARCHIVED}," in done.stdout) == (1, True)


def test_the_commands_to_paste_find_a_base_in_any_posix_shell(origin):
    snippet = agent_notes.ci_setup(origin.root, ci="none").snippet
    script = "".join(it for it in snippet.splitlines(keepends=True) if "pip install" not in it)
    clone = ci.checkout(origin, new_branch(origin, forge).ref, shallow=True)
    done = ci.shell(clone, script, {}, ("sh", "-eu"))
    assert (done.returncode, "archive/append-only" in done.stdout) == (1, True), done.stderr


def test_a_project_below_the_top_is_reported_from_the_top(empty):
    folder = "it's a/$pkg"
    package = Project(empty / folder).write(IMPLEMENTED, decision())
    empty.commit()
    agent_notes.archive(package.root, ["cache"])
    for service in ("github", "gitlab"):
        [created] = agent_notes.ci_setup(package.root, ci=service).created
    name = created.removeprefix(".gitlab/").removesuffix(".yml")
    empty.commit()
    event = push(empty, lambda _: forge(package))
    clone = ci.checkout(empty, event.ref)
    for done in ci.workflow(clone, event, name), ci.action(clone, event, root=folder):
        assert (done.returncode, f"::error file={folder}/{ARCHIVED}," in done.stdout) == (1, True)
    assert ci.gitlab(clone, event, name).returncode == 1
    [found] = json.loads(clone.read("gl-code-quality-report.json"))
    assert found["location"]["path"] == f"{folder}/{ARCHIVED}"


@pytest.mark.parametrize("job", [ci.workflow, ci.action])
def test_a_pull_request_is_compared_with_the_tip_that_it_was_merged_into(origin, job):
    lagging = head(origin)
    on_a_branch(origin, lambda project: project.write("other.txt", "x\n"))
    tip = head(origin)
    origin.git("checkout", "-q", "--detach")
    origin.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    origin.git("update-ref", "refs/pull/1/merge", "HEAD")
    event = Event("pull_request", "refs/pull/1/merge", base=lagging, head=origin.git("rev-parse", "topic"))
    assert job(ci.checkout(origin, event.ref), event).stderr.count(f"Seals are compared with {tip}") == 1


def test_a_merge_that_is_not_the_pull_requests_own_is_compared_with_the_target(origin):
    """The job checks out the request's branch, whose last commit is a merge of its author's."""
    base = head(origin)
    origin.git("branch", "side")
    origin.git("checkout", "-qb", "topic")
    forge(origin)
    origin.commit()
    origin.git("checkout", "-q", "side")
    origin.write("other.txt", "x\n").commit()
    origin.git("checkout", "-q", "topic")
    origin.git("merge", "-q", "--no-ff", "-m", "Merge", "side")
    event = Event("pull_request", "refs/pull/1/merge", base=base, head=head(origin))
    done = ci.workflow(ci.checkout(origin, TOPIC), event)
    assert (done.returncode, f"Seals are compared with {base}" in done.stderr) == (1, True)


def test_another_service_can_describe_a_push_in_variables(origin):
    event = push(origin, forge)
    env = ci.NO_SERVICE | {"BEFORE": event.before, "REF": event.ref, "DEFAULT_BRANCH": "main"}
    done = ci.checkout(origin, event.ref, shallow=True).an("verify", "--ci", env=env, status=1)
    assert f"Seals are compared with {event.before}, where main was before this push." in done.stderr


@pytest.mark.parametrize("command", ["verify", "review"])
def test_nothing_is_fetched_without_the_option_and_with_it_the_report_stays_clean(origin, command):
    event = push(origin, seal_another)
    clone = ci.checkout(origin, event.ref, shallow=True)
    env = ci.github_variables(clone, event)
    clone.an(command, env=env)
    assert clone.git("rev-parse", "--is-shallow-repository") == "true"
    assert clone.json(command, "--ci", env=env)
    assert clone.git("rev-parse", "--is-shallow-repository") == "false"


@pytest.mark.parametrize(
    "name",
    ["--upload-pack=touch ran", "main:refs/heads/ran", "+main", "refs/heads/*", "a\n::error::b", "a\0b"],
)
def test_a_value_from_the_event_is_only_ever_a_name(origin, name):
    clone = ci.checkout(origin, "main")
    env = ci.github_variables(clone, Event("merge_group", base=name))
    done = clone.an("verify", "--ci", env=env)
    assert ("cannot be fetched" in done.stderr, "\n::error" in done.stderr) == (True, False)
    assert (clone.git("status", "--porcelain"), clone.git("for-each-ref", "refs/heads")) == ("", "")


def test_a_fetch_runs_no_committed_hook(origin):
    origin.write("hooks/reference-transaction", "#!/bin/sh\ntouch ran\n")
    (origin / "hooks/reference-transaction").chmod(0o755)
    origin.commit()
    clone = ci.checkout(origin, "main", shallow=True)
    origin.commit()
    clone.git("config", "core.hooksPath", "hooks")
    clone.an("verify", "--ci", env=ci.NO_SERVICE)
    assert (clone.git("rev-parse", "origin/main"), (clone / "ran").exists()) == (head(origin), False)


def test_a_folder_called_origin_is_no_remote(origin):
    event = new_branch(origin, seal_another)
    clone = ci.checkout(origin, event.ref)
    clone.git("remote", "remove", "origin")
    origin.git("clone", "-q", "--bare", ".", clone / "origin")
    assert "No other base is known" in clone.an("verify", "--ci", env=ci.NO_SERVICE).stderr


def test_a_token_in_the_remotes_address_is_not_printed(origin):
    clone = ci.checkout(origin, "main", shallow=True)
    address = "file://bot:PRIVATE@localhost/gone.git"
    clone.git("remote", "set-url", "origin", address)
    done = clone.an("verify", "--ci", "--base", address, env=ci.NO_SERVICE)
    assert ("cannot be fetched" in done.stderr, "PRIVATE" in done.stdout + done.stderr) == (True, False)


@pytest.mark.parametrize("content", [None, b"", b"[]", b'{"before": 1}', b'{"before": "\xff"}'])
def test_an_event_file_that_cannot_be_read_is_named(project, tmp_path, content):
    project.commit()
    file = tmp_path / "event.json"
    if content is not None:
        file.write_bytes(content)
    env = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(file)}
    assert str(file) in project.an("verify", "--ci", env=env, status=2).stderr


def test_without_a_repository_there_is_no_base(project):
    assert "not a git repository" in project.an("verify", "--ci", env=ci.NO_SERVICE, status=2).stderr
