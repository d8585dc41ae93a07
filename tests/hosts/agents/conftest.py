import shutil

import pytest

import agent_notes
from drivers.code import CACHE, GUARDED_DECISION, KEYED, WAL
from drivers.notes import decision

DECIDED = "`content_key` lives in `src/cache.py`.\n\n" + GUARDED_DECISION.partition("\n\n")[2]


@pytest.fixture
def start(empty, tmp_path):
    """Gives a host in a project after `an init` and `an setup`: a decision, a sealed note and 121 errors."""

    def started(host, set_up=None, rules=""):
        empty.git("init", "-q", "-b", "main")
        empty.an("init")
        empty.write(KEYED, decision("Key by content", DECIDED, "**Memcached.** One more server to run."))
        empty.write(WAL, decision("Use a write-ahead log", "SQLite runs in WAL mode."))
        agent_notes.archive(empty.root, [WAL])
        empty.write("src/cache.py", CACHE).write("docs/links.md", "[a](gone.md)\n\n" * 121)
        if rules:
            empty.write("AGENTS.md", f"{rules}\n")
        if names := [host.name] if set_up is None else set_up:
            empty.an("setup", *names)
        empty.commit()
        return host(empty, tmp_path / "home")

    yield started
    shutil.rmtree(tmp_path / "home/.cache", ignore_errors=True)  # Copilot unpacks 200 MB there.
