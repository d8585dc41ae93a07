"""The exact signs that a change goes against a statement, which make an objection firm."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from agent_notes.base.wording import shortened
from agent_notes.objections import everyday, phrases
from agent_notes.objections.code import Line
from agent_notes.objections.deltas import Changes, Delta
from agent_notes.objections.hunks import Hunk
from agent_notes.objections.library import Entry, Library
from agent_notes.objections.statements import Role
from agent_notes.retrieval import terms
from agent_notes.source import names

_WORD = re.compile(r"\w+(?:-\w+)*", re.ASCII)
_SETTING = re.compile(r"(?P<name>[\w.-]+) ?[:=] ?(?P<value>[\w'\"-]+)")
_MOST_OF_A_KIND = 5
_CLOSE = 0.15
"""From this nearness a note is taken to be about a file that it does not name."""
_FEW_FILES = 3
"""A name is still rare in this many files, since the tests and comments that speak of it count too."""
_RARE = 0.5
"""The least weight of a word that is not new to the code."""
_LEAST_OF_IDEA = 0.5
_MOST_HOLDERS = 50
"""A name that more files have says nothing of whose value changed."""


class Signal(NamedTuple):
    line: int
    reason: str
    """What the changed line does, such as "adds `redis`"."""
    added: str = ""
    removed: str = ""
    """The code that a guard would have to forbid, or to require."""


class Signals:
    """Looks for the signs between one changed file and one statement."""

    def __init__(self, library: Library, changes: Changes, delta: Delta, entry: Entry) -> None:
        self._library = library
        self._changes = changes
        self._delta = delta
        self._note, self._statement = entry
        is_named = library.ties(delta).get(entry.note, 0) >= 0.5
        self._is_about_file = is_named or library.nearness(delta, entry.note) >= _CLOSE

    def on_each_line(self) -> list[Signal]:
        """Return the signals of the surest kind that fires, one for each line and each thing done."""
        kinds = (
            self._refused_quote_arrives,
            self._stated_value_changes,
            self._kept_quote_goes,
            self._refused_word_arrives,
        )
        found: dict[int, Signal] = {}
        for kind in kinds:
            for signal in islice(kind(), 1 if kind == self._refused_word_arrives else _MOST_OF_A_KIND):
                found.setdefault(signal.line, signal)
            if found:
                break
        return list(found.values())

    @cached_property
    def otherwise_set(self) -> frozenset[int]:
        """The terms of each refused setting, such as `frame: false`, whose name comes with something else."""
        found = set[int]()
        for quote in self._statement.refused_quotes:
            setting = _SETTING.fullmatch(quote)
            if setting and phrases.phrase(setting["value"]) not in self._delta.new_hunk_phrase:
                own = terms.of_code(setting["name"]).keys()
                if own <= self._delta.gained:
                    found.update(own)
        return frozenset(found)

    def _is_new(self, term: int) -> bool:
        """Return whether no code had the term before or, if the note is about this file, hardly any."""
        if self._is_about_file or self._delta.is_manifest:
            return self._library.elsewhere(term) <= _FEW_FILES and term not in self._changes.removed_terms
        return not self._library.elsewhere(term) and term not in self._changes.old_terms

    def _refused_quote_arrives(self) -> Iterator[Signal]:
        delta = self._delta
        for quote in filter(_is_code, self._statement.refused_quotes):
            wanted = phrases.phrase(quote)
            if delta.appeared.isdisjoint(wanted.split()) or wanted not in delta.new_hunk_phrase:
                continue
            is_affirmed = not self._delta.is_manifest and wanted in self._library.kept_phrases(self._note)
            if is_affirmed or wanted in delta.old_phrase:
                continue
            is_new = any(map(self._is_new, phrases.counted(quote)))
            if _is_plain_word(quote) and not self._delta.is_manifest:
                is_sure = is_new and self._is_about_file
            else:
                is_sure = is_new or self._is_about_file
            if is_sure and (found := _spelled(delta.added, wanted)):
                yield Signal(found.number, f"adds {_span(found.text)}", added=found.text)

    def _refused_word_arrives(self) -> Iterator[Signal]:
        """A rejected idea's word counts in a manifest, as a name, or with much of the idea beside it."""
        if not self._statement.is_idea:
            return
        delta, weight = self._delta, self._library.weight
        refused = frozenset(terms.unpacked(self._statement.refused))
        new = (refused & delta.gained) - delta.old_terms - self.otherwise_set - everyday.words()
        named = new.intersection(terms.unpacked(self._statement.refused_names))
        foreign = new - self._library.affirmed(self._note)
        in_sight = self._library.mass(refused & delta.in_sight)
        is_much = in_sight >= _LEAST_OF_IDEA * self._library.mass(refused)
        if len(refused) > 1 and refused <= delta.touched and self._is_about_file:
            sure = set(foreign)
        elif is_much:
            sure = {
                term
                for term in foreign | named
                if self._is_new(term) or (self._is_about_file and weight(term) >= _RARE)
            }
        else:
            sure = set(filter(self._is_new, foreign & named))
        for term in sorted(new if self._delta.is_manifest else sure, key=lambda term: (-weight(term), term)):
            for line, word in _words_with(delta.added, term):
                # In a manifest a word is a dependency's whole name, and a part of it is some other package.
                if not self._delta.is_manifest or (
                    terms.of_code(word).keys() <= refused and self._is_new(term)
                ):
                    yield Signal(line.number, f"adds {_span(word)}", added=word)

    def _kept_quote_goes(self) -> Iterator[Signal]:
        delta, changes = self._delta, self._changes
        if self._statement.role is Role.CONSEQUENCE:
            return
        for quote in filter(_is_code, self._statement.kept_quotes):
            wanted = phrases.phrase(quote)
            tokens = wanted.split()
            gone = delta.vanished.intersection(tokens) - changes.added_tokens
            if not gone or _is_plain_word(quote) or wanted not in delta.old_hunk_phrase:
                continue
            is_last_use = any(
                not self._library.elsewhere(term) and term not in changes.new_terms
                for term in phrases.counted(quote)
            )
            for hunk in delta.hunks:
                found = _spelled(hunk.removed, wanted)
                is_renamed = len(tokens) == 1 and _has_successor(wanted, hunk)
                if found and not is_renamed and (is_last_use or self._is_about_file):
                    yield Signal(found.number, f"removes {_span(found.text)}", removed=found.text)

    def _stated_value_changes(self) -> Iterator[Signal]:
        if self._statement.is_idea:
            return
        stated = phrases.stated_values(self._statement.text)
        for old, new, was, now in self._delta.value_changes:
            # To name a switch with approval is to say that it is on.
            is_stated = was.lower() in stated or (was.lower() == "true" and self._quotes_name_on(old))
            if not is_stated or now.lower() in stated:
                continue
            if name := self._stated_name(old.text[: old.text.find(was)]):
                reason = f"changes {_span(name)} from {_span(was)} to {_span(now)}"
                yield Signal(new.number, reason, removed=old.text)

    def _quotes_name_on(self, line: Line) -> bool:
        code = phrases.phrase(line.text)
        return any(phrases.phrase(quote) in code for quote in filter(_is_code, self._statement.kept_quotes))

    def _stated_name(self, code: str) -> str | None:
        """Return the last name in `code` that the statement has too, unless it is all over the project."""
        said = frozenset(terms.unpacked(self._statement.kept))
        for name in reversed(_WORD.findall(code)):
            own = terms.of_code(name).keys()
            is_rare = bool(own) and min(map(self._library.elsewhere, own)) <= _MOST_HOLDERS
            if is_rare and len(name) > 2 and own <= said and (len(own) > 1 or self._is_about_file):
                return str(name)
        return None


def _words_with(lines: list[Line], term: int) -> Iterator[tuple[Line, str]]:
    return (
        (line, word) for line in lines for word in _WORD.findall(line.text) if term in terms.of_code(word)
    )


def _is_code(quote: str) -> bool:
    """A number or a letter alone, such as a version, may stand anywhere for any reason."""
    return sum(map(str.isalpha, quote)) > 1


def _is_plain_word(quote: str) -> bool:
    word = quote.strip("./")
    return word.isalpha() and not names.is_compound(word)


def _has_successor(wanted: str, hunk: Hunk) -> bool:
    """Return whether a name only gave way to another on its line, which only leaves a mention stale."""
    added = [phrases.phrase(line.text) for line in hunk.added]
    for line in hunk.removed:
        before, found, after = phrases.phrase(line.text).partition(wanted)
        # A name that is alone on its line has nothing by which its successor could be known.
        if found and (before or after):
            same = re.compile(rf"{re.escape(before)} \S+ {re.escape(after)}")
            if any(map(same.fullmatch, added)):
                return True
    return False


def _spelled(lines: list[Line], wanted: str) -> Line | None:
    """Return the number of the first line that holds a phrase, and the phrase as that line writes it."""
    written = (Line(line.number, phrases.as_written(line.text, wanted)) for line in lines)
    return next((line for line in written if line.text), None)


def _span(code: str) -> str:
    return f"`{shortened(' '.join(code.replace('`', ' ').split()))}`"
