"""This module finds the options that a decision names in other words than their own."""

import re
from collections.abc import Sequence
from itertools import takewhile

from agent_notes.records import choice
from agent_notes.records.words import Vocabulary

_STEM_LENGTH = 5
"""Words count as the same by this many letters, which serves every language alike."""
_MIN_WINNER_SHARE = 0.6
_MIN_MENTION_SHARE = 1 / 3
"""Both limits are shares of the words that tell an option from the others."""
_MIN_RESTATED_WORDS = 3
"""A sentence that opens like a name of this many words, such as “Run it nightly”, needs no other verb."""


def find_winners(options: Sequence[str], decision: choice.Decision, words: Vocabulary) -> set[int]:
    """Return the indexes of the options that the decision's first sentence chooses, or none if it is unclear.

    The options that the decision goes on to name are added, since they may have won too.
    """
    paragraphs = list(takewhile(lambda paragraph: not paragraph.startswith("#"), decision.paragraphs))
    sentences = _sentence_starts([*decision.labelled, *paragraphs], decision, words)
    if not sentences or _has_negative_word(sentences[0], words):
        return set()
    names = [choice.short_name(option, words) for option in options]
    distinctive = _distinctive_stems(names, words)
    labels = _chosen_labels(sentences[0], paragraphs[0] if paragraphs else "", words)
    won = choice.match_names(options, labels, words)
    for number, name in enumerate(names):
        winning_part = sentences[0] if decision.labelled else _part_naming_winner(sentences[0], name, words)
        if _share_in_text(distinctive[number], winning_part) >= _MIN_WINNER_SHARE:
            won.add(number)
    if not won:
        return won
    of_winners = set[str]().union(*(distinctive[number] for number in won))
    return won | {
        number
        for number, stems in enumerate(distinctive)
        if (names[number] and stems <= of_winners)
        or _share_in_text(stems - of_winners, " ".join(sentences)) >= _MIN_MENTION_SHARE
    }


def find_unopposed(options: Sequence[str], decision: choice.Decision, words: Vocabulary) -> set[int]:
    """Return the indexes of the options that the decision's opening or headings name and do not oppose."""
    headings = (paragraph for paragraph in decision.paragraphs if paragraph.startswith("#"))
    sentences = _sentence_starts([*decision.paragraphs[:1], *headings], decision, words)
    distinctive = _distinctive_stems([choice.short_name(option, words) for option in options], words)
    indexes = set[int]()
    for sentence in sentences:
        if not _has_negative_word(sentence, words):
            min_share = _MIN_WINNER_SHARE if choice.find_word(sentence, words, "choose", "won") else 1
            shares = (_share_in_text(stems, sentence) for stems in distinctive)
            indexes.update(number for number, share in enumerate(shares) if share >= min_share)
    return indexes


def _sentence_starts(paragraphs: Sequence[str], decision: choice.Decision, words: Vocabulary) -> list[str]:
    """Return each sentence as tokens with spaces between them, up to a word such as “instead of”."""
    instead = rf"(?<!\S){choice.token_pattern(words, 'instead')}(?!\S)"
    return [re.split(instead, text)[0] for paragraph in paragraphs for text in decision.sentences(paragraph)]


def _has_negative_word(sentence: str, words: Vocabulary) -> bool:
    without_future = re.sub(choice.token_pattern(words, "future"), "", sentence)
    return bool(choice.find_word(without_future, words, "doubt", "lost"))


def _chosen_labels(sentence: str, paragraph: str, words: Vocabulary) -> list[str]:
    """Return the labels in a verdict such as “Option 4, we write our own”, but not in “Option 4 is dear”."""
    verb = choice.find_word(sentence, words, "choose", "won")
    is_set_off = re.match(r"[*_]*\S+ \w+[*_]*\s*[,:–—-]", paragraph)
    labels = []
    option = choice.token_pattern(words, "option")
    for label in re.finditer(rf"(?<!\S){option} (\d\d?|[a-z])(?!\S)", sentence):
        is_remarked = words.pattern("remark").match(sentence[label.end() :].lstrip())
        opens = label.start() == 0 and (verb or is_set_off or is_remarked)
        # Further on, a letter may be an article.
        if opens or (verb and verb.start() < label.start() and label[1].isdecimal()):
            labels.append(label[1])
    return labels


def _part_naming_winner(sentence: str, name: list[str], words: Vocabulary) -> str:
    """Return the part of a sentence in which a winner can stand. A sentence may also just blame a loser."""
    if len(name) >= _MIN_RESTATED_WORDS and _stems(name[:1]) <= _stems(sentence.split()[:3]):
        return sentence
    if praise := choice.find_word(sentence, words, "best"):
        return sentence[: praise.start()]
    verb = choice.find_word(sentence, words, "choose", "won")
    return sentence[verb.start() :] if verb else ""


def _distinctive_stems(names: list[list[str]], words: Vocabulary) -> list[set[str]]:
    """Return the stems of each name, less the filler words and the stems that all the names have."""
    fillers = set(words.list_words("filler", "remark", "option", "choose"))
    stems = [_stems([word for word in name if word not in fillers]) for name in names]
    common = set.intersection(*stems) if stems else set()
    return [of_name - common for of_name in stems]


def _stems(tokens: Sequence[str]) -> set[str]:
    return {word[:_STEM_LENGTH] for word in tokens}


def _share_in_text(stems: set[str], text: str) -> float:
    return len(stems & _stems(text.split())) / len(stems) if stems else 0
