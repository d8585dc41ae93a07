"""The review lists each way round a guard."""

import pytest

import agent_notes
from drivers.fixture import NOTES
from drivers.guards import NO_SLEEP, guarded
from drivers.notes import SETTINGS, decision

BAN = "forbid = 'sleep'\nin = 'src/**'\nexcept = 'src/old/**'"
ALLOWED = "sleep(1)  # an: allow no-sleep the device needs it\n"
BASELINE = ".agents/an-baseline.json"


@pytest.fixture
def strict(project):
    project.write(NO_SLEEP, guarded(BAN)).write(
        f"{NOTES}/implemented/feature/2026-02-01-later.md", decision()
    )
    project.write("src/a.py", "x = 1\n").write("src/b.py", ALLOWED).write("src/old/c.py", "sleep(1)\n")
    project.write("src/vendor/d.py", "")
    project.write(
        SETTINGS, 'exclude = ["src/vendor"]\n[rules]\nwrap = "warning"\n\n[review]\nrequire-note = ["db"]\n'
    ).commit()
    return project


def weakened(project):
    return [(one.path, one.what) for one in agent_notes.review(project.root, base="HEAD").weakened]


@pytest.mark.parametrize(
    ("change", "path", "said"),
    [
        (lambda it: it.write("src/a.py", ALLOWED), "src/a.py", "allow comment for `no-sleep`: the device"),
        (lambda it: it.replace("src/b.py", "sleep(1)", "sleep(99)"), "src/b.py", "allow comment"),
        (lambda it: it.replace(NO_SLEEP, "src/**", "src/a.py"), NO_SLEEP, "narrows the guard"),
        (lambda it: it.replace(NO_SLEEP, "src/**", "src/**/*.py"), NO_SLEEP, "narrows the guard"),
        (lambda it: it.replace(NO_SLEEP, "src/old/**", "src/**"), NO_SLEEP, "narrows the guard"),
        (lambda it: it.replace(NO_SLEEP, "'sleep'", "'sleep_ms'"), NO_SLEEP, "changes the guard"),
        (lambda it: it.replace(NO_SLEEP, "```guard", "```toml"), NO_SLEEP, "removes the guard"),
        (lambda it: it.replace(NO_SLEEP, "forbid", "forbids"), NO_SLEEP, "removes the guard"),
        (lambda it: it.an("delete", "no-sleep"), NO_SLEEP, "deletes a note, and so ends the guard"),
        (lambda it: it.an("supersede", "no-sleep", "--by", "later"), NO_SLEEP, "supersedes a note"),
        (
            lambda it: it.an("archive", "no-sleep"),
            NO_SLEEP.replace("implemented", "archived"),
            "out of force",
        ),
        (
            lambda it: it.git("mv", "src/b.py", "src/old/b.py"),
            "src/old/b.py",
            "out of the scope of the guard",
        ),
        (lambda it: it.write("src/a.py", "\0sleep(1)"), "src/a.py", "not UTF-8 text"),
        (lambda it: it.write("src/new.py", "sleep(1)".encode("utf-16")), "src/new.py", "not UTF-8 text"),
        (lambda it: it.replace(NO_SLEEP, "'sleep'", r"'a\|sleep'"), NO_SLEEP, "changes the guard"),
        (lambda it: it.git("mv", NO_SLEEP, "notes.txt"), NO_SLEEP, "deletes a note"),
        (lambda it: it.git("mv", "src/b.py", "src/vendor/b.py"), "src/vendor/b.py", "out of the scope"),
        (
            lambda it: it.write("src/a.py", "sleep(1)").an("adopt"),
            BASELINE,
            "1 more finding of `guard/forbidden`",
        ),
        (lambda it: it.replace(SETTINGS, "wrap", 'guard = "off"\nwrap'), SETTINGS, "turns `guard` off"),
        (
            lambda it: it.replace(SETTINGS, "wrap", '"guard/forbidden" = "warning"\nwrap'),
            SETTINGS,
            "a warning",
        ),
        (lambda it: it.replace(SETTINGS, '"warning"', '"off"'), SETTINGS, "turns `wrap` off"),
        (
            lambda it: it.replace(SETTINGS, "exclude = [", 'exclude = ["src", '),
            SETTINGS,
            "`src` to `exclude`",
        ),
        (lambda it: it.replace(SETTINGS, '"db"', ""), SETTINGS, "`db` out of `review.require-note`"),
    ],
)
def test_a_way_round_is_listed(strict, change, path, said):
    change(strict)
    [(found, what)] = weakened(strict)
    assert (found, said in what) == (path, True), what


@pytest.mark.parametrize(
    "change",
    [
        lambda it: it.write("src/b.py", f"x = 1\nif x:\n    {ALLOWED}"),
        lambda it: it.git("mv", "src/b.py", "src/c.py"),
        lambda it: it.git("mv", "src/a.py", "a.py"),
        lambda it: it.write("src/logo.png", b"\x89PNG\0"),
        lambda it: it.replace(NO_SLEEP, "'src/**'", "'**'"),
        lambda it: it.replace(NO_SLEEP, "'sleep'", "'sleep|pause'"),
        lambda it: it.replace(NO_SLEEP, "\nexcept = 'src/old/**'", ""),
        lambda it: it.an("move", "no-sleep", "events"),
        lambda it: it.an("reclassify", "no-sleep", "testing"),
        lambda it: it.replace(SETTINGS, '"warning"', '"error"'),
    ],
)
def test_what_is_as_strict_is_not(strict, change):
    change(strict)
    assert weakened(strict) == []


def test_a_comment_that_names_another_note_is_new(strict):
    strict.replace("src/b.py", "allow no-sleep", "allow later")
    assert weakened(strict) == [("src/b.py", "adds an allow comment for `later`: the device needs it")]
    strict.an("delete", "no-sleep")
    assert weakened(strict)[-1][0] == "src/b.py"


def test_a_frozen_breach_that_moves_with_its_file_is_not_new(strict):
    strict.write("src/a.py", "sleep(1)\n").an("adopt")
    strict.commit()
    strict.git("mv", "src/a.py", "src/y.py")
    assert weakened(strict) == []
    strict.git("reset", "-q", "--hard")
    strict.an("move", "src/a.py", "src/z.py")
    assert weakened(strict) == []


def test_weakenings_lead_and_their_note_is_listed_once(strict):
    strict.an("delete", "no-sleep")
    strict.write(
        f"{NOTES}/implemented/feature/2026-02-01-later.md", decision(text="It is keyed by all content.")
    )
    said = strict.an("review", "--base", "HEAD").stdout
    assert (said.split("\n")[0], said.count(NO_SLEEP)) == ("Guards and rules weakened", 1)
    assert [bool(note.undoes) for note in agent_notes.review(strict.root, base="HEAD").notes] == [True, False]
