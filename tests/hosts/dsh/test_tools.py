"""What the model is offered and told, in a conversation of the `an` preset."""

import json
import shutil

from drivers.project import REPO
from hosts.dsh.harness import API_KEY, NEWEST, on_every_release
from hosts.dsh.samples import BROKEN, PROPOSAL, REASON, REDIS, REJECTED, SEALED, write
from hosts.programs import program, run

SKILLS = ("note-workflow", "review-change", "archive-notes", "prose-standard")


@on_every_release
def test_the_tools_are_offered_with_the_engines_schemas(web, workspace):
    listed = json.loads(run(program("an"), "tool", "list", "--format", "json", cwd=workspace))["tools"]
    offered = web.open(workspace).turn().tools
    ours = {name: it for name, it in offered.items() if name.startswith(("notes-", "anchor-", "work-"))}
    assert "notes-verify" in ours
    assert ours == {tool["name"]: tool["input_schema"] for tool in listed}


def test_verify_gives_the_engines_verdict(web, workspace):
    def verdict() -> dict:
        script = 'echo {} | "$0" tool call notes-verify --format json'
        return json.loads(run("sh", "-c", script, program("an"), cwd=workspace))

    conversation = web.open(workspace)
    assert verdict()["ok"]
    assert conversation.turn(("notes-verify", {})).results == [verdict()["text"]]
    write(workspace, "docs/guide.md", BROKEN)
    [result] = conversation.turn(("notes-verify", {})).results
    assert result == f"Error: {verdict()['text']}"
    assert "docs/guide.md:3:16: links/missing-file" in result


def test_the_model_recalls_searches_creates_and_moves(web, workspace):
    moved = REJECTED.replace("architecture", "feature")
    recalled, found, *_ = (
        web.open(workspace)
        .turn(
            ("notes-recall", {"text": "Keep sessions in a Redis cache"}),
            ("notes-search", {"text": "Redis"}),
            ("notes-new", {"title": "压缩 `logs` & $(more)", "class": "feature", "slug": "logs"}),
            ("notes-move", {"from": REJECTED, "to": moved}),
        )
        .results
    )
    assert REJECTED in recalled
    assert REJECTED in found
    [note] = workspace.glob(".agents/notes/proposed/feature/*-logs.md")
    assert note.read_text(encoding="utf-8").startswith("# Agent Note: 压缩 `logs` & $(more)\n")
    assert (workspace / moved).exists()
    assert not (workspace / REJECTED).exists()


def test_bad_arguments_are_explained_and_change_nothing(web, workspace):
    wrong_type, missing, unknown, outside = (
        web.open(workspace)
        .turn(
            ("notes-recall", {"text": 5}),
            ("notes-reject", {"note": "redis"}),
            ("notes-verify", {"colour": True}),
            ("notes-move", {"from": REJECTED, "to": "../outside.md"}),
        )
        .results
    )
    assert "text" in wrong_type and "str" in wrong_type
    assert "reason" in missing
    assert "colour" in unknown
    assert "outside.md" in outside
    assert (workspace / REJECTED).exists()
    assert not (workspace.parent / "outside.md").exists()


@on_every_release
def test_a_call_that_fails_is_recorded_as_a_failure(web, workspace):
    write(workspace, "docs/guide.md", BROKEN)
    conversation = web.open(workspace)
    *failed, found = conversation.turn(
        ("notes-recall", {"text": 5}),
        ("notes-move", {"from": SEALED, "to": REJECTED}),
        ("lanes-add", {"lane": "deferred_work", "text": "No folder is chosen"}),
        ("notes-verify", {}),
        ("notes-search", {"text": "Redis"}),
    ).results
    assert conversation.failures() == [True, True, True, True, False]
    assert [it[:7] for it in failed] == ["Error: "] * 4
    assert REJECTED in found


def test_a_long_report_is_bounded(web, workspace):
    write(workspace, "docs/guide.md", "# A guide\n" + "".join(f"\n[{n}](no-{n}.md)\n" for n in range(2000)))
    conversation = web.open(workspace)
    [result] = conversation.turn(("notes-verify", {})).results
    assert "no-0.md" in result
    assert len(result) < 10_000
    text = conversation.command("/notes-verify")["text"]
    assert "2,000 errors" in text.splitlines()[0]
    assert "no-0.md" in text and "more lines, left out" in text
    assert len(text) < 10_000


@on_every_release
def test_a_read_only_conversation_cannot_change_notes(web, workspace):
    conversation = web.open(workspace)
    assert conversation.command("/permission read-only")["kind"] == "success"
    refused, found = conversation.turn(
        ("notes-new", {"title": "Compress logs", "class": "feature"}), ("notes-search", {"text": "Redis"})
    ).results
    assert "read-only" in refused
    assert conversation.failures() == [True, False]
    assert not list(workspace.glob(".agents/notes/proposed/*/*.md"))
    assert REJECTED in found


@on_every_release
def test_findings_come_back_once_with_the_write_or_edit(web, workspace):
    def edit(old: str, new: str):
        return "edit", {"file_path": str(workspace / "docs/guide.md"), "old_string": old, "new_string": new}

    written, edited, failed, mended = (
        web.open(workspace)
        .turn(
            ("write", {"file_path": "docs/guide.md", "content": BROKEN}),
            edit("no-such-plan.md", "still-none.md"),
            edit("words that are not there", "others"),
            edit("still-none.md", "guide.md"),
        )
        .results
    )
    assert written.count("docs/guide.md:3:16: links/missing-file") == 1
    assert edited.count("links/missing-file") == 1 and "still-none.md" in edited
    assert "links/" not in failed + mended
    assert "(guide.md)" in (workspace / "docs/guide.md").read_text()


def test_a_proposal_comes_back_with_its_earlier_rejection(web, workspace):
    call = "write", {"file_path": PROPOSAL, "content": REDIS.format(status="proposed")}
    [result] = web.open(workspace).turn(call).results
    assert REJECTED in result
    assert REASON in result


@on_every_release
def test_the_sealed_archive_refuses_writes(web, workspace):
    before, added = (workspace / SEALED).read_bytes(), SEALED.replace("weekly", "daily")
    read, *refusals = (
        web.open(workspace)
        .turn(
            ("read", {"file_path": SEALED}),
            ("write", {"file_path": SEALED, "content": "Gone.\n"}),
            ("edit", {"file_path": str(workspace / SEALED), "old_string": "Monday", "new_string": "Friday"}),
            ("write", {"file_path": added, "content": "New.\n"}),
        )
        .results
    )
    assert "every Monday" in read
    assert ["sealed" in it for it in refusals] == [True] * 3
    assert (workspace / SEALED).read_bytes() == before
    assert not (workspace / added).exists()


@on_every_release
def test_paths_follow_the_model_into_a_subfolder(web, workspace):
    """From dsh 0.2 the model can change directory; before that, a conversation can only start in one."""
    folder, _, name = SEALED.rpartition("/")
    if web.dsh.release != NEWEST:
        conversation, enter = web.open(workspace / folder), []
    else:
        conversation, enter = web.open(workspace), [("working_directory", {"cd": folder})]
    turn = conversation.turn(*enter, ("write", {"file_path": name, "content": "Gone.\n"}))
    assert f"{SEALED} is sealed" in turn.results[-1]


def test_a_workspace_with_no_notes_is_left_alone(web, empty):
    turn = web.open(empty).turn(("write", {"file_path": "docs/guide.md", "content": BROKEN}))
    [result] = turn.results
    assert len(turn.requests) == 2
    assert (empty / "docs/guide.md").read_text() == BROKEN
    assert "links/" not in result and "Agent Notes" not in result
    assert sorted(it.name for it in empty.iterdir()) == [".git", "docs"]


@on_every_release
def test_the_skills_are_listed_and_load(web, workspace):
    turn = web.open(workspace).turn(*(("skill", {"name": name}) for name in SKILLS))
    worded = json.loads(run(program("an"), "tool", "list", "--format", "json", cwd=workspace))["skills"]
    for name, result in zip(SKILLS, turn.results, strict=True):
        _, head, body = (REPO / "skills" / name / "SKILL.md").read_text(encoding="utf-8").split("---\n", 2)
        description = head.partition("description:")[2].lstrip(" \n>|-'\"")
        assert f"`{name}`: {description[:30]}" in turn.prompt
        assert [line for line in body.splitlines() if line.startswith("#") and line not in result] == []
        assert worded[name]["content"].strip() in result
        assert "`an " not in result
        assert head not in result


@on_every_release
def test_the_api_key_does_not_reach_the_engine(web, workspace):
    conversation = web.open(workspace)
    conversation.turn(("notes-verify", {}), ("write", {"file_path": "a.md", "content": "# A\n"}))
    conversation.command("/notes-init")
    verbs = {" ".join(it.split()[:2]) for it in web.dsh.engine_runs(workspace)}
    hooks = {f"hook {it}" for it in ("start", "prompt", "before-edit", "decisions", "after-edit", "stop")}
    assert verbs == {"tool list", "tool call", "init", *hooks}
    seen = (web.dsh.folder / "environments.log").read_text()
    has_environment, has_key = str(web.dsh.bin) in seen, API_KEY in seen
    assert has_environment and not has_key


def test_a_deleted_workspace_is_reported(web, workspace):
    conversation = web.open(workspace)
    shutil.rmtree(workspace)
    result = conversation.command("/notes-verify")
    assert result["kind"] == "error" and "`an tool call notes-verify` failed" in result["text"]
    result = conversation.command("/notes-init")
    assert result["kind"] == "error" and "`an init` failed" in result["text"]
