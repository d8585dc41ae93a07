import pytest

import agent_notes
from drivers.notes import IMPLEMENTED, REJECTED, SETTINGS, decision, rejection, translation_of


def topics(results):
    return [it.path.removesuffix(".md").rpartition("-")[2] for it in results]


def test_recall_quotes_a_rejected_note_with_its_reason(history):
    idea = "Sessions in Redis\n\nKeep each session in a Redis server, so that loading it skips the disk."
    [first, *_] = history.json("recall", "-", stdin=idea)["results"]
    assert (first["lifecycle"], first["class"], first["likely"]) == ("rejected", "architecture", True)
    assert "one more server" in first["excerpt"]
    assert agent_notes.recall(history.root, "Redis")[0].excerpt == first["excerpt"]


def test_recall_quotes_the_one_alternative_that_matches(history):
    [first, *_] = agent_notes.recall(history.root, "frame it with protobufs")
    assert first.excerpt == "Protobuf frames. They need a compiler."
    assert history.read(first.path).split("\n")[first.line - 1].startswith("**Protobuf")


def test_a_chinese_query_finds_the_translation_and_names_the_main_file(history):
    [first, *_] = agent_notes.recall(history.root, "改用关系数据库")
    assert (topics([first]), "无法合并" in first.excerpt) == (["store"], True)


def test_an_unrelated_idea_is_not_flagged_and_a_query_is_only_text(history):
    for text in ("Translate the menus of the server's settings page", "( [ * \\ ' OR 1=1", "the"):
        assert not any(it.likely for it in agent_notes.recall(history.root, text))


def test_new_shows_the_nearest_rejections_and_still_succeeds(history):
    assert "2026-01-05-redis.md" in history.an("new", "Redis sessions", "--class", "feature").stderr


def test_search_filters_and_opens_the_archive_only_on_request(history):
    def search(text, **options):
        return sorted(topics(agent_notes.search(history.root, text, **options)))

    assert search("release") == ["releases"]
    assert search("release", archived=True) == ["nightly", "releases"]
    assert search("slow", classes=["architecture"]) == ["redis", "store"]
    assert search("slow", lifecycles=["rejected"]) == ["redis"]


def test_the_index_follows_an_edit(history):
    assert agent_notes.search(history.root, "zeppelin") == []
    history.replace(history.one(".agents/**/*releases.md"), "Mondays", "zeppelins")
    assert topics(agent_notes.search(history.root, "zeppelin")) == ["releases"]


def test_list_is_newest_first(history):
    assert topics(agent_notes.list_notes(history.root)) == ["releases", "store", "redis"]
    assert len(history.an("list", "--limit", "2").stdout.splitlines()) == 2


def test_a_result_is_in_the_language_of_its_query(history):
    store = history.one(".agents/**/*store.md")
    history.replace(store.replace(".md", ".zh.md"), "二进制文件", "SQLite SQLite 文件")
    for find in (agent_notes.recall, agent_notes.search):
        assert find(history.root, "SQLite")[0].source == store
        assert find(history.root, "改用 SQLite 数据库")[0].source.endswith("store.zh.md")
    # A note with one language still answers.
    assert topics(agent_notes.recall(history.root, "把会话放进 Redis"))[0] == "redis"


def test_an_english_query_reads_the_chinese_translations_only_for_a_note_that_has_no_english(project):
    def search():
        advances = []
        found = agent_notes.search(project.root, "zstd", progress=advances.append)
        return [it.source for it in found], len(advances)

    project.write(IMPLEMENTED, decision()).write(translation_of(IMPLEMENTED), decision(text="用 zstd 压缩。"))
    assert search() == ([], 1)
    project.write(IMPLEMENTED, decision(text="缓存按照内容来寻址。" * 9))
    assert search() == ([translation_of(IMPLEMENTED)], 2)


def test_an_excerpt_is_never_a_bare_heading(project):
    options = "### Zeppelins\n\n#### Rigid zeppelins\n\nThey burn."
    project.write(IMPLEMENTED, decision("Fly", "### Blimps\n\nThey are cheap.", options))
    assert agent_notes.recall(project.root, "zeppelins")[0].excerpt == "Rigid zeppelins: They burn."
    assert agent_notes.search(project.root, "blimps")[0].excerpt == "Blimps: They are cheap."


def test_recall_names_an_alternative_as_one_and_claims_only_the_topic(history):
    done = history.an("recall", "Protobuf frames need a compiler, to store logs as frames in lines")
    assert (
        "[implemented] Store logs as JSON lines (close topic)\n    Rejected alternative: Protobuf"
        in done.stdout
    )
    assert "likely" not in done.stdout + done.stderr


def test_new_does_not_warn_of_its_own_prompts_and_a_taken_title_gets_its_reason(history):
    assert "warning" not in history.an("new", "Fly", "--class", "feature").stdout
    history.an("reject", "fly", "--reason", "we have no wings")
    assert (
        "was rejected: “we have no wings”" in history.an("new", "Fly", "--class", "feature", status=1).stderr
    )


def test_a_model_that_only_the_settings_ask_for_may_be_missing(history):
    (history / "model").mkdir()
    history.write(SETTINGS, '[recall]\nmodel = "model"\n')
    found = agent_notes.recall(history.root, "Redis")
    assert (topics(found), "by words alone" in found.advice[0]) == (["redis"], True)
    assert agent_notes.recall(history.root, "Redis", semantic=False).advice == []
    history.an("recall", "Redis", "--semantic", status=2)


def test_an_alternative_to_a_rejected_proposal_is_no_rejection(project):
    kept = "Keep the ferry sailing between both harbours each morning, with its pilot, crew and cargo"
    text = rejection("Build a bridge", "Span the sound.", "it costs too much")
    project.write(REJECTED, text.replace("Timestamps", kept))
    assert agent_notes.recall(project.root, kept) == []
    [found] = agent_notes.recall(project.root, "a bridge, not a ferry")
    assert (found.alternative, found.excerpt) == (False, "Build a bridge. Rejected: it costs too much")
    project.an("site")
    page = project.read("notes-site/rejected.html")
    assert ("Build a bridge" in page, kept in page) == (True, False)


@pytest.mark.parametrize(
    ("written", "typed", "other"),
    [
        ("Cada artículo cuenta.", "articulo", "arte"),
        ("Cada articulo cuenta.", "ARTÍCULO", "arte"),
        ("Un re\u0301sume\u0301.", "résumé", "sume"),
        ("Du thé.", "thé", "the"),
        ("Łódź, bộ nhớ đệm.", "lodz", "bon"),
        ("Η μνήμη.", "μνημη", "μνημα"),
        ("캐시를 비운다.", "캐시", "시간"),
        ("캐시는 크다.", "캐시를", "서버는"),
        ("Redis에서 읽는다.", "redis", "서버에서"),
        ("키를 만든다.", "키", "값"),
        ("ระบบใช้แคชเพื่อความเร็ว", "แคช", "ไฟล์"),
        ("نحفظ بالذَّاكرة.", "ذاكرة", "الملف"),
        ("نحفظ بذاكرة.", "الذاكرة", "بملف"),
        ("שומרים ובמטמון.", "מטמון", "בקובץ"),
    ],
)
def test_a_word_is_found_whatever_its_accents_and_particles(project, written, typed, other):
    project.write(IMPLEMENTED, decision(alternatives=written))
    for find in (agent_notes.search, agent_notes.recall):
        assert (len(find(project.root, typed)), find(project.root, other)) == (1, [])


@pytest.mark.parametrize(
    ("text", "excerpt"),
    [
        ("Zeppelins fly. They are slow. " + "Very " * 60 + "slow.", "Zeppelins fly. They are slow."),
        ("Zeppelins fly. Some, e.g. `a. b` and " + "big " * 70 + "ones, burn.", "Zeppelins fly."),
        ("Zeppelins 会飞。" + "很" * 300 + "慢。", "Zeppelins 会飞。"),
        ("Zeppelins fly over\nthe sea. They are\nslow.", "Zeppelins fly over the sea."),
        ("Zeppelins" + " fly" * 90 + ".", ("Zeppelins" + " fly" * 90)[:279] + "…"),
    ],
)
def test_an_excerpt_ends_with_a_sentence_unless_the_first_is_too_long(project, text, excerpt):
    project.write(IMPLEMENTED, decision("Air", text))
    assert agent_notes.search(project.root, "zeppelins")[0].excerpt == excerpt


def test_a_long_reason_is_cut_and_never_left_out(project):
    project.write(REJECTED, rejection("Zeppelins", reason="they burn " * 100))
    assert agent_notes.recall(project.root, "zeppelins")[0].excerpt.startswith("Zeppelins. Rejected: they")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("p-retry", ["package"]),
        ("retry", ["package", "plain"]),
        ("C++", ["package"]),
        ("C#", ["plain"]),
        ("sqlite", ["package"]),
        ("S3", ["plain"]),
        ("rate-limit", ["plain"]),
        ("rateLimit", ["plain"]),
        ("rate-card", []),
        ("R", ["package"]),
        ("锁", ["package"]),
    ],
)
def test_a_compound_name_is_found_whole_or_by_all_its_parts(project, query, expected):
    project.write(
        IMPLEMENTED.replace("cache", "package"),
        decision(text="A p-retry-based loop in C++ or R on SQLite. 文件锁"),
    )
    project.write(IMPLEMENTED.replace("cache", "plain"), decision(text="We retry S3 at a rate limit, in C#."))
    assert sorted(topics(agent_notes.search(project.root, query))) == expected
