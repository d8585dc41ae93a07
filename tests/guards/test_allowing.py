"""The allow comment that an editor adds is a comment in the file's own language, and allows the line."""

import pytest

from agent_notes import Refused
from agent_notes.guards import allowing
from agent_notes.markdown import text
from drivers.guards import NO_SLEEP, breaches, guarded

SAID = "an: allow no-sleep it polls"


def allowed(path, code, reason="it polls"):
    line = code[: code.index("sleep(")].count("\n")
    return text.apply(
        code.encode(), [allowing.build_comment_edit(path, code, line, "no-sleep", reason)]
    ).decode()


@pytest.mark.parametrize(
    ("path", "after"),
    [
        ("a.py", f"if a:\n    ‹# {SAID}\n    ›sleep(1)\n"),
        ("a.py", f"x = 1 + \\\n    sleep(1)‹  # {SAID}›\n"),
        ("a.go", f"‹// {SAID}\n›sleep(1)\n"),
        ("go.mod", f"‹// {SAID}\n›sleep(1)\n"),
        ("a.c", f"‹// {SAID}\n›sleep(1);\n"),
        ("a.css", f"‹/* {SAID} */\n›a {{ b: sleep(1) }}\n"),
        ("a.lua", f"‹-- {SAID}\n›sleep(1)\n"),
        ("a.sql", f"‹-- {SAID}\n›SELECT sleep(1);\n"),
        ("a.erl", f"‹% {SAID}\n›sleep(1).\n"),
        ("a.ml", f"‹(* {SAID} *)\n›sleep(1)\n"),
        ("a.html", f"‹<!-- {SAID} -->\n›<p>sleep(1)</p>\n"),
        ("a.html", f"<script>\n‹// {SAID}\n›sleep(1)\n</script>\n"),
        ("a.md", f"‹<!-- {SAID} -->\n›Call sleep(1).\n"),
        ("a.tsx", f"const a = (\n  <div>\n    ‹{{/* {SAID} */}}\n    ›<B c={{sleep(1)}} />\n  </div>\n);\n"),
        ("a.yml", f"run: |\n  ‹# {SAID}\n  ›sleep(1)\n"),
        ("a.tsx", f"const a = (\n  <p>\n    Text\n    ‹{{/* {SAID} */}}\n    ›{{sleep(1)}}\n  </p>\n);\n"),
        ("a.tsx", f"interface A {{\n  b: Array<string>\n  ‹// {SAID}\n  ›sleep(n: number): void\n}}\n"),
        ("a.tsx", f"class A extends B<C>\n  ‹// {SAID}\n  ›{{ c = sleep(1) }}\n"),
        ("a.ts", f"‹// {SAID}\n›// @ts-expect-error\nsleep(1)\n"),
        ("script", f"#!/bin/sh\n‹# {SAID}\n›sleep(1)\n"),
    ],
)
def test_it_is_written_in_the_files_language(project, path, after):
    before = after.partition("‹")[0] + after.partition("›")[2]
    after = after.replace("‹", "").replace("›", "")
    assert breaches(project.write(NO_SLEEP, guarded()).write(path, before))
    assert allowed(path, before) == after
    assert breaches(project.write(path, after)) == []


@pytest.mark.parametrize(
    ("path", "code", "reason", "why"),
    [
        ("a.json", '["sleep(1)"]', "it polls", "no comment"),
        ("a.py", 'x = f("""\nsleep(1)\n""")\n', "it polls", "no comment"),
        ("a.yml", "greeting: |\n  sleep(1)\n", "it polls", "no comment"),
        ("a.css", "sleep(1)", "a */ b", "end the comment"),
        ("a.py", "sleep(1)", " ", "needs a reason"),
    ],
)
def test_it_is_refused_where_it_would_change_the_code(path, code, reason, why):
    with pytest.raises(Refused, match=why):
        allowed(path, code, reason)
