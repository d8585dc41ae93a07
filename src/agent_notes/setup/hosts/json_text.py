"""This module edits JSON as text, so that its order, spacing, comments and trailing commas stay."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from agent_notes.base.patterns import lazy_regex

_GAP = lazy_regex(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALAR = lazy_regex(r'"(?:[^"\\\n]|\\.)*"|-?\d[\d.eE+-]*|true|false|null')
_MAX_DEPTH = 100


class NotJson(ValueError):
    def __init__(self, text: str, at: int, cause: str) -> None:
        super().__init__(cause)
        self.line = text.count("\n", 0, at) + 1


@dataclass
class Node:
    start: int
    """The offset of its key if it is an object's member, and else of its value, like `opening`."""
    opening: int
    end: int
    value: Any
    key: str | None = None
    children: list["Node"] = field(default_factory=list)
    comma: int | None = None

    def at(self, keys: Sequence[str]) -> "Node | None":
        """Return the node at a path of keys, or None. Of two equal keys the last counts, as for the hosts."""
        if not keys:
            return self
        child = next((child for child in reversed(self.children) if child.key == keys[0]), None)
        return child and child.at(keys[1:])


def parse(text: str) -> Node:
    top = _parse_value(text, _skip_gap(text, 0), 0)
    if (end := _skip_gap(text, top.end)) < len(text):
        raise NotJson(text, end, "there is more after the end")
    return top


def _skip_gap(text: str, at: int) -> int:
    """Return the first offset from `at` that is past any white space and comments."""
    found = _GAP.match(text, at)
    return found.end() if found else at


def _parse_value(text: str, start: int, depth: int) -> Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if not closer or depth > _MAX_DEPTH:
        scalar = _SCALAR.match(text, start)
        written = scalar[0] if scalar else ""
        try:
            return Node(start, start, start + len(written), json.loads(written))
        except ValueError:
            raise NotJson(text, start, "a value is expected") from None
    children, at = list[Node](), _skip_gap(text, start + 1)
    while not text.startswith(closer, at):
        if children and children[-1].comma is None:
            raise NotJson(text, at, f"`,` or `{closer}` is expected")
        child = _parse_value(text, at, depth + 1)
        if closer == "}":
            key, colon = child, _skip_gap(text, child.end)
            if not isinstance(key.value, str) or not text.startswith(":", colon):
                raise NotJson(text, at, "a key in quotes and `:` are expected")
            child = _parse_value(text, _skip_gap(text, colon + 1), depth + 1)
            child.start, child.key = key.start, key.value
        at = _skip_gap(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, _skip_gap(text, at + 1)
        children.append(child)
    if closer == "}":
        value: object = {child.key: child.value for child in children}
    else:
        value = [child.value for child in children]
    return Node(start, start, at + 1, value, children=children)


def append(text: str, container: Node, key: str | None, value: object) -> str:
    """Return the text with `value` added at the end of an object, under `key`, or of an array."""
    label = "" if key is None else f"{json.dumps(key)}: "
    last, closer = next(reversed(container.children), None), container.end - 1
    inside = text[container.opening + 1 : closer]
    if last and "\n" not in inside:
        return f"{text[: last.end]}, {label}{json.dumps(value, ensure_ascii=False)}{text[last.end :]}"
    step = next(iter(re.findall(r"^([ \t]+)\"", text, re.MULTILINE)), "  ")
    outer = _line_indent(text, container.start)
    indent = _line_indent(text, last.start) if last else outer + step
    written = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}".replace("\n", f"\n{indent}")
    # The value goes after any comments, which belong to what stands above them.
    at = container.opening + 1 + len(inside.rstrip())
    if not last:
        return text[:at] + written + (text[at:] if "\n" in text[at:closer] else f"\n{outer}{text[closer:]}")
    if last.comma is not None:
        return f"{text[:at]}{written},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{written}{text[at:]}"


def replace_value(text: str, node: Node, value: object) -> str:
    return text[: node.opening] + json.dumps(value, ensure_ascii=False) + text[node.end :]


def with_member(text: str, container: Node, key: str, value: object) -> str:
    member = container.at([key])
    return replace_value(text, member, value) if member else append(text, container, key, value)


def remove(text: str, container: Node, child: Node) -> str:
    """Return the text without a container's child and its comma. This undoes `append`."""
    start = len(text[: child.start].rstrip())
    line_before = _SCALAR.sub("", text[text.rfind("\n", 0, start) + 1 : start])
    if "//" in line_before and not re.match(r",?[ \t]*\n", text[child.end :]):
        start = child.start  # What follows would become part of a comment.
    if child.comma is not None:
        return text[:start] + text[child.end : child.comma] + text[child.comma + 1 :]
    comma = container.children[-2].comma if len(container.children) > 1 else None
    if comma is None:
        return text[:start] + text[child.end :]
    return text[:comma] + text[comma + 1 : start] + text[child.end :]


def has_comment(text: str, node: Node) -> bool:
    return "/" in _SCALAR.sub("", text[node.start : node.end])


def _line_indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]
