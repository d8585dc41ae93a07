"""The built site, in Chromium."""

import functools
import http.server
import threading

import pytest
from playwright.sync_api import expect

import agent_notes
from drivers import site
from drivers.project import Project
from hosts.browser import chromium


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = site.lay_out(Project(tmp_path_factory.mktemp("site")).lay_out(""))
    agent_notes.build_site(project.root, "some/sub path")
    return project


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(params=["folder", "server"])
def page(request, built, browser):
    """On the first page. No request may fail or leave the site, and no error be logged."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=built.root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        top = built.root.as_uri() if request.param == "folder" else f"http://127.0.0.1:{server.server_port}"
        opened, faults = browser.new_page(viewport={"width": 360, "height": 700}), []
        opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
        opened.on("response", lambda response: response.status >= 400 and faults.append(response.url))
        opened.on("request", lambda sent: sent.url.startswith((top, "data:")) or faults.append(sent.url))
        for event in ("pageerror", "requestfailed", "dialog"):
            opened.on(event, lambda fault: faults.append(fault))
        opened.goto(f"{top}/some/sub%20path/index.html")
        yield opened
        opened.close()
        server.shutdown()
    assert faults == []


def titles(page):
    return page.locator("#an-results li > a")


def test_by_keyboard_a_rejection_is_found_its_successor_followed_and_the_language_switched(page):
    page.keyboard.press("/")
    page.keyboard.type("zeppel")
    expect(titles(page)).to_have_text(["Back up to tape"])
    expect(page.locator("#an-results p")).to_have_text("Rejected alternative: Zeppelins. They burn.")
    for key in ("ArrowDown", "ArrowUp", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h2:target")).to_have_text("Alternatives considered")
    page.locator(".notice.superseded a").press("Enter")
    page.get_by_role("link", name="中文").press("Enter")
    expect(page.locator("h1")).to_have_text("备份到磁盘")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_filters_outlive_a_reload_and_the_way_back_and_the_archive_is_asked_for(page):
    page.get_by_label("Search the notes").fill("zeppelins")
    page.get_by_label("Lifecycle").select_option("archived")
    page.reload()
    expect(titles(page)).to_have_text(["Nightly zeppelins"])
    titles(page).click()
    expect(page.locator(".notice.archived")).to_be_visible()
    page.go_back()
    expect(titles(page)).to_have_text(["Nightly zeppelins"])
    page.get_by_label("Lifecycle").select_option("")
    page.get_by_label("Search the notes").fill("关系数据库")
    expect(titles(page)).to_have_text(["备份到磁盘"])
    page.get_by_label("Class").select_option("feature")
    expect(page.get_by_role("status")).to_contain_text("No notes")


def test_nothing_in_a_note_runs(page):
    page.get_by_label("Search the notes").fill("<img onerror (")
    expect(titles(page)).to_have_text(["<img src=x onerror=alert(1)>"])
    titles(page).click()
    page.get_by_text("a", exact=True).click()
    expect(page.get_by_alt_text("near")).to_have_js_property("naturalWidth", 9)
    assert page.evaluate("window.ran") is None
