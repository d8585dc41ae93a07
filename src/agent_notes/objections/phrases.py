"""A phrase is code reduced to its words and values, so that a note's quote is found in any spelling."""

import re
from collections import Counter

from agent_notes.base.patterns import lazy_regex
from agent_notes.retrieval import terms

WORD = lazy_regex(r"\w+(?:-\w+)*", re.ASCII)
_TOKEN = lazy_regex(r"\d[\d_]*(?:\.\w+)+|\w+(?:-\w+)*|[<>!]=|===?|\^(?=\d)|\*", re.ASCII)
_NUMBER = lazy_regex(r"(?<![A-Za-z_.\d])(?:0o)?(\d+(?:[_,]\d{3})*(?:\.\d+)*)(?![\d_])")
_DIGIT = lazy_regex(r"\d")
_VALUE = lazy_regex(
    r"""(["'])(?P<text>[^"'\s]{1,60})\1(?!\s*:) | \b(?i:true|false)\b | \b\w*\d\w*(?:\.\w+)*""",
    re.ASCII | re.VERBOSE,
)


def phrase(text: str) -> str:
    """Return the normalized tokens of `text` between spaces. `X-Frame: DENY` equals `xFrame = "deny"`."""
    tokens = " ".join(_TOKEN.findall(text)).lower().replace("_", "").replace("-", "")
    return f" {tokens} "


def numbers(text: str) -> list[str]:
    """Return the numbers in `text`, without separators and leading zeros."""
    return [re.sub(r"[_,]|^0+(?=\d)", "", number) for number in _NUMBER.findall(text)]


def count_terms(text: str) -> Counter[int]:
    """Count the terms of `text`, and its numbers of more than one digit."""
    found = terms.count_code_terms(text)
    found.update(terms.key(f"#{number}") for number in numbers(text) if len(number) > 1)
    return found


def distinct_terms(text: str) -> set[int]:
    """Return the terms that `count_terms` counts."""
    found = terms.distinct_code_terms(text)
    if _DIGIT.search(text):
        found.update(terms.key(f"#{number}") for number in numbers(text) if len(number) > 1)
    return found


def as_written(line: str, wanted: str) -> str:
    """Return the stretch of `line` whose phrase is `wanted`, or "" if there is none."""
    at = phrase(line).find(wanted)
    if at < 0 or not wanted.strip():
        return ""
    first, tokens = phrase(line).count(" ", 0, at), list(_TOKEN.finditer(line))
    start, end = tokens[first].start(), tokens[first + wanted.count(" ") - 2].end()
    start -= len(line[:start]) - len(line[:start].rstrip("-@"))
    # A quote or a bracket that the stretch opens is closed too.
    while end < len(line) and line[end] in "\"')]}" and _has_unclosed_opener(line[start:end], line[end]):
        end += 1
    return line[start:end]


def _has_unclosed_opener(text: str, closer: str) -> bool:
    opener = {")": "(", "]": "[", "}": "{"}.get(closer)
    return text.count(opener) > text.count(closer) if opener else text.count(closer) % 2 == 1


def changed_value(old: str, new: str) -> tuple[str, str] | None:
    """Return the first changed value, old and new, or None unless the line changed in values alone."""
    if phrase(_VALUE.sub(" ", old)) != phrase(_VALUE.sub(" ", new)):
        return None
    before, after = ([found["text"] or found[0] for found in _VALUE.finditer(line)] for line in (old, new))
    return next(((a, b) for a, b in zip(before, after, strict=False) if a != b), None)


def stated_values(sentence: str) -> set[str]:
    """Return all that may be a value in a note's sentence, in lower case."""
    words = re.findall(r"\w+(?:[-./]\w+)*", sentence.lower(), re.ASCII)
    # A note says "30 seconds" where the code counts milliseconds.
    amounts = (f"{amount}{zeros}" for amount in numbers(sentence) for zeros in ("", "000", "_000"))
    return {*amounts, *words}


def build_regex(code: str) -> str:
    """Return a regular expression for a stretch of code, with any spacing."""
    escaped = r"\s*".join(re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", part) for part in code.split())
    return (r"\b" if re.match(r"\w", code) else "") + escaped + (r"\b" if re.search(r"\w\Z", code) else "")
