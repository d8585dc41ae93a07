"""What the user needs to see of the Notes panel, and of the page beside it, is on screen."""

import shutil

from playwright.sync_api import expect

from hosts.dsh.harness import PAGE_RELEASE, sharing
from hosts.dsh.page import expect_whole

pytestmark = sharing(PAGE_RELEASE)


def test_search_errors_narrow_windows_and_a_folder_that_is_gone(chat):
    page, alert, search = chat.page, chat.panel.get_by_role("alert"), chat.panel.get_by_role("searchbox")
    search.fill("zeppelin")
    chat.add("Added during a search")
    expect(search).to_have_value("")

    lanes = chat.seed("L1", "Tall\n" * 60)

    def delete_first(route):
        if route.request.post_data_json["request"] == "lanes-close":
            lanes.delete(lanes.notes()[0].key)
        route.continue_()

    with page.route("**/api/agent-notes", delete_first):
        chat.click("Done", "Added during")
        expect(alert).to_have_text("That note has been deleted.")
    assert chat.panel.evaluate("it => it.scrollTop") > 0
    expect_whole(alert)

    send = page.get_by_role("button", name="Send message")
    for width in (1000, 999, 420):
        page.set_viewport_size({"width": width, "height": 800})
        expect(send).to_be_in_viewport(ratio=1)
        button, panel = send.bounding_box(), chat.panel.bounding_box()
        assert button["x"] + button["width"] <= panel["x"] or button["y"] + button["height"] <= panel["y"]

    composer, folder = chat.panel.locator("textarea"), chat.panel.get_by_label("Folder")
    composer.fill("Written with no folder")
    shutil.rmtree(chat.workspace / "notes")
    page.keyboard.press("Control+Enter")
    expect(alert).to_have_text("The notes’ folder is gone. Restore it, or choose another.")
    folder.fill("elsewhere")
    chat.click("Use this folder")
    expect(composer).to_have_value("Written with no folder")
    chat.click("Add")
    chat.shows("Written with no folder")
    assert (chat.workspace / f"elsewhere/conversation_todo/{lanes.session}.md").is_file()

    chat.click("Change folder")
    folder.fill("notes")
    chat.click("Use this folder")
    expect(chat.panel.get_by_text("Nothing here.")).to_be_visible()
