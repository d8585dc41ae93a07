import datetime
import re

import pytest
import yaml

import agent_notes
from agent_notes import Work
from drivers.checks import refused
from drivers.editor import check_faults

README, TODO = ".agentprotocol/README.md", ".agentprotocol/TODO.md"
ODD = 'Fix: a | b #1 "c" 中文\nmore'


def sheet(project, kind):
    return project.one(f".agentprotocol/open/*/{kind}.md")


def test_a_whole_life_verifies_clean_at_every_step(empty):
    def step(*arguments):
        empty.an("work", *arguments)
        assert empty.errors() == [], arguments
        empty.commit()

    step("init")
    empty.write(README, f"Ours, above.  \r\n{empty.read(README)}Ours, below.")
    step("create", ODD, "--plan", "--slug", "cache")
    plan = sheet(empty, "plan")
    assert yaml.safe_load(empty.read(plan).split("---\n")[1])["title"] == ODD.replace("\n", " ")
    assert 'Fix: a \\| b #1 "c" 中文 more' in empty.read(README)
    for arguments in (["ready"], ["in_progress"]):
        step("status", "cache", *arguments)
    step("log", "cache", "Keyed it", "--decision", "By content")
    step("reindex", "--next")
    step("propose", "cache", "--class", "feature")
    note = empty.one(".agents/notes/proposed/feature/*.md")
    assert f"{plan})" in empty.read(note)
    step("status", "cache", "done")
    step("archive", "cache")
    assert f"{plan.replace('open', 'archive')})" in empty.read(note)
    assert "cache" not in empty.read(README)
    assert empty.read(README).startswith("Ours, above.  \r\n") and empty.read(README).endswith("Ours, below.")


def test_an_id_is_a_uuid7_in_crockfords_base_32(empty):
    now = datetime.datetime(2026, 3, 1, tzinfo=datetime.UTC)
    Work(empty.root, now=now).create("A")
    [item] = Work(empty.root).list().items
    number = sum(
        "0123456789ABCDEFGHJKMNPQRSTVWXYZ".index(c) << 5 * n for n, c in enumerate(reversed(item.id))
    )
    assert (len(item.id), number >> 80, number >> 76 & 15, number >> 62 & 3) == (
        26,
        now.timestamp() * 1000,
        7,
        2,
    )


def test_the_backlog_gives_a_title_and_at_most_three_candidates(empty):
    work = Work(empty.root)
    work.init()
    empty.write(TODO, empty.read(TODO) + "".join(f"- [ ] Idea {n}\n" for n in range(5)))
    work.create(todo="Idea 3")
    assert [it.title for it in work.list().candidates] == ["Idea 3", "Idea 0", "Idea 1"]
    assert f"Idea 3 <!-- promoted: open/{work.list().items[0].id}-idea-3/ -->\n" in empty.read(TODO)


@pytest.fixture
def working(empty):
    work = Work(empty.root)
    work.create("Cache", plan=True)
    work.log("cache", changed=["Keyed it"])
    empty.commit()
    return empty


def changing(kind, old, new, *, reindex=True):
    def fault(project):
        path = sheet(project, kind)
        project.write(path, re.sub(old, new, project.read(path), count=1))
        if reindex:
            Work(project.root).reindex()

    return fault


def ready_with_a_question(project):
    Work(project.root).set_status("cache", "ready")
    changing("plan", "## Open Questions.*", r"\g<0>\n\n- [ ] On NFS?")(project)


FAULTS = {
    "work/id": changing("plan", "id: PLAN-.", "id: PLAN-Z"),
    "work/front-matter": changing("build", "created_at.*\n", ""),
    "work/status": changing("build", "status: todo", "status: doing"),
    "work/timestamp": changing("build", "updated_at.*", "updated_at: 2026-03-01"),
    "work/plan-id": changing("build", "plan_id: PLAN-.", "plan_id: PLAN-Z"),
    "work/open-questions": ready_with_a_question,
    "work/finished": lambda it: Work(it.root).set_status("cache", "done"),
    "work/index-markers": lambda it: it.replace(README, "<!-- ACTIVE_WORK_INDEX_END -->", ""),
    "work/index": changing("build", "status: todo", "status: blocked", reindex=False),
    "work/index-summary": changing("plan", "## Summary", "## Summary\n\nNew.", reindex=False),
    "work/build-index": lambda it: it.write(sheet(it, "build").replace(".md", "/more.md"), "# More\n"),
    "work/append-only": changing("build", "Keyed it", "Did nothing"),
}


def test_every_rule_has_a_failing_case():
    assert set(FAULTS) == {it.id for it in agent_notes.explain("work")}


async def test_each_fault_fails_its_gate_and_shows_live(working):
    await check_faults(working, FAULTS)


@pytest.mark.parametrize("rule", ["work/index", "work/index-summary", "work/build-index"])
def test_fix_rewrites_an_index(working, rule):
    FAULTS[rule](working)
    assert agent_notes.fix(working.root).review == []


def test_missing_markers_are_refused_with_the_way_to_restore_them(working):
    FAULTS["work/index-markers"](working)
    with refused(working, "ACTIVE_WORK_INDEX_START"):
        Work(working.root).reindex()


def test_a_title_that_is_not_valid_yaml_loads(working):
    changing("plan", "title: Cache", "title: Cache: by content")(working)
    assert ([it.title for it in Work(working.root).list().items], working.rules()) == (
        ["Cache: by content"],
        [],
    )


def test_a_slug_cannot_leave_its_folder(empty):
    Work(empty.root).create("A", slug="../../out")
    assert sheet(empty, "build").endswith("-out/build.md")


def test_an_unfinished_item_is_not_archived(working):
    with refused(working, "done or cancelled"):
        Work(working.root).archive("cache")


PRD = """\
---
title: Cache: by content
status: in_progress
createdAt: 2026-01-02
stories:
  - {id: US-001, title: Key it, passes: true, acceptanceCriteria: [A touch is a hit]}
---
# PRD-001: Cache

See [the spec](../specs/cache.md).

## Implementation Notes

### 2026-01-03

Began.
"""


def test_migrate_deletes_nothing_and_can_run_again(project):
    project.write("context/prds/PRD-001-cache.md", PRD).write("context/specs/cache.md", "# Spec\n")
    before = project.files()
    Work(project.root).migrate()
    assert before.items() <= project.files().items()
    [item] = Work(project.root).list().items
    assert (item.title, item.plan, item.build, project.rules()) == (
        "Cache: by content",
        "ready",
        "in_progress",
        [],
    )
    assert "(../../../context/specs/cache.md)" in project.read(sheet(project, "plan"))
    assert "- [x] US-1 - Key it" in project.read(sheet(project, "build"))
    assert "Began." in project.read(sheet(project, "build"))
    assert Work(project.root).migrate().created == []


def test_an_item_and_an_index_as_the_original_writes_them_pass(empty):
    name, time = "01KDB0Y9V4E8ZQ3M5T7W2XH6NA-cache", "2026-03-01T09:00:00Z"
    head = f"id: BUILD-{name[:26]}\n\nstatus: todo # todo | done\ncreated_at: {time}\nupdated_at: {time}"
    body = "## Context (Optional)\n\nRuns are slow.\n\n## Task Plan\n\n### Task: Key it\n\n- [ ] Hash\n"
    empty.write(f".agentprotocol/open/{name}/build.md", f"---\n{head}\n---\n\n# Cache it\n\n{body}")
    table = f"| Path | Description |\n| ---- | ----------- |\n| `open/{name}/` | cache (plan:-, build:todo) |"
    empty.write(README, f"<!-- ACTIVE_WORK_INDEX_START -->\n{table}\n<!-- ACTIVE_WORK_INDEX_END -->\n")
    assert empty.rules() == []
    Work(empty.root).reindex(with_next=True)
    assert f"{table[:-2]} - Runs are slow. - next: Hash |\n" in empty.read(README)
