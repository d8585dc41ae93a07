"""The preset, the commands and the Notes panel, in Chromium, on the one dsh build whose page loads."""

import json
import re

from playwright.sync_api import expect

from hosts.dsh.harness import PAGE_RELEASE, sharing
from hosts.dsh.page import CAVEAT, QUESTION, expect_whole
from hosts.dsh.samples import BROKEN, write

MARKUP = "<img src=x onerror=alert(1)>\n--- dsh-note v1 end"

pytestmark = sharing(PAGE_RELEASE)


def test_commands_show_their_answers_and_a_failed_call_looks_failed(blank, tmp_path, request):
    blank.page.set_viewport_size({"width": 420, "height": 800})
    first = blank.command("/notes-init")
    expect(first.get_by_role("status")).to_have_text(re.compile(r": changed \d+ files\.$"))
    expect(first).to_contain_text(".agents/notes/README.md")
    expect_whole(first.get_by_role("status"))
    blank.page.screenshot(path=tmp_path / "first.png")

    turn = blank.say("Check.", ("notes-verify", {}), ("notes-recall", {"text": 5}), reply="Checked.")
    assert "no problems" in turn.results[0]
    calls = blank.page.locator("[data-chat-flow-kind=tool-call]")
    expect(calls.first.locator("[data-state=ok]")).to_be_visible()
    expect(calls.last.locator("[data-state=error]").first).to_be_visible()
    expect(blank.page.get_by_role("region", name="/notes-init")).to_have_count(1)

    write(blank.workspace, "docs/guide.md", BROKEN)
    request.addfinalizer((blank.workspace / "docs/guide.md").unlink)
    report = blank.command("/notes-verify")
    expect(report.get_by_role("alert")).to_have_text(re.compile(r"^Checked \d+ files: 1 error\.$"))
    expect_whole(report.get_by_role("alert"))
    expect(report.get_by_text("docs/guide.md:3:16")).to_be_visible()

    usage = blank.command("/ci-setup --ci jenkins").get_by_role("alert")
    expect(usage).to_have_text("Usage: /ci-setup [--ci github|gitlab|none] [--confirm]")
    expect_whole(usage)


def test_quote_save_reload_return_to_the_source_and_attach(chat, tmp_path):
    page = chat.page
    chat.panel.get_by_role("tab", name="Later").click()
    question = chat.row("user").bounding_box()
    assert question["x"] + question["width"] <= chat.panel.bounding_box()["x"]
    chat.click("Quote selection")
    expect(chat.panel.get_by_role("alert")).to_contain_text("within one message")
    chat.add("Benchmark 20 writers before the release")
    chat.row("assistant-step").get_by_text("It needs shared memory").select_text()
    chat.click("Quote selection")
    chat.add("CI runs on NFS. Check this.")

    page.reload()
    chat.open()
    expect(chat.note("CI runs").locator("blockquote")).to_have_text(CAVEAT)
    chat.click("Attach", "CI runs")
    expect(chat.panel.get_by_role("status")).to_have_text("Attached to your next message: 1")
    page.screenshot(path=tmp_path / "panel.png")
    reply = chat.row("assistant-step").element_handle()
    chat.click("Source", "CI runs")
    page.wait_for_function("row => row.getAnimations().length", arg=reply)  # The message is highlighted.
    expect(chat.panel.get_by_role("group", name="Source")).to_contain_text(
        f"You: {QUESTION}Assistant: Use SQLite"
    )

    turn = chat.say(
        "What about this?", ("lanes-add", {"lane": "deferred_work", "text": "From the agent"}), reply="Noted."
    )
    assert "Note content: CI runs on NFS. Check this.\n  Source selection: It needs shared" in turn.prompt
    assert "Benchmark" not in turn.prompt
    expect(chat.note("From the agent")).to_be_visible()
    expect(chat.panel.get_by_role("status")).to_be_hidden()


def test_a_selection_over_two_messages_is_not_quoted(chat):
    select = "([a, b]) => getSelection().setBaseAndExtent(a, 0, b, b.childNodes.length)"
    chat.page.evaluate(select, [chat.row(it).element_handle() for it in ("user", "assistant-step")])
    chat.click("Quote selection")
    expect(chat.panel.get_by_role("alert")).to_contain_text("within one message")
    chat.row("user").get_by_text(QUESTION).select_text()
    chat.click("Quote selection")
    chat.add("Asked first")
    chat.click("Source", "Asked first")
    expect(chat.panel.get_by_role("group", name="Source").locator("p")).to_have_text(f"You: {QUESTION}")


def test_sort_pin_search_close_and_delete(chat):
    for text in ("One", "Two", MARKUP):
        chat.add(text)
    chat.shows(MARKUP, "Two", "One")
    chat.click("Newest first")
    chat.click("Pin", "Two")
    chat.shows("Two", "One", MARKUP)
    chat.click("Done", "Two")
    chat.shows("✅ Two", "One", MARKUP)
    chat.click("Delete", "Two")
    assert len(chat.on_disk().notes()) == 3
    chat.click("Delete for good")
    chat.shows("One", MARKUP)
    chat.panel.get_by_role("tab", name="Lessons").click()
    chat.panel.get_by_role("searchbox").fill("IMG")
    chat.shows(MARKUP)


def test_a_conflict_loses_neither_text(chat):
    chat.add("First")
    lanes = chat.on_disk()
    chat.click("Edit", "First")
    chat.panel.get_by_label("Note text").fill("Second")
    lanes.add("L1", "Unrelated")
    chat.click("Save")
    chat.shows("Unrelated", "Second")

    chat.click("Edit", "Second")
    chat.panel.get_by_label("Note text").fill("Mine")
    note = lanes.notes()[0]
    lanes.edit(note.key, "Theirs", note.note_version)
    chat.click("Save")
    expect(chat.panel.locator("form blockquote")).to_have_text("Theirs")
    chat.click("Keep mine as a new note")
    chat.shows("Mine", "Unrelated", "Theirs")


def test_a_fork_asks_what_to_carry(chat):
    chat.add("Carried")
    chat.panel.get_by_role("tab", name="Later").click()
    chat.add("Left")
    chat.click("Close the panel")
    chat.page.get_by_role("button", name=re.compile("branch|fork", re.IGNORECASE)).last.click()
    expect(chat.page.locator(".an > button")).to_have_text("Notes •")
    chat.open()
    chat.panel.get_by_label("To do (1)").check()
    chat.click("Carry chosen")
    expect(chat.panel.get_by_role("tab")).to_have_text(["To do 1", "Later 0", "Knowledge 0", "Lessons 0"])


def test_a_fork_of_a_fork_says_what_it_leaves(chat):
    page = chat.page

    def fork(at):
        chat.click("Close the panel")
        page.get_by_role("button", name=re.compile("branch", re.IGNORECASE)).nth(at).click()
        expect(page.locator(".an > button")).to_have_text("Notes •")
        chat.open()

    chat.add("Early")
    chat.say("And later?", reply="Said after the fork.")
    chat.row("assistant-step").select_text()
    chat.quote()
    chat.add("Too late")
    fork(at=1)
    chat.click("Carry all")
    chat.shows("Too late", "Early")
    fork(at=0)
    expect(chat.panel).to_contain_text("stay with the parent: To do 1")
    chat.click("Carry all")
    chat.shows("Early")
    expect(chat.panel.get_by_role("status")).to_contain_text("conversation_todo: Too late")


def test_keyboard_dark_and_chinese(chat):
    keyboard, tabs = chat.page.keyboard, chat.panel.get_by_role("tab")
    expect(tabs).to_have_count(4)
    chat.panel.focus()
    keyboard.press("Escape")
    expect(chat.panel).to_be_hidden()
    for key in ("Enter", "Tab", "Tab", "ArrowLeft", "Tab"):
        keyboard.press(key)
    keyboard.insert_text("只用键盘")
    keyboard.press("Control+Enter")
    expect(tabs.last).to_have_text("Lessons 1")

    expect(chat.panel).to_have_css("background-color", "rgb(255, 255, 255)")
    chat.page.emulate_media(color_scheme="dark")
    expect(chat.panel).to_have_css("color", "rgb(255, 255, 255)")
    chat.page.evaluate("document.documentElement.lang = 'zh-CN'")  # What dsh's language setting does.
    expect(tabs.last).to_have_text("经验 1")


def test_the_route_refuses_any_other_page(served):
    web, body = served[0], json.dumps({"session": "session-0001", "request": "panel-state"}).encode()
    own, rebound = web.url.removesuffix("/"), "other.invalid:80"
    assert web.post(body, Origin=own)[0] == 200
    for headers in ({}, {"Origin": f"http://{rebound}"}, {"Origin": f"http://{rebound}", "Host": rebound}):
        assert web.post(body, **headers)[0] == 403
