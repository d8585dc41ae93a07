import pytest

import agent_notes
from drivers import site
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, PROPOSED, decision, translation_of


@pytest.fixture
def notes(project):
    return site.lay_out(project)


def test_every_link_resolves_and_git_sees_nothing_new(notes):
    notes.an("site")
    assert (site.dead_links(notes / "notes-site"), notes.git("status", "--short")) == ([], "")
    assert "Zeppelins. They burn." in notes.read("notes-site/rejected.html")


def test_nothing_in_a_note_can_run_and_nothing_comes_from_outside(notes, tmp_path):
    (tmp_path / "secret.png").write_text("secret")
    (notes / "link.png").symlink_to(tmp_path / "secret.png")
    notes.write(".gitignore", "ignored.png\n").write("ignored.png", "secret")
    images = " ".join(f"![](../../../../{name})" for name in ("link.png", "ignored.png", "../secret.png"))
    page = site.page_of(notes.replace(PROPOSED, "Runs are slow.", images), "cache")
    assert (page.tags & {"iframe", "svg", "style"}, page.html.count("<script")) == (set(), 1)
    attributes = page.attributes | site.Page(notes / "notes-site/index.html").attributes
    assert [name for name in attributes if name.startswith("on")] == []
    assert {address[:18] for address in page.addresses if ":" in address} == {"data:image/svg+xml"}
    [image] = (address for address in page.addresses if "images/" in address)
    assert "<script" not in notes.read(f"notes-site/notes/{image}")
    assert b"secret" not in {file.read_bytes() for file in (notes / "notes-site/images").iterdir()}


@pytest.mark.parametrize(
    ("remote", "start"),
    [
        ("git@github.com:team/shop.git", "https://github.com/team/shop/blob/"),
        ("https://name:token@gitlab.example.com/a/b/shop", "https://gitlab.example.com/a/b/shop/-/blob/"),
        ("ssh://git@ssh.github.com:443/team/shop.git", "https://github.com/team/shop/blob/"),
        ("git@ssh.github.com:team/shop.git", "https://github.com/team/shop/blob/"),
        ("ssh://git@altssh.gitlab.com:443/team/shop.git", "https://gitlab.com/team/shop/-/blob/"),
        ("ssh://git@altssh.bitbucket.org:443/team/shop", "https://bitbucket.org/team/shop/src/"),
        ("ssh://git@gitlab.example.com:2222/team/shop.git", "https://gitlab.example.com/team/shop/-/blob/"),
        (
            "https://gitlab.example.com:8443/team/shop.git/",
            "https://gitlab.example.com:8443/team/shop/-/blob/",
        ),
        ("http://gitea.lan:3000/team/shop.git", "http://gitea.lan:3000/team/shop/src/commit/"),
        ("git@github.com-work:team/shop.git", "https://github.com/team/shop/blob/"),
        ("ssh://git@bitbucket.example.com:7999/team/shop.git", None),
        ("https://github.com:port/team/shop", None),
        ("git@github-work:team/shop.git", None),
        ("/srv/shop.git", None),
    ],
)
def test_source_is_linked_where_the_host_is_known(project, remote, start):
    head = project.write(IMPLEMENTED, decision(text="See `src/tape.py`.")).write("src/tape.py", "").commit()
    project.git("remote", "add", "origin", remote)
    found = [address for address in site.page_of(project, "cache").addresses if address.endswith("tape.py")]
    assert found == ([f"{start}{head}/src/tape.py"] if start else [])


def test_a_reused_image_is_one_file_and_a_reused_link_does_not_swell_the_page(project):
    text = "![a](../../../../a.png) " * 25 + "[far] " * 3000 + f"\n\n[far]: https://example.com/{'y' * 9000}"
    project.write(IMPLEMENTED, decision(text=text)).write("a.png", b"p" * 500_000)
    page = site.page_of(project.write(PROPOSED.replace("cache", "b"), decision(text=text)), "cache")
    assert [file.stat().st_size for file in (project / "notes-site/images").iterdir()] == [500_000]
    assert (len(page.html) < 300_000, page.text("article").count("far")) == (True, 3000)


def test_each_build_writes_the_same_bytes_with_or_without_workers(project):
    for number in range(60):
        path = IMPLEMENTED.replace("cache", f"n{number}")
        project.write(path, decision(f"Note {number}", site.GITHUB))
        project.write(translation_of(path), decision(f"笔记 {number}"))
    project.an("site")
    assert agent_notes.build_site(project.root).changed == []
    assert site.dead_links(project / "notes-site") == []


def test_a_sealed_notes_links_lead_where_they_led(project):
    old, peer = (IMPLEMENTED.replace("cache", name) for name in ("old", "peer"))
    project.write(
        old, decision(text="[Peer](2026-03-01-peer.md#decision), [notes](notes.txt) and ![a](a.png).")
    )
    folder = IMPLEMENTED.rpartition("/")[0]
    project.write(peer, decision()).write(f"{folder}/notes.txt", "").write(f"{folder}/a.png", "png").commit()
    project.git("remote", "add", "origin", "git@github.com:a/b.git")
    agent_notes.archive(project.root, ["old"])
    found = site.page_of(project, "old").addresses
    assert "2026-03-01-peer.html#decision" in found
    assert f"https://github.com/a/b/blob/{project.git('rev-parse', 'HEAD')}/{folder}/notes.txt" in found
    assert [project.read(f"notes-site/notes/{one}") for one in found if one.endswith(".png")] == ["png"]


def test_only_its_own_files_are_replaced_or_removed(notes):
    for out in ("src", "src/tape.py", ".agents/notes/site"):
        with refused(notes, "--out"):
            agent_notes.build_site(notes.root, out)
    assert "index.html" in agent_notes.build_site(notes.root, dry_run=True).created
    assert not (notes / "notes-site").exists()
    agent_notes.build_site(notes.root)
    assert agent_notes.build_site(notes.root).changed == []
    notes.write("notes-site/CNAME", "ours")
    agent_notes.delete(notes.root, PROPOSED)
    image, *pages = agent_notes.build_site(notes.root).deleted
    assert (image[:7], {name.rpartition("/")[2] for name in pages}) == ("images/", {"2026-03-01-cache.html"})
    assert notes.read("notes-site/CNAME") == "ours"
    assert [
        path for path in (notes / "notes-site").rglob("*") if path.is_dir() and not any(path.iterdir())
    ] == []


def test_status_fits_one_screen_and_says_what_needs_care(notes):
    notes.git("mv", "src/tape.py", "src/reel.py")
    notes.replace(site.OLD, "> Superseded", "> Once superseded").replace(site.NEW, "> Supersedes", "> After")
    agent_notes.Work(notes.root).init()
    agent_notes.Work(notes.root).create("Ship it")
    found = notes.json("status")
    assert found["counts"] == {"proposed": 1, "implemented": 3, "rejected": 1, "archived": 1}
    assert ([entry["path"] for entry in found["open"]], len(found["cited"]), found["stale"]) == (
        [PROPOSED],
        2,
        1,
    )
    assert [line.rpartition(": ")[2] for line in found["care"]] == [
        "`an verify`",
        "`an stale`",
        "`an work list`",
    ]
    lines = notes.an("status").stdout.splitlines()
    assert (len(lines) <= 24, max(map(len, lines)) <= 80) == (True, True)


def test_show_and_list(notes):
    shown = notes.json("show", "tape", "--section", "decision")
    assert (shown["superseded_by"], shown["links_in"][-1], shown["links_out"]) == (
        site.NEW,
        site.NEW,
        [site.NEW],
    )
    assert shown["text"].startswith("## Decision\n\nSee")
    assert "did you mean `Decision`" in notes.an("show", "tape", "--section", "Decisoin", status=1).stderr
    lines = notes.an("list", "--since", "2026-01-05").stdout.splitlines()
    assert (len(lines), lines[-1].endswith("Sessions in Redis — Rejected: one more server")) == (4, True)
    notes.an("list", "--since", "soon", status=2)
