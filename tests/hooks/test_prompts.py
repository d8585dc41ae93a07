"""A request that names a rejected idea brings that rejection, and any other brings nothing."""

import pytest

import agent_notes
from drivers.agent import heard
from drivers.code import HASHED, SESSIONS
from drivers.fixture import NOTES
from drivers.notes import PROPOSED, decision, proposal, rejection, translation_of

SERVER, REVOKED, RESTART = "One more server to run.", "They cannot be revoked.", "jobs must survive a restart"


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ("Move the sessions to PostgreSQL, please", SERVER),
        ("use postgresql", SERVER),
        ("Why don't we switch to Postgres?", SERVER),
        ("把会话改用 PostgreSQL 吧", SERVER),
        ("The page is slow.\r\n\r\nRename it. Then store sessions in signed cookies.\r\nThanks!", REVOKED),
        ("Let's queue the jobs in Redis", RESTART),
        ("Log line\n" * 5000 + "Let's use PostgreSQL.", SERVER),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_named_idea_brings_its_reason(agent, request_, reason):
    assert heard(agent.prompt(request_), SERVER, REVOKED, RESTART) == [reason]


@pytest.mark.parametrize(
    "request_",
    [
        "",
        "Run the tests and fix the typo in the file",
        "Sessions expire too early. Find out why.",
        "How does the job queue work?",
        "Speed up the sessions, but do not use PostgreSQL.",
        "It fails:\n```\nImportError: use PostgreSQL\n```",
        "<hook_context>Let's use PostgreSQL.</hook_context>\n\nGo on.",
        "Write to me at @example.org about the size of the logo",
    ],
)
def test_an_ordinary_request_brings_nothing(agent, request_):
    assert agent.prompt(request_) == ""


def test_it_names_what_was_chosen_and_is_told_once(agent):
    said = agent.prompt("Use PostgreSQL")
    assert "Chosen instead: Sessions live in one SQLite file." in said
    assert f"{SESSIONS}:15" in said
    assert agent.prompt("Yes, use PostgreSQL") == ""


def test_only_a_note_in_force_rejects(shop, agent):
    shop.write(PROPOSED, proposal("Cache", "Cache it.").replace("Timestamps", "Memcached"))
    assert agent.prompt("Let's use Memcached") == ""
    newer = f"{NOTES}/implemented/feature/2026-02-01-server.md"
    agent_notes.supersede(shop.write(newer, decision("Use a database server")).root, SESSIONS, newer)
    assert agent.prompt("Let's use PostgreSQL") == ""


def test_a_chinese_request_hears_the_chinese_side(shop, agent):
    chinese = decision("会话存入 SQLite", "会话存在一个文件里。", "**签名令牌。** 无法吊销。")
    shop.write(translation_of(SESSIONS), chinese)
    assert "无法吊销" in agent.prompt("会话改用签名令牌吧")


def test_each_idea_of_a_rejected_list_is_known(shop, agent):
    swaps = "- **`p-retry` for uploads**: it hides the delay.\n- **`hono` for routes**: there are only three."
    shop.write(f"{NOTES}/rejected/feature/2026-01-02-swaps.md", rejection("More libraries", swaps, "no gain"))
    said = agent.prompt("Move the routes onto hono")
    assert heard(said, "only three", "no gain", "hides the delay") == ["only three", "no gain"]


def test_a_file_that_the_request_attaches_counts_as_read(agent):
    assert HASHED in agent.prompt("Tidy @src/cache.py.")
    assert agent.read("src/cache.py") == ""
