"""A small project for the site, and a reader of the pages' links."""

from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import agent_notes
from drivers.fixture import NOTES
from drivers.notes import PROPOSED, decision, note, proposal, rejection, translation_of

OLD, NEW = (
    f"{NOTES}/implemented/architecture/2026-0{n}-01-{name}.md"
    for n, name in enumerate(("tape", "磁 盘#1"), 1)
)
HOSTILE = """<script>window.ran = 1</script>

<p><img src=x onerror="window.ran = 1"> <a href=" jAvascript:window.ran=1">a</a></p>

<iframe src="https://example.invalid"></iframe> <svg onload="window.ran = 1"></svg>

<style>body { display: none }</style>

[b](javascript:alert(1)) <a href="data:text/html,x">c</a>

![far](https://example.invalid/a.png) ![near](../../../../a.svg)"""


def lay_out(project):
    project.write(
        OLD,
        decision("Back up to tape", "See `src/tape.py`.[^1]\n\n[^1]: A reel.", "**Zeppelins.** They burn."),
    )
    project.write(
        NEW, decision("Back up to disks", "[Not tape](2026-01-01-tape.md#decision), nor [this](gone.md).")
    )
    sections = {
        "问题": "慢。",
        "决策": "写入磁盘。",
        "备选方案": "**使用关系数据库。** 无法合并。",
        "后果": "无。",
    }
    project.write(translation_of(NEW), note("备份到磁盘", "implemented", sections))
    project.write(PROPOSED, proposal("\\<img src=x onerror=alert(1)>", HOSTILE))
    project.write(
        f"{NOTES}/rejected/feature/2026-01-05-redis.md",
        rejection("Sessions in Redis", "Run it.", "one more server"),
    )
    nightly = decision("Nightly zeppelins", "[Tape](../architecture/2026-01-01-tape.md#gone)")
    project.write(f"{NOTES}/implemented/process/2025-01-01-nightly.md", nightly).write("src/tape.py", "")
    project.write(
        "a.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>1</script></svg>'
    )
    agent_notes.supersede(project.root, OLD, NEW)
    agent_notes.archive(project.root, ["nightly"])
    project.commit()
    return project


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.addresses, self.ids, self.tags, self.attributes = [], set(), set(), set()
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)
        self.addresses += (value for name, value in attrs if name in ("href", "src", "action"))
        self.ids.update(value for name, value in attrs if name in ("id", "name"))


def dead_links(folder):
    """Each link within the site that names no file, or no fragment of one."""
    pages, dead = {file: Page(file) for file in folder.resolve().rglob("*.html")}, []
    for file, page in pages.items():
        for address in (parts for parts in map(urlsplit, set(page.addresses)) if not parts.scheme):
            target = (file.parent / unquote(address.path)).resolve() if address.path else file
            is_inside = target.is_file() and target.is_relative_to(folder.resolve())
            if not is_inside or (address.fragment and unquote(address.fragment) not in pages[target].ids):
                dead.append((file.name, address.geturl()))
    return dead
