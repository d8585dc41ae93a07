"""A project with a past, for the tests that search it."""

import agent_notes
from drivers.fixture import NOTES
from drivers.notes import decision, note, rejection

NOTES_BY_PATH = {
    "rejected/architecture/2026-01-05-redis.md": rejection(
        "Sessions in Redis",
        "Keep sessions in a Redis server, so that loading skips the disk.",
        "one more server",
    ),
    "implemented/architecture/2026-02-01-store.md": decision(
        "Store logs as JSON lines",
        "[The writer](../../../../src/store/log.py) appends lines.",
        "**SQLite tables.** A binary file cannot be merged.\n\n**Protobuf frames.** They need a compiler.",
    ),
    "implemented/architecture/2026-02-01-store.zh.md": note(
        "以 JSON 行保存日志",
        "implemented",
        {
            "问题": "很慢。",
            "决策": "追加写入。",
            "备选方案": "**使用关系数据库。** 二进制文件无法合并。",
            "后果": "简单。",
        },
    ),
    "implemented/process/2026-02-02-releases.md": decision(
        "Weekly releases", "`src/store/` is frozen on Mondays."
    ),
    "implemented/process/2026-01-01-nightly.md": decision("Nightly releases"),
}


def write_into(project):
    for path, text in NOTES_BY_PATH.items():
        project.write(f"{NOTES}/{path}", text)
    project.write("src/store/log.py", f"# See {NOTES}/rejected/architecture/2026-01-05-redis.md.\n")
    agent_notes.archive(project.root, ["nightly"])
    return project
