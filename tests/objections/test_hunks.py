"""The hunks between two texts turn the one into the other."""

from hypothesis import given
from hypothesis import strategies as st

from agent_notes.objections import hunks
from agent_notes.objections.code import Line

TEXTS = st.lists(st.sampled_from("abcdefgh}"), max_size=30)


def numbered(texts):
    return [Line(number, text) for number, text in enumerate(texts)]


@given(TEXTS, TEXTS)
def test_undoing_each_hunk_gives_the_old_text(old, new):
    lines = [*new, "end"]
    for hunk in reversed(hunks.find_hunks(numbered([*old, "end"]), numbered(lines))):
        start = [*hunk.added, *hunk.removed][0].number
        lines[start : start + len(hunk.added)] = [line.text for line in hunk.removed]
    assert lines == [*old, "end"]


def test_edits_far_apart_in_a_long_file_are_hunks_of_their_own():
    old = [f"line {number}" for number in range(20_000)]
    new = ["first", *old[1:-1], "last"]
    assert [hunk.added for hunk in hunks.find_hunks(numbered(old), numbered(new))] == [
        [(0, "first")],
        [(19_999, "last")],
    ]
