"""A little code, and the places of the notes about it."""

from drivers.fixture import NOTES

KEYED, WAL, LOGS = (f"{NOTES}/implemented/feature/2026-01-01-{name}.md" for name in ("keyed", "wal", "logs"))
REDIS = f"{NOTES}/rejected/feature/2026-01-01-redis.md"
CACHE = (
    "def content_key(data):\n    return hash(data)\n\n\n"
    + "".join(f"LIMIT_{number} = {number}\n" for number in range(40))
    + "\n\nclass Cache:\n    def evict_oldest(self):\n        self.items.popitem()\n"
)

SESSIONS = f"{NOTES}/implemented/feature/2026-01-01-sessions.md"
HASHING = "def content_key(path):\n    return hash(path.read_bytes())\n"
BY_TIME = "def content_key(path):\n    return path.stat().st_mtime_ns\n"
HASHED = "`content_key` in `src/cache.py` hashes the bytes."
NO_TIMES = "It never calls `st_mtime_ns`, which a checkout resets."
NO_PICKLE = "Nothing imports `pickle`: a cache must not run code."
GUARDED_DECISION = (
    f"{HASHED} Old keys go after a week.\n\n{NO_TIMES}\n\n{NO_PICKLE}\n\n"
    '```guard\nforbid = "import pickle"\nin = "src/**"\n```'
)
