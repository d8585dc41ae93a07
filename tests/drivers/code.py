"""A little code, and the places of the notes about it."""

from drivers.fixture import NOTES

KEYED, WAL, LOGS = (f"{NOTES}/implemented/feature/2026-01-01-{name}.md" for name in ("keyed", "wal", "logs"))
REDIS = f"{NOTES}/rejected/feature/2026-01-01-redis.md"
CACHE = (
    "def content_key(data):\n    return hash(data)\n\n\n"
    + "".join(f"LIMIT_{number} = {number}\n" for number in range(40))
    + "\n\nclass Cache:\n    def evict_oldest(self):\n        self.items.popitem()\n"
)
