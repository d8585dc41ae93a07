import pytest

from drivers.agent import Agent
from drivers.code import GUARDED_DECISION, HASHING, KEYED, REDIS, SESSIONS
from drivers.notes import decision, rejection


@pytest.fixture
def shop(project):
    """Committed code, with a guarded decision, another decision and a rejection."""
    alternatives = "**PostgreSQL.** One more server to run.\n\n**Signed cookies.** They cannot be revoked."
    notes = {
        KEYED: decision("Key by content", GUARDED_DECISION, "**Keying by file size.** Edits keep the size."),
        SESSIONS: decision("Keep sessions in SQLite", "Sessions live in one SQLite file.", alternatives),
        REDIS: rejection("Queue jobs in Redis", "Put jobs on a Redis list.", "jobs must survive a restart"),
    }
    for path, text in notes.items():
        project.write(path, text)
    project.write("src/cache.py", HASHING).write("src/colours.py", "RED = 1\nGREEN = 2\n")
    project.write("docs/guide.md", "# Guide\n").commit()
    return project


@pytest.fixture
def agent(shop):
    """One that has just started."""
    started = Agent(shop)
    assert "2 implemented" in started.start()
    return started
