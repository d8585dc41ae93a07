"""The commands that an agent's host calls."""

import json

from drivers.notes import MANIFEST, PROPOSED, proposal


def claude(project, event, path):
    said = {"hook_event_name": event, "cwd": str(project.root), "tool_input": {"file_path": path}}
    answer = project.an("hook", "claude", stdin=json.dumps(said)).stdout
    return json.loads(answer)["hookSpecificOutput"] if answer else None


def test_a_write_into_the_archive_is_denied(history):
    sealed = history.one(".agents/notes/archived/*/*.md")
    for path in (sealed, MANIFEST, sealed.replace("nightly", "new")):
        assert claude(history, "PreToolUse", path)["permissionDecision"] == "deny"
    assert claude(history, "PreToolUse", PROPOSED) is None


def test_an_edit_gets_its_findings_the_links_it_broke_and_likely_rejections(history):
    history.write("README.md", f"[a]({PROPOSED}#plan) [unrelated](gone.md)\n")
    history.write(
        PROPOSED, proposal("Sessions in Redis", "Keep sessions in a\nRedis server, to skip the disk.")
    )
    said = claude(history, "PostToolUse", PROPOSED)["additionalContext"]
    assert [it in said for it in ("wrap/", "missing-anchor", "one more server", "gone.md")] == [True] * 3 + [
        False
    ]


def test_a_workspace_without_notes_hears_nothing(empty):
    assert claude(empty.write("README.md", "[a](gone.md)\n"), "PostToolUse", "README.md") is None


def test_an_answer_is_bounded(project):
    project.write("README.md", "[a](gone.md)\n\n" * 2000)
    answer = project.json("tool", "call", "notes-verify")
    assert (len(answer["text"]) <= 8000, "2,000 errors" in answer["text"]) == (True, True)


def test_the_hook_finds_the_project_from_the_file(history, tmp_path):
    sealed = str(history / history.one(".agents/notes/archived/*/*.md"))
    for key in ("file_path", "path"):
        said = {"hook_event_name": "PreToolUse", "cwd": str(tmp_path), "tool_input": {key: sealed}}
        assert "deny" in history.an("hook", "claude", stdin=json.dumps(said)).stdout
