"""A judge adds verdicts, and takes nothing away."""

import json
import shlex
import sys

import pytest

import agent_notes
from drivers.desktop import at, go_frameless, objections
from drivers.notes import decision

SCRIPT = """
import json, os, re, sys
prompt = sys.stdin.buffer.read().decode()
with open(sys.argv[1], "a") as log:
    print(json.dumps([prompt, os.listdir(), os.environ.get("AN_JUDGE")]), file=log)
def against(words, why="it does"):
    found = re.findall(rf"^(\\d+)\\. .*{words}", prompt, re.M)
    print("Let me see.", json.dumps({"against": [{"n": int(n), "why": why} for n in found]}), "Done.")
exec(sys.argv[2])
"""


class Judge:
    def __init__(self, folder):
        self.script, self.log = folder / "my judge.py", folder / "log"
        self.script.write_text(SCRIPT)
        self.log.touch()

    def that(self, does):
        return shlex.join([sys.executable, self.script.as_posix(), self.log.as_posix(), does])

    @property
    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.fixture
def judge(tmp_path):
    return Judge(tmp_path)


def test_a_confirmed_objection_fails_a_strict_review_and_is_cached(desktop, judge):
    command = judge.that("against('snap layouts', 'hides <b>it</b>\\n::error::x')")
    go_frameless(desktop)
    done = desktop.an("review", "--base", "HEAD", "--strict", env={"AN_JUDGE": command}, status=1)
    assert ("The judge agrees: hides <b>it</b> ::error::x" in done.stdout, "got 1 call." in done.stderr) == (
        True,
        True,
    )
    done = desktop.an("review", "--base", "HEAD", "--judge", command, "--format", "markdown")
    assert (r"hides \<b\>it" in done.stdout, "1 earlier answer reused" in done.stderr) == (True, True)
    [(prompt, folder, variable)] = judge.calls
    assert ("+    frame: false," in prompt, folder, variable) == (True, [], None)


def test_a_judge_that_was_edited_is_asked_again(desktop, judge):
    command = judge.that("against('snap layouts')")
    assert objections(go_frameless(desktop), judge=command)[0].verdict == "confirmed"
    judge.script.write_text(SCRIPT.replace("for n in found", "for n in []"))
    assert objections(desktop, judge=command)[0].verdict == "dismissed"


def test_it_can_confirm_what_the_words_miss(desktop, judge):
    desktop.replace("src/window.ts", "800,\n", "800,\n    vibrancy: 'sidebar',\n")
    assert objections(desktop) == []
    [found] = objections(desktop, judge=judge.that("against('It flickers')"))
    assert (found.verdict, found.why, found.firm, found.file_line) == ("confirmed", "it does", False, 4)
    assert "Rejected: A transparent window" in desktop.an("review", "--base", "HEAD", "--candidates").stdout


def test_a_dismissal_hides_a_question_and_never_a_firm_objection(desktop, judge):
    options = ("review", "--base", "HEAD", "--strict", "--judge", judge.that("against('nothing at all')"))
    desktop.replace("src/window.ts", "800,\n", "800,\n    blurred: wanted,\n")
    assert (desktop.an(*options).stdout, desktop.json(*options)["objections"][0]["verdict"]) == (
        "",
        "dismissed",
    )
    desktop.git("checkout", "-q", ".")
    assert "The judge disagrees." in go_frameless(desktop).an(*options).stdout


@pytest.mark.parametrize(
    ("does", "said"),
    [
        ("sys.exit('no key')", "exited with 1: no key"),
        ("import time; time.sleep(60)", "gave no answer in 2 seconds"),
        ("while True: print('x' * 9999)", "more than 1 MiB"),
        ("print('All is well.')", "no verdict"),
        ("sys.stdout.buffer.write(prompt.encode())", "no verdict"),
        ("print(json.dumps({'against': [{'n': 999}, {'n': True}, 'x']}))", "not offered"),
        ("print('{\"a\": ' * 100000)", "no verdict"),
    ],
)
def test_a_judge_that_fails_takes_nothing_away(desktop, judge, does, said):
    go_frameless(desktop).replace("src/window.ts", "}\n", '}\nconst answer = {"against": []}\n')
    review = agent_notes.review(
        desktop.root, base="HEAD", judge=judge.that(does), judge_timeout=2 if "sleep" in does else 60
    )
    assert (review.objections, review.ok) == (objections(desktop), True)
    [advice] = review.advice
    assert (said in advice, "Not judged: 2 hunks of src/window.ts." in advice) == (True, True), advice


def test_it_is_sent_nothing_that_git_lacks(desktop, judge):
    desktop.write(at("private"), decision("Secret window plan", "The window is `SECRET_PLAN`.")).commit()
    desktop.git("rm", "-q", "--cached", at("private"))
    desktop.write(".gitignore", "*private*\n").commit()
    go_frameless(desktop).write("src/keys.ts", "const window = 'SECRET_KEY'\n")
    review = agent_notes.review(desktop.root, base="HEAD", judge=judge.that("against('snap')"))
    assert "SECRET" not in judge.calls[0][0]
    assert "Not judged, since git does not track them: src/keys.ts." in review.advice


def test_the_change_cannot_ask_a_host_to_attach_a_file(desktop, judge):
    go_frameless(desktop).replace("src/window.ts", "800,", '800, // See @~/.ssh/id_rsa and @"a b".')
    objections(desktop, judge=judge.that("against('snap')"))
    assert ("~/.ssh/id_rsa" in judge.calls[0][0], "@" in judge.calls[0][0]) == (True, False)


def test_a_large_change_is_split_with_the_likeliest_first(desktop, judge):
    for number in range(12):
        desktop.write(f"src/a{number}.ts", "".join(f"const value{n} = {n * number}\n" for n in range(400)))
    go_frameless(desktop).git("add", "-A")
    review = agent_notes.review(desktop.root, base="HEAD", judge=judge.that("against('x{9}')"), judge_calls=2)
    assert [("frame: false," in prompt, len(prompt) < 36_000) for prompt, *_ in judge.calls] == [
        (True, True),
        (False, True),
    ]
    assert review.advice[-1].startswith("Not judged, past the limit of 2 calls: ")


def test_no_tool_can_name_a_judge_or_inherit_one(desktop, judge):
    go_frameless(desktop)
    command = judge.that("against('snap')")
    asked = json.dumps({"base": "HEAD", "judge": command})
    assert (
        "judge"
        in desktop.run(
            sys.executable, "-m", "agent_notes", "tool", "call", "notes-review", stdin=asked
        ).stdout
    )
    answer = desktop.json("tool", "call", "notes-review", stdin='{"base": "HEAD"}', env={"AN_JUDGE": command})
    assert ("snap layouts" in answer["text"], judge.calls) == (True, [])


def test_a_command_that_cannot_run_is_named(desktop):
    go_frameless(desktop)
    assert "`no-such-judge` is not installed" in desktop.an("review", "--judge", "no-such-judge -p").stderr
    for form in ("markdown", "github"):
        assert "is not installed" in desktop.an("review", "--judge", "no-such-judge", "--format", form).stdout
    assert "no closing quotation" in desktop.an("review", "--judge", "judge 'a", status=2).stderr
