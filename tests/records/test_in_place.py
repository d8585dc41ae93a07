"""Every shell reads decision records where they stand."""

import pytest
from lsprotocol import types

import agent_notes
from drivers.agent import Agent
from drivers.checks import refused
from drivers.editor import editing
from drivers.notes import IMPLEMENTED, decision
from drivers.project import posix_only
from drivers.records import CODE, GREP, GUARD, LUNR, ODD, SEARCH, SOLR, with_status

ALGOLIA = "import algolia\n\n\ndef upload(pages):\n    return algolia.push(pages)\n"


def standings(project):
    found = agent_notes.list_notes(project.root, archived=True)
    return {it.path: (it.lifecycle, it.superseded_by) for it in found}


def findings(project):
    return [(it.path, it.rule, it.severity) for it in project.violations()]


def test_the_reading_commands_work_with_no_set_up_and_write_nothing(team, tmp_path):
    before = team.files()
    assert standings(team) == {
        LUNR: ("implemented", None),
        GREP: ("implemented", LUNR),
        SOLR: ("rejected", None),
        ODD: ("unknown", None),
    }
    [why] = [it for it in agent_notes.why(team.root, CODE) if it.strong]
    assert (why.path, why.line, why.title) == (LUNR, 16, "ADR-0002: Search with Lunr")
    recalled = agent_notes.recall(team.root, "Switch the search to Typesense")[0]
    assert (recalled.line, recalled.excerpt) == (21, "Typesense, which needs a server")
    assert agent_notes.recall(team.root, "Run Solr")[0].excerpt.endswith("Rejected: It needs a JVM.")
    assert agent_notes.search(team.root, "zeppelins")[0].lifecycle == "unknown"
    assert agent_notes.show(team.root, "ADR-2", section="Problem").text.startswith("## Context")
    assert team.an("status").stdout.startswith(
        "0 proposed, 2 implemented, 1 rejected, 0 archived, 1 unknown;"
    )
    for _ in range(2):
        team.an("site", "--out", tmp_path / "site")
    page = (tmp_path / "site/records/doc/adr/0004-odd.html").read_text(encoding="utf-8")
    assert "Of unknown standing" in page
    assert team.files() == before


def test_a_list_names_each_file_that_it_cannot_place(team):
    said = team.an("list").stderr
    for words in (f"{ODD} has the status “Perhaps”", "0005-later.rst does not end in `.md`", "template.md"):
        assert words in said


def test_a_review_objects_and_finds_stale_mentions_only_in_what_is_decided(team):
    team.write(CODE, f"{SEARCH}def old_search(): pass\n").commit()
    team.write(CODE, ALGOLIA)
    review = agent_notes.review(team.root, base="HEAD")
    assert {it.path for it in review.objections} == {LUNR}
    assert [it.mention for it in review.stale] == ["build_index"]
    assert [it.mention for it in agent_notes.stale(team.root).stale] == ["build_index"]


@pytest.mark.parametrize(
    ("status", "change", "undoes"),
    [
        ("Rejected", "rejected", "it had been implemented"),
        ("Deprecated", "archived", "ends the guard"),
        ("Perhaps", "edited", "cannot be read"),
    ],
)
def test_a_review_tells_of_a_status_that_changed(team, status, change, undoes):
    [note] = agent_notes.review(team.replace(LUNR, "Accepted", status).root, base="HEAD").notes
    assert (note.path, note.change, undoes in note.undoes) == (LUNR, change, True)


def test_a_review_tells_of_the_last_records_being_deleted(team):
    team.write(IMPLEMENTED, decision("Keep notes", "We do.")).commit()
    team.git("rm", "-rq", "doc")
    found = agent_notes.review(team.root, base="HEAD").notes
    assert {it.path for it in found if it.change == "deleted"} == {LUNR, GREP, SOLR, ODD}


def test_a_guard_binds_the_code_unless_its_record_is_of_unknown_standing(team):
    team.write(CODE, f"{SEARCH}import elastic\nimport zeppelin\n")
    assert [(it.path, it.line) for it in team.errors()] == [(CODE, 3)]
    team.replace(CODE, "elastic", "elastic  # an: allow 0002-search-with-lunr for one export")
    assert team.errors() == []
    with refused(team, "cannot be read"):
        agent_notes.add_guard(team.root, "0004", forbid="blimp", scope=["src/**"])


def test_a_guard_is_added_below_the_decision_and_not_among_the_options(team):
    agent_notes.add_guard(team.root, "0002", forbid="typesense", scope=["src/**"])
    team.write(CODE, "import typesense\n")
    [error] = team.errors()
    assert "writes a Lunr index" in error.message


def test_verify_warns_of_links_and_successions_and_leaves_the_rest_alone(team):
    team.replace(GREP, "ADR-2", "ADR-9").replace(SOLR, "Cold.", "[Gone](gone.md), [built](0001-grep.html).")
    team.write("doc/adr/0006-latin.md", b"caf\xe9\n").replace(LUNR, "forbid =", "rule")
    assert findings(team) == [
        (GREP, "records/succession", "warning"),
        (LUNR, "guard/invalid", "warning"),
        (SOLR, "links/missing-file", "warning"),
        (ODD, "records/unknown-status", "warning"),
        ("doc/adr/0006-latin.md", "input/encoding", "warning"),
    ]
    assert standings(team)[GREP] == ("archived", None)


def test_among_checked_docs_a_dead_link_stays_an_error_and_wrapping_is_free(project):
    project.write("docs/adr/1-a.md", with_status("Accepted") + "\nA wrapped\n[line](gone.md).\n")
    assert findings(project) == [("docs/adr/1-a.md", "links/missing-file", "error")]


def test_one_sided_and_circular_successions_are_warned_of(team):
    team.replace(GREP, "Superseded by ADR-2", "Accepted").replace(
        LUNR, "Accepted", "Accepted, supersedes ADR-1"
    )
    assert (GREP, "records/unmarked", "warning") in findings(team)
    team.replace(GREP, "Accepted", "Accepted, supersedes ADR-2")
    assert (LUNR, "records/succession", "warning") in findings(team)


def test_a_note_and_a_record_supersede_each_other_and_can_take_that_back(team):
    team.write(IMPLEMENTED, decision("Search by meaning", "We embed the pages.")).write("README.md", "")
    before = team.files()
    for old, new in ((LUNR, IMPLEMENTED), (IMPLEMENTED, LUNR)):
        agent_notes.supersede(team.root, old, new)
        assert standings(team)[old] == ("implemented", new)
        assert findings(team) == [(ODD, "records/unknown-status", "warning")]
        agent_notes.withdraw(team.root, old)
        assert team.files() == before


def test_a_proposal_that_would_supersede_a_record_leaves_it_in_force(team):
    agent_notes.new(team.root, "Search by meaning", "feature", supersedes=LUNR)
    assert standings(team)[LUNR] == ("implemented", None)


def test_a_record_with_no_sections_takes_a_supersession_back(team):
    before = team.write(GREP, "# 1. Grep\n\nStatus: Accepted\n\nWe grep.\n").files()
    agent_notes.supersede(team.root, GREP, LUNR)
    agent_notes.withdraw(team.root, GREP)
    assert team.files() == before


def test_the_other_files_in_a_records_own_folder_are_no_records(project):
    for name in ("0007/0007-oil.md", "0007/README.md", "0007/more/plan.md", "0008/index.md", "0008/plan.md"):
        project.write(f"adr/{name}", with_status("Accepted"))
    project.write("adr/01-heat/README.md", with_status("Accepted"))
    for name in ("0001-gas.md", "0002-wood.md"):
        project.write(f"adr/01-heat/{name}", with_status("Accepted"))
    expected = ["0007/0007-oil.md", "0008/index.md", "01-heat/0001-gas.md", "01-heat/0002-wood.md"]
    assert sorted(standings(project)) == [f"adr/{name}" for name in expected]


@pytest.mark.parametrize(
    "command",
    [
        ("promote", "0004"),
        ("reject", LUNR, "--reason", "No."),
        ("reopen", SOLR),
        ("archive", LUNR),
        ("reclassify", LUNR, "process"),
        ("delete", SOLR),
        ("move", LUNR, IMPLEMENTED),
    ],
)
def test_a_command_that_would_move_a_record_names_the_import(team, command):
    before = team.files()
    assert "`an import doc/adr`" in team.an(*command, status=1).stderr
    assert team.files() == before


def test_records_follow_a_move_of_the_code_and_are_found_by_a_citation(team):
    agent_notes.move(team.root, CODE, "src/find.py")
    assert "`src/find.py`" in team.read(LUNR)
    team.write("src/other.py", "# Not a server: see ADR-0003.\n")
    assert [it.path for it in agent_notes.why(team.root, "src/other.py") if it.strong] == [SOLR]


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("README.md", "", ["ADR/1-a.md", "docs/architecture/decisions/1-a.md"]),
        (".adr-dir", "./src/log/\r\n", ["src/log/1-a.md"]),
        (".adr-dir", "../outside\n", ["ADR/1-a.md", "docs/architecture/decisions/1-a.md"]),
        (".log4brains.yml", "project:\n  adrFolder: ./src/log\n", ["src/log/1-a.md"]),
        ("adrs.toml", 'adr_dir = "src/log"\n', ["src/log/1-a.md"]),
        (".agents/an.toml", '[records]\nfolders = ["src", "gone"]\n', ["src/log/1-a.md"]),
        (".agents/an.toml", "[records]\nfolders = []\n", []),
        (".agents/an.toml", 'exclude = ["ADR/**"]\n', ["docs/architecture/decisions/1-a.md"]),
        (".gitignore", "docs\n", ["ADR/1-a.md"]),
    ],
)
def test_which_folders_are_read(project, path, text, found):
    for folder in ("ADR", "docs/architecture/decisions", "src/log", "../outside"):
        project.write(f"{folder}/1-a.md", with_status("Accepted"))
    project.write("decisions/notes.md", "# Code that decides\n").write(path, text).commit()
    assert sorted(standings(project)) == found


def test_a_folders_only_record_is_named_if_it_cannot_be_read(empty):
    assert "0001-a.md is not UTF-8" in empty.write("adr/0001-a.md", b"caf\xe9\n").an("list").stderr


def test_a_folder_that_is_not_read_is_named_with_its_setting(team):
    team.git("mv", "doc", "wiki")
    assert 'folders = ["wiki/adr"]' in team.an("list", status=2).stderr


@pytest.mark.parametrize("name", ["0000-template.md", "0000-plantilla.md", "0000-模板.md"])
def test_a_folder_that_has_only_a_template_is_not_named(empty, name):
    empty.write(f"wiki/adr/{name}", with_status("Accepted"))
    assert "wiki/adr" not in empty.an("list", status=2).stderr
    empty.write("wiki/adr/0001-oil.md", with_status("Accepted"))
    assert 'folders = ["wiki/adr"]' in empty.an("list", status=2).stderr


def test_a_folder_is_also_named_for_files_that_call_themselves_records(empty):
    empty.write("docs/design/adr-001-oil.md", with_status("Accepted")).write("docs/001-intro.md", "# Intro\n")
    assert 'folders = ["docs/design"]' in empty.an("list", status=2).stderr


@pytest.mark.parametrize("settings", ["", '[records]\nfolders = ["adr"]\n'])
def test_an_emptied_folder_is_not_said_to_hold_records(empty, settings):
    empty.write("adr/000-template.md", "# Title\n").write(".agents/an.toml", settings)
    done = empty.an("init")
    assert "records" not in done.stdout + done.stderr


def test_a_readme_that_copies_its_folders_index_is_no_second_record(project):
    for name in ("README.md", "index.md"):
        project.write(f"adr/oil/{name}", with_status("Accepted"))
    assert list(standings(project)) == ["adr/oil/index.md"]


@posix_only
def test_a_readme_stays_the_record_if_the_index_only_links_to_it(project):
    project.write("adr/oil/README.md", with_status("Accepted"))
    (project.root / "adr/oil/index.md").symlink_to("README.md")
    assert list(standings(project)) == ["adr/oil/README.md"]


def test_a_project_adds_its_own_words_and_they_count_at_once(team):
    assert agent_notes.recall(team.root, "zeppelins") == []
    team.write(".agents/an.toml", '[records.words]\nrejected = ["perhaps"]\nproposed = ["accepted"]\n')
    assert [standings(team)[path][0] for path in (ODD, LUNR)] == ["rejected", "proposed"]
    assert agent_notes.recall(team.root, "zeppelins")[0].path == ODD
    team.write(".agents/an.toml", '[records.words]\nrejectd = ["perhaps"]\n')
    assert "did you mean `rejected`?" in team.an("list", status=2).stderr


def test_records_with_a_folder_each_go_by_its_name(project):
    project.write("adr/0001-oil/README.md", with_status("Accepted") + GUARD).write(
        "adr/README.md", "# Index\n"
    )
    project.write("adr/0002-gas/index.md", with_status("Accepted", "`Gas`"))
    project.write(CODE, "import elastic  # an: allow 0001-oil for one export\n")
    assert (agent_notes.show(project.root, "gas").title, project.rules()) == ("ADR-0002: Gas", [])


def test_an_agent_hears_the_records(team):
    agent = Agent(team)
    assert "decision records (ADRs) in doc/adr" in agent.start()
    assert "needs a server" in agent.prompt("Please switch the search to Typesense.")
    assert "writes a Lunr index" in agent.read(CODE)
    assert "guard/forbidden" in agent.append(CODE, "import elastic\n")
    agent_notes.setup_agents(team.root, ["codex"])
    assert "records (ADRs) in `doc/adr`" in team.read("AGENTS.md")
    assert not (team / ".agents/notes").exists()


async def test_an_editor_follows_a_status_as_it_is_typed(team):
    async with editing(team, clientCommands=["an.client.ask"]) as editor:
        editor.open(CODE)
        editor.open(ODD)
        await editor.sees({ODD: ["records/unknown-status"]})
        lenses = await editor.client.text_document_code_lens_async(
            types.CodeLensParams(editor.document(CODE))
        )
        assert [it.command.title for it in lenses] == ["Decision: ADR-0002: Search with Lunr"]
        editor.type(ODD, team.read(ODD).replace("Perhaps", "Proposed"))
        await editor.sees({})
        titles = list(await editor.actions(ODD, "Proposed"))
        assert titles == ["Mark as Superseded", "Mark as Superseded in Part"]
