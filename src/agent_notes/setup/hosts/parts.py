"""These are the parts that setting up a host adds to files.

Each has `add` and `remove`, which take a file's text, return the changed text, and update its `Traces`.
Removing a part leaves the file as it was.
"""

import contextlib
import hashlib
import re
import tomllib
from collections.abc import Sequence
from typing import Any, NamedTuple

import tomlkit
from msgspec import Struct
from tomlkit.exceptions import TOMLKitError

from agent_notes.base.errors import BadFile
from agent_notes.base.patterns import lazy_regex
from agent_notes.setup.hosts import json_text
from agent_notes.setup.hosts.json_text import Node

NEVER_FAILS = "; exit 0"
"""This ends each hook's command. PowerShell 5.1 cannot parse `||`, and in 7 `|| exit 0` ends with 1."""

_FORMER_ENDING = lazy_regex(r"\|\| (?:exit 0|true)\Z")
_HOOKS_KEYS = {"type", "command", "timeout", "matcher", "loop_limit"}
_START = "<!-- agent-notes:start -->"
_END = "<!-- agent-notes:end -->"
_BLOCK = lazy_regex(rf"\n{{0,2}}{_START}.*?{_END}", re.DOTALL)
_RELEASED_SKILLS = frozenset(
    {
        "060b4fab19bb3174",  # archive-notes
        "e1042863c08eed95",  # note-workflow
        "2beece9295cddb21",  # note-workflow
        "20f20b2dea2719ac",  # project-anchors
        "f22935f29e6f26ff",  # prose-standard
        "2a919e70eed7b19f",  # work-items
    }
)
"""The digests of our skills as earlier releases wrote them."""


class Traces(Struct, omit_defaults=True):
    """`Traces` record what the set-up did to one file, as far as the file's text does not show that."""

    created: bool = False
    added: list[str] = []
    """The keys of each thing that we put there. Whatever else is found under our keys is the team's own."""
    empty: dict[str, str] = {}
    """The text of each empty object or array before we filled it, by its keys."""
    digest: str = ""
    """The hash of the file, or of the lines of instructions, as we wrote them."""


class WholeFile(NamedTuple):
    """A `WholeFile` is a file that we write whole. If the team has edited it or had it first, it is kept."""

    path: str
    text: str

    def add(self, text: str, traces: Traces) -> str:
        """Return our text for the file, or its present `text` if that is the team's own."""
        if text and _digest(text) != traces.digest:
            # `an skills add` keeps no record, and what it wrote stays when the set-up is removed.
            return self.text if _digest(text) in _RELEASED_SKILLS else text
        traces.digest = _digest(self.text)
        return self.text

    def remove(self, text: str, traces: Traces) -> str:
        """Return "" if the file's text is as we wrote it, and else that text."""
        is_ours, traces.digest = _digest(text) == traces.digest, ""
        return "" if is_ours else text


class Instructions(NamedTuple):
    """`Instructions` are a few lines in a Markdown file, between two markers."""

    path: str
    lines: str

    def add(self, text: str, traces: Traces) -> str:
        """Return the text with our block appended or renewed. A block that the team has edited stays."""
        block = f"{_START}\n\n{self.lines.strip()}\n\n{_END}"
        if old := _BLOCK.search(text):
            if _digest(old[0].strip()) != traces.digest:
                return text  # The team has made it their own.
            traces.digest = _digest(block)
            return text[: text.index(_START, old.start())] + block + text[old.end() :]
        if _START in text:
            line = text.count("\n", 0, text.index(_START)) + 1
            raise BadFile(self.path, f"has `{_START}` with no end; remove it", line)
        body, traces.digest = text.rstrip("\n"), _digest(block)
        return f"{body}\n\n{block}{text[len(body) :]}" if text else f"{block}\n"

    def remove(self, text: str, traces: Traces) -> str:
        """Return the text without our block, but with any lines that the team added to it."""

        def keep_teams_lines(block: re.Match[str]) -> str:
            ours = {_START, _END, "", *self.lines.split("\n")}
            kept = [line for line in block[0].split("\n") if line not in ours]
            is_edited = kept and _digest(block[0].strip()) != traces.digest
            return "\n\n" + "\n".join(kept) if is_edited else ""

        rest = _BLOCK.sub(keep_teams_lines, text)
        return rest.lstrip("\n") if text.startswith(_START) else rest


class ListLine(NamedTuple):
    """A `ListLine` is one line in a file that is a list, such as a `.gitignore`."""

    path: str
    line: str

    def add(self, text: str, traces: Traces) -> str:
        """Return the text with this line at its end, unless it has the line already."""
        if self.line in text.split("\n"):
            return text
        traces.added = [self.line]
        return f"{text}{self.line}\n" if text.endswith("\n") or not text else f"{text}\n{self.line}"

    def remove(self, text: str, traces: Traces) -> str:
        """Return the text without this line, if we added it."""
        lines = text.split("\n")
        if self.line in traces.added and self.line in lines:
            lines.remove(self.line)
        return "\n".join(lines)


class JsonSetting(NamedTuple):
    """A `JsonSetting` is a member of an object or, if it has a `sign`, an item of the array at `keys`."""

    path: str
    keys: tuple[str, ...]
    value: Any
    sign: str = ""
    """The text by which our item is known, though the team may have adjusted it."""
    former_matcher: str = ""
    """The matcher that an earlier release gave this hook, if any."""

    @property
    def _key_path(self) -> tuple[str, ...]:
        return (*self.keys, self.sign) if self.sign else self.keys

    def add(self, text: str, traces: Traces) -> str:
        """Return the text with this setting and any missing containers added. A value that is there stays."""
        if not text.strip():
            text = "{}\n"
            traces.added.append("")
        for depth, step in enumerate(self._key_path):
            container, name = self._find_container(text, depth), _join_keys(self._key_path[:depth])
            if container and not self._find_child(text, container, depth):
                if not container.children and name not in traces.added:
                    traces.empty[name] = text[container.opening : container.end]
                empty: object = [] if self.sign and depth == len(self.keys) - 1 else {}
                value = self.value if depth == len(self._key_path) - 1 else empty
                text = json_text.append(text, container, step if depth < len(self.keys) else None, value)
                traces.added = list(dict.fromkeys([*traces.added, _join_keys(self._key_path[: depth + 1])]))
        return self._upgrade_hook(text) if self.sign else text

    def _find_our_item(self, text: str) -> Node | None:
        container = self._find_container(text, len(self.keys))
        return container and self._find_child(text, container, len(self.keys))

    def _upgrade_hook(self, text: str) -> str:
        """Return the text with an earlier release's hook brought up to date. The team's adjustments stay."""
        item = self._find_our_item(text)
        if not item or not isinstance(item.value, dict):
            return text
        hooks = group.children if (group := item.at(["hooks"])) else [item]
        commands = (hook.at(["command"]) for hook in hooks if self._is_our_hook(hook))
        old = next((node for node in commands if node and _FORMER_ENDING.search(node.value)), None)
        if not old:
            return text
        members = {key: value for key, value in self.value.items() if key not in item.value}
        if item.value.get("matcher") == self.former_matcher:
            members["matcher"] = self.value.get("matcher")
        text = json_text.replace_value(text, old, _FORMER_ENDING.sub(NEVER_FAILS, old.value))
        # The team's own hooks in the same group must not start to run for more tools.
        if all(map(self._is_our_hook, hooks)) and not (group and "matcher" not in item.value):
            for key, value in members.items():
                text = json_text.with_member(text, self._find_our_item(text) or item, key, value)
        return text

    def find_unmatched_tools(self, text: str) -> list[str]:
        """Return the tools that this hook is meant for, and that the team's matcher leaves out."""
        item = self._find_our_item(text) if self.sign else None
        matcher = item.value.get("matcher") if item and isinstance(item.value, dict) else None
        if not isinstance(matcher, str) or not re.fullmatch(r"[\w|]+", matcher):
            return []
        wanted = self.value.get("matcher", "").split("|")
        return [tool for tool in wanted if tool and tool not in matcher.split("|")]

    def claim(self, traces: Traces) -> None:
        """Note in `traces` that we added this setting, for a file of which no record is kept."""
        traces.added += (_join_keys(self._key_path[:depth]) for depth in range(len(self._key_path) + 1))

    def remove(self, text: str, traces: Traces) -> str:
        """Return the text without this setting and the containers that we added for it, if they are empty."""
        if not text.strip():
            return ""
        for depth in reversed(range(len(self._key_path))):
            container, name = self._find_container(text, depth), _join_keys(self._key_path[: depth + 1])
            child = container and self._find_child(text, container, depth)
            if not container or not child:
                continue
            is_ours = depth == len(self._key_path) - 1
            if name in traces.added and is_ours and not self._holds_only_ours(text, child):
                text = self._without_our_hook(text, child)
            elif name in traces.added and (is_ours or _is_empty(text, child)):
                text = json_text.remove(text, container, child)
                traces.added.remove(name)
            elif name in traces.empty and _is_empty(text, child):
                text = text[: child.opening] + traces.empty.pop(name) + text[child.end :]
        top = self._find_container(text, 0) if text.strip() else None
        if top and _is_empty(text, top) and ("" in traces.added or "" in traces.empty):
            text = text[: top.opening] + traces.empty.pop("", "") + text[top.end :]
        return text if text.strip() else ""

    def _holds_only_ours(self, text: str, node: Node) -> bool:
        """Return whether the team has added nothing to a node, beyond adjusting when and how it runs `an`."""
        if json_text.has_comment(text, node):
            return False
        if not self.sign or node.value == self.value:
            return bool(node.value == self.value)
        if not (group := node.at(["hooks"])):
            return self._is_our_hook(node)
        return node.value.keys() <= {"matcher", "hooks"} and all(map(self._is_our_hook, group.children))

    def _is_our_hook(self, hook: Node) -> bool:
        is_plain = isinstance(hook.value, dict) and hook.value.keys() <= _HOOKS_KEYS
        command = hook.value.get("command") if is_plain else None
        alone = rf"[^;&|]*{re.escape(self.sign)}[^;&|]*(?:(?:\|\||;) (?:exit 0|true))?"
        return isinstance(command, str) and bool(re.fullmatch(alone, command))

    def _without_our_hook(self, text: str, node: Node) -> str:
        """Return the text with our hook taken out of a group in which the team has more."""
        group = node.at(["hooks"]) if self.sign else None
        if not group:
            return text
        for hook in group.children:
            if self._is_our_hook(hook) and not json_text.has_comment(text, hook):
                return json_text.remove(text, group, hook)
        return text

    def is_other_server(self, text: str) -> bool:
        """Return whether the team has a server under our name that seems to run something else."""
        if self.sign or not isinstance(self.value, dict):
            return False
        server = json_text.parse(text).at(self.keys)
        return server is not None and '"mcp"' not in text[server.opening : server.end]

    def _find_container(self, text: str, depth: int) -> Node | None:
        """Return the object or array at the first `depth` keys, or None. Raise `BadFile` for another type."""
        try:
            container = json_text.parse(text).at(self.keys[:depth])
        except json_text.NotJson as error:
            raise BadFile(self.path, f"is not valid JSON: {error}", error.line) from None
        kind, kind_name = (list, "an array") if depth == len(self.keys) else (dict, "an object")
        if container and not isinstance(container.value, kind):
            what = f"`{'.'.join(self.keys[:depth])}`" if depth else "the whole"
            raise BadFile(self.path, f"{what} must be {kind_name}", text.count("\n", 0, container.start) + 1)
        return container

    def _find_child(self, text: str, container: Node, depth: int) -> Node | None:
        """Return the container's member for the key at `depth` or, past the keys, its item with `sign`."""
        if depth < len(self.keys):
            return container.at([self.keys[depth]])
        return next((item for item in container.children if self.sign in text[item.start : item.end]), None)


class TomlSetting(NamedTuple):
    """A `TomlSetting` is a table or, if `value` is a text, an item of the array at `keys`."""

    path: str
    keys: tuple[str, str]
    value: dict[str, Any] | str

    def add(self, text: str, traces: Traces) -> str:
        """Return the text with this table or item added. One that is there stays as it is."""
        document, (outer, inner) = self._parse(text), self.keys
        table = document.get(outer)
        if table is not None and inner in table:
            if isinstance(self.value, dict) or self.value in table[inner]:
                return text
            table[inner].append(self.value)
            traces.added.append(_join_keys([*self.keys, self.value]))
            return tomlkit.dumps(document)
        traces.added.append(_join_keys(self.keys))
        value = self.value if isinstance(self.value, dict) else [self.value]
        # The table is appended as plain text where that is valid, which rewrites nothing of the team's.
        written = tomlkit.dumps({outer: {inner: value}})
        extended = f"{text}\n{written}" if text else written
        with contextlib.suppress(tomllib.TOMLDecodeError):
            tomllib.loads(extended)
            traces.added.append(outer)
            return extended
        document[outer][inner] = value
        return tomlkit.dumps(document)

    def remove(self, text: str, traces: Traces) -> str:
        """Return the text without this setting, unless the team's additions or comments would go with it."""
        document, (outer, inner) = self._parse(text), self.keys
        table, names = document.get(outer), [_join_keys(self.keys), _join_keys([*self.keys, str(self.value)])]
        if table is None or inner not in table or set(names).isdisjoint(traces.added):
            return text
        if isinstance(self.value, dict) and table[inner] != self.value:
            return text  # What the team added would be lost, or be left as a server with no command.
        has_our_key, has_our_table = names[0] in traces.added, outer in traces.added
        traces.added = [name for name in traces.added if name not in (*names, outer)]
        value = self.value if isinstance(self.value, dict) else [self.value]
        written = tomlkit.dumps({outer: {inner: value}})
        before, found, after = text.partition(written)
        if has_our_table and found and re.match(r"\s*(?:#.*\s*)*(?:\[|\Z)", after):
            return before.removesuffix("\n") + after if before else after.removeprefix("\n")
        if isinstance(self.value, str) and self.value in table[inner]:
            table[inner].remove(self.value)
        if has_our_key and (isinstance(self.value, dict) or not table[inner]):
            del table[inner]
        if has_our_table and not table:
            del document[outer]
        rest = tomlkit.dumps(document)
        return rest if rest.count("#") == text.count("#") else text  # A comment would go with it.

    def _parse(self, text: str) -> Any:
        try:
            document: Any = tomlkit.parse(text)
        except TOMLKitError as error:
            raise BadFile(self.path, f"is not valid TOML: {error}", getattr(error, "line", 1)) from None
        table = document.get(self.keys[0], {})
        if not isinstance(table, dict) or not isinstance(table.get(self.keys[1], {}), dict | list):
            raise BadFile(self.path, f"`{'.'.join(self.keys)}` is not of the kind that Codex reads")
        return document


Part = WholeFile | Instructions | ListLine | JsonSetting | TomlSetting


def _is_empty(text: str, node: Node) -> bool:
    """Return whether a node is an object or an array that holds nothing, not even a comment."""
    return isinstance(node.value, dict | list) and not text[node.opening + 1 : node.end - 1].strip()


def _join_keys(keys: Sequence[str]) -> str:
    return " > ".join(keys)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
