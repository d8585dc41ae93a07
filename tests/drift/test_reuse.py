"""What is kept about the code between runs must follow each change to it, and vast code is refused."""

import time

import pytest

import agent_notes
from agent_notes.files import disk, git_changes
from agent_notes.source import edits, files, usage
from drivers.code import KEYED


@pytest.fixture
def settled(shop, monkeypatch):
    """A project in which a file is trusted as soon as the clock has ticked, and whose caches are full."""
    monkeypatch.setattr(disk, "_SETTLED_NS", 20_000_000)
    assert stale(shop) == []
    return shop


def stale(project):
    time.sleep(0.03)
    return [found.mention for found in agent_notes.stale(project.root).stale]


def test_an_unchanged_project_is_neither_compared_nor_searched_again(settled, monkeypatch):
    settled.write("src/logs.py", "")
    assert stale(settled) == ["rotate_logs"]
    monkeypatch.delattr(git_changes, "in_work_tree")
    monkeypatch.delattr(usage, "_read_chunks")
    assert stale(settled) == ["rotate_logs"]


def test_a_name_is_followed_as_it_goes_moves_and_returns(settled):
    code = settled.read("src/logs.py")
    assert stale(settled.write("src/logs.py", "")) == ["rotate_logs"]
    assert stale(settled.write("src/other.py", code)) == []
    settled.write("src/third.py", code).commit()
    assert stale(settled) == []
    (settled / "src/other.py").unlink()
    assert stale(settled) == []
    assert stale(settled.write("src/third.py", code.replace("rotate_logs", "rotate_lags"))) == ["rotate_logs"]


def test_a_change_to_the_index_alone_is_seen(settled):
    settled.write("src/new.py", "").git("add", "-A")
    settled.replace(KEYED, "Runs", "Builds")
    assert stale(settled) == []
    settled.git("mv", "src/cache.py", "src/store.py")
    assert stale(settled) == ["src/cache.py"]


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("_MAX_CHANGED_FILES", 3, "4 files, of at most 3"),
        ("_MAX_CHANGED_BYTES", 1 << 20, "over 1 MiB of text"),
    ],
)
def test_a_change_past_a_limit_is_refused_with_its_largest_folder(shop, monkeypatch, limit, value, cause):
    monkeypatch.setattr(edits, limit, value)
    for number in range(4):
        shop.write(f"build/{number}.js", "x = 1\n" * 50_000)
    with pytest.raises(agent_notes.CannotRun, match=f"{cause}. Of its files, 4 are at build;"):
        agent_notes.review(shop.root)
    shop.write(".gitignore", "build\n")
    assert agent_notes.review(shop.root).ok


@pytest.mark.parametrize("ask", [agent_notes.stale, lambda root: agent_notes.why(root, "src/cache.py")])
def test_a_project_with_too_many_files_is_refused_and_still_verified(shop, monkeypatch, ask):
    monkeypatch.setattr(files, "MAX_FILES", 2)
    with pytest.raises(agent_notes.CannotRun, match="the code of at most 2 is read"):
        ask(shop.root)
    assert shop.errors() == []
    assert agent_notes.status(shop.root).stale is None
