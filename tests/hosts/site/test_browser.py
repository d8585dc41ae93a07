"""A reader's ways through a small site."""

import re

from playwright.sync_api import expect

import agent_notes
from drivers.notes import IMPLEMENTED, decision

TAPE, GITHUB = "notes/2026-01-01-tape.html", "notes/2026-04-01-github.html"


def titles(page):
    return page.locator("#an-results li > a:not(.idea)")


def test_by_keyboard_a_rejection_is_found_its_successor_followed_and_the_language_switched(page):
    page.keyboard.press("/")
    page.keyboard.type("zeppelin")
    expect(titles(page)).to_have_text(["Back up to disks", "Back up to tape"])
    hit = page.locator("#an-results li").last
    expect(hit.locator(".badge")).to_have_text(["superseded"])
    expect(hit).to_contain_text("Superseded by Back up to disks")
    expect(hit.locator("p")).to_have_text("Rejected alternative: Zeppelins. They burn.")
    for key in ("ArrowDown", "ArrowUp", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_title(re.compile(r"^\[Superseded\] Back up to tape"))
    expect(page.locator("p:has(:target)")).to_have_text("Zeppelins. They burn.")
    expect(page.locator("p:has(:target)")).to_be_in_viewport()
    expect(page.locator("h1")).not_to_be_in_viewport()
    expect(page.locator(".standing")).to_be_in_viewport(ratio=1)
    page.locator(".standing a").press("Enter")
    expect(page.locator(".chain .step")).to_contain_text(["Back up to tape", "This note"])
    expect(page.locator(".guards li")).to_have_text("Forbids rewind in src/**")
    page.get_by_role("link", name="中文").press("Enter")
    expect(page.locator("h1")).to_have_text("备份到磁盘")
    page.get_by_role("link", name="被否决的想法").click()
    expect(page.locator(".idea[lang=zh]")).to_have_text(["使用关系数据库。 无法合并。"])


def test_filters_know_each_standing_and_outlive_a_reload_and_the_way_back(page):
    page.get_by_role("link", name="1 superseded").click()
    expect(titles(page)).to_have_text(["Back up to tape"])
    page.get_by_label("Standing").select_option("implemented")
    expect(titles(page)).to_have_text(["As on GitHub", "Back up to disks"])
    page.get_by_label("Search the notes").fill("nightly")
    page.get_by_label("Standing").select_option("")
    page.get_by_role("link", name="1 is in the archive").click()
    expect(titles(page)).to_have_text(["Nightly zeppelins"])
    page.reload()
    titles(page).click()
    expect(page.locator(".standing.archived")).to_be_visible()
    page.go_back()
    expect(titles(page)).to_have_text(["Nightly zeppelins"])
    page.get_by_label("Search the notes").fill("关系数据库")
    expect(titles(page)).to_have_text(["备份到磁盘"])
    page.get_by_label("Class").select_option("feature")
    expect(page.get_by_role("status")).to_contain_text("No notes")


def test_nothing_in_a_note_runs(page):
    page.get_by_label("Search the notes").fill("<img onerror (")
    expect(titles(page)).to_have_text(["<img src=x onerror=alert(1)>"])
    titles(page).click()
    page.get_by_text("a", exact=True).click()
    expect(page.locator("article")).to_contain_text("<script>window.ran = 1</script>")
    expect(page.get_by_alt_text("near")).to_have_js_property("naturalWidth", 9)
    assert page.evaluate("window.ran") is None
    page.goto(page.get_by_alt_text("near").evaluate("image => image.src"))
    assert page.evaluate("window.ran") is None


def test_without_scripts_a_note_reads_as_on_github_and_its_diagram_is_drawn(small, visit):
    page = visit(small, "some/sub%20path", java_script_enabled=False)
    page.goto(f"{page.top}/notes/proposed/feature/2026-04-01-github.html")
    text = page.locator("article")
    expect(text).to_contain_text("a Promise<Result>, and no <script> tag. See https://example.com/a_(b). 🎉")
    expect(text.get_by_role("link", name="https://example.com/a_(b)")).to_be_visible()
    expect(text.get_by_role("checkbox", checked=True)).to_have_count(1)
    expect(text.locator(".alert")).to_have_text("WarningIt burns.")
    expect(text.locator(".keyword").first).to_have_css("color", "rgb(179, 64, 46)")
    assert text.locator(".diagram img").evaluate("image => image.naturalWidth") > 100
    expect(text.locator("figcaption")).to_contain_text("could not be drawn")
    text.get_by_role("link", name="Start").click()
    expect(page.locator("h3:has(:target)")).to_have_text("Quick start")
    text.get_by_role("link", name="[1]").click()
    expect(page.locator(":target")).to_contain_text("Because.")


def test_an_old_address_keeps_its_fragment_and_back_passes_over_it(page):
    page.goto(f"{page.top}/notes/implemented/architecture/2026-01-01-tape.html#consequences")
    expect(page.locator("h2:target")).to_have_text("Consequences")
    assert page.url == f"{page.top}/{TAPE}#consequences"
    page.go_back()
    expect(page.locator("h1")).to_contain_text("is the way it is")


def test_on_a_phone_each_page_fits_and_takes_the_slash_and_the_contents_come_first(page):
    for name in ("index.zh.html", "all.html", "rejected.html", TAPE, GITHUB):
        page.goto(f"{page.top}/{name}")
        page.keyboard.type("/a/b")
        expect(page.get_by_role("searchbox")).to_have_value("a/b")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    title, contents, text = (page.locator(part).bounding_box()["y"] for part in ("h1", "nav.side", "article"))
    assert title < contents < text
    page.get_by_role("searchbox").fill("redis")
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["Sessions in Redis"])


def test_a_young_project_says_what_to_do_and_what_to_read_first(project, visit):
    agent_notes.build_site(project.root)
    page = visit(project)
    for name, advice in (("index", "an new"), ("all", "an new"), ("rejected", "an reject")):
        page.goto(f"{page.top}/{name}.html")
        expect(page.locator("main")).to_contain_text(advice)
    project.write(IMPLEMENTED, decision(text="See `src/a.py`.")).write("src/a.py", "").commit()
    project.git("remote", "add", "origin", "ssh://git@ssh.github.com:443/team/shop.git")
    agent_notes.build_site(project.root)
    page.goto(f"{page.top}/index.html")
    page.locator("section", has_text="Read first").get_by_role("link", name="Cache").click()
    address = re.compile(r"https://github\.com/team/shop/blob/\w+/src/a\.py")
    expect(page.get_by_role("link", name="src/a.py")).to_have_attribute("href", address)
