import agent_notes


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


def test_why_gives_what_a_file_cites_then_links_to_it_then_mentions_of_its_folder(history):
    assert topics(agent_notes.why(history.root, "src/store/log.py")) == ["redis", "store", "releases"]


def test_list_is_newest_first(history):
    assert topics(agent_notes.list_notes(history.root)) == ["releases", "store", "redis"]
    assert len(history.an("list", "--limit", "2").stdout.splitlines()) == 2
