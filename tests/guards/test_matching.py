"""What a guard matches, and where."""

import os
import subprocess
import sys
import time

import pytest

import agent_notes
from drivers.guards import BAN, NO_SLEEP, REASON, block, breaches, guarded
from drivers.notes import SETTINGS, decision, translation_of
from drivers.project import posix_only


@pytest.fixture
def strict(project):
    project.write(NO_SLEEP, guarded()).write("src/a.py", "x = 1\n").commit()
    return project


def test_a_breach_gives_its_place_the_reason_and_the_note(strict):
    [found] = strict.write("src/a.py", "x = 1\nawait sleep(1)\n").errors()
    assert (found.path, found.line, found.column, found.end_column) == ("src/a.py", 2, 7, 13)
    assert found.message == f"“Wait on events” forbids `sleep\\(`: {REASON} (see {NO_SLEEP}:13)"
    assert "guard/forbidden" in strict.an("verify", "src/a.py", status=1).stdout
    strict.write("src/a.py", "x = 2\n").an("verify", "src/a.py")


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("a.py", '"""We sleep(1).\nsleep(2)"""\nx = 1  # sleep(3)\ny = "# sleep(4)"\n', [4]),
        (
            "a.ts",
            "/* sleep(1)\n sleep(2) */ sleep(3)\nconst url = 'http://a'; sleep(4)\n// sleep(5)\n",
            [2, 3],
        ),
        ("a.c", "#include <sleep(.h>\n#define WAIT sleep(1)\n// sleep(2)\n", [1, 2]),
        ("a.rs", "/// sleep(1)\n#[sleep(2)]\nfn a() {} // sleep(3)\n", [2]),
        ("a.sql", "-- sleep(1)\nSELECT sleep(2);\n", [2]),
        ("a.html", "<!-- sleep(1) -->\n<script>\n// sleep(2)\nsleep(3)\n</script>\n", [4]),
        (".github/ci.yml", "# sleep(1)\nrun: sleep(2)\n", [2]),
        ("requirements.txt", "# sleep(1)\nsleep(2)\n", [2]),
        ("docs/a.md", "# sleep(1)\n\n<!-- sleep(2) -->\n", [1]),
        ("a.unknown", "// sleep(1)\nsleep(2) # sleep(3)\n", [2]),
        ("crlf.py", "\ufeff# sleep(1)\r\n\r\nsleep(2)\r\n", [3]),
        ("long.py", "x = 1\n" * 500 + "# sleep(1)\n" + "sleep(2)", [502]),
        ("sql.py", 'run(\n    """sleep(1)""",\n)\nx = 1\n"""sleep(2)"""\n', [2]),
        ("a.ex", '@moduledoc """\nsleep(1) #{a}\n"""\n@doc "sleep(2)"\n@wait "sleep(3)"\n', [5]),
        ("a.jl", '"""\nsleep(1)\n"""\nx = """\nsleep(2)\n"""\nsleep(3)\n"""\nsleep(4)\n"""\nf()\n', [5, 7]),
        ("a.graphql", '"""\nsleep(1)\n"""\ntype A { sleep(b: Int): Int }\n', [4]),
        ("a.clj", '(defn a\n  "sleep(1)"\n  [x] "sleep(2)")\n', [3]),
        ("a.el", '(defun a ()\n  "sleep(1)"\n  (b))\n(defun c ()\n  "sleep(2)")\n', [5]),
        ("a.tsx", "const a = <p>See https://a.b {sleep(1)}</p>\n", [1]),
        ("a.pl", "# sleep(1)\nsleep(2);\n", [2]),
        ("Dockerfile", "RUN a \\\n  # sleep(1)\n  && sleep(2)\n", [3]),
        ("a.yml", "run: |\n  # sleep(1)\n  sleep(2)\n  sleep(3) # an: allow no-sleep，设备需要\n", [3]),
        ("binary.dat", "\0sleep(1)", []),
        ("pkg/.agents/notes/implemented/feature/2026-01-01-a.md", "sleep(1)\n", []),
    ],
)
def test_only_code_counts(strict, path, text, lines):
    assert breaches(strict.write(path, text)) == [f"{path}:{line}" for line in lines]


@pytest.mark.parametrize(
    ("expression", "text", "lines"),
    [
        (r"\Aimport", "x\nimport a\n", [2]),
        (r"a(?!\s*b)", "a\nb\n", [1]),
        (r"[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32}|x{20}", "x" * 20, [1]),
        (r"\\n", "a = '\\n'\n", [1]),
        (r"a\s+b", "a\nb\n", []),
        (r"import .*redis", "import os  # not redis\n", []),
        (r"(?i)缓存|REDIS", "缓存 = 1\nRedis\n", [1, 2]),
    ],
)
def test_an_expression_sees_one_line(project, expression, text, lines):
    project.write(NO_SLEEP, guarded(f"forbid = '{expression}'\nin = '*.py'")).write("a.py", text)
    assert breaches(project) == [f"a.py:{line}" for line in lines]


def test_require_and_forbid_path(project):
    blocks = block("forbid-path = ['**/*.pickle']\nexcept = 'tests/**'")
    project.write(NO_SLEEP, guarded("require = 'WAL'\nin = 'db/*.py'") + f"\nNo pickles.\n\n{blocks}\n")
    project.write("db/a.py", "mode = 'WAL'\n").write("db/b.py", "x = 1\n# WAL\n")
    project.write(".hidden/a.pickle", b"\x80\0").write("tests/a.pickle", b"\x80\0")
    assert [(one.path, one.line, one.rule) for one in project.errors()] == [
        (".hidden/a.pickle", 1, "guard/forbidden"),
        ("db/b.py", 1, "guard/required"),
    ]
    project.write("db/b.py", "x = 1\n# an: allow no-sleep it only reads\n")
    assert breaches(project) == [".hidden/a.pickle:1"]


def test_the_scope_is_what_a_commit_would_hold(strict):
    strict.write(".gitignore", "build/\n").write(SETTINGS, 'exclude = ["vendor"]\n')
    for path in ("build/a.py", "vendor/a.py", "new.py"):
        strict.write(path, "sleep(1)\n")
    assert (breaches(strict), breaches(strict, tracked=True)) == (["new.py:1"], [])


@posix_only
def test_a_symlink_is_not_followed(strict, tmp_path):
    (tmp_path / "secret.py").write_text("sleep(1)\n")
    (strict / "link.py").symlink_to(tmp_path / "secret.py")
    assert breaches(strict) == []
    strict.commit()
    assert breaches(strict) == []


def test_a_sparse_checkout_gets_the_same_verdict(strict):
    strict.write("far/a.py", "sleep(1)\n").commit()
    strict.git("sparse-checkout", "set", ".agents", "src")
    assert not (strict / "far").exists()
    assert breaches(strict) == ["far/a.py:1"]


def test_the_cache_follows_each_edit_of_a_file_or_a_guard(strict):
    steps = [
        (lambda: strict.write("src/a.py", "sleep(1)\n"), ["src/a.py:1"]),
        (strict.commit, ["src/a.py:1"]),
        (lambda: strict.write("src/a.py", "pause(1)\n"), []),
        (lambda: strict.write(NO_SLEEP, guarded(BAN.replace("sleep", "pause"))), ["src/a.py:1"]),
        (lambda: strict.git("mv", "src/a.py", "src/b.py"), ["src/b.py:1"]),
        (lambda: (strict / "src/b.py").unlink(), []),
        (lambda: strict.git("reset", "-q", "--hard"), ["src/a.py:1"]),
    ]
    for step, expected in steps:
        step()
        assert breaches(strict) == breaches(strict, cache=False) == expected


def test_an_edit_that_keeps_a_files_size_and_time_is_seen(strict, monkeypatch):
    monkeypatch.setattr("agent_notes.files.disk._SETTLED_NS", 0)
    status = (strict.write("src/a.py", "pause(1)\n") / "src/a.py").stat()
    assert breaches(strict) == []
    time.sleep(0.05)
    os.utime(strict.write("src/a.py", "sleep(1)\n") / "src/a.py", ns=(status.st_atime_ns, status.st_mtime_ns))
    strict.git("update-index", "--assume-unchanged", "src/a.py")
    assert breaches(strict) == ["src/a.py:1"]


@pytest.mark.parametrize(
    ("text", "is_allowed", "warning"),
    [
        ("sleep(1)  # an: allow no-sleep the device needs it", True, None),
        ("# an: allow 2026-01-01-no-sleep.md: 设备需要\n# More words.\nsleep(1)", True, None),
        ("sleep(1)  # an:\xa0allow\xa0no-sleep\u3000设备需要", True, None),
        ("sleep(1)  # an: allow no-sleep", False, "gives no reason"),
        ("sleep(1)  # an: allow no-sleep REASON", False, "gives no reason"),
        ("sleep(1)  # an: allow no-slep it must", False, "did you mean `no-sleep`?"),
        ("sleep(1)  # an: allow sleep it must", False, "names no note"),
        ("x = 1  # an: allow no-sleep it must\nsleep(1)", False, "allows nothing, since"),
        ("sleep('an: allow no-sleep it must')", False, None),
        ('"""an: allow no-sleep it must"""\nsleep(1)', False, None),
    ],
)
def test_an_allow_comment_needs_the_note_and_a_reason(strict, text, is_allowed, warning):
    strict.write("src/a.py", text)
    assert (breaches(strict) == []) is is_allowed
    warnings = [one.message for one in strict.violations(select=["guard/unused"])]
    assert [warning in message for message in warnings] == ([True] if warning else [])


def test_the_end_of_a_comment_is_no_reason(strict):
    strict.write("a.c", "/* an: allow no-sleep */ sleep(1);\n/* an: allow no-sleep it must */\nsleep(2);\n")
    assert breaches(strict) == ["a.c:1"]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("forbid = “x”", "not valid TOML"),
        ("forbids = 'x'\nin = '**'", "did you mean `forbid`?"),
        ("forbid = 'x'\nrequire = 'y'\nin = '**'", "exactly one of"),
        ("", "exactly one of"),
        ("forbid = 'x'", "needs `in`"),
        ("forbid = ['x']\nin = '**'", "one regular expression"),
        ('forbid = "\\bx"\nin = "**"', "backspace"),
        ("forbid = 'sleep('\nin = '**'", "not a regular expression"),
        ("forbid = '((a{999}){999}){999}'\nin = '**'", "too large"),
        ("forbid = 'a(?R)'\nin = '**'", "recursive"),
        ("forbid = 'a\\nb'\nin = '**'", "line break"),
        ("forbid = 'a|'\nin = '**'", "matches every line"),
        ("forbid = 'x'\nin = '../**'", "from the project's root"),
        ("forbid = 'x'\nin = 3", "glob in quotes"),
        ("require = 'x'\nin = 'gone.py'", "there is no file"),
    ],
)
def test_a_bad_block_is_an_error_in_its_note(project, toml, cause):
    [found] = project.write(NO_SLEEP, guarded(toml)).errors()
    assert (found.path, found.line, found.rule, cause in found.message) == (
        NO_SLEEP,
        13,
        "guard/invalid",
        True,
    )


def test_an_endless_expression_is_stopped(project):
    project.write(NO_SLEEP, guarded("forbid = '(x|xx)+(?!x)[yz]'\nin = '*.py'")).write(
        "a.py", "x" * 200 + " y"
    )
    [found] = project.errors()
    assert (found.path, "backtracks without end on a.py" in found.message) == (NO_SLEEP, True)


@pytest.mark.parametrize(
    ("text", "is_guard"),
    [
        (f"- Waits are events.\n- {REASON}\n  " + block(BAN).replace("\n", "\n  "), True),
        (f"{REASON}\n\n~~~ Guard title=x\n{BAN}\n~~~", True),
        (f"{REASON}\n\n1. \n\n{block(BAN)}", True),
        (f"> {REASON}\n>\n> " + block(BAN).replace("\n", "\n> "), True),
        (f"An example:\n\n````markdown\n{block(BAN)}\n````", False),
        ("An example:\n\n    " + block(BAN).replace("\n", "\n    "), False),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_block_counts_wherever_it_is_a_fence(project, text, is_guard, ending):
    project.write(NO_SLEEP, decision("Wait on events", text).replace("\n", ending)).write(
        "a.py", "sleep(1)\n"
    )
    assert [one.reason for one in agent_notes.list_guards(project.root)] == ([REASON] if is_guard else [])


def test_a_block_that_is_never_read_is_pointed_out(project):
    def warnings():
        return [(one.path, one.line, one.message) for one in project.violations(select=["guard"])]

    project.write(NO_SLEEP, guarded().replace("```guard", "```guards")).write("a.py", "x = 1\n")
    assert warnings() == [(NO_SLEEP, 13, "this block guards nothing; write `guard` here")]
    project.write(NO_SLEEP, decision()).write(translation_of(NO_SLEEP), guarded())
    [(path, line, message)] = warnings()
    assert (path, line, "put it in 2026-01-01-no-sleep.md" in message) == (translation_of(NO_SLEEP), 13, True)
    project.write(NO_SLEEP, guarded())
    assert warnings() == []


def test_a_project_without_a_guard_loads_nothing_for_them(project, without_coverage):
    project.write(NO_SLEEP, decision()).write("a.py", "# an: allow nothing\n").commit()
    script = "import agent_notes, sys; assert agent_notes.verify('.').violations == []; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=project.root, text=True).split()
    assert {"regex", "pygments", "tomllib"}.isdisjoint(loaded)
