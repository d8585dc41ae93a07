"""An unresolved merge is an error in any file that is read, and nothing rewrites, moves or seals it."""

import pytest

import agent_notes
from drivers.checks import check_diagnostics, refused
from drivers.notes import (
    ARCHIVED,
    IMPLEMENTED,
    MANIFEST,
    PROPOSED,
    SETTINGS,
    chinese_proposal,
    decision,
    proposal,
    record_of,
    translation_of,
)

CONFLICT = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"


def test_markers_count_outside_code_and_a_leftover_counts_too():
    check_diagnostics("""
        === docs/whole.md
        # Title

        <<<<<<< HEAD
        %% input/conflict
        one
        =======
        two
        >>>>>>> other
        === docs/leftover.md
        Kept.

        >>>>>>> 1a2b3c4 (Add a line)
        %% input/conflict
        === docs/example.md
        Underlined
        =======

        ```
        <<<<<<< HEAD
        >>>>>>> other
        ```
    """)


@pytest.mark.parametrize(
    "path",
    [PROPOSED, translation_of(PROPOSED), record_of(PROPOSED), "src/a.py", ARCHIVED, ".agents/an-version"],
)
def test_any_file_that_is_read(project, path):
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), chinese_proposal())
    project.write(SETTINGS, 'refs.include = ["src"]\nnotes.sealed = false\n')
    agent_notes.pair(project.root, [PROPOSED])
    project.write(PROPOSED.replace("cache", "other"), proposal()).write(path, CONFLICT)
    assert [(found.path, found.rule) for found in project.violations()] == [(path, "input/conflict")]
    agent_notes.adopt(project.root)
    assert "input/conflict" in project.rules()


def test_adoption_is_no_success_where_no_note_can_be_read(project):
    with pytest.raises(agent_notes.CannotRun, match=f"(?s)could read no note.*{PROPOSED}"):
        agent_notes.adopt(project.write(PROPOSED, CONFLICT).root)


def test_the_settings(project):
    with pytest.raises(agent_notes.CannotRun, match=r"an\.toml:1: holds an unresolved merge"):
        project.write(SETTINGS, CONFLICT).rules()


@pytest.mark.parametrize(
    ("path", "operation"),
    [
        (PROPOSED, lambda root: agent_notes.promote(root, ["cache"])),
        (record_of(PROPOSED), lambda root: agent_notes.reject(root, "cache", "no")),
        (PROPOSED, lambda root: agent_notes.delete(root, "cache")),
        ("src/a.py", lambda root: agent_notes.move(root, "src", "lib")),
        (ARCHIVED.replace("cache", "old"), agent_notes.seal),
    ],
)
def test_no_command_takes_such_a_file(project, path, operation):
    project.write(PROPOSED, proposal()).write(path, CONFLICT)
    with refused(project, "unresolved merge"):
        operation(project.root)


def test_a_conflicted_file_that_links_to_a_moved_note_is_listed_and_left(project):
    text = f"[a]({PROPOSED})\n\n{CONFLICT}"
    project.write(PROPOSED, proposal()).write("README.md", text).write("a.py", text)
    review = agent_notes.promote(project.root, ["cache"]).review
    assert {found.path for found in review if "unresolved merge" in found.message} == {"README.md", "a.py"}
    assert agent_notes.fix(project.root).changed == []
    assert (project.read("README.md"), project.read("a.py")) == (text, text)


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("manifest", ["an-archive-manifest.json", "manifest.json", "manifest.sha256"])
def test_seal_resolves_two_branches_archivings_as_their_union(project, manifest, style):
    project.write(SETTINGS, f'notes.manifest = "{manifest}"\n')
    for name in ("base", "ours", "theirs"):
        project.write(IMPLEMENTED.replace("cache", name), decision(name))
    agent_notes.archive(project.root, ["base"])
    base = project.commit()
    for name in ("theirs", "ours"):
        project.git("checkout", "-q", "-b", name, base)
        agent_notes.archive(project.root, [name])
        project.commit()
    assert project.run("git", "-c", f"merge.conflictStyle={style}", "merge", "theirs").returncode == 1
    [found] = project.violations()
    assert (found.rule, "`an seal`" in found.message, "union" in found.message) == (
        "input/conflict",
        True,
        True,
    )
    assert "both sides" in agent_notes.seal(project.root).advice[0]
    assert [project.rules(base=branch) for branch in ("ours", "theirs")] == [[], []]


def test_markers_in_code_count_while_git_has_the_file_as_unmerged(project):
    text = proposal() + "\n```\nvalue = {}\n```\n"
    base = project.write(PROPOSED, text).commit()
    for name in ("theirs", "ours"):
        project.git("checkout", "-q", "-b", name, base)
        project.write(PROPOSED, text.format(name)).commit()
    assert project.run("git", "merge", "theirs").returncode == 1
    assert project.rules() == ["input/conflict"]
    with refused(project, "merge conflict"):
        agent_notes.promote(project.root, ["cache"])


def test_a_side_that_is_no_manifest_is_not_guessed_at(project):
    with refused(project.write(MANIFEST, CONFLICT), "one side of the conflict"):
        agent_notes.seal(project.root)
