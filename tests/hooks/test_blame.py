"""An agent is blamed only for what it did."""

import shutil

import pytest

import agent_notes
from agent_notes.agent import authorship
from agent_notes.check.runner import open_project
from drivers.agent import Agent, heard, items
from drivers.code import BY_TIME, HASHING, KEYED, NO_PICKLE, NO_TIMES

OWN = "own.md"


def break_all(project):
    """Earn an objection, a broken guard, a dead link and a stale mention."""
    project.write("src/cache.py", BY_TIME.replace("content_key", "key"))
    project.write("src/colours.py", "import pickle\nRED = 1\nGREEN = 2\n")
    return project.write("docs/guide.md", "# Guide\n\n[a](gone.md)\n")


def faults(said):
    return heard(said, NO_TIMES, NO_PICKLE, "gone.md", "`content_key` is gone", OWN)


def touch_all(agent):
    """Edit each of those files harmlessly, but for one new dead link."""
    said = agent.append("src/cache.py", "A = 1\n") + agent.append("src/colours.py", "BLUE = 3\n")
    agent.append("docs/guide.md", f"\n[b]({OWN})\n")
    return said


@pytest.mark.parametrize("is_committed", [False, True])
def test_it_is_blamed_for_its_own_work(shop, agent, is_committed):
    break_all(shop)
    if is_committed:
        shop.commit()
    assert len(faults(agent.stop())) == 4


@pytest.mark.parametrize("form", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")])
def test_not_for_the_users_uncommitted_work_in_the_same_files(shop, form):
    for path in ("src/cache.py", "src/colours.py", "docs/guide.md"):
        shop.write(path, form((break_all(shop.clone()) / path).read_bytes()))
    agent = Agent(shop)
    agent.start()
    assert touch_all(agent) == ""
    shop.commit()
    assert faults(agent.stop()) == [OWN]
    agent.prompt()
    assert [line.partition(" ")[0] for line in items(agent.append("src/colours.py", "import pickle\n"))] == [
        "src/colours.py:5:1:"
    ]


def test_nor_for_old_faults_in_untracked_files_past_all_limits(shop, monkeypatch):
    monkeypatch.setattr(authorship, "_MAX_TRACED_BYTES", 1000)
    shop.write("docs/big.md", "[a](gone.md)\n\n" + "Words.\n\n" * 2000).write("data.bin", b"\0" * 9_000_000)
    shop.write("src/big.py", f"import pickle\n{BY_TIME}" + "A = 1\n" * 2000)
    agent = Agent(shop)
    agent.start()
    assert agent.append("src/big.py", "B = 2\n") == ""
    changed = authorship.edits_since(open_project(shop.root), "HEAD", {})
    assert max(len(edit.after) for edit in changed if not edit.path.endswith(".md")) < 100
    agent.append("docs/big.md", f"[b]({OWN})\n")
    assert faults(agent.stop()) == [OWN]


@pytest.mark.parametrize("is_dirty", [False, True])
@pytest.mark.parametrize(
    ("commits_first", "pull"),
    [
        (False, ["--ff-only"]),
        (True, ["--rebase", "--autostash"]),
        (True, ["--no-rebase", "--no-edit"]),
        (True, ["--no-rebase", "--no-commit"]),
    ],
)
def test_nor_for_a_pull(shop, commits_first, pull, is_dirty):
    mine = shop.clone()
    if is_dirty:
        mine.write("docs/draft.md", "# Draft\n")
    agent = Agent(mine)
    agent.start()
    agent.prompt()
    if commits_first:
        agent.write("docs/first.md", "[a](first-fault.md)\n")
        mine.git("add", "docs/first.md")
        mine.git("commit", "-qm", "First")
    break_all(shop).commit()
    mine.git("pull", "-q", *pull)
    assert touch_all(agent) == ""
    said = agent.stop()
    assert (faults(said), "first-fault.md" in said) == ([OWN], commits_first)


@pytest.mark.parametrize("move", [("checkout", "-q", "side"), ("reset", "-q", "--soft", "HEAD~")])
def test_nor_for_a_checkout_or_a_reset(shop, move):
    shop.git("checkout", "-qb", "side")
    break_all(shop).commit()
    if move[0] == "checkout":
        shop.git("checkout", "-q", "main")
    agent = Agent(shop)
    agent.start()
    shop.git(*move)
    assert agent.stop() == ""
    assert touch_all(agent) == ""
    assert faults(agent.stop()) == [OWN]


def test_nor_for_what_the_user_does_between_its_turns(shop, agent):
    agent.prompt()
    assert agent.stop() == ""
    break_all(shop)
    agent.prompt()
    touch_all(agent)
    assert faults(agent.stop()) == [OWN]


def test_but_an_interruption_or_a_compaction_forgives_nothing(shop, agent):
    agent.prompt()
    break_all(shop)
    agent.start("compact")
    agent.prompt("I stopped you. Go on.")
    assert len(faults(agent.stop())) == 4


def test_a_fault_that_follows_a_hold_up_waits_for_the_next_turn(shop, agent):
    agent.prompt()
    shop.write("docs/guide.md", "[a](gone.md)\n").git("mv", "src/cache.py", "src/store.py")
    said = agent.stop()
    assert heard(said, "gone.md", "is now `src/store.py`") == ["gone.md", "is now `src/store.py`"]
    assert agent.prompt(said) == "", "some hosts send the answer back as a prompt"
    shop.write("docs/a.md", f"[a]({OWN})\n")
    assert agent.stop() == ""
    shop.commit()
    agent.prompt()
    assert faults(agent.stop()) == [OWN]


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_old_fault_is_not_blamed_on_the_move_of_its_page(shop, is_committed):
    shop.write("docs/a.md", "# A\n\n[a](gone.md) [b](#gone)\n")
    if is_committed:
        shop.commit()
    agent = Agent(shop)
    agent.start()
    agent_notes.move(shop.root, "docs/a.md", "docs/b.md")
    assert agent.stop() == ""


def test_a_new_page_with_the_same_fault_as_an_old_one_is_the_one_that_is_named(shop):
    agent = Agent(shop.write("docs/older.md", "[a](gone.md)\n"))
    agent.start()
    shop.write("docs/new.md", "[a](gone.md)\n")
    assert [line.partition(":")[0] for line in items(agent.stop())] == ["docs/new.md"]


def test_deleting_the_users_untracked_page_breaks_the_links_to_it(shop):
    agent = Agent(shop.write("docs/a.md", "# A\n").write("docs/b.md", "[a](a.md)\n"))
    agent.start()
    (shop / "docs/a.md").unlink()
    assert [line.partition(":")[0] for line in items(agent.stop())] == ["docs/b.md"]


@pytest.mark.parametrize("has_git", [False, True])
def test_without_a_commit_it_knows_what_was_wrong_at_the_first_hook(shop, has_git):
    shutil.rmtree(shop / ".git")
    if has_git:
        shop.git("init", "-q")
    agent = Agent(shop.write("README.md", "[a](gone.md)\n").write("src/colours.py", "import pickle\n"))
    agent.edit(KEYED, "Runs are slow.", f"[b]({OWN})")
    assert faults(agent.stop()) == [OWN]
    assert NO_PICKLE in agent.write("src/cache.py", f"import pickle\n{HASHING}")


def test_a_merge_hides_neither_its_own_branch_nor_what_it_resolved(shop):
    shop.git("checkout", "-qb", "theirs")
    shop.write("docs/guide.md", "# Theirs\n\n[a](gone.md)\n").commit()
    shop.git("checkout", "-q", "main")
    agent = Agent(shop)
    agent.start()
    shop.git("checkout", "-qb", "mine")
    shop.write("src/colours.py", "import pickle\n").commit()
    shop.git("checkout", "-q", "main")
    shop.write("docs/guide.md", "# Mine\n").commit()
    shop.git("merge", "-q", "--no-edit", "mine")
    assert shop.run("git", "merge", "theirs").returncode == 1
    shop.write("docs/guide.md", f"# Both\n\n[a](gone.md)\n\n[b]({OWN})\n").commit()
    assert faults(agent.stop()) == [NO_PICKLE, OWN]


def test_a_pull_into_the_same_file_hides_no_own_commit(shop):
    shop.write("src/colours.py", "".join(f"C{n} = {n}\n" for n in range(20))).commit()
    mine = shop.clone()
    agent = Agent(mine)
    agent.start()
    mine.replace("src/colours.py", "C0 = 0", "import pickle").commit()
    shop.replace("src/colours.py", "C19 = 19", "C19 = 0").commit()
    mine.git("pull", "-q", "--rebase")
    assert faults(agent.stop()) == [NO_PICKLE]


def test_nor_for_a_cherry_pick_or_for_the_users_file_that_it_moves_and_edits(shop):
    shop.git("checkout", "-qb", "theirs")
    commit = shop.write("docs/guide.md", "[a](gone.md)\n").commit()
    shop.git("checkout", "-q", "main")
    agent = Agent(shop.write("src/draft.py", f"import pickle\n{BY_TIME}"))
    agent.start()
    shop.git("cherry-pick", commit)
    (shop / "src/draft.py").rename(shop / "src/keys.py")
    assert (agent.append("src/keys.py", "A = 1\n"), agent.stop()) == ("", "")


def test_nor_for_the_users_work_in_a_second_project(shop, agent):
    read, written = shop.clone(), shop.clone()
    agent.prompt()
    assert NO_TIMES in agent.read(str(read / "src/cache.py"))
    agent.write(str(written / "src/colours.py"), "RED = 2\n")
    break_all(read)
    assert agent.stop() == ""
    break_all(written)
    agent.prompt()
    assert agent.stop() == ""


def test_nor_for_another_agents_edits_in_the_same_checkout(shop, agent):
    other = Agent(shop)
    other.write("src/cache.py", BY_TIME)
    other.write("docs/guide.md", "[a](gone.md)\n")
    shop.write("docs/a.md", f"[a]({OWN})\n")
    assert faults(agent.stop()) == [OWN]


def test_it_answers_for_a_checkout_that_it_has_changed_to_and_read_in(shop, agent):
    there = Agent(shop.clone(), agent.session)
    there.read("src/cache.py")
    there.project.write("src/colours.py", "import pickle\n")
    assert faults(there.stop()) == [NO_PICKLE]
