"""Superseding, merging and reopening, in both languages."""

import pytest

import agent_notes
from drivers.checks import refused
from drivers.fixture import NOTES
from drivers.notes import (
    PROPOSED,
    REJECTED,
    SETTINGS,
    chinese_proposal,
    decision,
    note,
    proposal,
    translation_of,
)

OLD, NEW, NEWEST = (
    f"{NOTES}/implemented/feature/2026-0{n}-01-{name}.md" for n, name in enumerate(("old", "new", "last"), 1)
)


def bilingual(project, path, title, text="Yes.", chinese="是。"):
    sections = {"问题": "慢。", "决策": chinese, "备选方案": "无。", "后果": "无。"}
    project.write(path, decision(title, text)).write(
        translation_of(path), note(f"{title}者", "implemented", sections)
    )
    agent_notes.pair(project.root, [path])


@pytest.fixture
def pair(project):
    bilingual(project, OLD, "Old", "Use tape.")
    bilingual(project, NEW, "New [disk]")
    return project


def test_both_notes_say_so_in_each_language_and_searches_put_the_successor_first(pair):
    agent_notes.supersede(pair.root, "old", "new")
    assert "implemented\n\n> Superseded by [New \\[disk\\]](2026-02-01-new.md).\n\n## Problem" in pair.read(
        OLD
    )
    assert "> 取代[Old者](2026-01-01-old.zh.md)。\n\n## 问题" in pair.read(translation_of(NEW))
    assert (pair.rules(), agent_notes.supersede(pair.root, "old", "new").changed) == ([], [])
    for found in (agent_notes.search(pair.root, "tape"), agent_notes.list_notes(pair.root)):
        assert [(result.path, result.superseded_by) for result in found] == [(NEW, None), (OLD, NEW)]


def test_a_part_stays_in_force_and_the_claim_can_be_widened(pair):
    agent_notes.supersede(pair.root, "old", "new", partial=True)
    assert [result.superseded_by for result in agent_notes.search(pair.root, "tape")] == [None]
    agent_notes.supersede(pair.root, "old", "new")
    assert (agent_notes.show(pair.root, "old").superseded_by, pair.read(OLD).lower().count("superseded")) == (
        NEW,
        1,
    )


def test_a_cycle_is_refused(pair):
    pair.write(NEWEST, decision("Last"))
    agent_notes.supersede(pair.root, "old", "new")
    agent_notes.supersede(pair.root, "new", "last")
    for old, new, why in (("last", "old", "cycle"), ("old", "old", "two notes")):
        with refused(pair, why):
            agent_notes.supersede(pair.root, old, new)


def test_a_one_sided_claim_is_a_warning_that_the_command_mends_in_the_trees_own_form(project):
    project.write(SETTINGS, '[notes]\nheader-lines = ["Created:", "Supersede*:"]\n').write(
        OLD, decision("Old")
    )
    header = "implemented\nCreated: today\nSupersedes: [it](2026-01-01-old.md)\n"
    project.write(NEW, decision("New").replace("implemented\n", header))
    assert project.rules() == ["links/one-sided"]
    assert agent_notes.supersede(project.root, "old", "new").changed == [OLD]
    assert ("\nSuperseded by: [New](2026-02-01-new.md)\n" in project.read(OLD), project.rules()) == (True, [])


def test_a_sealed_note_is_superseded_from_the_other_side_alone(pair):
    agent_notes.archive(pair.root, ["old"])
    agent_notes.supersede(pair.root, "old", "new")
    assert (agent_notes.show(pair.root, "old").superseded_by, pair.rules()) == (NEW, [])


def test_a_merge_redirects_links_and_citations_and_lists_lost_fragments(pair):
    pair.write(OLD, pair.read(OLD) + "\n### Reels\n\nBig.\n").write("src/a.py", f"# {OLD}\n")
    pair.write("README.md", f"[a]({OLD}#decision) [b]({OLD}#reels) [c]({translation_of(OLD)})\n")
    agent_notes.supersede(pair.root, "old", "new")
    done = agent_notes.delete(pair.root, "old", into="new", yes=True)
    assert pair.read("README.md") == f"[a]({NEW}#decision) [b]({NEW}) [c]({translation_of(NEW)})\n"
    assert (pair.read("src/a.py"), pair.read(NEW), pair.rules()) == (
        f"# {NEW}\n",
        decision("New [disk]", "Yes."),
        [],
    )
    assert [(found.path, "#reels" in found.message) for found in done.review] == [("README.md", True)]


@pytest.fixture
def chain(pair):
    bilingual(pair, NEWEST, "Last")
    agent_notes.supersede(pair.root, "old", "new")
    agent_notes.supersede(pair.root, "new", "last")
    return pair


@pytest.mark.parametrize(
    ("gone", "into", "left"),
    [("new", "last", OLD), ("old", "last", NEW), ("old", "new", NEW)],
)
def test_a_merge_keeps_a_chain_whole(chain, gone, into, left):
    agent_notes.delete(chain.root, gone, into=into, yes=True)
    found = [(result.path, result.superseded_by) for result in agent_notes.list_notes(chain.root)]
    assert (found, chain.rules()) == ([(NEWEST, None), (left, NEWEST)], [])
    assert "> Superseded by [Last](2026-03-01-last.md)." in chain.read(left)


def test_a_merge_makes_no_cycle(chain):
    with refused(chain, "cycle"):
        agent_notes.delete(chain.root, "last", into="old")


def test_a_successor_is_shown_by_its_own_match_or_else_its_decision(chain):
    chain.replace(NEW, "## Consequences", "Tape was no better.\n\n## Consequences")
    first, second, _ = agent_notes.search(chain.root, "use tape")
    assert (first.excerpt, second.excerpt) == ("Yes.", "Tape was no better.")


def test_a_note_named_in_short_is_renamed_where_it_is(pair):
    pair.write("docs/a.md", "").write("b.md", "").commit()
    pair.an("move", "old", "tape", cwd="docs")
    pair.an("move", "new", "2026-04-04-disk.md")
    assert [result.path for result in agent_notes.list_notes(pair.root)] == [
        NEW.replace("02-01-new", "04-04-disk"),
        OLD.replace("old", "tape"),
    ]
    assert "docs/b.md does not exist" in pair.an("move", "b.md", "c.md", cwd="docs", status=1).stderr
    with refused(pair.write(PROPOSED, proposal()), "ends in `.md`"):
        agent_notes.move(pair.root, "cache", "docs/cache")


def test_reopening_keeps_the_reason_and_adds_what_a_proposal_needs(project):
    sections = {"Problem": "Slow.", "Proposal": "Zip.", "Alternatives considered": "None."}
    project.write(REJECTED, note("Zip", "rejected — too slow", sections))
    project.write(
        translation_of(REJECTED),
        note("压缩", "rejected — 太慢", {"问题": "慢。", "提案": "压。", "备选": "无。"}),
    )
    agent_notes.pair(project.root, [REJECTED])
    project.write("README.md", f"We rejected [it]({REJECTED}). See [it]({REJECTED}).\n")
    done = agent_notes.reopen(project.root, "cache")
    assert "Status: proposed\n\nRejected earlier, and reopened: too slow\n" in project.read(PROPOSED)
    assert "曾被否决，现已重开：太慢" in project.read(translation_of(PROPOSED))
    assert set(project.rules()) == {"format/unfilled"}
    assert "and reopened: too slow" in agent_notes.recall(project.root, "too slow")[0].excerpt
    assert [found.column for found in done.review if found.rule == "links/outdated-sentence"] == [18]


def test_a_transition_lists_the_sentences_that_it_made_false(project):
    link = "[it](../../proposed/feature/2026-03-01-cache.md)"
    project.write(PROPOSED, proposal()).write(
        OLD, decision("Old", f"This records the proposed {link}.\n\nSee {link}.")
    )
    for step, lines in ((agent_notes.promote, [11]), (agent_notes.archive, [11, 13])):
        assert [found.line for found in step(project.root, ["cache"]).review if found.path == OLD] == lines


def test_both_languages_spell_a_link_into_the_archive_alike(pair):
    bilingual(pair, NEW, "New", "[a](2026-01-01-old.md#decision)", "[a](2026-01-01-old.zh.md#决策)")
    agent_notes.archive(pair.root, ["old"])
    for path in (NEW, translation_of(NEW)):
        assert "[a](../../archived/feature/2026-01-01-old.md#decision)" in pair.read(path)
    assert pair.rules() == []


def test_a_heading_on_one_side_only_is_a_warning(pair):
    agent_notes.pair(pair.write(NEW, pair.read(NEW) + "\n### More\n\nText.\n").root, [NEW])
    assert [(found.path, found.rule) for found in pair.violations()] == [
        (translation_of(NEW), "pairing/headings")
    ]


def test_a_name_prefers_the_notes_that_the_command_can_act_on(project):
    project.write(OLD.replace("old", "cache-a"), decision()).write(OLD.replace("old", "cache-b"), decision())
    with refused(project, "none is proposed"):
        agent_notes.promote(project.root, ["cache"])
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), chinese_proposal())
    project.write(PROPOSED.replace("cache", "zip"), proposal("Zip it all"))
    project.an("move", "zip", f"{NOTES}/proposed/testing/")
    project.an("reject", "cache", "Zip it all", "--reason", "no")
    assert [
        result.note_class for result in agent_notes.list_notes(project.root, lifecycles=["rejected"])
    ] == ["feature", "testing"]


@pytest.fixture
def proposed(pair):
    """A proposal in both languages, beside the two decisions."""
    pair.write(PROPOSED, proposal()).write(translation_of(PROPOSED), chinese_proposal())
    agent_notes.pair(pair.root, [PROPOSED])
    return pair


@pytest.mark.parametrize("partial", [False, True])
def test_a_rejected_successor_leaves_the_old_note_as_it_was(proposed, partial):
    before = proposed.files()
    agent_notes.supersede(proposed.root, "old", "cache", partial=partial)
    proposed.an("reject", "cache", "--reason", "tape is cheap")
    assert [proposed.files()[path] for path in (OLD, translation_of(OLD))] == [
        before[path] for path in (OLD, translation_of(OLD))
    ]
    assert "old" not in proposed.read(REJECTED) + proposed.read(translation_of(REJECTED))
    assert proposed.rules() == []


def test_a_rejected_proposal_still_says_what_superseded_it(proposed):
    agent_notes.supersede(proposed.root, "cache", "new")
    proposed.an("reject", "cache", "--reason", "disks came first")
    assert ("Superseded by" in proposed.read(REJECTED), "Supersedes" in proposed.read(NEW)) == (True, True)


@pytest.mark.parametrize(("path", "end"), [(OLD, ").\n"), (translation_of(OLD), "取代。\n")])
def test_an_authors_own_line_on_a_rejected_successor_stays_and_is_reported(proposed, path, end):
    agent_notes.supersede(proposed.root, "old", "cache")
    proposed.replace(path, end, f"{end.strip()} Tape wears out.\n")
    agent_notes.pair(proposed.root, [OLD])
    done = proposed.an("reject", "cache", "--reason", "tape is cheap")
    assert ("Tape wears out." in proposed.read(path), f"{path}:5" in done.stdout + done.stderr) == (
        True,
        True,
    )
    assert [(it.path, it.rule) for it in proposed.violations()] == [(path, "links/rejected-successor")]
