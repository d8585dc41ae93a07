import pytest

import agent_notes
from agent_notes.formats.notes import pin, scaffold
from drivers.checks import refused
from drivers.notes import IMPLEMENTED, decision
from drivers.project import Project

README = ".agents/notes/README.md"


@pytest.mark.parametrize("preset", ["default", "chinese", "ponygo"])
def test_a_new_project_verifies_clean_through_a_notes_life_and_a_clone(empty, tmp_path, preset):
    done = empty.an("init", "--preset", preset)
    assert (f"created {README}" in done.stdout, "Next: " in done.stderr, empty.rules()) == (True, True, [])
    agent_notes.new(empty.root, "缓存 cache", "feature")
    agent_notes.promote(empty.root, ["cache"])
    agent_notes.archive(empty.root, ["cache"])
    empty.commit()
    empty.git("clone", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    archived = clone.one(".agents/notes/*/feature/*cache.md")
    assert (clone.read(archived), clone.rules()) == (empty.read(archived), [])
    assert clone.files().keys() == empty.files().keys()


def test_init_appends_to_ignore_files_and_touches_no_note(project):
    project.write(".rgignore", b"dist\r\nbuild").write(IMPLEMENTED, decision())
    agent_notes.init(project.root)
    assert project.read(".rgignore").startswith("dist\r\nbuild\r\n\r\n")
    assert project.read(".rgignore").endswith("\r\n/.agents/notes/archived/\r\n")
    first = project.files()
    with refused(project.write(README, "Ours.\n"), "--force"):
        agent_notes.init(project.root)
    agent_notes.init(project.root, force=True)
    assert (project.files(), project.read(IMPLEMENTED)) == (first, decision())


def test_migrate_refreshes_what_is_ours_and_keeps_what_was_edited(empty):
    with pytest.MonkeyPatch.context() as older:
        older.setattr(scaffold, "_render_template", lambda dialect, name: "# An older text\n")
        older.setattr(scaffold, "VERSION", "0.0.1")
        agent_notes.init(empty.root)
    empty.replace(README, "older", "edited")
    assert [(it.rule, it.severity) for it in empty.violations()] == [("tree/version-pin", "warning")]
    outcome = agent_notes.migrate(empty.root)
    assert (outcome.kept, len(outcome.changed), empty.rules()) == ([README], 4, [])
    assert agent_notes.migrate(empty.root, force=True).changed == [README]
    with refused(empty.write(pin.PATH, "99.0.0\n"), "newer"):
        agent_notes.migrate(empty.root)


def test_preset_install_writes_one_preset(empty):
    empty.write("home/.agent-presets/standard/preset.yml", "name: Standard\n")
    empty.an("preset-install", env={"DSH_HOME": str(empty / "home")})
    assert sorted(it.removeprefix("home/.agent-presets/") for it in empty.files()) == [
        "an/.an-written",
        "an/agent.cordis.yml",
        "an/preset.yml",
        "standard/preset.yml",
    ]
    assert empty.read("home/.agent-presets/standard/preset.yml") == "name: Standard\n"
