"""A small project for the site, and a reader of the pages' links."""

import re
from html import unescape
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


GITHUB = """It gives a Promise<Result>, and no <script> tag. See https://example.com/a_(b). :tada:[^why]

- [x] Done
- [ ] Open

> [!WARNING]
> It burns.

<h3 align="center">Quick start</h3>

[Start](#quick-start)

```python
def rewind(reel):  # One line that is much too long for a phone to show it without scrolling.
    return "done" or 1
```

| Reel | Size |
|:--|--:|
| A | 1 |

```mermaid
graph LR; Tape-->Disk
```

```mermaid
graph LR; Tape-->
```

[^why]: Because."""
GUARD = "Nothing rewinds.\n\n```guard\nforbid = 'rewind'\nin = 'src/**'\n```"


def lay_out(project):
    project.write(
        OLD,
        decision(
            "Back up to tape",
            "See `src/tape.py`.[^1]\n\n[^1]: A reel." + "\n\nIt turns." * 40,
            "**Paper.** It tears.\n\n**Zeppelins.** They burn.",
        ),
    )
    links = "[Not tape](2026-01-01-tape.md#decision), nor [this](gone.md)."
    project.write(NEW, decision("Back up to disks", f"{links}\n\n{GUARD}"))
    project.write(f"{NOTES}/implemented/feature/2026-04-01-github.md", decision("As on GitHub", GITHUB))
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
        "a.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>ran = 1</script></svg>'
    )
    agent_notes.supersede(project.root, OLD, NEW)
    agent_notes.archive(project.root, ["nightly"])
    project.commit()
    return project


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.addresses, self.ids, self.tags, self.attributes = [], set(), set(), set()
        self.html = file.read_text(encoding="utf-8")
        self.feed(self.html)

    def part(self, pattern):
        """The HTML of the first element whose start tag matches, and which holds none of its own kind."""
        found = re.search(rf"(?s)<(?=(\w+)){pattern}[^>]*>(.*?)</\1>", self.html)
        return found[2].strip() if found else None

    def text(self, pattern):
        return " ".join(unescape(re.sub("<[^>]*>", "", self.part(pattern) or "")).split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)
        self.addresses += (value for name, value in attrs if name in ("href", "src", "action"))
        self.ids.update(value for name, value in attrs if name in ("id", "name"))


def page_of(project, name):
    """Build the site, and read the page of the note with this slug."""
    agent_notes.build_site(project.root)
    [file] = (project / "notes-site/notes").glob(f"*-{name}.html")
    return Page(file)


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
