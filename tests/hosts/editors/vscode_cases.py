"""A fresh proposal for each test that shares a window, with one file of each kind that names it."""

import itertools
import re
from pathlib import Path

import agent_notes
from hosts.editors import project
from hosts.editors.project import NOTES

TYPED = "# Not saved 未保存\n\n"

_numbers = itertools.count(10)


class Case:
    def __init__(self, root: Path, newline: str = "\n") -> None:
        self._root, self._number = root, next(_numbers)
        name = f"topic{self._number}"
        self.note = f"{NOTES}/proposed/feature/2026-04-01-{name}.md"
        self.promoted = self.note.replace("proposed", "implemented")
        self.renamed = self.note.replace("topic", "subject")
        self.page = f"docs/{name}-page.md"
        self.source = f"src/{name}.py"
        self.skill = f".agents/skills/{name}/SKILL.md"
        problem = f"## Problem\n\nSee the [page](../../../../{self.page})."
        files = {
            self.note: project.CACHE_TEXT.replace("## Problem", problem),
            self.note.replace(".md", ".zh.md"): project.CACHE_ZH_TEXT,
            # Trailing spaces, a list marker and no final newline: what an editor likes to tidy.
            self.page: (
                f"# Page  \n\n缓存 [note](../{self.note}#proposal)\n\n## How to use\n\n* [Here](#how-to-use)"
            ),
            self.source: f"import os\n\n# See {self.note}\ncompute_timeout(retries=3)  \n\n\n",
            self.skill: (
                f"---\nname: {name}\ndescription: A skill.\n---\n\n"
                f"Read the [note](../../../{self.note}) and the [page](../../../{self.page}#how-to-use).\n"
            ),
        }
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8", newline=newline)
        agent_notes.pair(root, [self.note])

    def remove(self) -> None:
        """So that a test that fails leaves no broken link for the next."""
        for path in project.tree(self._root):
            if re.search(f"(topic|subject){self._number}", path):
                (self._root / path).unlink()

    def with_heading(self, word: str) -> dict[str, bytes]:
        """The files once the page's second heading is renamed."""
        files = project.tree(self._root)
        for path in (self.page, self.skill):
            text = files[path].decode()
            files[path] = text.replace("How to use", word).replace("how-to-use", word.lower()).encode()
        return files
