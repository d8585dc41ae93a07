"""A quick fix finishes its job: it gives the text that its author would have written."""

import pytest

from agent_notes.check.runner import Checker, open_project
from agent_notes.markdown import text
from drivers.notes import IMPLEMENTED, PROPOSED, decision, proposal

CLEAN = decision(text="It is keyed by content.\n\nThe hash is git's.")


def fixes(project, path, typed):
    """Returns what each fix leaves of a buffer, by its title."""
    findings = Checker(open_project(project.root).after({path: typed.encode()})).check_file(path)
    offered = [fix for it in findings for fix in (it.fix, *it.other_fixes) if fix]
    return {fix.title: text.apply(typed.encode(), fix.edits).decode() for fix in offered}


@pytest.mark.parametrize("name", ["Problem", "Decision", "Alternatives considered", "Consequences"])
@pytest.mark.parametrize("form", ["### {}", "# {}", "##{}", "**{}**", "{}\n---", "#### {}:"])
def test_a_heading_of_the_wrong_level_or_form_is_corrected(project, name, form):
    project.write(IMPLEMENTED, "")
    assert set(fixes(project, IMPLEMENTED, CLEAN.replace(f"## {name}", form.format(name))).values()) == {
        CLEAN
    }


@pytest.mark.parametrize("name", ["Problem", "Decision", "Alternatives considered", "Consequences"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("deleted", "known_from"),
    [("## {}", "its gap"), ("## {}\n", "its gap"), ("## {}\n\n", "the disk"), ("## {}\n\n", "git")],
)
def test_a_deleted_heading_returns_above_its_text(project, name, newline, deleted, known_from):
    clean, typed = (it.replace("\n", newline) for it in (CLEAN, CLEAN.replace(deleted.format(name), "")))
    if known_from == "git":
        project.write(IMPLEMENTED, clean).commit()
    project.write(IMPLEMENTED, clean if known_from == "the disk" else typed)
    assert fixes(project, IMPLEMENTED, typed) == {f"Add ## {name}": clean}


def test_a_deleted_heading_returns_above_a_code_block(project):
    clean = decision(text="```sh\nmake\n```")
    assert fixes(project.write(IMPLEMENTED, clean), IMPLEMENTED, clean.replace("## Decision\n\n", "")) == {
        "Add ## Decision": clean
    }


@pytest.mark.parametrize("first", ["", "\n", "## Agent Note: Keyed\n\n", "Agent Note: Keyed\n\n"])
def test_a_title_returns(project, first):
    clean = decision("Keyed")
    typed = first + clean.partition("\n\n")[2]
    assert next(iter(fixes(project.write(IMPLEMENTED, clean), IMPLEMENTED, typed).values())) == clean


def test_a_dead_link_to_code_is_offered_the_only_file_of_that_name(project):
    project.write(IMPLEMENTED, CLEAN).write("README.md", "").write("shop/store/db.py", "")
    assert (
        fixes(project, "README.md", "[a](shop/db.py)")["Link to shop/store/db.py"] == "[a](shop/store/db.py)"
    )


def test_a_section_that_was_never_written_is_added_empty(project):
    typed = CLEAN.partition("\n## Consequences")[0]
    [after] = fixes(project.write(IMPLEMENTED, typed), IMPLEMENTED, typed).values()
    assert after.startswith(f"{typed}\n## Consequences\n\n<!-- TODO:")


@pytest.mark.parametrize(
    "status", ["in review", "Under Review", "proposed (in review)", "proposed — in review", "not yet decided"]
)
def test_a_status_in_other_words_leaves_nothing_behind(project, status):
    offered = fixes(project.write(PROPOSED, ""), PROPOSED, proposal(status=status))
    assert next(iter(offered.values())) == proposal()


def test_a_long_remark_is_kept_by_the_first_fix(project):
    remark = "until the vendor has answered us"
    keeping, dropping = fixes(
        project.write(PROPOSED, ""), PROPOSED, proposal(status=f"proposed — {remark}")
    ).values()
    assert (keeping, dropping) == (proposal(status=f"proposed\n\n{remark}"), proposal())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("See [the plan](gone.md).", "See the plan."),
        ('中 [a `]` \\[ [b]](<gone now.md> "Title") c', "中 a `]` \\[ [b] c"),
        ("[x](#top) ![A picture](gone.png)", "[x](#top) A picture"),
        ("See [this](#gone).", "See this."),
        ("See [1].\n\n```\nitems[1]\n```\n\n[1]: gone.md\n", "See 1.\n\n```\nitems[1]\n```\n\n"),
        ("See [it][plan], [plan] and `[plan]`.\n\n[plan]: gone.md\n", "See it, plan and `[plan]`.\n\n"),
    ],
)
def test_a_dead_link_can_be_removed(project, before, after):
    project.write(IMPLEMENTED, CLEAN).write("README.md", "")
    assert fixes(project, "README.md", before)["Remove the link, and keep its text"] == after
