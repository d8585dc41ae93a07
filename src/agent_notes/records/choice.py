"""This module tells which of a record's options its decision chose."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache

from agent_notes.base.patterns import lazy_regex
from agent_notes.records import lines
from agent_notes.records.words import UNSPACED, Vocabulary

_QUOTED = lazy_regex(r"[\"“„«「]([^\"“”«»「」]+)[\"”“»」]|\*\*(.+?)\*\*")
_END_OF_NAME = lazy_regex(r"[,，:：(（。]|\s[–—-]+\s|\.\s")
_BARE_LABEL = lazy_regex(r"[\s\"“`(#]*(\d\d?|[A-Za-z])(?:\)|[\s,.\"”`]*$)")
_BEFORE_NAME = lazy_regex(r"^[*_\s]*(?:is|was|are)?\b[*_:：\s]*|^[*_:：\s]+")
_MIN_SIMILARITY = 0.5


class Decision:
    """A `Decision` reads the text of a record's decision, to tell which options it chose."""

    def __init__(self, paragraphs: Sequence[str], words: Vocabulary) -> None:
        """Take the decision's paragraphs as they are written, each joined into one line."""
        self._words, self.paragraphs = words, paragraphs
        self.labelled = self._find_chosen_names(paragraphs)
        self._opening = paragraphs[0] if paragraphs else ""

    def _find_chosen_names(self, paragraphs: Sequence[str]) -> list[str]:
        """Return the names after the first label such as “Chosen option”."""
        for paragraph in paragraphs:
            if label := self._words.pattern("chosen").search(paragraph):
                rest = self._without_reason(_BEFORE_NAME.sub("", paragraph[label.end() :]))
                quoted = ["".join(groups) for groups in _QUOTED.findall(rest)]
                # Quotes may stand inside the quoted name, so the whole is tried as well.
                return list(filter(tokens, [*quoted, rest] if len(quoted) != 1 else quoted))
        return []

    def _without_reason(self, text: str) -> str:
        """Return a text up to its first word such as “because”."""
        because = self._words.pattern("because").search(text)
        return text[: because.start()] if because else text

    def find_chosen(self, options: Sequence[str], beside: str = "", *, exactly: bool = False) -> set[int]:
        """Return the indexes of the chosen options: none in doubt, or the winner could pass as rejected.

        `beside` is the paragraph that follows the options, which may name the winner too.
        """
        if named := self.labelled or self._find_chosen_names([beside]):
            return match_names(options, named, self._words, exactly=exactly)
        names = list(self._name_patterns(options, is_numbered=not exactly))
        for paragraph in (self._opening, beside):
            sentences = self.sentences(paragraph)
            picked = {number for number, name in names for text in sentences if self._chooses(text, name)}
            if len(picked) == 1:
                # A combination that holds the winner may be what is meant.
                return picked if exactly else picked | self._combinations(options, min(picked))
            if picked:
                break
        return set()

    def _combinations(self, options: Sequence[str], winner: int) -> set[int]:
        """Return the indexes of the options that join the winner to another one, as “Gas + wood” does."""
        names = [set(short_name(option, self._words)) for option in options]
        return {
            number
            for number, name in enumerate(names)
            if names[winner] < name and any(names[winner] != other < name for other in names)
        }

    def find_mentioned(self, options: Sequence[str], beside: str = "", *, without: str = "") -> set[int]:
        """Return the indexes of the options that the decision or `beside` names and says nothing against.

        These may have won too. The sentences of `without` are passed over.
        """
        instead, doubt = (token_pattern(self._words, kind) for kind in ("instead", "doubt"))
        sentences = self.sentences(" and ".join(self.labelled) or self._opening) + self.sentences(beside)
        sentences = [sentence for sentence in sentences if sentence not in self.sentences(without)]
        return {
            number
            for number, name in self._name_patterns(options, is_numbered=True)
            for sentence in sentences
            if re.search(rf"(?<!\S){name}(?!\S)", sentence)
            and not re.search(rf"(?<!\S)(?:{instead} {name}|{name}(?: \S+){{0,2}} {doubt})(?!\S)", sentence)
        }

    def sentences(self, paragraph: str) -> list[str]:
        """Return each sentence as its `tokens` with spaces between them, less its reason."""
        sentences = re.split(r"[.;!?]\s|[。；]", lines.without_destinations(paragraph))
        return [" ".join(tokens(self._without_reason(sentence))) for sentence in sentences]

    def _name_patterns(self, options: Sequence[str], *, is_numbered: bool) -> Iterator[tuple[int, str]]:
        """Yield `(index, pattern)` for each option's first words, and for its label or else its number."""
        labels = [split_label(option, self._words)[0] for option in options]
        if is_numbered and not any(labels):
            labels = [str(number + 1) for number in range(len(options))]
        for number, option in enumerate(options):
            if name := short_name(option, self._words):
                yield number, re.escape(" ".join(name))
            if label := labels[number]:
                yield number, rf"{token_pattern(self._words, 'option')} (?:\w and )?{label}"

    def _chooses(self, sentence: str, name: str) -> bool:
        """Return whether a sentence of tokens says that the option with the pattern `name` is chosen."""
        if not re.search(name, sentence):
            return False  # The whole pattern is slow to compile.
        choose, won = token_pattern(self._words, "choose"), token_pattern(self._words, "won")
        before = rf"(?<!\S){choose} (?:(?:the|an?|el|la|o|le|den|die|das) )?{name}(?!\S)"
        after = rf"(?<!\S){name} (?:v?\d+ ){{0,3}}(?:(?:is|was|has been|wurde|est) )?{won}(?!\S)"
        match = re.search(rf"{before}|{after}|^{name}$", sentence)
        if not match:
            return False
        # Japanese puts its negation last.
        around = sentence if re.search(f"[{UNSPACED}]", match[0]) else sentence[: match.start()]
        return not find_word(around, self._words, "doubt")


def find_word(sentence: str, words: Vocabulary, *kinds: str) -> re.Match[str] | None:
    """Return the first word of these kinds in a sentence of `tokens`, or None."""
    return re.search(rf"(?<!\S){token_pattern(words, *kinds)}(?!\S)", sentence)


@cache
def token_pattern(words: Vocabulary, *kinds: str) -> str:
    """Return a pattern for the words of these kinds in a text that is split into `tokens`."""
    spelled = {re.escape(" ".join(tokens(word))) for word in words.list_words(*kinds)}
    return f"(?:{'|'.join(sorted(spelled, key=len, reverse=True))})"


def short_name(option: str, words: Vocabulary) -> list[str]:
    """Return the tokens of an option's bold lead or first clause."""
    rest = split_label(option, words)[1]
    if bold := re.match(r"\s*(\*\*|__)(.+?)\1", rest):
        return tokens(re.sub(r"(?<=\w) ?[(（][^(（]*[)）]", "", bold[2]))
    return tokens(_END_OF_NAME.split(lines.without_destinations(rest))[0])


def split_label(option: str, words: Vocabulary) -> tuple[str, str]:
    """Return the number or letter of an option such as `Option 2: Disks`, or "", and the rest of it."""
    text = option.lstrip("*_[ ")
    word = words.pattern("option").match(text)
    after = r"\s*#?(\d{1,2}|[A-Za-z])(?![A-Za-z\d])" if word else r"(\d{1,2}|[A-Z])(?=[.:)]\s)"
    label = re.compile(rf"{after}[\s*_.:：)\]–—-]*").match(text, word.end() if word else 0)
    return (label[1].lower(), text[label.end() :]) if label else ("", option)


def match_names(
    options: Sequence[str], named: Sequence[str], words: Vocabulary, *, exactly: bool = False
) -> set[int]:
    """Return the indexes of the options that the names mean, by their words or else by their labels.

    With `exactly`, words count only if the name starts with the option or the option with the name.
    """
    parted = [split_label(option, words) for option in options]
    option_tokens, labels, indexes = (
        [tokens(rest) for _, rest in parted],
        [label for label, _ in parted],
        set(),
    )
    for name in named:
        label, rest = split_label(name.strip('"“” '), words)
        if not label and (bare := _BARE_LABEL.match(name)):
            label, rest = bare[1].lower(), ""
        scores = [_similarity(tokens(rest), option) for option in option_tokens]
        if (best := max(scores, default=0)) > (1 if exactly else _MIN_SIMILARITY) and scores.count(best) == 1:
            indexes.add(scores.index(best))
        elif label and label in labels:
            indexes.add(labels.index(label))
        elif label and not exactly and not any(labels) and 0 <= _label_to_index(label) < len(options):
            indexes.add(_label_to_index(label))
    return indexes


def _label_to_index(label: str) -> int:
    return int(label) - 1 if label.isdecimal() else ord(label[0]) - ord("a")


def tokens(text: str) -> list[str]:
    """Return a text's words in lower case, less link addresses and tags. A CJK character is one word."""
    text = re.sub(r"\]\([^)]*\)|<[^>]*>", " ", text[:1000]).casefold()
    return re.findall(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+[+#]*", text)


def _similarity(name: list[str], option: list[str]) -> float:
    """Return how alike a name and an option are, from 0 to 2, and over 1 if one starts with the other.

    The start counts most, because an option often goes on to describe itself.
    """
    if not name or not option:
        return 0
    shared = sum(block.size for block in SequenceMatcher(None, name, option).get_matching_blocks())
    starts_alike = name[: len(option)] == option[: len(name)]
    return shared / len(name) * 0.6 + shared / len(option) * 0.4 + starts_alike
