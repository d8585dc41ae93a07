"""Writes docs/rules.md from the rules' docstrings."""

import itertools
from pathlib import Path

import agent_notes

PAGE = Path(__file__).parents[1] / "docs/rules.md"

_HEAD = """\
# Rules

<!-- Written by scripts/rules_page.py from the rules' docstrings. -->

`an explain RULE` gives the reason for each, and an example. \
The [settings](settings.md) can change any level. A hint appears only in an editor."""


def text() -> str:
    parts = [_HEAD]
    for gate, rules in itertools.groupby(agent_notes.explain(), lambda rule: rule.id.partition("/")[0]):
        parts.append(f"## {gate}")
        for rule in rules:
            parts += [f"### {rule.id}", f"*{rule.severity.capitalize()}.* {rule.summary}"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_bytes(text().encode())
