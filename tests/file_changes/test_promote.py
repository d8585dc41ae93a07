import agent_notes
from drivers.checks import check_change, refused
from drivers.notes import IMPLEMENTED, PROPOSED, chinese_proposal, proposal, record_of, translation_of


def promote(root):
    return agent_notes.promote(root, ["cache"])


def test_promotion_folds_the_plan_and_repairs_links_and_citations():
    outcome = check_change(
        """
        === ~/proposed/feature/2026-03-01-cache.md
        # Agent Note: Cache

        Status: proposed

        ## Problem

        Slow, as [the next note](2026-03-02-next.md) and [below](#proposal) say.

        ## Proposal

        We will key it by content.

        ## Migration plan

        Drop the old cache.

        ## Alternatives considered

        None.

        ## Acceptance criteria

        ### Speed

        It is quick.

        ## Risks

        Hashing.
        === ~/proposed/feature/2026-03-02-next.md
        [a](2026-03-01-cache.md#proposal) [b](./2026-03-01-cache.md#risks "title") `2026-03-01-cache.md`
        === packages/a/unchecked.md
        [a]: <../../.agents/notes/proposed/feature/2026-03-01-cache.md>
        === src/a.py
        # See .agents/notes/proposed/feature/2026-03-01-cache.md.
        """,
        promote,
        """
        === ~/implemented/feature/2026-03-01-cache.md
        # Agent Note: Cache

        Status: implemented

        ## Problem

        Slow, as [the next note](../../proposed/feature/2026-03-02-next.md) and [below](#decision) say.

        ## Decision

        We will key it by content.

        ### Migration plan

        Drop the old cache.

        ## Alternatives considered

        None.

        ## Consequences

        ### Acceptance criteria

        #### Speed

        It is quick.

        ### Risks

        Hashing.
        === ~/proposed/feature/2026-03-02-next.md
        [a](NEW#decision) [b](NEW#risks "title") `2026-03-01-cache.md`
        === packages/a/unchecked.md
        [a]: <../../.agents/notes/implemented/feature/2026-03-01-cache.md>
        === src/a.py
        # See .agents/notes/implemented/feature/2026-03-01-cache.md.
        """.replace("NEW", "../../implemented/feature/2026-03-01-cache.md"),
    )
    assert [(it.line, it.rule) for it in outcome.review] == [
        (n, "format/reads-as-plan") for n in (11, 13, 23)
    ]


def test_translations_follow_and_the_pair_stays_in_sync(project):
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), chinese_proposal())
    project.write("README.md", f"[提案]({translation_of(PROPOSED)}#提案)\n")
    agent_notes.pair(project.root, [PROPOSED])
    outcome = agent_notes.promote(project.root, [translation_of(PROPOSED)])
    assert {it.destination for it in outcome.moved} == {
        IMPLEMENTED,
        translation_of(IMPLEMENTED),
        record_of(IMPLEMENTED),
    }
    headings = [it for it in project.read(translation_of(IMPLEMENTED)).split("\n") if it.startswith("##")]
    assert headings == ["## 问题", "## 决策", "## 备选方案", "## 后果", "### 验收标准", "### 风险"]
    assert project.read("README.md") == f"[提案]({translation_of(IMPLEMENTED)}#决策)\n"
    assert project.rules() == []


def test_a_pair_that_had_drifted_is_not_recorded_as_in_sync(project):
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), chinese_proposal())
    agent_notes.pair(project.root, [PROPOSED])
    promote(project.replace(PROPOSED, "slow", "very slow").root)
    assert set(project.rules()) == {"pairing/out-of-sync"}


def test_promote_finishes_a_move_that_was_begun_by_hand(project):
    project.write(IMPLEMENTED, proposal()).write(translation_of(PROPOSED), chinese_proposal())
    project.write("README.md", f"[a]({PROPOSED}#proposal)\n")
    promote(project.root)
    assert project.read("README.md") == f"[a]({IMPLEMENTED}#decision)\n"
    assert (project / translation_of(IMPLEMENTED)).exists()
    assert project.rules() == []
    with refused(project, "already implemented"):
        promote(project.root)


def test_a_remark_on_the_status_is_kept(project):
    promote(project.write(PROPOSED, proposal(status="proposed (waits for review)")).root)
    assert "Status: implemented\n\n(waits for review)\n" in project.read(IMPLEMENTED)


def test_an_ambiguous_name_and_a_taken_destination_are_refused(project):
    project.write(PROPOSED, proposal()).write(IMPLEMENTED, "Another note.\n")
    with refused(project, "already exists"):
        promote(project.root)
    other = PROPOSED.replace("03-01", "03-02")
    with refused(project.write(other, proposal()), f"(?s)2 proposed notes.*{PROPOSED}.*{other}"):
        promote(project.root)
