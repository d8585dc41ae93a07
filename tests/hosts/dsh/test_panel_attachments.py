"""An attached note goes once, with the first message that is sent after it."""

import re
import threading

import pytest
from playwright.sync_api import expect

from hosts.dsh.harness import PAGE_RELEASE, sharing
from hosts.programs import TIMEOUT

pytestmark = sharing(PAGE_RELEASE)


def sent(prompt):
    """The notes in the whole conversation so far."""
    return re.findall(r"Note content: (Alpha|Beta|Gamma|Delta|Omega)", prompt)


def test_quick_clicks_deleted_notes_and_a_queued_message(chat, request):
    page, status = chat.page, chat.panel.get_by_role("status")
    chat.add("Alpha")
    lanes = chat.seed("L1", "Beta", "Gamma", "Delta", "Omega")

    # All four clicks come before the first answer.
    chat.panel.evaluate("""panel => [...panel.querySelectorAll('article button')]
        .filter(it => it.textContent === 'Attach').reverse().slice(0, 4).forEach(it => it.click())""")
    expect(status).to_have_text("Attached to your next message: 4")
    lanes.delete(lanes.search("Delta")[0].key)
    chat.click("Delete", "Gamma")
    chat.click("Delete for good")
    chat.shows("Omega", "Beta", "Alpha")
    expect(status).to_have_text("Attached to your next message: 2")

    busy = chat.model.script(reply="Busy.")
    busy.hold = threading.Event()
    request.addfinalizer(busy.hold.set)
    chat.send("With two notes")
    assert busy.asked.wait(TIMEOUT)
    assert sorted(sent(busy.prompt)) == ["Alpha", "Beta"]
    expect(status).to_be_hidden()

    queued = chat.model.script(reply="Caught up.")
    chat.send("Queued without notes")
    expect(page.get_by_role("button", name="Remove queued message")).to_be_visible()
    chat.click("Attach", "Omega")
    expect(status).to_have_text("Attached to your next message: 1")
    page.get_by_role("button", name="Edit queued message").click()
    page.get_by_role("textbox", name="Edit queued message").fill("Reworded, and still without notes")
    page.get_by_role("button", name="Save queued message").click()
    expect(page.get_by_role("button", name="Edit queued message")).to_be_visible()
    chat.send("Queued and taken back")
    expect(status).to_be_hidden()
    page.get_by_role("button", name="2 queued messages").click()
    page.get_by_role("button", name="Remove queued message").last.click()
    expect(status).to_have_text("Attached to your next message: 1")
    busy.hold.set()
    expect(chat.row("assistant-step")).to_contain_text("Caught up.")
    assert "Reworded" in queued.prompt
    assert sent(queued.prompt) == sent(busy.prompt)
    assert sent(chat.say("With the last", reply="Got it.").prompt) == [*sent(busy.prompt), "Omega"]


@pytest.mark.parametrize("waiting_for", ["tool list", "panel-attach"])
def test_stop_keeps_the_message_and_its_notes(chat, waiting_for):
    status = chat.panel.get_by_role("status")
    chat.add("Alpha")
    chat.click("Attach", "Alpha")
    expect(status).to_have_text("Attached to your next message: 1")
    with chat.web.dsh.slow_engine(waiting_for) as wait:
        chat.send("Sent and stopped")
        wait()
        expect(status).to_be_hidden()
        chat.page.get_by_role("button", name="Stop").click()
        expect(chat.row("user")).to_contain_text("Sent and stopped")
    expect(status).to_have_text("Attached to your next message: 1")
    prompt = chat.say("Go on", reply="Going on.").prompt
    assert (prompt.count("Sent and stopped"), sent(prompt)) == (1, ["Alpha"])
    expect(status).to_be_hidden()
