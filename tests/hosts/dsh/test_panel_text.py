"""In the Notes panel, no text is lost, and only a change to the same note is a conflict."""

import json

from playwright.sync_api import expect

from hosts.dsh.harness import PAGE_RELEASE, sharing
from hosts.dsh.page import CAVEAT

pytestmark = sharing(PAGE_RELEASE)


def test_drafts_outlive_a_change_of_conversation_and_keep_their_quote_in_a_conflict(chat):
    page, composer = chat.page, chat.panel.locator("textarea").first
    chat.row("assistant-step").get_by_text(CAVEAT).select_text()
    chat.quote()
    chat.add("First")
    chat.click("Edit", "First")
    chat.panel.get_by_label("Note text").fill("Mine")
    chat.row("assistant-step").get_by_text("WAL mode").select_text()
    chat.quote()
    composer.fill("Half a thought")

    page.get_by_role("button", name="New session").first.click()
    expect(chat.panel).to_have_count(0)
    page.get_by_role("treeitem", name="Use SQLite").first.click()
    chat.open()
    expect(composer).to_have_value("Half a thought")
    expect(chat.panel.locator("form blockquote")).to_have_text("WAL mode")

    lanes = chat.on_disk()
    [note] = lanes.notes()
    lanes.edit(note.key, "Theirs", note.note_version)
    chat.click("Save")
    chat.click("Keep mine as a new note")
    chat.shows("Mine", "Theirs")
    assert [(it.snapshot, it.source) for it in lanes.notes()] == [(CAVEAT, note.source)] * 2


def test_ticks_pins_and_done_beside_another_writer(chat):
    chat.add("Tests pass ✅")
    lanes = chat.seed("L1", "✅ is our mark", "Third")
    first, second, third = lanes.notes()
    lanes.add("L1", "Unseen")
    chat.click("Done", "Tests pass")
    chat.click("Done", "our mark")
    chat.shows("Unseen", "Third", "✅ ✅ is our mark", "✅ Tests pass ✅")
    chat.click("Reopen", "Tests pass")
    chat.click("Reopen", "our mark")
    chat.shows("Unseen", "Third", "✅ is our mark", "Tests pass ✅")
    expect(chat.panel.get_by_role("alert")).to_have_count(0)

    # What a second tab sends, which this one has not yet seen.
    other_tab = {"session": lanes.session, "request": "panel-pin", "args": {"key": first.key, "pinned": True}}
    chat.web.post(json.dumps(other_tab).encode(), Origin=chat.web.url.removesuffix("/"))
    chat.click("Pin", "our mark")
    chat.shows("✅ is our mark", "Tests pass ✅", "Unseen", "Third")
    assert [it.key for it in lanes.notes() if it.pinned] == [first.key, second.key]

    def change_first(route):
        if route.request.post_data_json["request"] == "lanes-close":
            lanes.edit(third.key, "Third, reworded", third.note_version)
        route.continue_()

    with chat.page.route("**/api/agent-notes", change_first):
        chat.click("Done", "Third")
        expect(chat.panel.get_by_role("alert")).to_contain_text("That note has just been changed elsewhere")
    assert not lanes.note(third.key).closed
