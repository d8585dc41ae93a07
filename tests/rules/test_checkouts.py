"""One commit gets one verdict, in every kind of checkout."""

import itertools
import os
import random

import pytest

import agent_notes
from drivers.checks import refused
from drivers.notes import ARCHIVED, IMPLEMENTED, MANIFEST, PROPOSED, SETTINGS, decision, proposal
from drivers.project import Project

FILES = ["docs/a.md", "docs/deep/b.md", "guide/c.md", "src/d.py", "docs/api/e.md"]
IGNORED = ["docs/diary.md", "build/out.md", "docs/rfc/draft.tmp", ".agents/notes/proposed/feature/diary.md"]
TARGETS = [
    *FILES,
    *IGNORED,
    "build",
    "empty",
    "docs/lib/README.md",
    "docs/lib/gone.md",
    "gone.md",
    "../beside.md",
]
SUBMODULES = ("-c", "protocol.file.allow=always")


def verdict(project, **options):
    return [(found.path, found.line, found.rule, found.severity) for found in project.violations(**options)]


def clone(project, folder, *flags):
    project.git(*SUBMODULES, "clone", "--quiet", *flags, project.root.as_uri(), folder)
    return Project(folder)


@pytest.mark.parametrize("seed", range(4))
def test_litter_submodules_and_sparseness_change_no_verdict(project, tmp_path, seed):
    pick, library = random.Random(seed), Project(tmp_path / "library")
    library.write("README.md", "# Lib\n\nA [dead](gone.md) link,\nwrapped.\n").commit()
    for path in FILES:
        targets = itertools.product(TARGETS, ["", "#title", "#none"])
        up = "../" * path.count("/")
        links = (f"[a]({up}{target}{fragment})" for target, fragment in pick.sample(list(targets), 12))
        project.write(path, "# Title\n\n" + "\n\n".join(links) + f"\n\n{PROPOSED} {REMOVED}\n")
    project.write(PROPOSED, proposal()).write(SETTINGS, 'include = ["guide"]\nrefs.include = ["src"]\n')
    agent_notes.archive(project.write(IMPLEMENTED, decision()).root, [IMPLEMENTED])
    project.write(".gitignore", "diary.md\nbuild/\n*.tmp\n").commit()
    project.git(*SUBMODULES, "submodule", "add", "--quiet", library.root.as_uri(), "docs/lib")
    project.commit()
    for path in IGNORED:
        project.write(path, "# Title\n\nwrapped\nlines\n")
    for folder in ("empty", ".agents/notes/drafts"):
        (project / folder).mkdir()
    project.write("../beside.md", "# Title\n")

    expected = verdict(project)
    assert {"links/missing-file", "refs/missing-note"} <= {rule for _, _, rule, _ in expected}
    for number, flags in enumerate([[], ["--recurse-submodules"], ["--depth=1"], ["--sparse"]]):
        assert verdict(clone(project, tmp_path / "clones" / str(number), *flags)) == expected, flags


REMOVED = PROPOSED.replace("cache", "removed")


def test_a_link_to_an_ignored_file_says_why_it_is_dead(project):
    project.write(".gitignore", "b.md\n").write("docs/b.md", "").write("docs/a.md", "[b](b.md)\n").commit()
    [found] = project.errors()
    assert "is ignored by git" in found.message


def test_notes_that_are_ignored_as_a_whole_are_still_checked(project):
    project.write(".gitignore", ".agents/\n").commit()
    project.write(PROPOSED, proposal(idea="See [the other](2026-03-01-other.md)."))
    assert (
        project.write(PROPOSED.replace("cache", "other"), "# Agent Note: Other\n").rules()[0]
        == "format/alternatives"
    )
    assert "links/missing-file" not in project.rules()


def test_tracked_takes_untracked_files_as_absent(project):
    project.write(PROPOSED, proposal()).write("README.md", "[a](docs/a.md)\n").commit()
    project.write("docs/a.md", "One\ntwo\n")
    assert (project.rules(), project.rules(tracked=True)) == (["wrap/paragraph"], ["links/missing-file"])
    assert agent_notes.fix(project.root, tracked=True).changed == []


def test_a_move_that_must_reach_outside_a_sparse_checkout_is_refused(project, tmp_path):
    project.write(PROPOSED, proposal()).write("docs/a.md", f"[a](../{PROPOSED})\n").commit()
    sparse = clone(project, tmp_path / "sparse", "--sparse")
    sparse.git("sparse-checkout", "set", ".agents")
    with refused(sparse, r"docs/a\.md .* sparse checkout"):
        agent_notes.promote(sparse.root, ["cache"])


def test_a_seal_that_a_partial_clone_cannot_fetch_is_an_error_in_gits_words(project, tmp_path):
    agent_notes.archive(project.write(IMPLEMENTED, decision()).root, ["cache"])
    base = project.commit()
    (project / MANIFEST).unlink()
    agent_notes.seal(project.write(ARCHIVED, decision("Forged")).root)
    project.commit()
    project.git("config", "uploadpack.allowFilter", "true")
    partial = clone(project, tmp_path / "partial", "--filter=blob:none")
    partial.git("remote", "set-url", "origin", (tmp_path / "nowhere").as_uri())
    with pytest.raises(agent_notes.CannotRun, match="does not appear to be a git repository"):
        partial.violations(base=base)


@pytest.mark.skipif(os.name != "posix", reason="stages another owner")
def test_gits_reason_for_refusing_a_repository_is_passed_on(project):
    project.write(PROPOSED, proposal()).commit()
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_NOSYSTEM": "1"}
    assert "safe.directory" in project.an("verify", env=env).stderr
    assert "safe.directory" in project.an("verify", "--base", "main", env=env, status=2).stderr


@pytest.mark.parametrize(("base", "says"), [("", "is empty"), ("main", "HEAD itself")])
def test_a_base_that_can_show_nothing_is_pointed_out(project, base, says):
    project.write(PROPOSED, proposal()).commit()
    assert says in agent_notes.verify(project.root, base=base).advice[0]


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks")
@pytest.mark.parametrize("target", ["../build/a.md", "../gone.md"])
def test_a_symlink_to_what_git_does_not_keep_is_broken_everywhere(project, tmp_path_factory, target):
    project.write(".gitignore", "build/\n").write("build/a.md", "").write(PROPOSED, proposal())
    (project.write("docs/b.md", "[hooks](../.git/hooks)\n") / "docs/a.md").symlink_to(target)
    project.commit()
    sparse, worktree = (Project(tmp_path_factory.mktemp(name)) for name in ("sparse", "worktree"))
    project.git("clone", "-q", "--sparse", ".", sparse.root)
    project.git("worktree", "add", "-q", worktree.root)
    assert [checkout.rules() for checkout in (project, sparse, worktree)] == [["input/broken-symlink"]] * 3
