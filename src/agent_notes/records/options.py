"""This module finds the options that a record weighed: in sections, lists, tables and prose."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.files.document import Document
from agent_notes.records import choice, lines
from agent_notes.records.lines import ITEM, Line
from agent_notes.records.outline import CORE_ROLES, Outline, Section
from agent_notes.records.words import Vocabulary

_NO_OPTION = ("comparison", "aside", "consequences", "options", "alternatives", "arguments", "decision")
_SEPARATOR = lazy_regex(r"[,，、]\s*(?:(?:and|or)\s)?|\s(?:and|or|vs\.?|y|e|et|ou|und|oder)\s|[和或と]")
_LINKING = lazy_regex(r"^(?:\s+(?:were|are|included?)\b|\s*了)+")
_MAX_NAME_WORDS = 5
_MAX_LEAD_LENGTH = 300
MAX_OPTIONS = 50
"""A longer list is of something else, and to compare each item with each would be slow."""


class Option(NamedTuple):
    lines: range
    name: str
    """The option's first line, as written."""
    lead: range = range(0)
    """The lines of its table's head, or of the sentence that opens its list."""
    is_section: bool = False
    is_in_sentence: bool = False
    """Whether it is only a name in a sentence, whose lines then speak of the winner too."""


class OptionFinder:
    def __init__(self, document: Document, visible: list[Line], outline: Outline, words: Vocabulary) -> None:
        """Prepare to find a record's options, and read the text of its decision into `decision`."""
        self._document, self._visible, self._outline, self._words = document, visible, outline, words
        decision = outline.part("decision")
        blocks = self._visible_blocks(decision.body) if decision else []
        paragraphs = [self._join_lines(block) for block in blocks]
        if decision and (inline := re.split("[:：]", decision.heading.title, maxsplit=1)[1:]):
            has_chosen_label = words.pattern("chosen").match(decision.heading.text)
            paragraphs.insert(0, decision.heading.title if has_chosen_label else inline[0])
        elif decision and paragraphs and words.pattern("chosen").fullmatch(decision.heading.text):
            paragraphs[0] = f"{decision.heading.text}: {paragraphs[0]}"
        self.decision = choice.Decision(paragraphs, words)

    def _visible_blocks(self, within: range) -> list[range]:
        found = (range(start, end) for start, end in self._document.blocks(within.start, within.stop))
        return [block for block in found if self._visible[block.start].text]

    def _join_lines(self, block: range) -> str:
        """Return the source lines of a block as one line."""
        return " ".join(" ".join(self._document.lines[block.start : block.stop]).split())

    def paragraph_below(self, option: Option) -> str:
        """Return the block after an option as one line, or "" if there is none or it is a heading."""
        following = next(self._document.blocks(option.lines.stop), None)
        text = self._join_lines(range(*following)) if following else ""
        return "" if text.startswith("#") else text

    def _blocks_above_subsections(self, section: Section) -> list[range]:
        return self._visible_blocks(self._outline.lines_above_subsections(section))

    def _visible_text(self, numbers: Iterable[int]) -> str:
        return " ".join(self._visible[number].text for number in numbers)

    def subsections(self, section: Section) -> tuple[list[Option], list[Option]]:
        """Return a section's subsections that are options, and those that compare or sum up the options."""
        options, rest = [], []
        for part in self._outline.subsections(section):
            option = Option(part.lines, part.heading.title, is_section=True)
            is_labelled = bool(choice.split_label(part.heading.text, self._words)[0])
            if is_labelled or part.role not in _NO_OPTION:
                options.append(option)
            elif part.role in ("comparison", "decision"):
                rest.append(option)
        return options, rest

    def labelled_sections(self, known: list[range]) -> list[Option]:
        """Return the sections such as “Option B: Disks” that lie outside the `known` ranges of lines."""
        options = [
            Option(part.lines, part.heading.title, is_section=True)
            for part in self._outline.parts
            if self._words.pattern("option").match(part.heading.text)
            and choice.split_label(part.heading.text, self._words)[0]
        ]
        around = [*known, *(option.lines[1:] for option in options)]
        options = [option for option in options if not any(option.lines.start in span for span in around)]
        labels = {choice.split_label(option.name, self._words)[0] for option in options}
        # Labels that come again are those of several questions, each with a winner of its own.
        return options if len(labels) == len(options) > 1 else []

    def items(self, section: Section, *, with_prose: bool = False) -> tuple[list[Option], list[Option]]:
        """Return the options above a section's subsections, and the tables there that only compare them.

        They are bold leads, list items or table rows. With `with_prose`, plain paragraphs may be options too.
        """
        written, blocks = self._document.lines, self._blocks_above_subsections(section)
        tables = [block for block in blocks if len(block) > 1 and lines.is_table_rule(written[block[1]])]
        option_tables = [table for table in tables if self._has_option_rows(table)]
        bold = [block for block in blocks if written[block.start].startswith(("**", "__"))]
        bold = [block for block in bold if not self._is_remark(block)]
        lists = [block for block in blocks if ITEM.match(written[block.start])]
        options: list[Option] = []
        if bold and (not lists or bold[0].start < lists[0].start):
            end = min([blocks[-1].stop, *(table.start for table in tables if table.start > bold[-1].start)])
            starts = pairwise([*(block.start for block in bold), end])
            options = [Option(range(start, stop), written[start]) for start, stop in starts]
        elif lists and (not with_prose or self._is_list_of_options(blocks, lists[0])):
            option_lists = lists if with_prose else [lists[0]]
            options = [option for block in option_lists for option in self._list_items_as_options(block)]
        elif option_tables:
            head, rows = option_tables[0][:2], option_tables[0][2:]
            options = [Option(range(row, row + 1), lines.split_cells(written[row])[0], head) for row in rows]
            tables.remove(option_tables[0])
        elif with_prose:
            # A list below a paragraph is then what is said of that paragraph's idea.
            prose = [block for block in blocks if block not in tables]
            for block in prose:
                if options and (block in lists or self._visible[block.start].text.startswith("![")):
                    options[-1] = options[-1]._replace(lines=range(options[-1].lines.start, block.stop))
                else:
                    options.append(Option(block, written[block.start]))
        options = [option for option in options if not self._says_there_are_none(option)]
        return options, [Option(table, "") for table in tables]

    def _is_list_of_options(self, blocks: list[range], first_list: range) -> bool:
        """Return whether a section's first list is its list of options, by what stands before it."""
        before = self._visible_text(chain.from_iterable(blocks[: blocks.index(first_list)]))
        speaks_of_several = self._find_plural(before) or self._words.pattern("considered").search(before)
        return not before or (len(before) < _MAX_LEAD_LENGTH and bool(speaks_of_several))

    def _has_option_rows(self, table: range) -> bool:
        """Return whether a table has an option in each row. A comparison has its options in the head."""
        first = lines.split_cells(self._visible[table.start].text)[0]
        return bool(self._words.pattern("option").fullmatch(first))

    def _is_remark(self, block: range) -> bool:
        """Return whether a bold lead is one such as `Pros:`, which belongs to the option above it."""
        lead = re.split("[:：]", self._visible[block.start].text)[0]
        return self._words.heading_kind(lead) is not None and not choice.split_label(lead, self._words)[0]

    def _says_there_are_none(self, option: Option) -> bool:
        text = self._visible[option.lines.start].text
        words = self._words
        is_denial = words.pattern("doubt").match(text) and words.pattern("option").search(text[:30])
        nothing = words.pattern("nothing").match(text)
        return bool(is_denial or (nothing and len(text) < 80 and not text[nothing.end() :].startswith(" of")))

    def _list_items_as_options(self, block: range, lead: range = range(0)) -> list[Option]:
        written = self._document.lines
        starts = pairwise([*(number for number in block if ITEM.match(written[number])), block.stop])
        return [Option(range(start, stop), ITEM.sub("", written[start], 1), lead) for start, stop in starts]

    def find_in_prose(self, known: list[range]) -> Iterator[tuple[bool, list[Option]]]:
        """Yield `(has only losers, options)` for each list or paragraph of options outside `known` lines."""
        words, written = self._words, self._document.lines
        for block, following in pairwise([*self._prose_blocks(known), range(0)]):
            if written[block.start].startswith(("#", "|")) or ITEM.match(written[block.start]):
                continue
            first, *later = re.split(r"[.。!?]\s+", self._visible_text(block))
            ends_with_colon = self._visible[block[-1]].text.endswith((":", "："))
            if following and ends_with_colon and ITEM.match(written[following.start]):
                last = later[-1] if later else first
                if self._introduces_options(last):
                    lead = range(0) if later else block
                    has_only_losers = bool(words.pattern("other").search(last))
                    yield has_only_losers, self._list_items_as_options(following, lead)
            elif self._names_losers(first, " ".join([first, *later])):
                yield True, [Option(block, first)]

    def _prose_blocks(self, known: list[range]) -> list[range]:
        """Return the blocks of the problem, the decision and any unknown section, less the `known` lines."""
        parts = [part.body for part in self._outline.sections if part.role in (*CORE_ROLES, None)]
        parts = parts or [range(len(self._visible))]
        blocks = (block for part in parts for block in self._visible_blocks(part))
        return [block for block in blocks if not any(block.start in numbers for numbers in known)]

    def find_losers_in_sentences(self, known: list[range]) -> Iterator[Option]:
        """Yield the losers of a sentence such as “We considered A, B and C”, if one of those won."""
        sections = [part for part in self._outline.parts if part.role == "options"]
        in_sections = [block for part in sections for block in self._blocks_above_subsections(part)]
        for block in self._prose_blocks(known) + in_sections:
            text = lines.without_destinations(self._visible_text(block))
            for sentence in re.split(r"[.!?](?:\s+|$)|。", text):
                opener = self._words.pattern("considered").search(sentence) or self._find_plural(sentence)
                rest = re.split("[:：]", sentence[opener.end() :])[-1] if opener else ""
                names = [name.strip() for name in _SEPARATOR.split(_LINKING.sub("", rest)) if name.strip()]
                if len(names) > 1 and all(len(name.split()) <= _MAX_NAME_WORDS for name in names):
                    won = self.decision.find_chosen(names[:MAX_OPTIONS], text.partition(sentence)[2])
                    # The decision may open with this very sentence, which says nothing for any of them.
                    spared = won | self.decision.find_mentioned(names, without=sentence)
                    lost = [name for number, name in enumerate(names) if won and number not in spared]
                    yield from (Option(block, name, is_in_sentence=True) for name in lost)

    def _find_plural(self, text: str) -> re.Match[str] | None:
        """Return the first word for an option that may be a plural, such as “options”, or None."""
        for word in self._words.pattern("option").finditer(text):
            if word[0].lower().endswith(("s", "en")) or not word[0].isascii():
                return word
        return None

    def _introduces_options(self, sentence: str) -> bool:
        """Return whether a sentence opens a list of a decision's options, and not, say, of a program's."""
        words = self._words
        option, other = (words.pattern(kind).search(sentence) for kind in ("option", "other"))
        considered = words.pattern("considered").search(sentence)
        if option and other and (other.start() == option.start() or 0 <= option.start() - other.end() < 12):
            return len(sentence) < 120 and bool(self._find_plural(sentence) or considered)
        if not option and words.pattern("because", "reason").search(sentence):
            return False  # “Rejected because:” opens a list of reasons.
        is_short = len(choice.tokens(sentence)) <= 7
        is_plural = option is not None and words.heading_kind(option[0]) == "options"
        # “These requests are rejected” is about something else.
        is_weighed = considered and (not words.pattern("lost").search(sentence) or len(sentence.split()) <= 2)
        return bool((option and considered) or (is_short and (is_weighed or is_plural)))

    def _names_losers(self, sentence: str, paragraph: str) -> bool:
        """Return whether a paragraph is such as “Other options were X” or “We also considered X, but …”."""
        words, opening = self._words, " ".join(sentence.split()[:4])[:40]
        other, option = (words.pattern(kind).search(opening) for kind in ("other", "option"))
        if not other or words.pattern("doubt").search(opening):
            return False
        if words.pattern("lost").fullmatch(other[0]) and not option:
            return opening[other.end() :].startswith(":") or bool(words.pattern("dismissed").search(opening))
        is_turned_down = re.search(r"\bbut\b", paragraph) or words.pattern("lost", "doubt").search(paragraph)
        is_weighed = words.pattern("considered").search(opening) and is_turned_down
        return bool(is_weighed or (option and option.end() > other.end()))
