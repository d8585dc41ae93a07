import datetime
import json

import pytest

import agent_notes
from drivers.checks import refused
from drivers.notes import (
    ARCHIVED,
    IMPLEMENTED,
    MANIFEST,
    PROPOSED,
    REJECTED,
    decision,
    proposal,
    rejection,
    translation_of,
)

DAY = datetime.date(2026, 3, 1)


@pytest.mark.parametrize(
    ("title", "name", "heading"),
    [
        ("Cache: by content!", "cache-by-content", "Cache: by content!"),
        ("按内容缓存 🚀", "按内容缓存", "按内容缓存 🚀"),
        ("Two\nlines", "two-lines", "Two lines"),
        ("../../[a](b.md) <b>", "a-b-md-b", r"../../[a]\(b.md) \<b>"),
        ("$title {x}", "title-x", "$title {x}"),
    ],
)
@pytest.mark.parametrize("lifecycle", ["proposed", "implemented"])
def test_a_new_note_takes_any_title_and_has_only_warnings(project, title, name, heading, lifecycle):
    [path] = agent_notes.new(project.root, title, "process", lifecycle=lifecycle, date=DAY).created
    assert path == f".agents/notes/{lifecycle}/process/2026-03-01-{name}.md"
    assert project.read(path).startswith(f"# Agent Note: {heading}\n\nStatus: {lifecycle}\n\n## Problem\n")
    assert set(project.rules()) == {"format/unfilled"}


def test_new_refuses_a_bad_class_or_slug_and_a_taken_name(project):
    project.write(IMPLEMENTED, decision())
    with refused(project, "did you mean `feature`", agent_notes.CannotRun):
        agent_notes.new(project.root, "A", "featur")
    with refused(project, "slug", agent_notes.CannotRun):
        agent_notes.new(project.root, "A", "feature", slug="../a")
    with refused(project, "already has this name"):
        agent_notes.new(project.root, "Cache", "testing", date=DAY)


def test_reject_changes_the_status_and_the_links_alone(project):
    project.write(PROPOSED, proposal()).write("README.md", f"[a]({PROPOSED}#proposal)\n")
    agent_notes.reject(project.root, "cache", "it goes\nstale")
    assert project.files() == {
        REJECTED: proposal(status="rejected — it goes stale").encode(),
        "README.md": f"[a]({REJECTED}#proposal)\n".encode(),
    }


def test_archive_dates_and_seals_and_leaves_the_notes_own_links(project):
    text = decision(text="See [the other](2026-03-02-other.md).")
    other = IMPLEMENTED.replace("01-cache", "02-other")
    project.write(IMPLEMENTED, text).write(translation_of(IMPLEMENTED), text)
    project.write(other, decision(text="[a](2026-03-01-cache.md)"))
    agent_notes.pair(project.root, [IMPLEMENTED])
    agent_notes.archive(project.root, ["cache"], date=DAY)
    assert project.read(ARCHIVED) == text.replace("implemented\n", "implemented\nArchived: 2026-03-01\n")
    assert "(../../archived/feature/2026-03-01-cache.md)" in project.read(other)
    assert len(json.loads(project.read(MANIFEST))) == 3
    sealed = project.read(ARCHIVED)
    agent_notes.move(project.root, other, other.replace("feature", "testing"))
    assert (project.read(ARCHIVED), project.rules()) == (sealed, [])


@pytest.mark.parametrize(
    ("path", "text", "operation", "reason"),
    [
        (REJECTED, rejection(), lambda root: agent_notes.promote(root, ["cache"]), "only a proposal"),
        (IMPLEMENTED, decision(), lambda root: agent_notes.reject(root, "cache", "no"), "only a proposal"),
        (PROPOSED, proposal(), lambda root: agent_notes.archive(root, ["cache"]), "only an implemented"),
        (PROPOSED, proposal(), lambda root: agent_notes.move(root, PROPOSED, IMPLEMENTED), "an promote"),
        (IMPLEMENTED, decision(), lambda root: agent_notes.move(root, IMPLEMENTED, ARCHIVED), "an archive"),
    ],
)
def test_an_illegal_transition_is_refused(project, path, text, operation, reason):
    with refused(project.write(path, text), reason):
        operation(project.root)


@pytest.mark.parametrize(
    "operation",
    [
        lambda root: agent_notes.promote(root, [ARCHIVED]),
        lambda root: agent_notes.delete(root, ARCHIVED),
        lambda root: agent_notes.move(root, ARCHIVED, "docs/a.md"),
        lambda root: agent_notes.move(root, ".agents/notes/archived/feature", "docs/old"),
    ],
)
def test_a_sealed_file_is_refused(project, operation):
    agent_notes.archive(project.write(IMPLEMENTED, decision()).root, ["cache"])
    with refused(project, "sealed"):
        operation(project.root)


def test_delete_takes_the_companions_and_waits_for_the_last_link(project):
    project.write(PROPOSED, proposal()).write(translation_of(PROPOSED), "[English](2026-03-01-cache.md)\n")
    project.write("lib/unchecked.md", f"\n[a](../{PROPOSED})\n")
    with refused(project, "lib/unchecked.md:2"):
        agent_notes.delete(project.root, "cache")
    agent_notes.delete(project.write("lib/unchecked.md", "").root, "cache", yes=True)
    assert project.files() == {"lib/unchecked.md": b""}
