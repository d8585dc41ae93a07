import pytest

from drivers.code import CACHE, KEYED, LOGS, REDIS, WAL
from drivers.notes import decision, rejection


@pytest.fixture
def shop(project):
    """Committed code, with three decisions and a rejection."""
    notes = {
        KEYED: decision("Key by content", "`content_key` and `Cache.evict_oldest()` live in `src/cache.py`."),
        WAL: decision(
            "Use a write-ahead log", "SQLite runs in WAL mode.", "**A journal.** It blocks readers."
        ),
        LOGS: decision("Rotate logs", "`rotate_logs` runs at midnight, as `logging.FileHandler` allows."),
        REDIS: rejection("Sessions in Redis", "Keep sessions in a Redis server.", "one more server"),
    }
    for path, text in notes.items():
        project.write(path, text)
    project.write("src/cache.py", CACHE).write("src/logs.py", "def rotate_logs():\n    pass\n")
    project.write("src/colours.py", "RED = 1\nGREEN = 2\n").commit()
    return project
