import datetime
import os

import pytest

import agent_notes
from agent_notes import Anchors
from drivers.checks import refused
from drivers.editor import check_faults, editing
from drivers.notes import SETTINGS

SEED, README, INDEX = "anchors/cache/SEED.md", "anchors/cache/README.md", "anchors/INDEX.md"
EVOLUTION, TASK = "anchors/cache/EVOLUTION.md", "anchors/cache/tasks/key.md"
ODD = 'A | b: "c" #d 中文\nmore'


@pytest.mark.parametrize("folder", ["anchors", "docs/anchors"])
def test_a_whole_life_verifies_clean_at_every_step(empty, folder):
    if folder != "anchors":
        empty.lay_out("").write(SETTINGS, f'anchors.folder = "{folder}"\n')
    steps = [
        ["seed", "cache", "--goal", ODD, "--next", "Measure it"],
        ["touch", "cache", "--next", "Key it"],
        ["promote", "cache"],
        *(
            ["task", "cache", it, "--grade", it, "--title", ODD, "--next", ODD]
            for it in ("minimal", "standard", "detailed")
        ),
        ["done", "cache", "standard", "--why", "Checkouts reset times"],
        ["decide", "cache", ODD, "--why", "It is exact"],
        *(["news", "cache", f"Event {n}"] for n in range(4)),
        ["doctor", "--execute"],
    ]
    for step in steps:
        empty.an("anchor", *step)
        assert empty.rules() == [], step
        empty.commit()
    readme, evolution = (empty.read(f"{folder}/cache/{it}.md") for it in ("README", "EVOLUTION"))
    assert sorted(os.listdir(empty / folder / "cache/tasks")) == ["detailed.md", "minimal.md"]
    assert ('A | b: "c" #d 中文 more' in readme, readme.count("Event "), "Event 0" in readme) == (
        True,
        3,
        False,
    )
    assert "Checkouts reset times" in evolution and "It is exact" in evolution
    assert "T2" in empty.read(f"{folder}/INDEX.md")
    assert "Key it" in empty.an("anchor", "resume", "cache").stdout


@pytest.fixture
def anchored(empty):
    """`cache` is a full anchor with a task and a decision, and `light` has a card."""
    anchors = Anchors(empty.root)
    for name in ("cache", "light"):
        anchors.seed(name, f"Make {name} quick", "Measure it")
    anchors.promote("cache")
    anchors.task("cache", "key")
    anchors.decide("cache", "Key by content", "It is exact")
    empty.commit()
    return empty


CARD = SEED.replace("cache", "light")
NEWS = "## Recent news (rolling window, keep ≤3)\n\n"
FAULTS = {
    "anchors/line-cap": lambda it: it.write(CARD, it.read(CARD) + "More.\n" * 10),
    "anchors/card": lambda it: it.replace(CARD, "> Goal:", "> Aim:"),
    "anchors/tier": lambda it: it.write(SEED, it.read(CARD)),
    "anchors/readme": lambda it: it.replace(README, "## Map", "## Atlas"),
    "anchors/news": lambda it: it.replace(README, NEWS, NEWS + "- 2026-01-01: News\n" * 4),
    "anchors/task-table": lambda it: (it / TASK).unlink(),
    "anchors/task": lambda it: it.replace(TASK, "type: checkpoint", "type: paused"),
    "anchors/map-path": lambda it: it.replace(
        README, f"\n{NEWS}", f"| gone.csv | file | Data | Always |\n\n{NEWS}"
    ),
    "anchors/index": lambda it: it.replace(INDEX, "T2", "T1"),
    "anchors/append-only": lambda it: it.replace(EVOLUTION, "It is exact", "It is fast"),
    "anchors/background": lambda it: it.replace(README, "Make cache quick", "Make cache small"),
}


def test_every_rule_has_a_failing_case():
    assert set(FAULTS) == {it.id for it in agent_notes.explain("anchors")}


async def test_each_fault_fails_its_gate_and_shows_live(anchored):
    await check_faults(anchored, FAULTS)


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        (CARD, "# light", "Light", "opens with `# <project>`"),
        (CARD, "> Outputs: TBD\n> Next: Measure it", "> Next: Measure it\n> Outputs: TBD", "lines in order"),
        (README, "> Status: active", "> Status: busy", "must be followed by"),
        (README, "- Next:", "- Later:", "needs a line `- Next: …`"),
        (README, NEWS, f"{NEWS}- Shipped\n", "start this item with its date"),
        (TASK, "type: checkpoint\n", "", "needs `type`"),
    ],
)
def test_each_fault_of_a_line_is_named(anchored, path, old, new, said):
    [violation] = agent_notes.verify(anchored.replace(path, old, new).root).violations
    assert said in violation.message


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [(CARD, " · updated ×0", ", updated x0"), (README, "  | key | tasks/key.md | 🔄 |\n", "")],
)
def test_fix_restores_a_stamp_and_a_row(anchored, path, old, new):
    right = anchored.read(path)
    agent_notes.fix(anchored.replace(path, old, new).root)
    assert anchored.read(path) == right


def test_a_glob_in_the_map_must_match_a_file(anchored):
    anchored.replace(README, f"\n{NEWS}", f"| runs/*.csv | file | Data | Always |\n\n{NEWS}")
    assert anchored.rules() == ["anchors/map-path"]
    assert anchored.write("anchors/cache/runs/a.csv", "1\n").rules() == []


async def test_a_quick_fix_in_an_unsaved_buffer(anchored):
    right = anchored.read(INDEX)
    async with editing(anchored) as editor:
        editor.open(INDEX, right.replace("T2", "T1"))
        await editor.sees({INDEX: ["anchors/index"]})
        await editor.run((await editor.actions(INDEX, "| cache"))["Correct the line"])
        assert editor.buffers[INDEX] == right


def test_a_new_entry_allows_a_new_background(anchored):
    FAULTS["anchors/background"](anchored)
    Anchors(anchored.root).decide("cache", "Aim for size", "Speed is solved")
    assert anchored.rules() == []


def test_the_grouped_layout_is_read_too(anchored):
    agent_notes.move(anchored.root, "anchors/cache", "anchors/research/cache")
    agent_notes.move(anchored.root, INDEX, "anchors/_shared/INDEX.md")
    Anchors(anchored.root).touch("cache", status="paused")
    assert ("paused" in anchored.read("anchors/_shared/INDEX.md"), anchored.rules()) == (True, [])


def test_a_folder_of_that_name_without_anchors_is_not_ours(project):
    assert project.write("anchors/ships/README.md", "# Anchors for ships\n").rules() == []


@pytest.mark.parametrize("name", ["../out", "a/b", ".", "/etc", "archive", ""])
def test_a_name_cannot_leave_its_folder(anchored, name):
    with refused(anchored, "name", agent_notes.Error):
        Anchors(anchored.root).seed(name, "Goal", "Next")


def later(project, days):
    return Anchors(project.root, now=datetime.datetime.now() + datetime.timedelta(days=days))


@pytest.mark.parametrize("with_git", [True, False])
def test_the_doctor_ages_a_project_and_its_own_edit_resets_nothing(empty, with_git):
    Anchors(empty.root).seed("cache", "Be quick", "Measure it")
    then = datetime.datetime.now() - datetime.timedelta(days=40)
    if with_git:
        empty.commit(then.isoformat())
    else:
        os.utime(empty / SEED, (then.timestamp(),) * 2)
    before = empty.files()
    assert [it.kind for it in later(empty, 0).doctor().observations] == ["banner"]
    assert empty.files() == before
    later(empty, 0).doctor(execute=True)
    if with_git:
        empty.commit()
    assert ("冷藏" in empty.read(SEED), empty.rules()) == (True, [])
    survey = later(empty, 0).doctor()
    assert ([it.days for it in survey.projects], survey.observations) == ([40], [])
    later(empty, 50).doctor(execute=True)
    assert (empty / "anchors/archive/anchors/cache/SEED.md").exists()
    assert "cache" not in empty.read(INDEX)


def test_the_doctors_advice(anchored):
    for number in range(6):
        anchored.write(f"anchors/loose/{number}.txt", "").write(f"anchors/light/{number}.txt", "")
    anchored.write("CHANGELOG.md", "light\n" * 3).write("anchors/cache/uses.txt", "../light/0.txt")
    anchored.replace(TASK, "type: checkpoint", "type: final").commit()
    found = {it.kind: it for it in later(anchored, 20).doctor().observations}
    assert {kind: it.path for kind, it in found.items()} == {
        "failsafe": "anchors/loose",
        "distil": TASK,
        "promote": "anchors/light",
    }
    assert all(it in found["promote"].message for it in ("3 times", "7 files", "refers to its files"))
    Anchors(anchored.root, now=datetime.datetime.now() - datetime.timedelta(days=20)).seed("old", "A", "B")
    assert "still active" in later(anchored, 0).doctor().observations[-1].message
