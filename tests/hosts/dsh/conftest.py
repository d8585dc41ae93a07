"""Real dsh releases, with the bundle installed from a local git URL.

A test runs on the newest release unless it names others with `on`. Starting dsh is the dearest part, so
each release has one web profile, which all of its tests share.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hosts.browser import chromium
from hosts.dsh.harness import NEWEST, PAGE_RELEASE, Dsh, Web, sharing
from hosts.dsh.model import Model
from hosts.dsh.page import PLAIN, QUESTION, REPLY, Chat
from hosts.dsh.samples import write_notes
from hosts.programs import run


@pytest.fixture(scope="session")
def model() -> Iterator[Model]:
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture
def release() -> str:
    return NEWEST


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        if "web" in item.fixturenames:
            named = item.callspec.params if hasattr(item, "callspec") else {}
            item.add_marker(sharing(named.get("release", NEWEST)))


@pytest.fixture
def dsh(release, model, tmp_path_factory) -> Dsh:
    """A new dsh home, with no bundle and no engine."""
    return Dsh(release, tmp_path_factory.mktemp("dsh"), model)


@pytest.fixture(scope="session")
def web_of(model, bundle_url, tmp_path_factory) -> Iterator[Callable[[str], Web]]:
    """Gives a release's web profile, after the set-up of docs/dsh.md and nothing else."""
    with ExitStack() as servers:

        @cache
        def start(release: str) -> Web:
            dsh = Dsh(release, tmp_path_factory.mktemp("web"), model)
            dsh.plugin("web", "add", bundle_url)
            dsh.provide_engine()
            return servers.enter_context(dsh.web())

        yield start


@pytest.fixture
def web(web_of, release) -> Web:
    return web_of(release)


@pytest.fixture
def empty(tmp_path) -> Path:
    """A repository with no notes. A shell would trip over its name."""
    folder = tmp_path.resolve() / "it's $empty"
    run("git", "init", "-q", folder)
    return folder


@pytest.fixture(scope="session")
def _notes(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("notes")
    run("git", "init", "-q", folder)
    write_notes(folder)
    return folder


@pytest.fixture
def workspace(_notes, tmp_path) -> Path:
    """A repository that verifies clean, with the notes of samples.py."""
    return shutil.copytree(_notes, tmp_path.resolve() / "my 笔记")


@pytest.fixture(scope="session")
def served(web_of, _notes, tmp_path_factory):
    """The web profile with one workspace, and its page, which is too slow to load for each test."""
    web = web_of(PAGE_RELEASE)
    workspace = shutil.copytree(_notes, tmp_path_factory.mktemp("page") / "session-store")
    web.ask("addWorkspace", path=str(workspace))
    with chromium() as browser:
        page = browser.new_page(locale="en-US")
        page.add_init_script(PLAIN)
        page.goto(web.url)
        page.get_by_role("button", name="Continue").click()
        yield web, page, workspace


@pytest.fixture
def blank(served, tmp_path):
    """A new conversation in the Agent Notes preset, chosen as docs/dsh.md says."""
    web, page, workspace = served
    page.set_viewport_size({"width": 1440, "height": 800})
    page.emulate_media(color_scheme="light")
    page.evaluate("document.documentElement.lang = 'en'; localStorage.clear()")
    errors = []

    def record(error):
        errors.append(error)

    page.on("pageerror", record)
    page.on("dialog", record)
    try:
        page.get_by_role("button", name="New session").first.click()
        page.get_by_role("button", name="Standard mode").click()
        page.get_by_role("menuitem", name="Agent Notes").click()
        expect(page.get_by_role("button", name="Agent Notes")).to_be_enabled()
        yield Chat(page, web, workspace)
    finally:
        page.screenshot(path=tmp_path / "page.png")
        page.remove_listener("pageerror", record)
        page.remove_listener("dialog", record)
    assert errors == []


@pytest.fixture
def chat(blank):
    """That conversation with one question and its answer, and the panel open."""
    blank.say(QUESTION, reply=REPLY)
    blank.open()
    return blank
