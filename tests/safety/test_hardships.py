"""It keeps working in odd repositories, with odd names, and on a full disk."""

import errno
import ntpath
import os
import re
import shlex
import tracemalloc
from urllib.parse import urlparse

import pytest

import agent_notes
from agent_notes.base import paths
from agent_notes.mcp import server
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, PROPOSED, SETTINGS, decision, proposal
from drivers.project import posix_only

MEGABYTE = 1 << 20


@pytest.mark.parametrize(
    "command",
    [agent_notes.verify, agent_notes.review, agent_notes.stale, lambda root: agent_notes.why(root, "a.py")],
)
def test_memory_does_not_grow_with_binary_files(project, command):
    def fill(folder, mark):
        for number in range(24):
            project.write(f"{folder}/{number}.bin", bytes([number, mark]) + bytes(3 * MEGABYTE))
        project.write(f"{folder}/vast.bin", bytes([mark]) + bytes(70 * MEGABYTE))

    fill("tracked", 1)
    project.write(SETTINGS, '[refs]\ninclude = ["**"]\n')
    project.write(IMPLEMENTED, decision(text="`content_key` hashes.")).write(
        "a.py", "content_key = 1\n"
    ).commit()
    fill("tracked", 2)
    fill("untracked", 3)
    project.write("a.py", "")
    tracemalloc.start()
    try:
        command(project.root)
        assert tracemalloc.get_traced_memory()[1] < 64 * MEGABYTE
    finally:
        tracemalloc.stop()


@pytest.fixture
def blobless(project):
    def version(number):
        for file in range(10):
            project.write(f"src/{file}.py", f"some_name_{file} = {number}\n")
        project.commit()

    project.write(IMPLEMENTED, decision(text="`content_key` is in `src/cache.py`.")).write(
        "src/cache.py", "content_key = 1\n"
    )
    version(0)
    (project / "src/cache.py").unlink()
    for number in range(1, 8):
        version(number)
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("config", "uploadpack.allowAnySHA1InWant", "true")
    return project.clone("--filter=blob:none")


@posix_only
def test_a_blobless_clone_fetches_its_history_at_once(blobless, tmp_path):
    found = blobless.json("stale", env={"GIT_TRACE": str(tmp_path / "trace")})["stale"]
    assert [mention["mention"] for mention in found] == ["content_key", "src/cache.py"]
    assert (tmp_path / "trace").read_text().count("built-in: git upload-pack") == 1


@posix_only
def test_without_its_remote_it_degrades_as_a_shallow_one_does(blobless, tmp_path):
    blobless.git("remote", "set-url", "origin", (tmp_path / "nowhere").as_uri())
    found = agent_notes.stale(blobless.root)
    assert ([mention.mention for mention in found.stale], "partial" in found.advice[0]) == (
        ["src/cache.py"],
        True,
    )
    assert agent_notes.status(blobless.root).stale == 1


@posix_only
def test_a_seal_that_cannot_be_fetched_is_not_said_to_be_compared(blobless, project, tmp_path):
    agent_notes.archive(project.root, ["cache"])
    project.commit()
    project.git("checkout", "-qb", "work")
    agent_notes.archive(project.write(IMPLEMENTED.replace("cache", "other"), decision()).root, ["other"])
    project.commit()
    clone = project.clone("--filter=blob:none")
    clone.git("remote", "set-head", "origin", "main")
    clone.git("remote", "set-url", "origin", (tmp_path / "nowhere").as_uri())
    assert "does not reach back" in agent_notes.verify(clone.root).advice[0]


def test_sha256_and_the_users_log_settings_change_nothing(project):
    project.git("init", "-q", "--object-format=sha256")
    project.git("config", "log.showRoot", "false")
    project.write(PROPOSED, proposal()).write("docs/a.md", "A\n").write("docs/a.zh.md", "甲\n")
    hashes = (f"{name}: {project.git('hash-object', f'docs/{name}')}\n" for name in ("a.md", "a.zh.md"))
    project.write("docs/a.i18n.yaml", "".join(hashes)).commit("2020-01-01T12:00")
    assert (project.rules(), agent_notes.stale(project.root).idle[0].days > 2000) == ([], True)
    assert project.write("docs/a.md", "B\n").rules() == ["pairing/out-of-sync"]


@posix_only
@pytest.mark.parametrize("is_first", [True, False])
def test_the_site_recovers_from_a_full_disk(project, is_first):
    import resource

    project.write(PROPOSED, proposal())
    if not is_first:
        agent_notes.build_site(project.root)
    project.write(IMPLEMENTED.replace("cache", "other"), decision())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in (0, 600):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            with pytest.raises(OSError, match="notes-site"):
                agent_notes.build_site(project.root)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    agent_notes.build_site(project.root)
    assert project.read("notes-site/notes/2026-03-01-other.html").rstrip().endswith("</html>")


def test_a_site_whose_list_a_full_disk_emptied_is_built_again(project):
    agent_notes.build_site(project.write(PROPOSED, proposal()).root)
    before = project.files()
    agent_notes.build_site(project.write("notes-site/.an-site.json", "").root)
    assert project.files() == before


@posix_only
def test_a_files_name_stays_text(project):
    name = 'x\x1b[31m\nforged: `$(id)` "q'
    note = IMPLEMENTED.replace("cache", name)
    project.write(note, decision(text="`content_key` is\nin `a.py`.")).write(
        "a.py", "content_key = 1\n"
    ).commit()
    commands = [
        (["verify"], 1),
        (["list"], 0),
        (["why", "a.py"], 0),
        (["hook", "decisions", "a.py"], 0),
        (["archive", "forged"], 1),
        (["show", f"no{name}"], 1),
        (["fix", "--dry-run"], 0),
    ]
    for command, status in commands:
        done = project.an(*command, status=status)
        printed = done.stdout + done.stderr
        assert ("forged" in printed, "\nforged" in printed, "\x1b" in printed) == (True, False, False), (
            command
        )
    assert project.run("git", "apply", stdin=done.stdout).returncode == 0
    assert project.rules() == []


@posix_only
@pytest.mark.parametrize("name", ["#1", "a: b", "$(id) x", "[id]"])
def test_a_name_stays_text_in_a_record_and_in_a_command(project, name):
    main = f"docs/{name}.md"
    agent_notes.pair(project.write(main, "A\n").write(f"docs/{name}.zh.md", "甲\n").root, [main])
    [found] = project.write(main, "B\n").violations()
    assert shlex.split(found.message.split("`")[-2]) == ["an", "pair", main]


def test_a_name_that_the_disk_cannot_hold_is_refused_before_anything_is_written(project, monkeypatch):
    def mkdir(path, *arguments, make=os.mkdir):
        if ";" in str(path):
            raise OSError(errno.EINVAL, "Invalid argument")
        make(path, *arguments)

    monkeypatch.setattr(os, "mkdir", mkdir)
    with refused(project.write("docs/a.md", "").write("README.md", "[a](docs/a.md)\n"), "this disk allows"):
        agent_notes.move(project.root, "docs/a.md", "docs/why;.md")


def test_a_file_that_another_program_holds_is_named(project, monkeypatch):
    def replace(source, target, real=os.replace):
        if target.endswith("a.md"):
            raise PermissionError(errno.EACCES, "Access is denied", source, None, target)
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(agent_notes.CannotRun, match=r"stopped at docs/a\.md"):
        agent_notes.fix(project.write("docs/a.md", "One\ntwo.\n").root)


@pytest.mark.parametrize(
    ("given", "real"),
    [(r"\\?\C:\Repo\a.md", r"C:\Repo\a.md"), (r"\\?\UNC\host\share\a.md", r"\\host\share\a.md")],
)
def test_a_windows_path_has_one_spelling(monkeypatch, given, real):
    with monkeypatch.context() as patch:
        patch.setattr(os, "path", ntpath)
        patch.setattr(os, "sep", "\\")
        found = paths.real(given)
    assert found == real


@pytest.mark.parametrize("drive", ["C:", "c%3A"])
def test_an_mcp_root_may_spell_its_drive_as_vs_code_does(monkeypatch, drive):
    monkeypatch.setattr(server, "url2pathname", lambda path: ntpath.normpath(re.sub("^/(?=.:)", "", path)))
    assert server._url_to_path(urlparse(f"file:///{drive}/Repo")).upper() == r"C:\REPO"


def test_a_move_spells_a_folder_as_a_disk_that_ignores_case_has_it(project, monkeypatch):
    project.write("x.md", "").write("docs/a.md", "").write("README.md", "[x](x.md)\n")
    monkeypatch.setattr(
        os.path, "lexists", lambda path, real=os.path.lexists: real(path.replace("DOCS", "docs"))
    )
    with refused(project, "ignores letter case"):
        agent_notes.move(project.root, "docs", "DOCS")
    agent_notes.move(project.root, "x.md", "DOCS/x.md")
    assert (project.read("README.md"), project.rules()) == ("[x](docs/x.md)\n", [])
