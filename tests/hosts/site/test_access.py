"""Each kind of page, as axe judges it. AN_TEST_AXE names `axe.min.js`."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(small, visit, scheme):
    page = visit(small, "some/sub%20path", color_scheme=scheme)
    notes = [f"notes/{file.name}" for file in (small / "some/sub path/notes").glob("2026-0[14]-*.html")]
    lists = ["index.html", "index.zh.html", "all.html", "rejected.html"]
    answers = ["index.html?q=zeppelins+disks", "index.html?q=zepp", "rejected.html?q=zeppelins+redis"]
    found = []
    for address in (*lists, *answers, *notes, "notes/2026-01-01-tape.html#an-alternative-1"):
        page.goto(f"{page.top}/{address}")
        if "?" in address:
            expect(page.get_by_role("status")).not_to_be_empty()
        page.evaluate(Path(os.environ["AN_TEST_AXE"]).read_text(encoding="utf-8"))
        # To preload the style sheet, axe would fetch it, which a page in a folder may not.
        for fault in page.evaluate("axe.run({ preload: false })")["violations"]:
            if fault["impact"] in ("serious", "critical"):
                found += [(address, fault["id"], node["html"]) for node in fault["nodes"]]
    assert (len(notes), found) == (3, [])
