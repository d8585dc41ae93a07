"""This module tells which of a record's options lost."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.files.document import Document
from agent_notes.records import choice, paraphrase
from agent_notes.records.lines import Line
from agent_notes.records.options import MAX_OPTIONS, Option, OptionFinder
from agent_notes.records.outline import OPTION_ROLES, Outline, Section
from agent_notes.records.words import Vocabulary


class Options(NamedTuple):
    lost: list[Option]
    unrejected: list[Option]
    """The entries among the alternatives that did not lose: the winner, or a comparison."""
    weighing: list[range]
    """All the lines that speak of options, and so not of what is decided."""
    is_choice_unknown: bool


def weigh(document: Document, visible: list[Line], outline: Outline, words: Vocabulary) -> Options:
    """Find a record's options, and sort them into those that lost and those that did not."""
    finder = OptionFinder(document, visible, outline, words)
    outcomes = _OutcomeReader(finder, visible, words)
    listed, argued, alternatives, comparisons, weighing = [], [], [], [], []
    for part in _reassign_roles(outline.parts, words):
        if part.role in OPTION_ROLES:
            weighing.append(part.lines)
        if part.role in ("options", "arguments"):
            if part.role == "options":
                listed += finder.items(part)[0]
            argued += finder.subsections(part)[0]
        elif part.role == "alternatives":
            (items, tables), (sections, rest) = finder.items(part, with_prose=True), finder.subsections(part)
            alternatives += sections or items
            comparisons += [*tables, *rest]
    lost: list[Option] = []
    if not (listed or argued):
        # Without a winner, such sections may as well be ways of use that the decision offers.
        lost += outcomes.losers([], finder.labelled_sections(weighing)[:MAX_OPTIONS]) or []
        weighing += (option.lines for option in lost)
    has_list = bool(listed)
    for are_losers, group in finder.find_in_prose(weighing):
        weighing.append(range((group[0].lead or group[0].lines).start, group[-1].lines.stop))
        if are_losers:
            alternatives += group
        elif not has_list:  # Or else this list has the same options, in other words.
            listed += group
    if not (listed or argued):
        lost += finder.find_losers_in_sentences(weighing)
    beaten = outcomes.losers(listed[:MAX_OPTIONS], argued[:MAX_OPTIONS])
    # A name in the list is the same option as its entry among the alternatives, which says more.
    names = [option.name for option in alternatives[:MAX_OPTIONS]]
    for option in beaten or []:
        if option.is_section or not choice.match_names(names, [option.name], words, exactly=True):
            lost.append(option)
    won = outcomes.winners(alternatives[:MAX_OPTIONS], exactly=True)
    # What is weighed before the decision often has the winner in it, whatever it is called.
    if decision := outline.part("decision"):
        kept = paraphrase.find_unopposed(names, finder.decision, words)
        won |= {number for number in kept if alternatives[number].lines.start < decision.heading.line}
    winners = [alternatives[number] for number in won]
    lost += (option for option in alternatives if option not in winners)
    unrejected = sorted([*winners, *comparisons], key=_first_line)
    return Options(sorted(lost, key=_first_line), unrejected, weighing, beaten is None and not lost)


def _reassign_roles(parts: list[Section], words: Vocabulary) -> Iterator[Section]:
    """Yield the sections, with “considered” alternatives as `options` if others are called rejected.

    The winner is then among the considered ones.
    """
    lost, considered = words.pattern("lost"), words.pattern("considered")
    has_losers = any(part.role == "alternatives" and lost.search(part.heading.text) for part in parts)
    for part in parts:
        title = part.heading.text
        is_open = part.role == "alternatives" and considered.search(title) and not lost.search(title)
        yield part._replace(role="options") if has_losers and is_open else part


def _first_line(option: Option) -> int:
    return option.lines.start


class _OutcomeReader:
    def __init__(self, finder: OptionFinder, visible: list[Line], words: Vocabulary) -> None:
        self._finder, self._visible, self._words = finder, visible, words

    def winners(self, options: list[Option], *, exactly: bool = False) -> set[int]:
        """Return the indexes of the options that won or may have. Unless `exactly`, one must plainly win."""
        marks = [self._marked_outcome(option) for option in options]
        marked = {number for number, mark in enumerate(marks) if mark == "won"}
        unmarked = {number for number, mark in enumerate(marks) if not mark}
        # A mark settles it, unless a label such as “Chosen option” names more.
        if not options or (marked and (exactly or not self._finder.decision.labelled)):
            return marked
        beside = "" if options[-1].is_section else self._finder.paragraph_below(options[-1])
        names = [option.name for option in options]
        won = marked or self._finder.decision.find_chosen(names, beside, exactly=exactly) & unmarked
        if not won and not exactly:
            won = paraphrase.find_winners(names, self._finder.decision, self._words) & unmarked
            if not won:
                return won
        return won | (self._finder.decision.find_mentioned(names, "" if exactly else beside) & unmarked)

    def _marked_outcome(self, option: Option) -> str | None:
        """Return `won` or `lost` if an option's first lines say so beside its name, or else None."""
        line = self._visible[option.lines.start].text
        stressed = (self._visible[number].stressed for number in option.lines[:3])
        if self._words.pattern("chosen").match(line) or any(map(self._words.pattern("won").match, stressed)):
            return "won"
        for remark in re.findall(r"(?:[(（\[【|]|\s[–—-]\s)\s*(\w[^(（\[【|]*)", line):
            for kind in ("lost", "won"):
                match = self._words.pattern(kind).match(remark)
                rest = remark[match.end() :].strip() if match else ""
                if match and (not rest[:1].isalpha() or self._words.pattern("because", "option").match(rest)):
                    return kind
        return "won" if "✅" in line and "❌" not in line and not option.lead else None

    def losers(self, listed: list[Option], argued: list[Option]) -> list[Option] | None:
        """Return the options that lost, or None if no winner is known.

        `listed` are list items, and `argued` are sections of pros and cons, which stand in for their items.
        """
        titles, won = [option.name for option in argued], self.winners(listed)
        pairs = [choice.match_names(titles, [option.name], self._words) for option in listed]
        if len(listed) == len(argued) and len(set[int]().union(*pairs)) < len(argued):
            pairs = [{number} for number in range(len(listed))]
        won_arguments = set[int]().union(*(pairs[number] for number in won)) or self.winners(argued)
        # The arguments may weigh a second question, whose answer is named beside the first.
        won_arguments |= choice.match_names(titles, self._finder.decision.labelled, self._words)
        if not won and not won_arguments:
            marked = [option for option in argued or listed if self._marked_outcome(option) == "lost"]
            return marked or (None if listed or argued else [])
        # An option that has no partner may be the winner under another name, unless the winner has one.
        unpaired = [option for number, option in enumerate(listed) if number not in won and not pairs[number]]
        is_paired = any(won_arguments & partners for partners in pairs)
        beaten = [option for number, option in enumerate(argued) if number not in won_arguments]
        if not won_arguments:
            beaten = [argued[number] for number in sorted(set[int]().union(*pairs))]
        return unpaired + beaten if won or is_paired else beaten
