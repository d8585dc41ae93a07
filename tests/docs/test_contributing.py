"""The pages for contributors name what is there, and their examples run."""

import re
import subprocess

import pytest

import agent_notes
from agent_notes.check.runner import open_project
from agent_notes.edits.draft import Draft
from agent_notes.formats.notes import header
from agent_notes.lint.rules import FileRules
from agent_notes.markdown.text import Edit
from drivers.notes import IMPLEMENTED, decision
from drivers.project import REPO

ARCHITECTURE = (REPO / "docs/architecture.md").read_text(encoding="utf-8")
CONTRIBUTING = (REPO / "CONTRIBUTING.md").read_text(encoding="utf-8")
RULE, HEADING = re.findall(r"^```text\n(.*?)^```$", ARCHITECTURE, re.MULTILINE | re.DOTALL)
FILES = [it.as_posix() for it in REPO.glob("[!.]*/**/*.py*")]


def test_every_module_that_is_named_exists():
    named = re.findall(r"`(?:python )?([\w/]+\.pyi?)`", ARCHITECTURE + CONTRIBUTING)
    assert named and [it for it in named if not any(file.endswith(f"/{it}") for file in FILES)] == []


@pytest.mark.skipif(not (REPO / ".git").exists(), reason="needs a clone")
def test_the_map_has_all_of_the_top_level():
    tracked = subprocess.check_output(["git", "ls-files"], cwd=REPO, text=True)
    top = set(re.findall(r"^[^/\n]+/?", tracked, re.MULTILINE))
    usual = {".gitattributes", ".gitignore", "CONTRIBUTING.md", "LICENSE"}
    assert {it for it in top if f"`{it}`" not in CONTRIBUTING} == usual


def test_the_example_rule_runs(project):
    rules = FileRules(header.RULES.subject)
    exec(RULE, vars(header) | {"RULES": rules})
    [rule] = rules
    for title, lines in (("Short", []), ("Long " * 21, [0])):
        note = rules.subject(open_project(project.write(IMPLEMENTED, decision(title)).root), IMPLEMENTED)
        assert [it.span.line for it in rule.check(note)] == lines


def test_the_example_of_a_reworded_heading_repairs_its_links(project):
    project.write("docs/a.md", "# A\n\n## Old [words](https://example.com)\n")
    project.write("docs/b.md", "[a](a.md#old-words)\n")
    draft = Draft(open_project(project.root))
    heading = draft.require_document("docs/a.md").facts.headings[1]
    exec(HEADING, {"draft": draft, "path": "docs/a.md", "heading": heading, "Edit": Edit})
    assert [it.after for it in draft.finish("Reword").files] == [
        b"# A\n\n## New words\n",
        b"[a](a.md#new-words)\n",
    ]
    assert agent_notes.verify(project.root).ok
