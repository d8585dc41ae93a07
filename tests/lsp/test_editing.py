import shutil

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import agent_notes
from drivers.editor import editing
from drivers.notes import (
    ARCHIVED,
    IMPLEMENTED,
    PROPOSED,
    REJECTED,
    chinese_proposal,
    decision,
    proposal,
    translation_of,
)
from drivers.project import Project


@pytest.fixture
def linked(project):
    project.write(PROPOSED, proposal()).write(
        translation_of(PROPOSED), chinese_proposal().replace("\n", "\r\n")
    )
    agent_notes.pair(project.root, [PROPOSED])
    return project.write("README.md", f"中😀 [a]({PROPOSED}#proposal)\n")


@pytest.mark.parametrize(
    ("title", "operation"),
    [
        ("Promote to Implemented", lambda root: agent_notes.promote(root, ["cache"])),
        (
            "Reclassify as testing",
            lambda root: agent_notes.move(root, PROPOSED, PROPOSED.replace("feature", "testing")),
        ),
    ],
)
async def test_an_action_gives_the_same_bytes_as_the_shell(linked, profile, tmp_path, title, operation):
    twin = Project(shutil.copytree(linked.root, tmp_path / "twin"))
    operation(twin.root)
    async with editing(linked, profile) as editor:
        editor.open(PROPOSED)
        await editor.run((await editor.actions(PROPOSED, "Status"))[title])
    assert linked.files() == twin.files()


async def test_reject_leaves_a_marked_place_unless_given_a_reason(linked, profile):
    other = PROPOSED.replace("cache", "other")
    async with editing(linked.write(other, proposal()), profile) as editor:
        editor.open(PROPOSED)
        await editor.run((await editor.actions(PROPOSED, "Status"))["Reject Proposal"])
        await editor.sees({REJECTED: ["format/unfilled"]})
        await editor.command("an.reject", editor.uri(other), "too slow")
    assert "Status: rejected — too slow\n" in linked.read(other.replace("proposed", "rejected"))


async def test_archive_waits_for_a_save_and_then_nothing_is_offered(project, profile):
    async with editing(project.write(IMPLEMENTED, decision()), profile) as editor:
        editor.open(IMPLEMENTED, decision("Unsaved"))
        assert "Archive Note" in await editor.actions(IMPLEMENTED, "Status")
        with pytest.raises(JsonRpcException, match="unsaved"):
            await editor.command("an.archive", editor.uri(IMPLEMENTED))
        editor.type(IMPLEMENTED, decision())
        await editor.command("an.archive", editor.uri(IMPLEMENTED))
        editor.open(ARCHIVED)
        assert await editor.actions(ARCHIVED, "Status") == {}
    assert project.rules() == []


async def test_quick_fixes_and_fix_all(linked, profile):
    async with editing(linked, profile) as editor:
        editor.open("docs/a.md", "中\n文\n\nOne\ntwo\n\nThree\nfour\n")
        await editor.run((await editor.actions("docs/a.md", "文"))["Join the paragraph's lines"])
        assert linked.read("docs/a.md") == "中文\n\nOne\ntwo\n\nThree\nfour\n"
        [action] = (await editor.actions("docs/a.md", "文", ["source.fixAll"])).values()
        await editor.run(action)
    assert linked.read("docs/a.md") == "中文\n\nOne two\n\nThree four\n"


async def test_a_quick_fix_finishes_a_move_by_hand(project, profile):
    project.write(IMPLEMENTED, proposal()).write("README.md", f"[a]({PROPOSED}#proposal)\n")
    async with editing(project, profile) as editor:
        editor.open(IMPLEMENTED)
        await editor.run(
            (await editor.actions(IMPLEMENTED, "Status"))["Promote: finish the move to implemented"]
        )
    assert project.rules() == []


async def test_renaming_a_heading_repairs_fragments(linked, profile):
    async with editing(linked, profile) as editor:
        editor.open(PROPOSED)
        assert "Rename Proposal to Decision" not in await editor.actions(PROPOSED, "## Risks")
        await editor.run((await editor.actions(PROPOSED, "## Proposal"))["Rename Proposal to Decision"])
        assert linked.read("README.md").endswith("#decision)\n")
        params = types.RenameParams(**editor.at(PROPOSED, "## Dec"), new_name="What we do")
        editor.apply(await editor.client.text_document_rename_async(params))
    assert linked.read("README.md").endswith("#what-we-do)\n")


@pytest.mark.parametrize(
    ("old", "new", "link"), [("docs/a.md", "b.md", "b.md"), ("docs", "guide", "guide/a.md")]
)
async def test_renaming_a_file_or_folder_repairs_links(project, profile, old, new, link):
    project.write("README.md", "[a](docs/a.md)\n").write("docs/a.md", "[up](../README.md)\n")
    async with editing(project, profile) as editor:
        params = types.RenameFilesParams([types.FileRename(editor.uri(old), editor.uri(new))])
        editor.apply(await editor.client.workspace_will_rename_files_async(params))
    (project / old).rename(project / new)
    assert (project.read("README.md"), project.rules()) == (f"[a]({link})\n", [])
