"""`an verify` in the forms that CI services read."""

import json
import os

import pytest

import agent_notes
from agent_notes import Report, Violation
from agent_notes.cli import reports
from drivers.project import Project

BROKEN = "[a](gone.md)\n"


def printed(project, form, *arguments):
    return project.an("verify", "--format", form, *arguments, status=1).stdout


def test_an_annotation_names_its_place_for_the_log(project):
    [line] = printed(project.write("docs/a.md", f"# A\n\n{BROKEN}"), "github").splitlines()
    assert line.split("::")[2].startswith("docs/a.md:3:5: links/missing-file `gone.md` does not exist")


def test_paths_start_at_the_top_and_two_projects_share_no_identity(empty):
    folders = "one", "libs/two"
    for folder in folders:
        Project(empty / folder).lay_out("").write("README.md", BROKEN)
    empty.commit()
    identities = []
    for folder in folders:
        path = f"{folder}/README.md"
        github, gitlab, sarif = (printed(empty, it, "--root", folder) for it in ("github", "gitlab", "sarif"))
        [quality], [run] = json.loads(gitlab), json.loads(sarif)["runs"]
        [result] = run["results"]
        assert github.startswith(f"::error file={path},") and f"::{path}:1:" in github
        assert quality["location"]["path"] == path
        assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == path
        line_hash = result["partialFingerprints"]["primaryLocationLineHash"]
        identities += [quality["fingerprint"], line_hash, run["automationDetails"]["id"]]
    assert len(set(identities)) == 6


@pytest.mark.skipif(os.name != "posix", reason="needs control characters in file names")
@pytest.mark.parametrize("form", ["github", "gitlab", "sarif"])
def test_no_control_character_passes_through(empty, form):
    odd = "\x1b[31m\x7f\x9b\u202e\t\n::error::"
    Project(empty / odd).lay_out("").write(f"docs/{odd}.md", "[a](<\x1b[31m\x9b.md>)\n")
    empty.commit()
    text = printed(empty, form, "--root", odd)
    if form != "github":
        text = json.dumps(json.loads(text), ensure_ascii=False).replace("\\\\", "") + "\n"
        assert "\\u001b" not in text
    assert "31m" in text and text.endswith("\n") and text[:-1].isprintable()


def test_sarif_fingerprints_differ_and_outlive_a_line_shift(project):
    def fingerprints(text):
        [run] = json.loads(printed(project.write("README.md", text), "sarif"))["runs"]
        return [it["partialFingerprints"] for it in run["results"]]

    first, second = fingerprints(f"{BROKEN}\n{BROKEN}")
    assert fingerprints(f"# Title\n\n{BROKEN}\n{BROKEN}") == [first, second]
    assert [key for key in first if first[key] != second[key]] == ["agentNotes/v1", "primaryLocationLineHash"]


def test_sarif_describes_every_rule_within_githubs_limit():
    found = [Violation("a.md", 1, 1, 1, 2, it.id, "error", "x", False) for it in agent_notes.explain()]
    rules = reports.sarif(Report(1, found))["runs"][0]["tool"]["driver"]["rules"]
    assert len(rules) == len(found)
    for rule in rules:
        assert rule["fullDescription"]["text"].startswith(rule["shortDescription"]["text"])
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
