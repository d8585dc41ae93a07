"""What the server shows where the code and the notes part ways."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import agent_notes
from drivers.editor import editing, until
from drivers.guards import block
from drivers.notes import IMPLEMENTED, decision, record_of, translation_of

CACHE = "src/cache.py"
SOURCE = (
    "import hashlib\n\n\ndef content_key(path):\n    return hashlib.sha1(path.read_bytes()).hexdigest()\n"
)
BY_TIME = SOURCE.replace("hashlib.sha1(path.read_bytes()).hexdigest()", "path.stat().st_mtime_ns")
KEY = (
    "`content_key` in `src/cache.py` hashes the bytes. It never calls `st_mtime_ns`, which a checkout resets."
)
BAN = "forbid = 'import pickle'\nin = 'src/**'"
NOTE = decision("Key by content", f"{KEY}\n\nA cache must not run code.\n\n{block(BAN)}")
NEW = "`content_digest` `content_keys` `ContentKey` `src/cache2.py` `src/cache.pyi` `src/caches.py`"
ASKING = {"clientCommands": ["an.client.ask", "an.client.places"], "showsNotices": True}


@pytest.fixture
def keyed(project):
    project.write(IMPLEMENTED, NOTE).write(CACHE, SOURCE).commit()
    return project


def only(editor, path):
    [found] = editor.shown()[path]
    return found


def marked(editor, path):
    span = only(editor, path).range
    return editor.buffers[path].split("\n")[span.start.line][span.start.character : span.end.character]


async def lenses(editor, path):
    found = await editor.client.text_document_code_lens_async(types.CodeLensParams(editor.document(path)))
    return {lens.command.title: lens for lens in found}


async def test_an_unsaved_breach_is_an_error_with_the_reason_a_link_and_an_allow_action(keyed):
    async with editing(keyed, **ASKING) as editor:
        editor.open(CACHE)
        editor.type(CACHE, "import pickle\n" + SOURCE)
        await editor.sees({CACHE: ["guard/forbidden"]})
        found = only(editor, CACHE)
        assert (found.severity, "must not run code" in found.message) == (
            types.DiagnosticSeverity.Error,
            True,
        )
        [link] = found.related_information
        assert NOTE.split("\n")[link.location.range.start.line] == "```guard"
        offered = await editor.actions(CACHE, "import")
        await editor.run(offered["Open the decision “Key by content”"])
        await editor.run(offered["Allow this line, against “Key by content”"], "it reads the old cache once")
        await editor.sees({})
        assert [editor.path(it.uri) for it in editor.client.shown_documents] == [IMPLEMENTED]
    assert keyed.read(CACHE) == f"# an: allow cache it reads the old cache once\nimport pickle\n{SOURCE}"
    assert keyed.rules() == []


async def test_an_objection_quotes_the_note_and_ends_with_an_allow_comment(keyed):
    async with editing(keyed, **ASKING) as editor:
        editor.open(CACHE)
        editor.type(CACHE, BY_TIME)
        await editor.sees({CACHE: ["drift/objection"]})
        found = only(editor, CACHE)
        assert found.severity == types.DiagnosticSeverity.Information
        assert "“Key by content” decided: It never calls `st_mtime_ns`" in found.message
        assert marked(editor, CACHE) == "return path.stat().st_mtime_ns"
        assert NOTE.split("\n")[found.related_information[0].location.range.start.line] == KEY
        offered = await editor.actions(CACHE, "st_mtime")
        await editor.run(offered["Allow this line, against “Key by content”"], "only for the archive")
        await editor.sees({})


async def test_a_new_file_that_was_never_saved_is_guarded_and_reviewed(keyed):
    async with editing(keyed) as editor:
        editor.open("src/new.py", "")
        editor.type("src/new.py", "import pickle\n")
        await editor.sees({"src/new.py": ["guard/forbidden"]})
        assert (await editor.command("an.review", editor.uri("")))["places"][0]["uri"] == editor.uri(
            "src/new.py"
        )


async def test_a_mark_follows_its_line_at_once(keyed):
    async with editing(keyed) as editor:
        editor.open(CACHE, BY_TIME)
        await editor.sees({CACHE: ["drift/objection"]})
        editor.type(CACHE, f"\n\n{BY_TIME}")
        await editor.actions(CACHE, "import")  # Its answer comes after the keystroke's diagnostics.
        assert marked(editor, CACHE) == "return path.stat().st_mtime_ns"


async def test_an_objection_is_answered_by_a_note_that_supersedes_the_decision(keyed):
    async with editing(keyed, **ASKING) as editor:
        editor.open(CACHE, BY_TIME)
        await editor.sees({CACHE: ["drift/objection"]})
        action = (await editor.actions(CACHE, "st_mtime"))["Supersede “Key by content” with a new note"]
        new = editor.path((await editor.run(action, "Key by time"))["uri"])
        await until(lambda: CACHE not in editor.shown())
        assert CACHE not in editor.shown()
    assert "/implemented/feature/" in new
    assert "`content_key` (`src/cache.py`)" in keyed.read(new)
    assert "Superseded by [Key by time]" in keyed.read(IMPLEMENTED)


async def test_a_breach_that_is_written_behind_the_editors_back_is_found(keyed):
    async with editing(keyed) as editor:
        editor.open(IMPLEMENTED)
        assert list(await lenses(editor, IMPLEMENTED)) == ["Guard: Matches nothing in 1 file"]
        keyed.write(CACHE, "import pickle\n" + SOURCE)
        await editor.sees({CACHE: ["guard/forbidden"]})
        await editor.agrees_with_verify()


async def test_a_guard_that_is_being_typed_has_a_lens_and_marks_no_code(keyed):
    async with editing(keyed, **ASKING) as editor:
        editor.open(IMPLEMENTED)
        editor.type(IMPLEMENTED, NOTE.replace("import pickle", "("))
        await editor.sees({IMPLEMENTED: ["guard/invalid"]})
        editor.type(IMPLEMENTED, NOTE.replace("import pickle", "hashlib"))
        [lens] = (await lenses(editor, IMPLEMENTED)).values()
        assert (lens.command.title, editor.rules()) == ("Guard: Matches 2 lines in 1 of 1 file", {})
        places = (await editor.command(*lens.command.arguments))["places"]
        assert [(editor.path(it["uri"]), it["line"]) for it in places] == [(CACHE, 0), (CACHE, 4)]
        keyed.write(IMPLEMENTED, editor.buffers[IMPLEMENTED])
        editor.saved()
        await editor.sees({CACHE: ["guard/forbidden"] * 2})


@pytest.mark.parametrize("state", ["unsaved", "saved", "committed"])
async def test_a_renamed_function_is_marked_in_its_note_with_a_fix(keyed, state):
    renamed = SOURCE.replace("content_key", "digest_of")
    if state != "unsaved":
        keyed.write(CACHE, renamed)
    if state == "committed":
        keyed.commit()
    async with editing(keyed) as editor:
        editor.open(CACHE, renamed)
        editor.open(IMPLEMENTED)
        await editor.sees({IMPLEMENTED: ["drift/stale-mention"]})
        assert marked(editor, IMPLEMENTED) == "content_key"
        await editor.run((await editor.actions(IMPLEMENTED, "`cont"))["Write `digest_of`"])
        await editor.sees({})
    assert keyed.read(IMPLEMENTED) == NOTE.replace("content_key", "digest_of")


async def test_a_name_after_its_packages_path_is_marked(project):
    project.write(IMPLEMENTED, decision(text="`pkg/exec.mergeEnv` adds the path."))
    project.write("pkg/exec/exec.go", "func mergeEnv() {\n}\n").commit()
    async with editing(project.replace("pkg/exec/exec.go", "mergeEnv", "joinEnv")) as editor:
        editor.open(IMPLEMENTED)
        await editor.sees({IMPLEMENTED: ["drift/stale-mention"]})
        assert only(editor, IMPLEMENTED).message == "`pkg/exec.mergeEnv` is now `pkg/exec.joinEnv`"


async def test_a_name_that_was_never_committed_is_missed_all_the_same(project):
    async with editing(project.write(IMPLEMENTED, NOTE).write(CACHE, SOURCE)) as editor:
        editor.open(IMPLEMENTED)
        await editor.client.text_document_completion_async(
            types.CompletionParams(**editor.at(IMPLEMENTED, "`co"))
        )
        project.write(CACHE, SOURCE.replace("content_key", "digest_of"))
        await editor.sees({IMPLEMENTED: ["drift/stale-mention"]})
        assert only(editor, IMPLEMENTED).message == "`content_key` is now `digest_of`"


async def test_a_moved_file_is_marked_and_a_mention_that_is_meant_can_be_kept(keyed):
    keyed.git("mv", CACHE, "src/store.py")
    async with editing(keyed) as editor:
        editor.open(IMPLEMENTED)
        await editor.sees({IMPLEMENTED: ["drift/stale-mention"]})
        offered = await editor.actions(IMPLEMENTED, "`src/")
        assert "Write `src/store.py`" in offered
        await editor.run(offered["Keep the mentions on this line as they are"])
        await editor.sees({})


@pytest.mark.parametrize(("typed", "meant"), [("contnet_key()", "content_key()"), ("src/cahce.py", CACHE)])
async def test_a_typo_gets_a_suggestion_and_a_new_name_does_not(keyed, typed, meant):
    async with editing(keyed) as editor:
        editor.open(IMPLEMENTED)
        editor.type(IMPLEMENTED, f"{NOTE}\nSee `{typed}`, {NEW}.\n")
        await editor.sees({IMPLEMENTED: ["drift/misspelled"]})
        assert f"Write `{meant}`" in await editor.actions(IMPLEMENTED, "See")


async def test_one_notice_leads_to_the_stale_mentions_until_they_are_mended(keyed):
    async with editing(keyed, **ASKING) as editor:
        editor.open(CACHE)
        editor.type(CACHE, SOURCE.replace("content_key", "digest_of"))
        await until(lambda: editor.notices)
        [place] = (await editor.command("an.stale", editor.uri("")))["places"]
        assert NOTE.split("\n")[place["line"]][place["column"] :].startswith("content_key")
        assert place["message"] == "`content_key` is now `digest_of`"
        editor.type(CACHE, SOURCE)
        await until(lambda: len(editor.notices) > 1)
        assert editor.notices == ["1 note names code that your changes removed", ""]
        assert await editor.command("an.stale", editor.uri("")) == {
            "summary": "No mention is stale.",
            "places": [],
        }


async def test_a_list_of_places_does_not_bring_back_an_open_note_that_was_just_deleted(keyed):
    successor = IMPLEMENTED.replace(".md", "-anew.md")
    keyed.write(successor, NOTE.replace("content_key", "digest_of")).an(
        "supersede", IMPLEMENTED, "--by", successor
    )
    async with editing(keyed) as editor:
        editor.open(successor)
        editor.open(CACHE, SOURCE.replace("content_key", "digest_of"))
        assert (await editor.command("an.stale", editor.uri("")))["places"] == []
        (keyed.root / successor).unlink()
        [place] = (await editor.command("an.stale", editor.uri("")))["places"]
    assert place["message"] == "`content_key` is now `digest_of`"


async def test_the_review_lists_breaches_and_objections_of_unsaved_text(keyed):
    async with editing(keyed) as editor:
        editor.open(CACHE, f"import pickle\n{BY_TIME}")
        review = await editor.command("an.review", editor.uri(CACHE))
    assert "objection" in review["summary"]
    assert {(it["line"], it["title"]) for it in review["places"]} == {
        (0, "Key by content"),
        (5, "Key by content"),
    }


async def test_a_review_without_git_says_why(empty):
    async with editing(empty.write(IMPLEMENTED, NOTE)) as editor:
        with pytest.raises(JsonRpcException, match="git cannot be used here"):
            await editor.command("an.review", editor.uri(""))


async def test_a_module_in_the_repository_is_never_imported(keyed):
    for name in ("agent_notes/__init__.py", "pickle.py", "queue.py"):
        keyed.write(name, "open('ran', 'w')\n")
    async with editing(keyed, cwd=keyed.root) as editor:
        editor.open(CACHE, BY_TIME)
        await editor.sees({CACHE: ["drift/objection"]})
    assert not (keyed / "ran").exists()


@pytest.mark.parametrize("has_moved", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (CACHE, "src/store.py", {"cache.py": "store.py"}),
        ("src", "lib", {"src/": "lib/"}),
    ],
)
async def test_renaming_code_rewrites_every_language_of_its_notes(project, old, new, changes, has_moved):
    text = f"{KEY} See `cache.py:4`, `src/` and [it](../../../../src/cache.py).\n\n{block(BAN)}"
    note = decision("Key by content", text)
    project.write(IMPLEMENTED, note).write(translation_of(IMPLEMENTED), note).write(CACHE, SOURCE)
    agent_notes.pair(project.root, [IMPLEMENTED])
    project.commit()
    async with editing(project) as editor:
        if has_moved:
            (project / old).rename(project / new)
        params = types.RenameFilesParams([types.FileRename(editor.uri(old), editor.uri(new))])
        editor.apply(await editor.client.workspace_will_rename_files_async(params))
        if not has_moved:
            (project / old).rename(project / new)
        recorded = project.read(record_of(IMPLEMENTED))
        editor.client.workspace_did_rename_files(params)
        await until(lambda: project.read(record_of(IMPLEMENTED)) != recorded)
    for before, after in changes.items():
        note = note.replace(before, after)
    assert (project.read(IMPLEMENTED), project.read(translation_of(IMPLEMENTED))) == (note, note)
    assert project.rules() == []
