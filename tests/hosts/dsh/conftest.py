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

from hosts.dsh.harness import NEWEST, Dsh, Web, sharing
from hosts.dsh.model import Model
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
