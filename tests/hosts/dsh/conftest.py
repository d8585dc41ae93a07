"""Each test runs once for each dsh release, with the bundle installed from a local git URL."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from hosts.dsh.harness import RELEASES, Dsh, Web
from hosts.dsh.model import Model
from hosts.dsh.samples import write_notes
from hosts.programs import program, run


@pytest.fixture(scope="session")
def model() -> Iterator[Model]:
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session", params=RELEASES)
def release(request) -> str:
    return request.param


@pytest.fixture
def dsh(release, model, tmp_path_factory) -> Dsh:
    """A new dsh home, with no bundle and no engine."""
    return Dsh(release, tmp_path_factory.mktemp("dsh"), model)


@pytest.fixture(scope="session")
def web(release, model, bundle_url, tmp_path_factory) -> Iterator[Web]:
    """One web profile for all of a release's tests, with the bundle, the engine and the preset."""
    dsh = Dsh(release, tmp_path_factory.mktemp("web"), model)
    dsh.plugin("web", "add", bundle_url)
    dsh.provide_engine()
    if dsh.has_preset_folders:
        run(program("an"), "preset-install", env=dsh.env, cwd=dsh.folder)
    with dsh.web() as server:
        yield server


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
