"""Built sites, opened in Chromium."""

import contextlib
import functools
import http.server
import threading

import pytest

import agent_notes
from drivers import site
from drivers.project import Project
from hosts.browser import chromium


@pytest.fixture(scope="package")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def small(tmp_path_factory):
    project = site.lay_out(Project(tmp_path_factory.mktemp("site")).lay_out(""))
    project.write("favicon.ico", "")  # A browser asks the server for one when it opens an image.
    agent_notes.build_site(project.root, "some/sub path")
    return project


@pytest.fixture
def visit(browser):
    """Opens a site as a phone does. No request may fail or leave the site, and no error be logged."""
    faults = []
    with contextlib.ExitStack() as stack:

        def opened(project, folder="notes-site", *, served=False, **options):
            top = stack.enter_context(_serving(project.root)) if served else project.root.as_uri()
            page = stack.enter_context(browser.new_page(viewport={"width": 390, "height": 700}, **options))
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
            page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
            page.on("request", lambda sent: sent.url.startswith((top, "data:")) or faults.append(sent.url))
            # The browser cancels what a page still loads when the reader leaves it.
            page.on("requestfailed", lambda sent: sent.failure == "net::ERR_ABORTED" or faults.append(sent))
            for event in ("pageerror", "dialog"):
                page.on(event, lambda fault: faults.append(fault))
            page.top = f"{top}/{folder}"
            page.goto(f"{page.top}/index.html")
            return page

        yield opened
    assert faults == []


@pytest.fixture(params=["folder", "server"])
def page(request, small, visit):
    return visit(small, "some/sub%20path", served=request.param == "server")


@contextlib.contextmanager
def _serving(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
