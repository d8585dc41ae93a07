import re

from hypothesis import given, settings
from hypothesis import strategies as st

import agent_notes
from drivers import markdown
from drivers.checks import FORMS, scratch
from drivers.notes import PROPOSED, chinese_proposal, proposal, translation_of

NOTES = range(3)
SPARE = PROPOSED.replace("cache", "spare")
STEPS = {
    "promote": lambda root, path: agent_notes.promote(root, [path]),
    "reject": lambda root, path: agent_notes.reject(root, path, "it lost"),
    "reopen": lambda root, path: agent_notes.reopen(root, path),
    "supersede": lambda root, path: agent_notes.supersede(root, path, "topic0"),
    "supersede in part": lambda root, path: agent_notes.supersede(root, "topic1", path, partial=True),
    "merge": lambda root, path: agent_notes.delete(root, "spare", into=path, yes=True),
    "archive": lambda root, path: agent_notes.archive(root, [path]),
    "reclassify": lambda root, path: agent_notes.reclassify(root, path, "process"),
    "fix": lambda root, path: agent_notes.fix(root),
    "rename": lambda root, path: agent_notes.move(
        root, path, re.sub("(?=-topic|-cache)", "-新 (name)", path)
    ),
}
ACTIVE = ("proposed", "implemented", "rejected")
# Each step must succeed in these lifecycles and in no others, and the note's path must then hold this.
RULES = {
    "promote": (["proposed"], "/implemented/"),
    "reject": (["proposed"], "/rejected/"),
    "reopen": (["rejected"], "/proposed/"),
    "archive": (["implemented"], "/archived/"),
    "reclassify": (ACTIVE, "/process/"),
    "rename": (ACTIVE, "-新 (name)-"),
    "merge": (ACTIVE, ""),
    "fix": ([*ACTIVE, "archived"], ""),
}
LINKS = st.lists(st.tuples(st.sampled_from(NOTES), st.sampled_from(["", "#proposal", "#risks"])), max_size=3)


def prose(project):
    """The words of every body, less the destinations, which a move rewrites."""
    pages = (data.decode() for path, data in project.files().items() if re.search(r"topic\d.*md$", path))
    added = ("#", "Archived", "> ", "Rejected earlier", "曾被否决")
    lines = (line for page in pages for line in page.splitlines()[3:] if not line.startswith(added))
    return sorted(re.sub(r"\]\(\S*\)", "]", line) for line in lines if line)


def topic(project, number):
    return project.one(f".agents/notes/*/*/*topic{number}.md")


def is_allowed(project, name, number):
    """Whether a step must succeed or must be refused, or None for a supersession on top of another."""
    path, files = topic(project, number), project.files()
    if name.startswith("supersede"):
        old, new = (path, topic(project, 0)) if name == "supersede" else (topic(project, 1), path)
        if old == new or new.split("/")[2] not in ("proposed", "implemented"):
            return False
        return None if b"upersede" in files[old] + files[new] else True
    if (name == "reclassify" and "/process/" in path) or (name == "merge" and SPARE not in files):
        return False
    return path.split("/")[2] in RULES[name][0]


@settings(max_examples=settings().max_examples // 3)
@given(
    links=st.lists(LINKS, min_size=len(NOTES), max_size=len(NOTES)),
    steps=st.lists(st.tuples(st.sampled_from(list(STEPS)), st.sampled_from(NOTES)), min_size=2, max_size=8),
    saved=st.sampled_from(FORMS),
)
def test_any_allowed_transition_succeeds_and_leaves_no_error_and_loses_no_text(links, steps, saved):
    with scratch() as project:
        for number, own in enumerate(links):
            path = PROPOSED.replace("cache", f"topic{number}")
            idea = " ".join(f"[a](2026-03-01-topic{other}.md{fragment})" for other, fragment in own)
            project.write(path, saved(proposal(idea=f"Idea {number}. {idea} [b](2026-03-01-spare.md#risks)")))
            project.write(translation_of(path), saved(chinese_proposal()))
            agent_notes.pair(project.root, [path])
        project.write(SPARE, saved(proposal()))
        before = prose(project)
        for name, number in steps:
            allowed, files = is_allowed(project, name, number), project.files()
            try:
                STEPS[name](project.root, topic(project, number))
            except agent_notes.Refused as refusal:
                assert not allowed, refusal
                assert project.files() == files
            else:
                assert allowed is not False
                assert name not in RULES or RULES[name][1] in topic(project, number)
                assert not allowed or name == "fix" or project.files() != files
            assert project.errors() == []
        assert prose(project) == before


@given(text=markdown.documents, saved=st.sampled_from(FORMS))
def test_fix_settles_in_one_run_and_keeps_the_rendered_text(text, saved):
    with scratch() as project:
        agent_notes.fix(project.write("docs/a.md", saved(text)).root)
        assert markdown.rendered(project.read("docs/a.md").removeprefix("\ufeff")) == markdown.rendered(text)
        assert not any(it.fixable for it in project.violations())


WORDS = st.lists(
    st.sampled_from([*markdown.PIECES[:6], "proposed", "wait", "中文", "—", "(why)", "#", "-"]), max_size=4
)


@settings(max_examples=settings().max_examples // 2)
@given(
    label=st.sampled_from(["Status: ", "**Status:** ", "status:", "> Status: "]),
    said=WORDS.map(" ".join),
    body=markdown.documents,
    step=st.sampled_from(["promote", "reject", "rename", "fix"]),
)
def test_whatever_a_note_holds_a_change_keeps_its_words_or_is_refused_whole(label, said, body, step):
    with scratch() as project:
        project.write(
            PROPOSED, proposal(idea=f"Idea. {body}").replace("Status: proposed", f"{label}proposed {said}")
        )
        before, was_clean = project.files(), not project.errors()
        try:
            STEPS[step](project.root, PROPOSED)
        except agent_notes.Refused as refusal:
            assert step in ("promote", "reject") and not was_clean, refusal
            assert project.files() == before
            return
        [(path, after)] = project.files().items()
        assert RULES[step][1] in path
        for word in ("wait", "中文", "why", "word", "😀"):
            assert after.decode().count(word) == before[PROPOSED].decode().count(word)
        assert not (was_clean and project.errors())
