"""A `Vocabulary` gives the words by which records are read, built-in and the project's, as patterns."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

import msgspec

from agent_notes.base import resources
from agent_notes.base.patterns import lazy_regex
from agent_notes.config.records import Words

VERBS = ("superseded_by", "supersedes")
LABELS = ("title", "status", "date", "created", "updated", "reason", *VERBS)
"""The kinds of field that a header may have."""
STATUSES = ("accepted", "proposed", "rejected", "deprecated", "superseded")
"""The kinds of status that a record may have."""
_SECTIONS = ("decision", "problem", "options", "alternatives", "arguments")
_HEADINGS = (*_SECTIONS, "consequences", "metadata", *LABELS, "comparison", "aside")

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""The characters of the scripts that put no space between words."""
_OTHER_SCRIPT = lazy_regex(f"[\u0400-\u04ff\uac00-\ud7af{UNSPACED}]")
_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏЀ-џ]"
_WORD_EDGE = f"(?-i:(?!(?<={_LETTER}){_LETTER}))"
r"""This matches anywhere but between two letters. Unlike `\b`, it also holds among Chinese characters."""
_GAP = "…"
_NUMBERING = lazy_regex(r"^(?:[\W\d_]|[一二三四五六七八九十]+[、.．]|[ivx]+\.\s)+|\s*\{#.*|[\W_]+$")
_HEADING_SEPARATOR = lazy_regex(
    rf"[/|／(（)）:：&,、・]|\s(?:[-–—]|and|y|e|et|und)\s|(?<=[{UNSPACED}])[与和及と]"
    rf"|(?<=[{UNSPACED}])\s*(?=[a-z])|(?<=[a-z])\s*(?=[{UNSPACED}])"
)


class Vocabulary:
    def __init__(self, sources: list[Words]) -> None:
        self._sources = sources
        self.pattern = cache(self._compile_pattern)
        self.heading_kind = cache(self._heading_kind)
        self.label_kind = cache(self._label_kind)
        self._tables = cache(self._build_table)
        self.months = {
            spelling: number % 12 + 1
            for source in self._sources
            for number, spellings in enumerate(source.months)
            for spelling in fold(spellings).split()
        }

    def list_words(self, *kinds: str) -> list[str]:
        """Return the words of these kinds in every language, normalized by `fold`."""
        return [fold(word) for source in self._sources for kind in kinds for word in getattr(source, kind)]

    def _compile_pattern(self, *kinds: str) -> re.Pattern[str]:
        """Return a pattern for any word of these kinds. Where two match at one place, the longer wins.

        Its groups hold the text that stands in a word's gap, which the word lists write as `…`.
        """
        return _compile_any_of(self.list_words(*kinds))

    def _build_table(self, *kinds: str) -> tuple[dict[str, str], list[tuple[re.Pattern[str], str]]]:
        """Return the kind of each word, and the patterns for the words with a gap, each with its kind."""
        whole, with_gaps = dict[str, str](), []
        for source in self._sources:
            for kind in kinds:
                words = [fold(word) for word in getattr(source, kind)]
                for word in words:
                    whole.setdefault(" ".join(word.replace(_GAP, " ").split()), kind)
                if open_ended := [word for word in words if _GAP in word and kind not in LABELS]:
                    with_gaps.append((_compile_any_of(open_ended), kind))
        return whole, with_gaps

    def kind_of(self, text: str, kinds: tuple[str, ...]) -> str | None:
        """Return the one of `kinds` that has the whole text among its words, or None."""
        whole, with_gaps = self._tables(*kinds)
        word = fold(text)
        return whole.get(word) or next((kind for pattern, kind in with_gaps if pattern.fullmatch(word)), None)

    def _heading_kind(self, title: str) -> str | None:
        """Return the kind of a heading, such as `decision`, or None if it is unknown.

        A heading may be numbered, carry a remark or a value, and say the same in two languages.
        """
        bare = _NUMBERING.sub("", title[:200].lower())
        if kind := self.kind_of(bare, _HEADINGS):
            return kind
        whole, _ = self._tables(*_HEADINGS)
        # A team's own word may stand before the usual heading, as in “Assessment - Considered Options”.
        usual = re.fullmatch(r"\w+ [-–—] (\w+ .+)", bare)
        if usual and (kind := self.kind_of(usual[1], _SECTIONS)):
            return kind
        parts = _HEADING_SEPARATOR.split(bare, maxsplit=2)
        first, *others = (whole.get(fold(_NUMBERING.sub("", part))) for part in parts)
        # The second part counts only where it may be a translation of the first.
        second = others[0] if others and not bare.isascii() and not re.search("[:：]", bare) else None
        return first or second

    def _label_kind(self, label: str) -> str | None:
        """Return which of `LABELS` a field's label means, such as `status`, or None."""
        kind = self.heading_kind(label)
        if not kind and (rest := self.pattern("partly").sub("", fold(label))) != fold(label):
            kind = self.kind_of(rest, VERBS)
        return kind if kind in LABELS else None


def fold(text: str) -> str:
    """Return a text in lower case and NFC, with one space for each run of spaces, hyphens and underscores."""
    return " ".join(re.sub("[-_]", " ", unicodedata.normalize("NFC", text)).lower().split())


def _compile_any_of(words: Iterable[str]) -> re.Pattern[str]:
    choices = map(_word_to_regex, sorted(dict.fromkeys(filter(None, words)), key=len, reverse=True))
    return re.compile(f"{_WORD_EDGE}(?:{'|'.join(choices) or '(?!)'}){_WORD_EDGE}", re.IGNORECASE)


def _word_to_regex(word: str) -> str:
    pieces = (r"[\s_-]+".join(map(re.escape, piece.split())) for piece in word.split(_GAP))
    return f"{_WORD_EDGE}([^.;。；]{{0,80}}?){_WORD_EDGE}".join(pieces)


@cache
def _built_in_words() -> list[Words]:
    return list(msgspec.toml.decode(resources.template("record-words.toml"), type=dict[str, Words]).values())


def vocabulary_for(text: str, project_words: Words) -> Vocabulary:
    """Return the words by which to read a text, less those of other scripts, which would slow each search."""
    return _build_vocabulary(project_words, is_latin=not _OTHER_SCRIPT.search(text))


@cache
def _build_vocabulary(project_words: Words, *, is_latin: bool) -> Vocabulary:
    languages = _built_in_words()
    if is_latin:
        languages = [words for words in languages if not _OTHER_SCRIPT.match(words.status[0])]
    # The project's words come first, and so decide where one of ours means something else to it.
    return Vocabulary([project_words, *languages])
