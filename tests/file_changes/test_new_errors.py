"""Which errors are new is decided in one place, for a planned change and for an agent's edits."""

import pytest

from agent_notes.check.comparison import new_errors
from agent_notes.check.runner import open_project
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Span


def dead(path, *targets):
    return [
        Finding(Span.at(n), "", key=it, path=path, rule="links/missing-file") for n, it in enumerate(targets)
    ]


@pytest.mark.parametrize(
    ("before", "after", "new", "new_if_reworded"),
    [
        ("a", "a", "", ""),
        ("a", "ba", "b", "b"),
        ("a", "aa", "a", "a"),
        ("a", "b", "b", ""),
        ("ab", "b", "", ""),
    ],
)
def test_each_earlier_error_accounts_for_one_in_the_moved_file(project, before, after, new, new_if_reworded):
    given = open_project(project.root), dead("new.md", *after), dead("old.md", *before), {"new.md": "old.md"}
    assert [it.key for it in new_errors(*given)] == list(new)
    assert [it.key for it in new_errors(*given, may_be_reworded=True)] == list(new_if_reworded)
