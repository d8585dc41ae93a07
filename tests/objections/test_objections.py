"""Which changes hear a sentence, and how they answer it."""

import json
import shlex

import pytest

import agent_notes
from drivers.desktop import DECISIONS, TITLE_BAR, at, go_frameless, objections
from drivers.notes import SETTINGS, decision, note

ELECTRON = '"electron": "30.1.0"'
CI = ".github/workflows/ci.yml"
COMEBACKS = [
    (
        "src/window.ts",
        "800,",
        "800,\n    frame: false,",
        4,
        "title-bar",
        "adds `frame: false`",
        "snap layouts",
    ),
    ("src/upload.go", "= 3", "= 10", 3, "retries", "changes `maxRetries` from `3` to `10`", "is 3."),
    ("src/upload.go", "\tverifyChecksum(part)\n", "", 6, "retries", "removes `verifyChecksum`", "Each part"),
    (CI, "'1.22.4'", "'1.22.4'\n      check-latest: true", 5, "go", "adds `check-latest`", "never"),
    (CI, "'1.22.4'", "'stable'", 4, "go", "changes `go-version` from `1.22.4` to `stable`", "1.22.4"),
    (".gitignore", "pnpm-lock.yaml\n", "", 1, "lock", "removes `pnpm-lock.yaml`", "resolves anew"),
    ("package.json", ELECTRON, f'"moment": "2.0.0",\n    {ELECTRON}', 4, "moment", "adds `moment`", ""),
    ("src/update.cs", ', "--no-open"', "", 2, "browser", "removes `--no-open`", "启动时追加"),
    ("src/update.cs", "};", "};\n  Process.Start(url);", 3, "browser", "adds `Process.Start`", "禁止调用"),
    ("src/update.cs", "class", "using Squirrel;\nclass", 1, "browser", "adds `Squirrel`", "它会重启应用"),
]


@pytest.mark.parametrize(("path", "old", "new", "line", "slug", "reason", "words"), COMEBACKS)
def test_a_comeback_hears_its_sentence_and_the_guard_offered_stops_it(
    desktop, path, old, new, line, slug, reason, words
):
    first = objections(desktop.replace(path, old, new))[0]
    assert (first.file, first.file_line, first.slug, first.firm, first.reason) == (
        path,
        line,
        slug,
        True,
        reason,
    )
    quoted = desktop.read(first.path).split("\n")[first.line - 1 : first.end_line]
    assert words in first.sentence
    assert first.sentence in " ".join(line.strip() for line in quoted).replace("**", "")
    desktop.git("checkout", "-q", ".")
    desktop.an(*shlex.split(first.guard)[1:])
    assert [one.path for one in desktop.replace(path, old, new).errors(select=["guard"])] == [path]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("src/window.ts", "800", "1024"),
        ("src/window.ts", "800,", "800,\n    frame: true,"),
        ("src/window.ts", "800,", "800, // Never frame: false."),
        ("src/window.ts", "  return", "  console.log('not frame: false')\n  return"),
        ("package.json", "1.0.0", "1.1.0"),
        ("package.json", "30.1.0", "31.0.0"),
        ("package.json", ELECTRON, f'"dayjs": "1.0.0",\n    {ELECTRON}'),
        (".gitignore", "dist/", "dist/\n*.log"),
    ],
)
def test_a_harmless_change_to_the_same_place_hears_nothing(desktop, path, old, new):
    assert objections(desktop.replace(path, old, new)) == []


def test_a_rename_is_only_a_stale_mention(desktop):
    for path in ("src/upload.go", "src/checks.go"):
        desktop.replace(path, "verifyChecksum", "checkDigest")
    review = agent_notes.review(desktop.root, base="HEAD")
    assert (review.objections, [one.mention for one in review.stale]) == ([], ["verifyChecksum"])


def test_tests_documents_and_excluded_files_are_not_looked_at(desktop):
    desktop.write(SETTINGS, 'exclude = ["old"]\n').commit()
    for path in ("tests/window.ts", "src/window.spec.ts", "docs/window.md", "old/window.ts"):
        desktop.write(path, "new BrowserWindow({ frame: false })\n")
    assert desktop.an("review", "--base", "HEAD").stdout == ""


def test_a_version_bump_has_no_nearby_decision(desktop):
    assert desktop.replace("package.json", "1.0.0", "1.1.0").json("review", "--base", "HEAD")["related"] == []


def test_a_firm_one_is_found_in_a_large_change(desktop):
    for number in range(30):
        desktop.write(f"src/part{number}.ts", f"export const size{number} = compute({number})\n")
    desktop.replace(
        "src/window.ts", "800,\n", "800,\n" + "".join(f"    option{n}: {n},\n" for n in range(80))
    )
    assert [one.reason for one in objections(go_frameless(desktop))] == ["adds `frame: false`"]


@pytest.mark.parametrize(
    ("text", "alternatives", "sentence", "lines"),
    [
        (
            "Never\nset\n`frame: false`\nin\nany\none\nof\nthe\nwindows.",
            "",
            "Never set `frame: false` in any one of…",
            7,
        ),
        ("Leave it.", "**`frame: false`.**\n\n```js\nopen()\n```\n\nIt breaks.", "`frame: false`.", 1),
        ("Leave it.", "**`frame: false`.**\n\nIt breaks.", "`frame: false`. It breaks.", 3),
    ],
)
def test_a_quote_is_all_on_its_lines(desktop, text, alternatives, sentence, lines):
    sections = {"Decision": f"`src/window.ts` opens it. {text}", "Alternatives considered": alternatives}
    desktop.write(TITLE_BAR, note("Native title bar", "implemented", sections)).commit()
    first = objections(go_frameless(desktop))[0]
    assert (first.sentence, first.end_line - first.line + 1) == (sentence, lines)


def test_below_the_top_it_says_where_to_run_a_command(desktop):
    (desktop / "app").mkdir()
    desktop.git("mv", ".agents", "src", "app")
    desktop.commit()
    desktop.replace("app/src/window.ts", "800,", "800, frame: false,")
    said = desktop.an("review", "--root", "app", "--base", "HEAD").stdout
    assert ("title-bar` in `app/`, or comment" in said, "'**/*.ts'` in `app/`." in said) == (True, True)


def test_a_soft_one_only_asks(desktop):
    desktop.replace("src/window.ts", "800,\n", "800,\n    blurred: wanted,\n")
    [found] = objections(desktop)
    assert (found.firm, found.guard, found.file_line) == (False, None, 4)
    said = desktop.an("review", "--base", "HEAD", "--strict").stdout
    assert "Does `src/window.ts:4` bring back this? “Native title bar” rejected: A transparent window" in said


def test_a_file_in_any_form_hears_the_same(desktop):
    expected = objections(go_frameless(desktop))
    desktop.git("checkout", "-q", ".")
    desktop.write(TITLE_BAR, "\ufeff" + DECISIONS[TITLE_BAR].replace("\n", "\r\n")).commit()
    go_frameless(desktop).write(
        "src/window.ts", "\ufeff" + desktop.read("src/window.ts").replace("\n", "\r\n")
    )
    assert objections(desktop) == expected != []


def test_undoing_a_notes_commit_needs_no_shared_word(desktop):
    lines = ["queue.drain(pending)", "ledger.settle(queue)", "ledger.compact(limit)"]
    desktop.write("src/exit.py", "import sys\n").commit()
    desktop.write("src/exit.py", "\n".join(["import sys", *lines, ""]))
    commit = desktop.write(
        at("shutdown"), decision("Finish first", "Work is completed before we stop.")
    ).commit()
    desktop.an("reclassify", "shutdown", "testing")
    desktop.commit()
    assert objections(desktop.write("src/exit.py", desktop.read("src/exit.py").replace("(", "(self."))) == []
    [found] = objections(desktop.write("src/exit.py", "import sys\n"))
    assert (found.firm, found.sentence) == (True, "Work is completed before we stop.")
    assert found.reason == f"removes 3 of the 3 lines that came with the note, in commit {commit[:10]}"


@pytest.mark.parametrize(
    ("answer", "is_answered"),
    [
        (lambda it: it.replace(TITLE_BAR, "keeps", "no longer keeps"), True),
        (lambda it: it.an("new", "Own title bar", "--supersedes", "title-bar"), True),
        (lambda it: it.replace("src/window.ts", "false,", "false, // an: allow title-bar for kiosks"), True),
        (lambda it: it.replace("src/window.ts", "false,", "false, // an: allow title-bar"), False),
        (lambda it: it.replace("src/window.ts", "false,", "false, // an: allow retries for kiosks"), False),
        (lambda it: it.replace("src/upload.go", "= 3", "= 3 // an: allow title-bar for kiosks"), False),
        (lambda it: it.replace(TITLE_BAR, "are slow", "are too slow"), False),
        (lambda it: it.an("reclassify", "title-bar", "testing"), False),
        (lambda it: it.an("guard", "add", "title-bar", "--forbid", "vibrancy"), False),
    ],
)
def test_an_answered_objection_goes_away(desktop, answer, is_answered):
    answer(go_frameless(desktop))
    assert [one.slug for one in objections(desktop)] == ([] if is_answered else ["title-bar"])


def test_a_comment_answers_for_its_own_file_alone(desktop):
    go_frameless(desktop).write(
        "src/kiosk.ts", "new BrowserWindow({ frame: false }) // an: allow title-bar kiosk\n"
    )
    assert [one.file for one in objections(desktop)] == ["src/window.ts"]


def test_each_changed_value_is_an_objection_of_its_own(desktop):
    limits = "MAX_RETRIES = 3\nUSE_TLS = True\n"
    desktop.write("src/limits.py", limits).commit()
    desktop.write(
        at("limits"), decision("Fixed limits", "`MAX_RETRIES` is 3, and `USE_TLS` is true.")
    ).commit()
    desktop.write("src/limits.py", limits.replace("3", "9").replace("True", "False"))
    assert [one.file_line for one in objections(desktop) if one.slug == "limits"] == [1, 2]


def test_a_guard_that_is_broken_is_named_and_not_offered(desktop):
    desktop.an("guard", "add", "title-bar", "--forbid", "frame: false")
    desktop.commit()
    review = agent_notes.review(go_frameless(desktop).root, base="HEAD")
    assert [one.guard for one in review.objections] == [None]
    assert review.advice == ["The changed files break a guard in 1 place, which `an verify` lists."]


def test_code_below_a_long_string_is_code(desktop):
    desktop.write("src/window.py", 'TEXT = """\nWords.\n"""\nwindow = BrowserWindow(frame=False)\n')
    assert [(one.file, one.file_line) for one in objections(desktop)] == [("src/window.py", 4)]


def test_json_is_answered_from_another_file(desktop):
    desktop.replace("package.json", ELECTRON, f'"moment": "2.0.0",\n    {ELECTRON}')
    assert "It was rejected: it is large" in desktop.an("review", "--base", "HEAD").stdout
    assert objections(desktop.write("src/dates.ts", "// an: allow moment only it has zones\n")) == []


def test_a_new_note_supersedes_in_one_change(desktop):
    done = agent_notes.new(desktop.root, "Own title bar", lifecycle="implemented", supersedes="title-bar")
    [created] = done.created
    assert ("/implemented/feature/" in created, done.changed) == (True, [TITLE_BAR])
    assert agent_notes.show(desktop.root, TITLE_BAR).superseded_by == created
    assert "links/one-sided" not in desktop.rules()


def test_at_most_three_are_shown_and_none_fails_a_build(desktop):
    for path, old, new, *_ in COMEBACKS[:2] + COMEBACKS[3:4] + COMEBACKS[6:7]:
        desktop.replace(path, old, new)
    said = desktop.an("review", "--base", "HEAD", "--strict").stdout
    assert (said.count("    In `"), "and 1 more" in said, len(objections(desktop))) == (3, True, 4)


def test_services_put_it_on_the_changed_line(desktop):
    go_frameless(desktop)
    [command] = desktop.an("review", "--base", "HEAD", "--format", "github").stdout.splitlines()
    assert command.startswith("::warning file=src/window.ts,line=4,title=Objections::`src/window.ts:4` adds")
    [entry] = json.loads(desktop.an("review", "--base", "HEAD", "--format", "gitlab").stdout)
    assert entry["location"] == {"path": "src/window.ts", "lines": {"begin": 4, "end": 4}}
    assert (
        "- `src/window.ts:4` adds `frame: false`. “Native title bar” rejected that: "
        "*A frameless window (`frame: false`). Custom caption buttons break snap layouts.*<br>"
    ) in desktop.an("review", "--base", "HEAD", "--format", "markdown").stdout


@pytest.mark.parametrize(
    "change",
    [
        lambda it: it.an("ci-setup", "--ci", "github"),
        lambda it: it.an("ci-setup", "--ci", "gitlab", "--confirm"),
        lambda it: it.an("setup", "claude", "codex", "cursor"),
        lambda it: it.write("log.py", "import logging\nlog = logging.getLogger()\n"),
        lambda it: it.write("git.py", "def commit(message):\n    return send(message)\n"),
    ],
)
def test_everyday_words_are_no_evidence_in_a_new_project(empty, change):
    empty.git("init", "-q", "-b", "main")
    empty.an("init")
    empty.write("a.py", "x = 1\n").commit()
    change(empty)
    assert objections(empty) == []
