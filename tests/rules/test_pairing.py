import hashlib

import pytest

import agent_notes
from drivers.checks import refused

ENGLISH = "# Guide\n\nHello.\n\n## Use it\n\nRun it.\n\n```\ncode\n```\n"
CHINESE = "# 指南\n\n你好。\n\n## 用法\n\n运行。\n\n```\ncode\n```\n"


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.fixture
def sides(project):
    return project.write("docs/a.md", ENGLISH).write("docs/a.zh.md", CHINESE)


def test_a_blob_record_holds_what_git_would_hash(sides):
    agent_notes.pair(sides.root, ["docs/a.zh.md"])
    for name in ("a.md", "a.zh.md"):
        assert f"\n{name}: {sides.git('hash-object', f'docs/{name}')}\n" in sides.read("docs/a.i18n.yaml")
    sides.replace("docs/a.zh.md", "你好", "您好")
    assert [(it.path, it.rule) for it in sides.violations()] == [("docs/a.zh.md", "pairing/out-of-sync")]
    agent_notes.pair(sides.root, ["docs/a.md"])
    assert sides.rules() == []
    (sides / "docs/a.zh.md").unlink()
    assert sides.rules() == ["pairing/missing-side"]


def test_a_section_record_names_the_section_and_ignores_code(sides):
    sections = {
        "/guide": ("# Guide\nHello.", "# 指南\n你好。"),
        "/guide/use-it": ("## Use it\nRun it.", "## 用法\n运行。"),
    }
    record = "# A comment.\n" + "".join(
        f"{key}:\n  en: {digest(en)}\n  zh: {digest(zh)}\n" for key, (en, zh) in sections.items()
    )
    sides.write("docs/a.i18n.yaml", record).replace("docs/a.md", "code", "other code")
    assert sides.rules() == []
    sides.replace("docs/a.md", "Run it.", "Start it.")
    assert [(it.line, it.rule) for it in sides.violations()] == [(5, "pairing/out-of-sync")]
    agent_notes.pair(sides.root, ["docs/a.md"])
    assert sides.read("docs/a.i18n.yaml") == record.replace(
        digest("## Use it\nRun it."), digest("## Use it\nStart it.")
    )


def test_words_in_angle_brackets_are_no_part_of_a_sections_key(sides):
    en, zh = digest("# A Result<T>"), digest("# 结果")
    sides.write("docs/a.md", "# A Result<T>\n").write("docs/a.zh.md", "# 结果\n")
    assert sides.write("docs/a.i18n.yaml", f"/a-result:\n  en: {en}\n  zh: {zh}\n").rules() == []


def test_a_record_of_unknown_shape_is_reported_and_not_rewritten(sides):
    sides.write("docs/a.i18n.yaml", "translator: someone\n")
    assert sides.rules() == ["pairing/unknown-record"]
    with refused(sides, "does not know"):
        agent_notes.pair(sides.root, ["docs/a.md"])


def test_a_mechanical_edit_keeps_a_pair_in_sync_but_never_hides_drift(sides):
    sides.replace("docs/a.md", "Run it.", "Run\nit.")
    agent_notes.pair(sides.root, ["docs/a.md"])
    assert agent_notes.fix(sides.root).review == []
    sides.replace("docs/a.md", "Run it.", "Start\nit.")
    assert [it.rule for it in agent_notes.fix(sides.root).review] == ["pairing/out-of-sync"]
