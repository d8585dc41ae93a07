"""A signal is an exact sign that a change goes against a statement, and makes an objection firm."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import shortened
from agent_notes.objections import everyday, phrases
from agent_notes.objections.code import Line
from agent_notes.objections.deltas import Changes, Delta
from agent_notes.objections.hunks import Hunk
from agent_notes.objections.library import Library, NoteStatement
from agent_notes.objections.statements import Role
from agent_notes.retrieval import terms
from agent_notes.source import names

_SETTING = lazy_regex(r"(?P<name>[\w.-]+) ?[:=] ?(?P<value>[\w'\"-]+)")
_MAX_PER_KIND = 5
_MIN_NEARNESS = 0.15
"""From this nearness a note is taken to be about a file that it does not name."""
_MAX_RARE_FILES = 3
"""A name is still rare in this many files, since the tests and comments that speak of it count too."""
_MIN_RARE_WEIGHT = 0.5
"""The least weight of a word that is not new to the code."""
_MIN_SHARE_OF_IDEA = 0.5
_MAX_HOLDERS = 50
"""A name that more files have says nothing of whose value changed."""


class Signal(NamedTuple):
    line: int
    reason: str
    """The words for what the changed line does, such as "adds `redis`"."""
    added: str = ""
    removed: str = ""
    """The code that a guard would have to forbid, or to require."""


class Signals:
    """`Signals` looks for the exact signs that the change to one file goes against one statement."""

    def __init__(self, library: Library, changes: Changes, delta: Delta, entry: NoteStatement) -> None:
        self._library = library
        self._changes = changes
        self._delta = delta
        self._note, self._statement = entry
        is_named = library.ties(delta).get(entry.note, 0) >= 0.5
        self._is_about_file = is_named or library.nearness(delta, entry.note) >= _MIN_NEARNESS

    def find_surest(self) -> list[Signal]:
        """Return the signals of the surest kind that fires, at most one for each line."""
        kinds = (
            self._find_added_refused_quotes,
            self._find_changed_stated_values,
            self._find_removed_kept_quotes,
            self._find_added_refused_words,
        )
        by_line: dict[int, Signal] = {}
        for kind in kinds:
            for signal in islice(kind(), 1 if kind == self._find_added_refused_words else _MAX_PER_KIND):
                by_line.setdefault(signal.line, signal)
            if by_line:
                break
        return list(by_line.values())

    @cached_property
    def terms_set_differently(self) -> frozenset[int]:
        """Return the terms that name each refused setting (`frame: false`) added with another value."""
        found = set[int]()
        for quote in self._statement.refused_quotes:
            setting = _SETTING.fullmatch(quote)
            if setting and phrases.phrase(setting["value"]) not in self._delta.new_hunk_phrase:
                name_terms = terms.count_code_terms(setting["name"]).keys()
                if name_terms <= self._delta.gained:
                    found.update(name_terms)
        return frozenset(found)

    def _is_new(self, term: int) -> bool:
        """Return whether no code had the term, or hardly any if this is a manifest or the note's subject."""
        holders = self._library.count_unchanged_files(term)
        if self._is_about_file or self._delta.is_manifest:
            return holders <= _MAX_RARE_FILES and term not in self._changes.removed_terms
        return not holders and term not in self._changes.old_terms

    def _find_added_refused_quotes(self) -> Iterator[Signal]:
        """Yield a signal for each piece of code that the statement refuses and the change brings in."""
        delta = self._delta
        for quote in filter(_has_several_letters, self._statement.refused_quotes):
            wanted = phrases.phrase(quote)
            if delta.appeared.isdisjoint(wanted.split()) or wanted not in delta.new_hunk_phrase:
                continue
            is_affirmed = not self._delta.is_manifest and wanted in self._library.kept_phrases(self._note)
            if is_affirmed or wanted in delta.old_phrase:
                continue
            is_new = any(map(self._is_new, phrases.count_terms(quote)))
            if _is_plain_word(quote) and not self._delta.is_manifest:
                is_sure = is_new and self._is_about_file
            else:
                is_sure = is_new or self._is_about_file
            if is_sure and (found := _find_phrase(delta.added, wanted)):
                yield Signal(found.number, f"adds {_format_code_span(found.text)}", added=found.text)

    def _find_added_refused_words(self) -> Iterator[Signal]:
        """Yield a signal for each added word of a rejected idea that is unlikely to be there by chance.

        Such a word counts in a manifest, as a name, or with much of the idea beside it.
        """
        if not self._statement.is_idea:
            return
        delta, weight = self._delta, self._library.weight
        refused = frozenset(terms.unpack_keys(self._statement.refused))
        new = (refused & delta.gained) - delta.old_terms - self.terms_set_differently - everyday.term_keys()
        named = new.intersection(terms.unpack_keys(self._statement.refused_names))
        foreign = new - self._library.affirmed(self._note)
        in_sight = self._library.total_weight(refused & delta.in_sight)
        is_much = in_sight >= _MIN_SHARE_OF_IDEA * self._library.total_weight(refused)
        if len(refused) > 1 and refused <= delta.touched and self._is_about_file:
            sure = set(foreign)
        elif is_much:
            sure = set(filter(self._is_new, foreign | named))
            if self._is_about_file:
                sure.update(term for term in foreign | named if weight(term) >= _MIN_RARE_WEIGHT)
        else:
            sure = set(filter(self._is_new, foreign & named))
        for term in sorted(new if self._delta.is_manifest else sure, key=lambda term: (-weight(term), term)):
            for line, word in _find_words_with_term(delta.added, term):
                # In a manifest a word is a dependency's whole name, and a part of it is some other package.
                is_whole_name = delta.is_manifest and terms.count_code_terms(word).keys() <= refused
                if not delta.is_manifest or (is_whole_name and self._is_new(term)):
                    yield Signal(line.number, f"adds {_format_code_span(word)}", added=word)

    def _find_removed_kept_quotes(self) -> Iterator[Signal]:
        """Yield a signal for each removed piece of code that the statement quotes with approval."""
        delta, changes = self._delta, self._changes
        if self._statement.role is Role.CONSEQUENCE:
            return
        for quote in filter(_has_several_letters, self._statement.kept_quotes):
            wanted = phrases.phrase(quote)
            tokens = wanted.split()
            gone = delta.vanished.intersection(tokens) - changes.added_tokens
            if not gone or _is_plain_word(quote) or wanted not in delta.old_hunk_phrase:
                continue
            is_last_use = any(
                not self._library.count_unchanged_files(term) and term not in changes.new_terms
                for term in phrases.count_terms(quote)
            )
            for hunk in delta.hunks:
                found = _find_phrase(hunk.removed, wanted)
                is_renamed = len(tokens) == 1 and _is_renamed_in(wanted, hunk)
                if found and not is_renamed and (is_last_use or self._is_about_file):
                    yield Signal(found.number, f"removes {_format_code_span(found.text)}", removed=found.text)

    def _find_changed_stated_values(self) -> Iterator[Signal]:
        """Yield a signal for each line that changes a value in the statement to one that is not in it."""
        if self._statement.is_idea:
            return
        stated = phrases.stated_values(self._statement.text)
        for old, new, old_value, new_value in self._delta.value_changes:
            # To name a switch with approval is to say that it is on.
            value = old_value.lower()
            is_stated = value in stated or (value == "true" and self._has_kept_quote(old))
            if not is_stated or new_value.lower() in stated:
                continue
            if name := self._find_stated_name(old.text[: old.text.find(old_value)]):
                before, after = _format_code_span(old_value), _format_code_span(new_value)
                reason = f"changes {_format_code_span(name)} from {before} to {after}"
                yield Signal(new.number, reason, removed=old.text)

    def _has_kept_quote(self, line: Line) -> bool:
        """Return whether the line holds code that the statement quotes with approval."""
        code = phrases.phrase(line.text)
        quotes = filter(_has_several_letters, self._statement.kept_quotes)
        return any(phrases.phrase(quote) in code for quote in quotes)

    def _find_stated_name(self, code: str) -> str | None:
        """Return the last name in `code` that the statement has too, unless it is all over the project."""
        kept = frozenset(terms.unpack_keys(self._statement.kept))
        for name in reversed(phrases.WORD.findall(code)):
            keys = terms.count_code_terms(name).keys()
            is_rare = bool(keys) and min(map(self._library.count_unchanged_files, keys)) <= _MAX_HOLDERS
            if is_rare and len(name) > 2 and keys <= kept and (len(keys) > 1 or self._is_about_file):
                return str(name)
        return None


def _find_words_with_term(lines: list[Line], term: int) -> Iterator[tuple[Line, str]]:
    words = ((line, word) for line in lines for word in phrases.WORD.findall(line.text))
    return ((line, word) for line, word in words if term in terms.count_code_terms(word))


def _has_several_letters(quote: str) -> bool:
    """Return whether a quote has two letters or more. A lone number or letter may be anywhere by chance."""
    return sum(map(str.isalpha, quote)) > 1


def _is_plain_word(quote: str) -> bool:
    """Return whether a quote is one word of letters alone, and not a compound name such as `packRuns`."""
    word = quote.strip("./")
    return word.isalpha() and not names.is_compound(word)


def _is_renamed_in(wanted: str, hunk: Hunk) -> bool:
    """Return whether the hunk only swaps the name `wanted` for another, on an otherwise equal line."""
    added = [phrases.phrase(line.text) for line in hunk.added]
    for line in hunk.removed:
        before, found, after = phrases.phrase(line.text).partition(wanted)
        # A name that is alone on its line has nothing by which its successor could be known.
        if found and (before or after):
            same = re.compile(rf"{re.escape(before)} \S+ {re.escape(after)}")
            if any(map(same.fullmatch, added)):
                return True
    return False


def _find_phrase(lines: list[Line], wanted: str) -> Line | None:
    """Return the number of the first line that holds a phrase and the phrase as written there, or None."""
    written = (Line(line.number, phrases.as_written(line.text, wanted)) for line in lines)
    return next((line for line in written if line.text), None)


def _format_code_span(code: str) -> str:
    return f"`{shortened(' '.join(code.replace('`', ' ').split()))}`"
