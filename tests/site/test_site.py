import pytest

import agent_notes
from drivers import site
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, PROPOSED, decision

TAPE = "notes-site/notes/implemented/architecture/2026-01-01-tape.html"


@pytest.fixture
def notes(project):
    return site.lay_out(project)


def test_every_link_resolves_and_git_sees_nothing_new(notes):
    notes.an("site")
    assert (site.dead_links(notes / "notes-site"), notes.git("status", "--short")) == ([], "")
    assert "Zeppelins. They burn." in notes.read("notes-site/rejected.html")


def test_a_notes_text_stays_text_and_nothing_comes_from_outside(notes, tmp_path):
    (tmp_path / "secret.png").write_text("secret")
    (notes / "link.png").symlink_to(tmp_path / "secret.png")
    notes.write(".gitignore", "ignored.png\n").write("ignored.png", "secret")
    images = " ".join(f"![](../../../../{name})" for name in ("link.png", "ignored.png", "../secret.png"))
    agent_notes.build_site(notes.replace(PROPOSED, "Runs are slow.", images).root)
    page = site.Page(notes / "notes-site/notes/proposed/feature/2026-03-01-cache.html")
    assert page.tags.isdisjoint({"script", "iframe", "svg", "style"})
    assert [
        name
        for name in page.attributes | site.Page(notes / "notes-site/index.html").attributes
        if name.startswith("on")
    ] == []
    assert [address[:18] for address in page.addresses if ":" in address] == ["data:image/svg+xml"] * 3


@pytest.mark.parametrize(
    ("remote", "start"),
    [
        ("git@github.com:team/shop.git", "https://github.com/team/shop/blob/"),
        ("https://name:token@gitlab.example.com/a/b/shop", "https://gitlab.example.com/a/b/shop/-/blob/"),
        ("/srv/shop.git", None),
    ],
)
def test_source_is_linked_where_the_host_is_known(notes, remote, start):
    notes.git("remote", "add", "origin", remote)
    agent_notes.build_site(notes.root)
    found = [address for address in site.Page(notes / TAPE).addresses if address.endswith("src/tape.py")]
    assert found == ([f"{start}{notes.git('rev-parse', 'HEAD')}/src/tape.py"] if start else [])


def test_a_sealed_notes_links_lead_where_they_led(project):
    old, peer = (IMPLEMENTED.replace("cache", name) for name in ("old", "peer"))
    project.write(
        old, decision(text="[Peer](2026-03-01-peer.md#decision), [notes](notes.txt) and ![a](a.png).")
    )
    folder = IMPLEMENTED.rpartition("/")[0]
    project.write(peer, decision()).write(f"{folder}/notes.txt", "").write(f"{folder}/a.png", "png").commit()
    project.git("remote", "add", "origin", "git@github.com:a/b.git")
    agent_notes.archive(project.root, ["old"])
    agent_notes.build_site(project.root)
    found = site.Page(project / "notes-site/notes/archived/feature/2026-03-01-old.html").addresses
    assert "../../implemented/feature/2026-03-01-peer.html#decision" in found
    assert f"https://github.com/a/b/blob/{project.git('rev-parse', 'HEAD')}/{folder}/notes.txt" in found
    assert "data:image/png;base64,cG5n" in found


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
    assert agent_notes.build_site(notes.root).deleted == ["notes/proposed/feature/2026-03-01-cache.html"]
    assert (notes.read("notes-site/CNAME"), (notes / "notes-site/notes/proposed").exists()) == ("ours", False)


def test_status_fits_one_screen_and_says_what_needs_care(notes):
    notes.git("mv", "src/tape.py", "src/reel.py")
    notes.replace(site.OLD, "> Superseded", "> Once superseded").replace(site.NEW, "> Supersedes", "> After")
    agent_notes.Work(notes.root).init()
    agent_notes.Work(notes.root).create("Ship it")
    found = notes.json("status")
    assert found["counts"] == {"proposed": 1, "implemented": 2, "rejected": 1, "archived": 1}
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
    assert (len(lines), lines[-1].endswith("Sessions in Redis — Rejected: one more server")) == (3, True)
    notes.an("list", "--since", "soon", status=2)
