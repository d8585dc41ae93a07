"""The search and the lists of a large site."""

import random

import pytest
from playwright.sync_api import expect

import agent_notes
from drivers.fixture import NOTES
from drivers.notes import decision, translation_of
from drivers.project import Project

WORDS = [
    *("cache", "caches", "sessions", "session", "retry", "policy", "policies", "store", "stored", "running"),
    *("queue", "SQLite", "sqlite", "packRuns", "rate-limit", "limit", "C++", "S3", "artículo", "thé"),
    *("Ελλάδα", "Кэш", "캐시를", "서버에서", "หน่วยความจำ", "والكتاب", "כתובת", "स्मृति"),
]
CHINESE = ["缓存", "会话", "重试的", "数据库", "我们", "队列", "SQLite", "session", "库", "据"]
NOTHING = ["Redis", "C", "the", "( [ * \\", "constructor", "see https://example.com/cache"]
QUERIES = [
    *WORDS,
    *CHINESE,
    *("Caching", "storing", "retries", "limited", "articulo", "ελλαδα", "캐시", "ความจำ", "كتاب", "הכתובת"),
    *("pack_runs", "rate limits", "ＳＱＬｉｔｅ", "the stored policy of a session", "我们的会话数据库 retry"),
    "e\u0301 arti\u0301culo",
    *NOTHING,
]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    project, chance = Project(tmp_path_factory.mktemp("large")), random.Random(0)

    def words(vocabulary, most):
        return " ".join(chance.choices(vocabulary, k=chance.randint(1, most)))

    def path(number):
        return f"{NOTES}/implemented/{'feature' if number % 5 else 'process'}/2026-01-01-n{number}.md"

    for number in range(120):
        project.write(path(number), decision(words(WORDS, 3), words(WORDS, 30), f"**Idea {number}.** No."))
        if number % 3:
            project.write(
                translation_of(path(number)), decision(words(CHINESE, 3), "笔记".join(CHINESE * 9)[number:])
            )
    lost = "**A queue.** It would rediscover and redispatch each credit.\n\n**Use `p-retry`.** No café."
    project.write(path(120), decision("Own loop", "It is ours.", lost))
    agent_notes.supersede(project.root, path(3), path(6))
    agent_notes.archive(project.root, [path(9), path(12)])
    agent_notes.build_site(project.root)
    return project


def test_it_ranks_as_an_search_does(large, visit):
    page = visit(large)
    ranked = """async ([q, lifecycle]) => {
        const library = await loadCards();
        const answer = new Answer(library, { q, lifecycle, class: "" }, { finds: "notes", tag: "" });
        return answer.hits.map((hit) => hit.card.note);
    }"""
    for lifecycle in ("", "all"):
        found = {query: page.evaluate(ranked, [query, lifecycle]) for query in QUERIES}
        expected = {
            query: [
                hit.path
                for hit in agent_notes.search(large.root, query, limit=None, archived=bool(lifecycle))
            ]
            for query in QUERIES
        }
        assert found == expected
    assert [query for query in QUERIES if not found[query]] == ["我们", *NOTHING]


def test_only_whole_words_match_and_are_marked(large, visit):
    page = visit(large)
    box, marks = page.get_by_role("searchbox"), page.locator("#an-results mark")
    box.fill("Redis")
    expect(page.get_by_role("status")).to_have_text("No notes match. Did you mean: rediscover redispatch")
    page.get_by_role("link", name="redispatch").click()
    expect(marks).to_have_text(["redispatch"])
    box.fill("p-retry CAFE it")
    expect(marks).to_have_text(["p-retry", "café"])
    page.get_by_role("link", name="Own loop").click()
    expect(page.locator("p:has(:target)")).to_contain_text("Use p-retry.")


def test_an_excerpt_ends_with_a_whole_word(large, visit):
    excerpt = """async ([q, text]) => {
        const answer = new Answer(await loadCards(), { q, class: "" }, { finds: "notes", tag: "" });
        return answer.excerpt(text);
    }"""
    page, opening = visit(large), "word " * 63
    assert page.evaluate(excerpt, ["", f"{opening}straddling."]) == f"{opening}straddling."
    assert page.evaluate(excerpt, ["", f"{opening}straddling it."]) == f"{opening}straddling …"
    assert page.evaluate(excerpt, ["queue", f"{opening * 2}queue."]).endswith(" word queue.")


def test_the_rejected_ideas_are_grouped_and_filtered(large, visit):
    page = visit(large)
    page.get_by_role("link", name="Rejected ideas").click()
    expect(page.locator(".tiles a")).to_have_text(["feature94 ideas", "process26 ideas"])
    page.get_by_role("link", name="feature").click()
    expect(page.locator(".idea")).to_have_count(40)
    page.get_by_role("link", name="Page 3").first.click()
    expect(page.locator(".idea")).to_have_count(14)
    page.keyboard.type("/credit\n")
    expect(page.get_by_role("status")).to_contain_text("No rejected idea matches")
    page.get_by_label("Class").select_option("")
    expect(page.locator("#an-results .idea")).to_have_text(
        ["A queue. It would rediscover and redispatch each credit."]
    )


@pytest.mark.parametrize("served", [False, True])
@pytest.mark.parametrize(
    "address", ["index.html?q=cache", "rejected.html?q=idea", "all.html", "rejected/feature/1.html"]
)
def test_back_returns_to_the_readers_place(large, visit, address, served):
    page = visit(large, served=served)
    page.goto(f"{page.top}/{address}")
    if "?" in address:
        page.get_by_role("button", name="Show more").click()
    link = page.locator("main li a[href*='notes/']:visible").nth(70)
    link.scroll_into_view_if_needed()
    place = link.bounding_box()
    link.click()
    expect(page.locator("article")).to_be_visible()
    page.go_back()
    expect(link).to_be_in_viewport()
    assert link.bounding_box() == pytest.approx(place, abs=2)
