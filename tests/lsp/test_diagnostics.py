import pytest
from lsprotocol import types

import agent_notes
from drivers.editor import editing, until
from drivers.notes import IMPLEMENTED, PROPOSED, REJECTED, SETTINGS, proposal, rejection

DEAD, MISSING = "[a](gone.md)\n", ["links/missing-file"]


async def test_unopened_files_buffers_and_closing(project, profile):
    project.write("README.md", DEAD).write("docs/a.md", "Fine.\n")
    async with editing(project, profile) as editor:
        await editor.sees({"README.md": MISSING})
        assert editor.shown()["README.md"][0].source == "an"
        editor.open("docs/a.md")
        editor.type("docs/a.md", "One\ntwo\n")
        await editor.sees({"README.md": MISSING, "docs/a.md": ["wrap/paragraph"]})
        editor.close("docs/a.md")
        await editor.sees({"README.md": MISSING})


@pytest.mark.parametrize(
    ("encoding", "start", "end"), [("utf-8", 12, 21), ("utf-16", 8, 13), ("utf-32", 7, 12)]
)
async def test_ranges_are_in_the_clients_units(project, encoding, start, end):
    project.write("README.md", "\ufeff中😀 [a](没有.md)\r\n")
    async with editing(project, encoding=encoding) as editor:
        await editor.sees({"README.md": MISSING})
        assert str(editor.shown()["README.md"][0].range) == f"0:{start}-0:{end}"


async def test_editing_a_heading_updates_the_files_that_link_to_it(project, profile):
    project.write("README.md", "[a](docs/a.md#old)\n").write("docs/a.md", "# Old\n")
    async with editing(project, profile) as editor:
        editor.open("docs/a.md", "# New\n")
        await editor.sees({"README.md": ["links/missing-anchor"]})
        editor.type("docs/a.md", "# Old\n")
        await editor.sees({})


async def test_changes_on_disk_are_noticed_with_no_word_from_the_editor(project, profile):
    async with editing(project.write("README.md", DEAD), profile) as editor:
        await editor.sees({"README.md": MISSING})
        project.write("gone.md", "").write("docs/new/a.md", DEAD)
        await editor.sees({"docs/new/a.md": MISSING})
        project.write(SETTINGS, "\nexlude = []\n")
        await editor.sees({SETTINGS: ["input/settings"]})
        assert editor.shown()[SETTINGS][0].range.start.line == 1
        project.write(SETTINGS, 'exclude = ["docs"]\n')
        await editor.sees({})


async def test_each_folder_is_its_own_project_and_one_without_notes_is_silent(empty, profile):
    for folder in ("a", "b", "later"):
        empty.write(f"{folder}/README.md", DEAD)
    empty.write("a/.agents/notes/README.md", "").write("later/.agents/notes/README.md", "")
    async with editing(empty, profile, folders=("a", "b")) as editor:
        editor.open("b/README.md")
        await editor.sees({"a/README.md": MISSING})
        later, first = (types.WorkspaceFolder(editor.uri(it), it) for it in ("later", "a"))
        event = types.WorkspaceFoldersChangeEvent(added=[later], removed=[first])
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
        await editor.sees({"later/README.md": MISSING})
        assert editor.uri("b/README.md") not in editor.client.diagnostics
        assert (
            await editor.client.text_document_hover_async(
                types.HoverParams(**editor.at("b/README.md", "gone"))
            )
            is None
        )


async def test_loading_shows_progress(project, profile):
    async with editing(project.write("README.md", DEAD), profile) as editor:

        def kinds():
            return [it.kind for reports in editor.client.progress_reports.values() for it in reports]

        await until(lambda: "end" in kinds())
        assert kinds() == ["begin", "report", "end"]


async def test_a_likely_rejection_is_a_hint_until_the_proposal_links_to_it(project, profile):
    idea = "Keep sessions in a Redis server, so that loading a session skips the disk."
    project.write(REJECTED, rejection("Sessions in Redis", idea, "one more server to run"))
    path, again = PROPOSED.replace("cache", "again"), proposal("Sessions in Redis", idea)
    async with editing(project.write(path, again), profile) as editor:
        editor.open(path)
        await editor.sees({path: ["format/already-rejected"]}, hints=True)
        [related] = editor.shown(hints=True)[path][0].related_information
        assert (editor.path(related.location.uri), "one more server" in related.message) == (REJECTED, True)
        editor.type(path, f"{again}\nUnlike [before](../../rejected/feature/2026-03-01-cache.md).\n")
        await editor.sees({path: ["links/retired-note"]}, hints=True)
    assert project.rules() == []


async def test_what_still_reads_as_a_plan_is_a_hint(project):
    agent_notes.promote(project.write(PROPOSED, proposal()).root, ["cache"])
    async with editing(project) as editor:
        editor.open(IMPLEMENTED)
        await editor.sees({IMPLEMENTED: ["format/reads-as-plan"] * 2}, hints=True)


async def test_word_of_a_change_on_disk_is_taken_without_complaint(project, capfd):
    async with editing(project) as editor:
        editor.saved()
        await editor.command("an.classes", editor.uri(""))
    assert capfd.readouterr().err == ""


async def test_an_open_file_that_leaves_the_scope_loses_its_hints(project):
    project.write(REJECTED, rejection()).write("docs/a.md", f"[a](../{REJECTED})\n")
    async with editing(project) as editor:
        editor.open("docs/a.md")
        await editor.sees({"docs/a.md": ["links/retired-note"]}, hints=True)
        project.write(SETTINGS, 'exclude = ["docs"]\n')
        await editor.sees({}, hints=True)
