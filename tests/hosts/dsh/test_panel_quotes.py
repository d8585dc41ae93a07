"""Quoting a message in the Notes panel, returning to it, and promoting what was quoted."""

from playwright.sync_api import expect

from hosts.dsh.harness import PAGE_RELEASE, sharing
from hosts.dsh.page import QUESTION

pytestmark = sharing(PAGE_RELEASE)

CODE = "    if locked:\n        retry()"
LAST = "That is the whole of it."
STEPS = "\n\n".join(f"Step {n} of many." for n in range(60))
SELECT = "([a, b]) => getSelection().setBaseAndExtent(a, 0, b, b.childNodes.length)"
MARKED_ON_SCREEN = """words => {
    const [range] = CSS.highlights.get('agent-notes') ?? []
    const box = range?.getBoundingClientRect()
    if (`${range}` !== words) return false
    return document.elementFromPoint(box.x + 2, box.y + 2) === range.startContainer.parentElement
}"""


def test_a_quote_is_what_was_selected_and_promotion_keeps_it(blank):
    chat = blank
    chat.say(QUESTION, reply=f"Do **this** first:\n\n```python\n{CODE}\n```\n\n- one\n- two\n\n{LAST}")
    chat.open()
    chat.tab("Knowledge")
    reply = chat.row("assistant-step")
    expect(reply.get_by_role("button", name="Copy")).to_be_visible()

    reply.get_by_text(LAST).click(click_count=3)
    assert chat.quote() == LAST
    chat.click("Remove the quote")
    chat.page.evaluate(SELECT, [reply.get_by_text(it).element_handle() for it in ("first:", LAST)])
    assert chat.quote() == f"Do this first:\n\n{CODE}\n\none\ntwo\n\n{LAST}"
    chat.click("Remove the quote")
    reply.locator("pre").select_text()
    assert chat.quote() == CODE

    chat.add("Retry when locked")
    chat.click("Promote", "Retry when")
    chat.click("To a proposed note")
    expect(chat.panel.get_by_role("status")).to_contain_text("retry-when-locked.md")
    chat.shows("✅ Retry when locked")
    [proposal] = chat.workspace.glob(".agents/notes/proposed/*/*-retry-when-locked.md")
    text = proposal.read_text(encoding="utf-8")
    proposal.unlink()
    assert "> ```text\n>     if locked:\n>         retry()\n> ```" in text


def test_source_loads_earlier_messages_and_marks_the_words_in_a_tall_reply(blank):
    chat, page, words = blank, blank.page, "Step 50 of many."
    chat.say(QUESTION, reply=f"{STEPS}\n\n{LAST}")
    chat.open()
    page.get_by_text(words).select_text()
    chat.quote()
    chat.add("Far back")
    lanes = chat.on_disk()
    chat.model.script(reply="Filled.")
    chat.web.ask("lengthen", id=lanes.session, count=110)
    # This is also how an earlier release left a pin.
    pins = [f"agent-notes.pins.{lanes.session}", [lanes.notes()[0].key]]
    page.evaluate("([name, keys]) => localStorage.setItem(name, JSON.stringify(keys))", pins)

    page.reload()
    chat.open()
    expect(page.get_by_role("button", name="Load earlier")).to_be_attached()
    expect(page.locator("[data-chat-anchor-key]", has_text=words)).to_have_count(0)
    chat.click("Source", "Far back")
    page.wait_for_function(MARKED_ON_SCREEN, arg=words)
    expect(chat.panel.get_by_role("button", name="Pin")).to_have_attribute("aria-pressed", "true")
    assert lanes.notes()[0].pinned


RICH = r"""Here it is.

| | Read | Write |
|---|---|---|
| WAL | | yes |
| NFS | no | |

Keep \(\frac{1}{3}\) of it, and use ~~the old lock~~ a lease for 10[^why] s.

$$
x^2
$$

3. Third
   - nested
4. Fourth

- [x] Shipped
- [ ] Planned

> Never do this.

![A chart](chart.png) is in [the manual](http://127.0.0.1/wal).

[^why]: By trial.

That is all there is."""
QUOTED = """Here it is.

\tRead\tWrite
WAL\t\tyes
NFS\tno\t

Keep $\\frac{1}{3}$ of it, and use ~~the old lock~~ a lease for 10[^1] s.

$$x^2$$

3. Third
   nested
4. Fourth

[x] Shipped
[ ] Planned

> Never do this.

![A chart] is in [the manual](http://127.0.0.1/wal).

That is all there is.

[^1]: By trial."""
SELECT_WORDS = """([from, start, to, end]) =>
    getSelection().setBaseAndExtent(from.firstChild, start, to.firstChild, end)"""


def test_a_quote_says_what_the_message_says(blank):
    chat, page = blank, blank.page
    asked = 'Compare @src/a/index.js with @"my docs/index.js" and @src/b/.'
    chat.say(asked, reply=RICH)
    chat.open()
    reply = chat.row("assistant-step")
    expect(reply.locator(".katex")).to_have_count(2)

    def quoted():
        words = chat.quote()
        chat.click("Remove the quote")
        return words

    reply.select_text()
    assert quoted() == QUOTED
    reply.locator(".katex-html").first.get_by_text("3", exact=True).select_text()
    assert quoted() == r"$\frac{1}{3}$"
    cells = [reply.get_by_role("cell", name=it).element_handle() for it in ("yes", "no")]
    page.evaluate(SELECT_WORDS, [cells[0], 0, cells[1], 2])
    assert quoted() == "\t\tyes\nNFS\tno"
    chat.row("user").select_text()
    assert quoted() == asked

    reply.locator(".katex-html").first.select_text()
    chat.quote()
    chat.add("A third?")
    chat.click("Source", "A third?")
    page.wait_for_function(
        "[...CSS.highlights.get('agent-notes') ?? []][0]?.startContainer.parentElement.closest('.katex')"
    )

    struck = reply.locator("del").element_handle()
    page.evaluate(SELECT_WORDS, [struck, 4, struck, 12])
    assert chat.quote() == "~~old lock~~"
    chat.add("Why not?")
    chat.click("Source", "Why not?")
    page.wait_for_function(MARKED_ON_SCREEN, arg="old lock")
