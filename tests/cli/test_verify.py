import json
import os
import re
import subprocess
import sys

import pytest

import agent_notes
from drivers.notes import PROPOSED, SETTINGS, proposal
from drivers.project import AN


@pytest.fixture
def faulty(project):
    project.write("docs/a, b.md", "😀 [a](100%25.md)\n").write("README.md", "One\ntwo.\n")
    return project.write(SETTINGS, 'rules.wrap = "warning"\n')


def test_text(faulty):
    done = faulty.an("verify", status=1)
    assert done.stdout.splitlines() == [
        "README.md:1:1: wrap/paragraph warning: this paragraph is wrapped over 2 lines; join them into one",
        "docs/a, b.md:1:7: links/missing-file `100%25.md` does not exist; "
        "correct the path or remove the link",
    ]
    assert done.stderr.startswith("Checked 2 files: 1 error and 1 warning.\n")


def test_json(faulty):
    report = faulty.json("verify", "--select", "links", status=1)
    [found] = report["violations"]
    assert report["files"] == 2
    assert found | {"message": ""} == {
        "path": "docs/a, b.md",
        "line": 1,
        "column": 7,
        "end_line": 1,
        "end_column": 16,
        "rule": "links/missing-file",
        "severity": "error",
        "message": "",
        "fixable": False,
    }


def test_github_annotations_escape_the_users_text(faulty):
    warning, error = faulty.an("verify", "--format", "github", status=1).stdout.splitlines()
    assert warning.startswith("::warning file=README.md,line=1,")
    assert error.startswith("::error file=docs/a%2C b.md,line=1,endLine=1,col=7,endColumn=16,")
    assert " `100%2525.md`" in error


def test_gitlab_fingerprints_differ_and_outlive_a_line_shift(faulty):
    def fingerprints():
        return [
            it["fingerprint"] for it in json.loads(faulty.an("verify", "--format=gitlab", status=1).stdout)
        ]

    faulty.write("docs/a, b.md", "[a](gone.md) [a](gone.md)\n")
    before = fingerprints()
    faulty.replace("docs/a, b.md", "[a]", "# Title\n\n[a]")
    assert (fingerprints(), len(set(before))) == (before, 3)


def test_sarif_describes_the_rules_that_it_uses(faulty):
    [run] = json.loads(faulty.an("verify", "--format", "sarif", status=1).stdout)["runs"]
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    assert [rules[it["ruleIndex"]]["id"] for it in results] == ["wrap/paragraph", "links/missing-file"]
    assert results[1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "docs/a%2C%20b.md"


def test_paths_are_given_from_the_working_directory_and_shown_from_the_root(faulty):
    faulty.commit()
    report = faulty.json("verify", "a, b.md", cwd="docs", status=1)
    assert (report["files"], report["violations"][0]["path"]) == (1, "docs/a, b.md")
    assert "Checked 1 file: 1 warning" in faulty.an("verify", "../README.md", cwd="docs").stderr


def test_a_long_list_is_summed_up(project):
    project.write("README.md", "[a](gone.md)\n\n" * 12)
    assert re.search(r"12  links/missing-file", project.an("verify", status=1).stderr)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["verify", "--select", "link"], "did you mean `links`"),
        (["verify", "--base", "no-such-ref"], "no-such-ref"),
        (["verify", "gone.md"], "does not exist"),
        (["verify", ".."], "outside the project"),
        (["verify", "--root", "docs"], "nothing to check"),
        (["verify", "--root", "gone"], "not a folder"),
        (["explain", "paragraph"], "wrap/paragraph"),
        (["promot"], "did you mean `promote`"),
    ],
)
def test_what_cannot_run_exits_with_2(faulty, arguments, says):
    done = faulty.an(*arguments, status=2)
    assert (done.stdout, says in done.stderr) == ("", True)


def test_a_dry_run_prints_a_patch_that_git_applies(project):
    project.write(PROPOSED, proposal()).write("README.md", f"[a]({PROPOSED})").commit()
    before, patch = project.files(), project.an("promote", "cache", "--dry-run").stdout
    assert project.files() == before
    assert project.run("git", "apply", stdin=patch).returncode == 0
    patched = project.files()
    project.git("stash", "--include-untracked")
    outcome = project.json("promote", "cache")
    assert project.files() == patched
    assert (outcome["changed"], outcome["moved"][0]["from"]) == (["README.md"], PROPOSED)
    assert project.an("promote", "cache", status=1).stderr.startswith("refused: ")


def test_verify_writes_nothing_and_trusts_no_timestamp(project):
    project.write("README.md", "[a](README.md)\n")
    assert project.rules() == []
    times = (project / "README.md").stat()
    os.utime(project.write("README.md", "[a](READMA.md)\n") / "README.md", ns=(0, times.st_mtime_ns))
    assert (project.rules(), list(project.files())) == (["links/missing-file"], ["README.md"])


def test_a_cache_that_is_corrupt_or_cannot_be_written_is_a_miss(faulty, tmp_path):
    def verdict(cache):
        return faulty.an("verify", status=1, env={"XDG_CACHE_HOME": str(cache)}).stdout

    expected = verdict(tmp_path / "cache")
    [file] = (tmp_path / "cache").rglob("*.facts")
    file.write_bytes(file.read_bytes()[:-5])
    assert verdict(tmp_path / "cache") == verdict(file / "below-a-file") == expected


def test_without_git_without_a_commit_in_a_worktree_and_in_a_shallow_clone(faulty, tmp_path):
    def verdict(root, **options):
        return faulty.an("verify", "--root", root, status=1, **options).stdout

    expected = verdict(faulty.root, env={"PATH": ""})
    faulty.git("init")
    assert verdict(faulty.root) == expected
    first = faulty.write(".agents/notes/README.md", "").commit()
    faulty.commit()
    faulty.git("worktree", "add", tmp_path / "tree")
    faulty.git("clone", "--depth=1", faulty.root.as_uri(), tmp_path / "shallow")
    assert verdict(tmp_path / "tree") == verdict(tmp_path / "shallow") == expected
    assert "shallow" in faulty.an("verify", "--root", tmp_path / "shallow", "--base", first, status=2).stderr


def test_a_closed_pipe_is_no_failure(faulty):
    with subprocess.Popen(
        [*AN, "verify"], cwd=faulty.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as it:
        it.stdout.close()
        assert (it.stderr.read()[:7], it.wait()) == (b"Checked", 1)


def test_a_cached_run_loads_nothing_heavy(faulty, without_coverage):
    faulty.an("verify", status=1)
    imported = faulty.run(sys.executable, "-X", "importtime", *AN[1:], "verify").stderr
    assert " agent_notes.formats.prose.links\n" in imported
    libraries = "pyromark|markdown_it|pygls|lsprotocol|mcp|yaml|asyncio|wcmatch|psutil|tqdm|multiprocessing"
    assert re.findall(rf" ({libraries}|\S+\.edits\.\w+|\S+\.work\.rules)\n", imported) == []


def test_version_help_and_completion(empty):
    assert empty.an("--version").stdout == f"an {agent_notes.__version__}\n"
    assert "an init" in empty.an("--help").stdout
    assert "_AN_COMPLETE" in empty.an("completion", "zsh").stdout
    asked = {"_AN_COMPLETE": "bash_complete", "COMP_WORDS": "an explain wrap/", "COMP_CWORD": "2"}
    assert empty.an(env=asked).stdout == "plain,wrap/paragraph\nplain,wrap/unclear\n"


def test_each_rule_has_a_reason_and_an_example():
    for rule in agent_notes.explain():
        summary, reason, *rest = rule.text.split("\n\n")
        assert summary == rule.summary and reason and any(it.startswith("    ") for it in rest), rule.id
