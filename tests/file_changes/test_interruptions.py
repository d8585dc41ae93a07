"""A kill or a full disk at any step loses nothing, and the next writing command completes the change."""

import contextlib
import errno
import itertools
import os
import shutil
import subprocess
from functools import partial

import pytest

import agent_notes
from agent_notes.operations import commit
from agent_notes.operations.notes import Promote
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, PROPOSED, chinese_proposal, decision, proposal, translation_of
from drivers.project import AN, Project

WRITE_STEPS = ("replace", "rename", "unlink", "fsync", "makedirs", "rmdir")
OPERATIONS = {
    "promote": lambda root: agent_notes.promote(root, ["cache"]),
    "archive": lambda root: agent_notes.archive(root, ["other"]),
    "move": lambda root: agent_notes.move(root, "docs", "manual/pages"),
}


class Killed(BaseException):
    pass


@pytest.fixture
def linked(project):
    other = IMPLEMENTED.replace("cache", "other")
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), chinese_proposal())
    project.write(other, decision()).write("README.md", f"[a]({PROPOSED}) [b]({other}) [c](docs/a.md)\n")
    project.write("docs/a.md", f"[a](../{PROPOSED}#proposal)\n")
    agent_notes.pair(project.root, [PROPOSED])
    return project


def interrupt(operation, root, step, fault):
    """From the given write on, every write fails. Says whether the operation got that far."""
    calls = itertools.count()

    def failing(real):
        def call(*arguments, **options):
            if next(calls) >= step:
                raise fault
            return real(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in WRITE_STEPS:
            patch.setattr(os, name, failing(getattr(os, name)))
        with contextlib.suppress(Killed, agent_notes.Error):
            operation(root)
    return next(calls) > step


def visible(project):
    return {path: data for path, data in project.files().items() if not path.startswith(".an-journal/")}


@pytest.mark.parametrize("fault", [Killed(), OSError(errno.ENOSPC, "No space left")], ids=["kill", "full"])
@pytest.mark.parametrize("name", OPERATIONS)
def test_a_fault_at_every_step_is_recovered(linked, tmp_path, name, fault):
    def copy(number):
        return Project(shutil.copytree(linked.root, tmp_path / str(number)))

    whole, outcomes = copy("whole"), set()
    OPERATIONS[name](whole.root)
    for step in itertools.count():
        project = copy(step)
        if not interrupt(OPERATIONS[name], project.root, step, fault):
            break
        if visible(project) not in (linked.files(), whole.files()):
            assert "input/interrupted" in project.rules()
            outcomes.add("half-way")
        agent_notes.fix(project.root)
        assert project.files() in (linked.files(), whole.files()), step
        outcomes.add("done" if project.files() == whole.files() else "untouched")
    assert outcomes == {"untouched", "half-way", "done"}


def half_way(project):
    for step in itertools.count():
        interrupt(OPERATIONS["promote"], project.root, step, Killed())
        if "input/interrupted" in project.rules():
            return


def test_running_the_same_command_again_completes_it(linked):
    half_way(linked)
    assert "now complete" in agent_notes.promote(linked.root, ["cache"]).advice[0]
    assert linked.rules() == []


def test_recovery_never_overwrites_a_later_edit(linked):
    half_way(linked)
    linked.write("README.md", "Edited since.\n")
    with pytest.raises(agent_notes.Refused, match=r"README\.md has changed"):
        agent_notes.fix(linked.root)
    assert linked.read("README.md") == "Edited since.\n"


def test_a_file_that_changes_meanwhile_stops_the_whole_change(linked):
    class Overtaken(Promote):
        def foreign_lock(self, change):
            linked.write("README.md", "Edited meanwhile.\n")
            return super().foreign_lock(change)

    before = linked.files()
    with pytest.raises(agent_notes.Refused, match="changed while"):
        commit.perform(linked.root, Overtaken("cache"))
    assert linked.files() == before | {"README.md": b"Edited meanwhile.\n"}


def test_commands_at_once_take_turns(project):
    paths = [PROPOSED.replace("cache", f"topic-{n}") for n in range(6)]
    project.write("README.md", "".join(f"- [a]({it})\n" for it in paths))
    for path in paths:
        project.write(path, proposal())
    commands = [subprocess.Popen([*AN, "promote", it], cwd=project.root) for it in paths]
    assert [it.wait() for it in commands] == [0] * len(paths)
    assert (project.rules(), project.read("README.md").count("implemented")) == ([], len(paths))


def test_a_change_that_was_undone_is_not_replayed(linked):
    linked.commit()
    before = linked.files()
    half_way(linked)
    linked.git("reset", "--hard")
    linked.git("clean", "-fd")
    assert linked.rules() == []
    created = agent_notes.new(linked.root, "Unrelated", "feature").created
    assert linked.files().keys() - created == before.keys()


def test_a_change_is_completed_only_on_its_own_branch(linked):
    linked.commit()
    half_way(linked)
    linked.git("checkout", "-q", "-b", "other")
    with refused(linked, "interrupted on `main`"):
        agent_notes.new(linked.root, "Unrelated", "feature")


@pytest.mark.parametrize("first", ["the project", "the lanes"])
def test_promoting_a_lane_note_is_one_transaction(project, tmp_path, first):
    outcomes = set()
    for step in itertools.count():
        copy = Project(shutil.copytree(project.root, tmp_path / str(step)))
        lanes = agent_notes.Conversation(copy.root, "session-0001", directory=tmp_path / f"lanes{step}")
        key = lanes.add("knowledge_candidate", "WAL needs one host").note.key
        if not interrupt(lambda _, lanes=lanes, key=key: lanes.promote(key), None, step, Killed()):
            break
        recoveries = [partial(agent_notes.fix, copy.root), partial(lanes.add, "deferred_work", "Later")]
        for recover in recoveries if first == "the project" else reversed(recoveries):
            recover()
        outcomes.add((len(agent_notes.list_notes(copy.root)), lanes.note(key).closed))
    assert outcomes == {(0, False), (1, True)}


def test_a_file_that_windows_holds_open_is_tried_again(linked, monkeypatch):
    real, refusals = os.replace, iter(range(2))

    def held(old, new):
        if new.endswith("README.md") and next(refusals, None) is not None:
            error = PermissionError(errno.EACCES, "In use")
            error.winerror = 32
            raise error
        real(old, new)

    monkeypatch.setattr(os, "replace", held)
    agent_notes.promote(linked.root, ["cache"])
    assert (next(refusals, None), linked.errors()) == (None, [])
