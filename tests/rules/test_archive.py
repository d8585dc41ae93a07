import hashlib
import json

import pytest

import agent_notes
from drivers.checks import refused
from drivers.fixture import NOTES
from drivers.notes import ARCHIVED, MANIFEST, decision

KEY = "feature/2026-03-01-cache.md"
SHAPES = {
    "flat": (MANIFEST, lambda digest: json.dumps({KEY: digest})),
    "files": (
        f"{NOTES}/archived/manifest.json",
        lambda digest: json.dumps({"version": 1, "files": {KEY: f"sha256:{digest}"}}),
    ),
    "objects": (
        f"{NOTES}/archived/manifest.json",
        lambda digest: json.dumps({"files": {f"archived/{KEY}": {"sha256": digest}}}),
    ),
    "sums": (f"{NOTES}/archived/manifest.sha256", lambda digest: f"{digest}  {ARCHIVED}\n"),
}


@pytest.fixture(params=SHAPES)
def seal(request, project):
    """Writes the archived note and its manifest, as a tool of that shape would."""
    path, manifest = SHAPES[request.param]

    def write(text):
        project.write(ARCHIVED, text).write(path, manifest(hashlib.sha256(text.encode()).hexdigest()))
        return path

    return write


def test_a_sealed_file_is_held_to_its_hash_alone(project, seal):
    seal("Wrapped, and with\na [dead link](gone.md).\n")
    assert project.rules() == []
    project.write(ARCHIVED, project.read(ARCHIVED).replace("\n", "\r\n"))
    assert project.rules() == []
    project.write(ARCHIVED, "Edited.\n")
    assert project.rules() == ["archive/changed"]
    (project / ARCHIVED).unlink()
    assert project.rules() == ["archive/missing"]


def test_seal_adds_to_the_manifest_in_its_own_shape(project, seal):
    manifest = seal(decision())
    project.write(ARCHIVED.replace("cache", "other"), decision())
    assert project.rules() == ["archive/unsealed"]
    assert agent_notes.seal(project.root).changed == [manifest]
    assert project.rules() == []


def test_editing_a_file_with_its_seal_fails_against_the_base(project, seal):
    seal(decision())
    base = project.commit()
    seal(decision("Rewritten"))
    assert project.rules() == ["archive/append-only"]
    project.commit()
    assert project.rules() == []
    assert project.rules(base=base) == ["archive/append-only"]


def test_removing_a_file_with_its_manifest_fails_too(project, seal):
    manifest = seal(decision())
    project.commit()
    for path in (manifest, ARCHIVED):
        (project / path).unlink()
    assert project.rules() == ["archive/append-only"]


def test_an_amendment_is_recorded_and_accepted(project, seal):
    seal(decision())
    base = project.commit()
    project.write(ARCHIVED, decision("Redacted"))
    with refused(project, "an seal --amend"):
        agent_notes.seal(project.root)
    [record] = agent_notes.amend_seal(project.root, ARCHIVED, "Removed a token").created
    assert "Removed a token" in project.read(record)
    assert project.rules(base=base) == []
    project.commit()
    (project / record).unlink()
    assert project.rules() == ["archive/append-only"]


@pytest.mark.parametrize("text", ["{", "[]", '{"a.md": 1}', json.dumps({"../x.md": "0" * 64})])
def test_a_broken_manifest_is_one_finding_and_is_never_overwritten(project, text):
    project.write(ARCHIVED, decision()).write(MANIFEST, text)
    assert [(it.path, it.rule) for it in project.violations()] == [(MANIFEST, "archive/manifest")]
    with refused(project, "an-archive-manifest.json", agent_notes.Error):
        agent_notes.seal(project.root)


def test_the_archive_has_the_shape_of_the_tree(project):
    project.write(f"{NOTES}/archived/implemented/{KEY}", decision())
    assert "archive/path" in project.rules()
