"""Drives dsh's web page, and the Notes panel in it."""

from playwright.sync_api import expect

import agent_notes

QUESTION = "How should the session store handle concurrent writers?"
CAVEAT = "It needs shared memory, so it will not work on NFS."
REPLY = f"Use SQLite in **WAL mode**, so that readers never block a writer.\n\n{CAVEAT}"

# With no graphics card, dsh's blurs and animations cost more than all the rest.
PLAIN = """
    const sheet = new CSSStyleSheet()
    sheet.replaceSync(`*, ::before, ::after { animation: none !important; transition: none !important;
        filter: none !important; backdrop-filter: none !important; caret-color: transparent }`)
    document.adoptedStyleSheets.push(sheet)
"""


class Chat:
    def __init__(self, page, web, workspace):
        self.page, self.web, self.model, self.workspace = page, web, web.dsh.model, workspace
        self.panel = page.locator("aside.an-panel")

    def say(self, text, *calls, reply):
        turn = self.model.script(*calls, reply=reply)
        self.send(text)
        expect(self.row("assistant-step")).to_contain_text(reply[-10:])
        return turn

    def send(self, text):
        self.page.locator("textarea:not(.an *)").last.fill(text)
        self.page.keyboard.press("Enter")

    def command(self, line):
        """Type a slash command, and give the place of its answer."""
        self.send(f"{line} ")  # The space closes the menu of commands.
        return self.page.get_by_role("region", name=line.split()[0]).last

    def row(self, kind):
        return self.page.locator(f"[data-chat-flow-kind={kind}]").last

    def open(self):
        self.page.locator(".an > button").click()
        expect(self.panel.locator("form").first).to_be_visible()
        if self.panel.get_by_label("Folder").is_visible():
            expect(self.panel.get_by_label("Folder")).to_have_value(str(self.workspace / "notes"))
            self.click("Use this folder")

    def click(self, name, note=None):
        (self.note(note) if note else self.panel).get_by_role("button", name=name, exact=True).click()

    def note(self, text):
        return self.panel.locator("article", has_text=text)

    def add(self, text):
        self.panel.locator("textarea").first.fill(text)
        self.page.keyboard.press("Control+Enter")
        expect(self.note(text)).to_be_visible()

    def shows(self, *texts):
        expect(self.panel.locator("article > p:last-of-type")).to_have_text(list(texts))

    def on_disk(self):
        """The same lanes, as another writer has them."""
        newest = max(self.workspace.glob("notes/*/*.md"), key=lambda it: it.stat().st_mtime_ns)
        return agent_notes.Conversation(self.workspace, newest.stem, directory="notes")

    def seed(self, lane, *texts):
        """Add notes without the panel, which is quicker, and show them."""
        lanes = self.on_disk()
        for text in texts:
            lanes.add(lane, text)
        self.refresh()
        expect(self.note(texts[-1])).to_be_visible()
        return lanes

    def refresh(self):
        self.click("Close the panel")
        self.open()

    def tab(self, name):
        self.panel.get_by_role("tab", name=name).click()

    def quote(self):
        """Quote what is selected, and give the words exactly."""
        self.click("Quote selection")
        return self.panel.locator("form blockquote").text_content()


def expect_whole(element):
    """It is neither cut, nor covered, nor scrolled away."""
    is_whole = """it => {
        const { left, right, top, bottom } = it.getBoundingClientRect()
        const corners = [[left + 1, top + 1], [right - 1, bottom - 1]]
        const isUncovered = corners.every(at => document.elementFromPoint(...at) === it)
        return isUncovered && it.scrollWidth <= it.clientWidth
    }"""
    element.page.wait_for_function(is_whole, arg=element.element_handle())
