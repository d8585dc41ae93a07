"""Tells, among the options that a record considered, those that lost from the one that was chosen."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

_CHOICE = re.compile(
    r"\b(?:chosen|selected|preferred)\s+(?:option|solution|alternative)s?\W*?(?:is|was|are)?\s*:?(.*)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"[\"“]([^\"“”]+)[\"”]|\*\*(.+?)\*\*")
_REASON = re.compile(r"[\s,.]+\b(?:because|since|as it)\b.*", re.IGNORECASE)
_NUMBER = re.compile(r"(?:option|alternative) (\d+|[a-z])\b")
_LEAST_ALIKE = 0.5
_CHOOSING = (
    r"(?:use|using|choose|chose|chosen|pick|picked|select|selected|adopt|adopted|take|go with|went with|"
    r"decided? (?:on|for)) (?:the |an? )?"
)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|t|against|rather|instead|stop|could|would|if)\b")


def phrases(decision: str) -> list[str]:
    """How a record's decision names what it chose."""
    found = _CHOICE.search(" ".join(decision.split("\n\n")[0].split())) or _CHOICE.search(decision)
    said = _REASON.sub("", found[1]).lstrip("*_: ") if found else ""
    quoted = ["".join(groups) for groups in _QUOTED.findall(said)]
    # Quotes may stand inside the quoted name, so the whole is tried as well.
    return list(filter(_words, [*quoted, said] if len(quoted) != 1 else quoted))


def chosen(options: Sequence[str], named: Sequence[str], decision: str = "") -> set[int]:
    """The option nearest to each name. With no name, the one that the decision plainly picks, if one.

    In doubt it is none, since a wrong guess would record the winner as rejected.
    """
    known, found = [_words(option) for option in options], set()
    for name in map(_words, named):
        scores = [_alike(name, option) for option in known]
        if (best := max(scores, default=0)) > _LEAST_ALIKE and scores.count(best) == 1:
            found.add(scores.index(best))
        elif (number := _NUMBER.match(" ".join(name))) and (index := _index(number[1])) < len(options):
            found.add(index)
    if named:
        return found
    sentences = re.split(r"[.;!?]\s", decision.split("\n\n")[0])
    said = [" ".join(_words(_REASON.sub("", sentence))) for sentence in sentences]
    picked = {number for number, option in enumerate(known) if any(_picks(text, option) for text in said)}
    return picked if len(picked) == 1 else set()


def _picks(sentence: str, option: list[str]) -> bool:
    name = re.escape(" ".join(option))
    found = re.search(rf"\b{_CHOOSING}{name}(?!\S)|^{name}(?:$| (?:is|was) (?:chosen|selected))", sentence)
    return bool(option and found and not _NEGATION.search(sentence[: found.start()]))


def _index(label: str) -> int:
    return max(0, int(label) - 1) if label.isdigit() else ord(label) - ord("a")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+[+#]*", re.sub(r"\]\([^)]*\)|<[^>]*>", " ", text).casefold())


def _alike(name: list[str], option: list[str]) -> float:
    """An option often goes on to describe itself, so it counts most that it starts with the name."""
    if not name or not option:
        return 0
    shared = sum(block.size for block in SequenceMatcher(None, name, option).get_matching_blocks())
    starts_alike = name[: len(option)] == option[: len(name)]
    return shared / len(name) * 0.6 + shared / len(option) * 0.4 + starts_alike
