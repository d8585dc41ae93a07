"""Tools and skills of a group are offered only in the workspaces where the engine lists that group."""

import json
import shlex

from drivers.project import REPO
from hosts.dsh.harness import on_every_release
from hosts.dsh.samples import write
from hosts.programs import copy_repository, program, publish, run

SAMPLE = {
    "name": "sample-ping",
    "description": "Answers.",
    "input_schema": {"type": "object", "properties": {}},
    "read_only": True,
    "group": "sample",
}


def skill(name: str, group: str) -> str:
    return f'---\nname: {name}\ndescription: "Use: rarely."\nmetadata:\n  group: {group}\n---\n\nStep one.\n'


def test_each_conversation_gets_the_groups_of_its_workspace(dsh, tmp_path, workspace, empty):
    bundle = tmp_path / "bundle"
    copy_repository(bundle)
    write(bundle, "skills/sample-skill/SKILL.md", skill("sample-skill", "sample"))
    dsh.plugin("web", "add", publish(bundle))
    tools = json.loads((REPO / "editors/dsh/tools.json").read_text(encoding="utf-8"))["tools"]
    listing = json.dumps({"tools": [*(it for it in tools if it["group"] == "notes"), SAMPLE]})
    # An engine with one more group, which a workspace uses if it has a file named `sample`.
    dsh.provide(
        "an",
        f"""if [ -f sample ]; then case "$2" in
              list) printf %s {shlex.quote(listing)}; exit;;
              call) echo '{{"ok": true, "text": "pong"}}'; exit;;
            esac; fi
            exec {shlex.quote(program("an"))} "$@" """,
    )
    calls = ("sample-ping", {}), ("skill", {"name": "sample-skill"})

    def has_group(conversation) -> bool:
        turn = conversation.turn(*calls)
        assert "notes-verify" in turn.tools
        signs = {"sample-ping" in turn.tools, turn.results[0] == "pong", "Step one." in turn.results[1]}
        assert len(signs) == 1, turn.results
        return signs.pop()

    (workspace / "sample").touch()
    with dsh.web() as web:
        using, other = web.open(workspace), web.open(empty)
        assert not has_group(other)
        assert has_group(using)
        assert not has_group(other)
        (workspace / "sample").rename(empty / "sample")
        assert has_group(other)
        assert not has_group(using)


@on_every_release
def test_anchors_and_work_items_are_offered_once_they_are_in_use(web, workspace, empty):
    conversation = web.open(workspace)
    assert not {"anchor-resume", "work-list"} & set(conversation.turn().tools)
    run(program("an"), "work", "init", cwd=workspace)
    run(program("an"), "anchor", "seed", "cache", "--goal", "Be quick", "--next", "Measure it", cwd=workspace)
    *_, listed, resumed, skill = conversation.turn(
        ("work-create", {"title": "Ship it"}),
        ("work-list", {}),
        ("anchor-resume", {"project": "cache"}),
        ("skill", {"name": "project-anchors"}),
    ).results
    assert ("Ship it" in listed, "Measure it" in resumed, "`anchor-resume" in skill) == (True, True, True)
    elsewhere = web.open(empty).turn(("work-list", {}))
    assert "work-list" not in elsewhere.tools and "project-anchors" not in elsewhere.prompt
    assert elsewhere.results[0].startswith("Error: ")
    assert "tool call work-list --format json" not in web.dsh.engine_runs(empty)
