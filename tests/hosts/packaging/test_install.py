"""The wheel and a git URL, each installed outside the checkout."""

import re
import sys
import tarfile

import pytest

from drivers.project import REPO, Project
from hosts.programs import run

CORPUS = REPO.parent / "shared/corpus/deepseek-harness.tar.xz"


@pytest.fixture(scope="module", params=["wheel", "git"])
def install(request, bundle_url, tmp_path_factory):
    """The installed `an`, and what it was installed from."""
    folder, source = tmp_path_factory.mktemp(request.param), bundle_url
    if request.param == "wheel":
        run("uv", "build", "--quiet", "--out-dir", folder, cwd=REPO)  # By way of the source archive.
        [source] = folder.glob("*.whl")
    run("uv", "venv", "--quiet", "--python", sys.executable, folder / "venv")
    run("uv", "pip", "install", "--quiet", "--python", folder / "venv", source)
    return folder / "venv/bin/an", str(source)


@pytest.mark.parametrize("preset", ["default", "chinese"])
def test_from_nothing_to_a_clean_clone(install, empty, tmp_path, preset):
    an, source = install
    empty.commit()
    for step in (
        ["init", "--preset", preset],
        ["new", "缓存 cache", "--class", "feature"],
        ["promote", "cache"],
        ["archive", "cache"],
        ["ci-setup", "--ci", "github"],
        ["skills", "add"],
    ):
        run(an, *step, cwd=empty.root)
    expected = f'"{source}@' if source.startswith("git+") else "${{ vars.AN_SOURCE }}"
    assert f"AN_SOURCE: {expected}" in empty.read(".github/workflows/agent-notes.yml")
    empty.commit()
    empty.git("clone", ".", tmp_path / "clone")
    assert run(an, "verify", cwd=tmp_path / "clone") == ""


def test_the_mcp_server_needs_no_extra(install, empty):
    done = empty.run(install[0], "mcp")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(not CORPUS.exists(), reason="the corpus is not beside this checkout")
def test_the_corpus(install, tmp_path):
    with tarfile.open(CORPUS) as archive:
        archive.extractall(tmp_path, filter="tar")
    done = Project(tmp_path).run(install[0], "verify")
    assert (done.returncode, "Checked 1,4" in done.stderr) == (0, True), done.stderr


def test_the_readmes_first_command_in_a_fresh_clone(bundle_url, empty):
    empty.git("clone", bundle_url.removeprefix("git+"), ".")
    done = empty.run("bash", "-c", re.search(r"```shell\n(.*)", empty.read("README.md"))[1])
    assert (done.returncode, "no problems" in done.stderr) == (0, True), done.stderr
