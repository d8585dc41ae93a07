"""Finds the winner where a decision does not repeat its name, but says it in other words."""

import re
from collections.abc import Sequence
from itertools import takewhile

from agent_notes.records import choice
from agent_notes.records.words import Vocabulary

_STEM = 5
"""Words count as the same by this many letters, which serves every language alike."""
_LEAST_OF_WINNER = 0.6
_LEAST_OF_SPARED = 1 / 3
"""Each is a share of the words that tell an option from the others."""
_SHORTEST_RESTATEMENT = 3
"""In words. A sentence that opens as so long a name does, such as “Run it nightly”, needs no other verb."""


def winners(options: Sequence[str], decision: choice.Decision, words: Vocabulary) -> set[int]:
    """Return the options that the decision's first sentence takes, and the others that it goes on to name.

    The latter may have won too. If that sentence plainly takes none, return none.
    """
    paragraphs = list(takewhile(lambda paragraph: not paragraph.startswith("#"), decision.paragraphs))
    said = [
        _without_losers(sentence, words)
        for paragraph in (*decision.labelled, *paragraphs)
        for sentence in decision.sentences(paragraph)
    ]
    if not said or _find(said[0], words, "doubt", "lost"):
        return set()
    names = [choice.short_name(option, words) for option in options]
    telling = _telling(names, words)
    won, opener = set(), _opening_label(paragraphs[0], words) if paragraphs else ""
    for number, name in enumerate(names):
        taken = said[0] if decision.labelled else _taken(said[0], name, words)
        label = choice.labelled(options[number], words)[0]
        is_by_label = label and (
            label == opener or re.search(rf"(?<!\S){choice.spaced(words, 'option')} {label}(?!\S)", taken)
        )
        if is_by_label or _share(telling[number], taken) >= _LEAST_OF_WINNER:
            won.add(number)
    if not won:
        return won
    theirs = set[str]().union(*(telling[number] for number in won))
    return won | {
        number
        for number, own in enumerate(telling)
        if (names[number] and own <= theirs) or _share(own - theirs, " ".join(said)) >= _LEAST_OF_SPARED
    }


def _opening_label(paragraph: str, words: Vocabulary) -> str:
    """Return the label of a verdict such as “Option 4, we write our own”. “Option 4 is dear” is none."""
    opening = re.match(r"[*_]*([^\W\d_]+ \w+)[*_]*(?:\s*[,:–—-]| (\w+))", paragraph)
    if not opening or (opening[2] and not words.pattern("remark").fullmatch(opening[2])):
        return ""
    return choice.labelled(opening[1], words)[0]


def _taken(sentence: str, name: list[str], words: Vocabulary) -> str:
    """Return the part of a sentence in which a winner can stand. A sentence may also just blame a loser."""
    opening = _stems(sentence.split()[:3])
    if len(name) >= _SHORTEST_RESTATEMENT and _stems(name[:1]) <= opening:
        return sentence
    if praise := _find(sentence, words, "best"):
        return sentence[: praise.start()]
    verb = _find(sentence, words, "choose", "won")
    return sentence[verb.start() :] if verb else ""


def _without_losers(sentence: str, words: Vocabulary) -> str:
    instead = _find(sentence, words, "instead")
    return sentence[: instead.start()] if instead else sentence


def _find(sentence: str, words: Vocabulary, *kinds: str) -> re.Match[str] | None:
    return re.search(rf"(?<!\S){choice.spaced(words, *kinds)}(?!\S)", sentence)


def _telling(names: list[list[str]], words: Vocabulary) -> list[set[str]]:
    """Return the stems of each name, less the empty words and those that all the names have."""
    empty = set(words.listed("filler", "remark", "option", "choose"))
    stems = [_stems([word for word in name if word not in empty]) for name in names]
    common = set.intersection(*stems) if stems else set()
    return [own - common for own in stems]


def _stems(found: Sequence[str]) -> set[str]:
    return {word[:_STEM] for word in found}


def _share(stems: set[str], text: str) -> float:
    return len(stems & _stems(text.split())) / len(stems) if stems else 0
