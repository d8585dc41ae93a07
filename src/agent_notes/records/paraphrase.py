"""Finds the options that a decision names in other words than their own."""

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
    said = _sentences([*decision.labelled, *paragraphs], decision, words)
    if not said or _is_against(said[0], words):
        return set()
    names = [choice.short_name(option, words) for option in options]
    telling = _telling(names, words)
    labels = _labels(said[0], paragraphs[0] if paragraphs else "", words)
    won = choice.nearest(options, labels, words)
    for number, name in enumerate(names):
        taken = said[0] if decision.labelled else _taken(said[0], name, words)
        if _share(telling[number], taken) >= _LEAST_OF_WINNER:
            won.add(number)
    if not won:
        return won
    theirs = set[str]().union(*(telling[number] for number in won))
    return won | {
        number
        for number, own in enumerate(telling)
        if (names[number] and own <= theirs) or _share(own - theirs, " ".join(said)) >= _LEAST_OF_SPARED
    }


def kept(options: Sequence[str], decision: choice.Decision, words: Vocabulary) -> set[int]:
    """Return the options that the decision's opening, or a heading in it, names and says nothing against."""
    headings = (paragraph for paragraph in decision.paragraphs if paragraph.startswith("#"))
    said = _sentences([*decision.paragraphs[:1], *headings], decision, words)
    telling = _telling([choice.short_name(option, words) for option in options], words)
    found = set[int]()
    for sentence in said:
        if not _is_against(sentence, words):
            least = _LEAST_OF_WINNER if _find(sentence, words, "choose", "won") else 1
            found.update(number for number, own in enumerate(telling) if _share(own, sentence) >= least)
    return found


def _sentences(paragraphs: Sequence[str], decision: choice.Decision, words: Vocabulary) -> list[str]:
    """Return each sentence, up to a word such as “instead of”."""
    instead = rf"(?<!\S){choice.spaced(words, 'instead')}(?!\S)"
    return [re.split(instead, one)[0] for paragraph in paragraphs for one in decision.sentences(paragraph)]


def _is_against(sentence: str, words: Vocabulary) -> bool:
    return bool(_find(re.sub(choice.spaced(words, "future"), "", sentence), words, "doubt", "lost"))


def _labels(sentence: str, paragraph: str, words: Vocabulary) -> list[str]:
    """Return the labels in a verdict such as “Option 4, we write our own”. “Option 4 is dear” is none."""
    verb = _find(sentence, words, "choose", "won")
    is_set_off = re.match(r"[*_]*\S+ \w+[*_]*\s*[,:–—-]", paragraph)
    found = []
    for label in re.finditer(rf"(?<!\S){choice.spaced(words, 'option')} (\d\d?|[a-z])(?!\S)", sentence):
        is_remarked = words.pattern("remark").match(sentence[label.end() :].lstrip())
        opens = label.start() == 0 and (verb or is_set_off or is_remarked)
        # Further on, a letter may be an article.
        if opens or (verb and verb.start() < label.start() and label[1].isdecimal()):
            found.append(label[1])
    return found


def _taken(sentence: str, name: list[str], words: Vocabulary) -> str:
    """Return the part of a sentence in which a winner can stand. A sentence may also just blame a loser."""
    if len(name) >= _SHORTEST_RESTATEMENT and _stems(name[:1]) <= _stems(sentence.split()[:3]):
        return sentence
    if praise := _find(sentence, words, "best"):
        return sentence[: praise.start()]
    verb = _find(sentence, words, "choose", "won")
    return sentence[verb.start() :] if verb else ""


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
