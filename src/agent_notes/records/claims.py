"""This module reads a record's claims: what it says that it supersedes or is superseded by.

The records that they name are looked up in `collection`. In a *marked* text, `_MARK` stands for each name.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.records import dates, lines, names
from agent_notes.records.fields import Field
from agent_notes.records.lines import Line
from agent_notes.records.names import YEAR, Number
from agent_notes.records.words import STATUSES, VERBS, Vocabulary

_MARK = "\ue000"
"""This stands in a sentence for a link or a number, so that the words around it can be read."""
_NAME = lazy_regex(
    rf"""{lines.LINK.pattern} | \[\[(?P<wiki>[^\]]+)\]\] | <?(?P<file>(?:https?://)?[\w./%-]+\.(?:md|html))\b>?
        | \[(?P<shortcut>[^\[\]]+)\]
        | (?<![A-Za-z\d-])(?P<prefix>(?:[A-Za-z]+[-_]){{0,2}}(?i:m?adr)s?[-_\ \#‑]*(?:[A-Za-z]+[-_])?
                                     | [A-Z]{{2,}}-(?=0))
          (?P<digits>(?:(?:19|20)\d\d-(?=\d{{3}}))?\d{{1,5}})(?!\d)(?P<slug>(?:-[^\W\d][\w.]*\w)*)
        | (?<![\w.§])(?<!§\ )(?P<bare>\d{{1,5}})(?!\d|\.\d|[A-Za-z%])(?P<rest>(?:-[^\W\d]\w*)*)""",
    re.VERBOSE | re.ASCII,
)
_SENTENCE_END = lazy_regex(r"[;；。]|(?<!\ue000)\.(?:\s|$)|\.$")
_TITLE_AFTER = lazy_regex(r"\s*(?:[:：.(（“\"]|[–—-]\s)?\s*([^,;，；()（）“”\"\ue000]*)")
_ENDS_AN_ITEM = lazy_regex(r"(?:[,，、&和と]|\b(?:and|y|e|et|und))\s*$")
_STARTS_AN_ITEM = lazy_regex(r"\s*(?:[,，、&和]|(?:and|y|e|et|und)\b)")
_ENDS_A_PART = lazy_regex(r"\b(?:of|in|from|de|du|do|da|von|aus)\s*$")
_MAX_OPENING_LENGTH = 120
"""Outside the status a claim opens its paragraph, so only this many characters are searched."""
_REMARK = lazy_regex(r"[.:：]\s|[,，]|\s[–—-]\s|[(（]")
_BRACKETS = lazy_regex(r"[(（「][^(（「\ue000]*[)）」]")
_MAX_REMARK_WORDS = 3
_MAX_DENIAL_DISTANCE = 12
_MAX_RANGE_LENGTH = 50
_DEFINITION = lazy_regex(r" {0,3}\[([^\]]+)\]:\s*<?([^\s>]+)")


class Target(NamedTuple):
    """A `Target` is the name by which a claim refers to the other record."""

    destination: str = ""
    number: Number | None = None
    words: str = ""
    """The link's label, or the words after the number, which may be the other record's title."""
    is_titled: bool = False
    """Whether those words are plainly meant as its title."""


class Claim(NamedTuple):
    """A `Claim` is one statement that the record supersedes another, or is superseded by it."""

    is_passive: bool
    """Whether the record says “superseded by”, and not “supersedes”."""
    target: Target
    is_partial: bool
    line: int
    is_in_header: bool = True
    is_labelled: bool = False
    """Whether it stands in the status, or in a field of its own."""
    is_front_matter: bool = False


class _Verb(NamedTuple):
    is_passive: bool
    is_partial: bool


class ClaimReader:
    def __init__(self, source: list[str], words: Vocabulary, status_kind: str, number: Number | None) -> None:
        """Prepare to read a record's claims, given its source lines, its stated status and its number."""
        self._number = number
        self._words = words
        self._status_kind = status_kind
        defined = filter(None, (_DEFINITION.match(line) for line in source if "]:" in line))
        self._definitions = {found[1].casefold(): found[2] for found in defined}

    def read_header(self, fields: Sequence[Field]) -> Iterator[Claim]:
        """Yield the claims in a record's status, its succession fields and its unlabelled header lines."""
        for field in fields:
            if field.kind in (*VERBS, "status"):
                if field.kind == "status":
                    claims = self._read_prose(field.value, is_status=True)
                else:
                    claims = self._read_field(field)
                for claim in claims:
                    yield claim._replace(is_labelled=True, is_front_matter=field.is_front_matter)
        yield from self._read_prose([line for field in fields if not field.kind for line in field.value])

    def read_body(self, section_lines: list[Line]) -> Iterator[Claim]:
        """Yield the claims of a section's sentences that open with one, as in a list of links."""
        claims = self._read_prose(section_lines)
        return (claim._replace(is_in_header=False) for claim in claims if not _may_be_a_count(claim.target))

    def _read_field(self, field: Field) -> Iterator[Claim]:
        """Yield the claims of a field such as `Supersedes:`, whose label is their verb."""
        verb = _Verb(field.kind == "superseded_by", self._says_partly(field.label))
        for line in lines.join_wrapped(field.value):
            text, targets = self._mark_names(line.text)
            lead = text.partition(_MARK)[0]
            if self._words.pattern("nothing", "other").search(lead) or self._has_other_relation(text):
                continue
            yield from self._build_claims(verb, text, targets, line.number)
            if not targets and re.search(r"\w", text):
                yield Claim(verb.is_passive, Target(words=line.text), verb.is_partial, line.number)

    def _read_prose(self, prose: list[Line], *, is_status: bool = False) -> Iterator[Claim]:
        """Yield the claims in running text, and in a list of names below a line that ends in a verb."""
        verbs, list_verb = self._words.pattern(*VERBS), None
        for line in lines.join_wrapped(prose):
            # A link may stand inside a verb, and the dot in its address would end the sentence.
            linkless = lines.LINK.sub(_MARK, line.text)
            has_verb = bool(verbs.search(linkless if is_status else linkless[:_MAX_OPENING_LENGTH]))
            if not (has_verb or list_verb or is_status):
                continue
            text, targets = self._mark_names(line.text)
            if has_verb and verbs.search(text):
                claims, list_verb = self._read_line(text, targets, line.number, is_status)
                yield from claims
            elif list_verb and targets and not self._has_other_relation(text):
                yield from self._build_claims(list_verb, text, targets, line.number)
            else:
                list_verb = None
                # Beside the word “Superseded”, a name that stands alone is the successor's.
                if is_status and self._status_kind == "superseded" and self._is_only_filler(text):
                    verb = _Verb(is_passive=True, is_partial=False)
                    yield from self._build_claims(verb, text, targets, line.number)

    @staticmethod
    def _has_other_relation(text: str) -> bool:
        """Return whether a marked line says something else of a record, as `Relates to X` does."""
        return bool(re.match(rf"[^{_MARK}]*(?:[:：]|\b(?:to|by|on)\s)\s*{_MARK}", text))

    def _read_line(
        self, text: str, targets: list[Target], line: int, is_status: bool
    ) -> tuple[list[Claim], _Verb | None]:
        """Return a marked line's claims and, if it ends in a verb, that verb, for the list below it."""
        words, claims, list_verb = self._words, list[Claim](), None
        matches = list(words.pattern(*VERBS).finditer(text))
        for word, limit in zip(matches, [*(later.start() for later in matches[1:]), len(text)], strict=True):
            start = max((end.end() for end in _SENTENCE_END.finditer(text, 0, word.start())), default=0)
            subject = text[start : word.start()].rpartition(_MARK)[2]
            earlier = targets[text.count(_MARK, 0, start) : text.count(_MARK, 0, word.start())]
            # After another record's name, the verb is about that record, unless a list goes on.
            is_listed = bool(is_status or claims) and bool(_STARTS_AN_ITEM.match(subject))
            is_of_another = earlier and not is_listed and not self._has_own_number(earlier[-1])
            if is_of_another or f"{_MARK}は" in word[0].replace(" ", ""):
                continue
            if not (verb := self._parse_verb(subject, word, is_status)):
                continue
            stop = _SENTENCE_END.search(text, word.end(), limit)
            # In some languages the name stands inside the verb.
            named = _MARK * word[0].count(_MARK) + text[word.end() : stop.start() if stop else limit]
            if _MARK not in named and self._is_only_filler(text[word.end() :]):
                list_verb = verb
            claims += self._build_claims(verb, named, targets[text.count(_MARK, 0, word.start()) :], line)
        return claims, list_verb

    def _has_own_number(self, target: Target) -> bool:
        return bool(self._number and target.number and target.number.key == self._number.key)

    def _parse_verb(self, subject: str, verb_match: re.Match[str], is_status: bool) -> _Verb | None:
        """Return the direction and the extent of a verb such as “supersedes”, given the words before it.

        Return None where the sentence denies the verb or, outside the status, is not about the record.
        """
        words = self._words
        is_of_record = self._is_only_filler(words.pattern("partly").sub("", subject))
        if words.pattern("doubt", "because").search(subject) or not (is_of_record or is_status):
            return None
        is_passive = bool(words.pattern("superseded_by").fullmatch(verb_match[0]))
        gap = "".join(verb_match.groups(""))
        is_confirmed = is_passive and self._status_kind in ("superseded", "deprecated")
        is_of_a_part = not is_of_record and not is_confirmed
        has_narrowing_word = _MARK not in gap and bool(words.pattern("narrowing").search(gap))
        is_narrowed = has_narrowing_word and not self._is_only_filler(gap)
        # A Japanese verb comes last, so its gap takes in any sentence that happens to name a record.
        if _MARK in gap and verb_match[0].startswith(gap) and not is_confirmed:
            before, *_, after = words.pattern("partly").sub("", _BRACKETS.sub("", gap)).split(_MARK)
            is_narrowed = not is_passive and bool(words.pattern("narrowing").match(after.lstrip()))
            is_beside_verb = is_narrowed or not re.search(r"[^\W\d]", after)
            if not is_beside_verb or not (is_status or self._is_only_filler(before)):
                return None
        is_partial = self._says_partly(f"{subject} {verb_match[0]}") or is_of_a_part or is_narrowed
        return _Verb(is_passive, is_partial)

    def _build_claims(self, verb: _Verb, text: str, targets: list[Target], line: int) -> Iterator[Claim]:
        """Yield a claim for each of `targets` that the verb governs. `text` is the marked text after it."""
        if because := self._words.pattern("because").search(text, text.find(_MARK) + 1):
            text = text[: because.start()]
        pieces = text.split(_MARK)
        if self._words.pattern("doubt").match(pieces[0].lstrip()) or self._is_denied_after_name(pieces[-1]):
            return
        for index, target in enumerate(targets[: len(pieces) - 1]):
            before, after = pieces[index], pieces[index + 1]
            words_before = self._words.pattern("filler").sub("", dates.remove_all(before, self._words))
            is_plain = not re.search(r"[^\W\d_]", words_before)
            goes_on = _STARTS_AN_ITEM.match(before) and (_ENDS_A_PART.search(before) or is_plain)
            in_list = _ENDS_AN_ITEM.search(before) or not before.strip() or (goes_on and "see" not in before)
            if index > 0 and not in_list:
                return  # The sentence has gone on to something else.
            if not is_plain and _is_bare_number(target):
                return  # A bare number in the middle of a sentence counts something.
            if index < len(pieces) - 2:
                after = re.split(r"[,，、]|\band\b", after)[0]
            is_of_a_part = not verb.is_passive and not is_plain and bool(_ENDS_A_PART.search(before))
            is_partial = verb.is_partial or is_of_a_part or self._limits_claim(after)
            if not verb.is_passive and (aside := re.match(r"\s*[(（][^(（]*?(\w+)[)）]", after)):
                is_partial |= self._says_partly(aside[1])  # As in “Supersedes ADR-2 (its cache rule only)”.
            yield Claim(verb.is_passive, target, is_partial or self._says_partly(before), line)

    def _is_denied_after_name(self, after_name: str) -> bool:
        """Return whether a denial comes right after the last name, where German and Japanese put it."""
        denial = self._words.pattern("doubt").search(after_name[:_MAX_DENIAL_DISTANCE])
        return denial is not None and not re.search(r"[\s(（,，、:：]", after_name[: denial.start()].strip())

    def _says_partly(self, text: str) -> bool:
        return bool(self._words.pattern("partly").search(self._words.pattern("wholly").sub("", text)))

    def _limits_claim(self, after: str) -> bool:
        """Return whether the words after a name limit the claim. A title or a new remark there does not."""
        words = self._words
        text = words.pattern("wholly").sub("", dates.remove_all(after.partition(" see ")[0], words))
        clause, *further = _REMARK.split(text)
        remark = next((piece.strip(" )）.").removeprefix("but ") for piece in further if piece.strip()), "")
        # A remark counts only if it is short or opens with such a word, as “but only the cache” does.
        partly = words.pattern("partly")
        if partly.match(remark) or (len(remark.split()) <= _MAX_REMARK_WORDS and partly.search(remark)):
            return True
        is_narrowed = words.pattern("narrowing").match(clause.lstrip()) and not self._is_only_filler(clause)
        return not re.match(r"\s*[A-Z]", clause) and bool(is_narrowed or partly.search(clause))

    def _is_only_filler(self, text: str) -> bool:
        """Return whether a text has no words but dates, fillers and the words of a status."""
        text = self._words.pattern("filler", "status", *STATUSES).sub("", dates.remove_all(text, self._words))
        return not re.search(r"[^\W\d_]", text)

    def _mark_names(self, text: str) -> tuple[str, list[Target]]:
        """Return the text with `_MARK` in place of each name of a record, and those names in order."""
        targets: list[Target] = []
        text = text.replace(_MARK, " ").replace("`", "")
        days = [date.span() for date in dates.pattern(self._words).finditer(text)]

        def replace_with_mark(match: re.Match[str]) -> str:
            is_in_date = match["bare"] and any(start <= match.start() < end for start, end in days)
            if is_in_date or not (target := self._parse_target(match)):
                return match[0]
            targets.append(target)
            return _MARK

        marked = _NAME.sub(replace_with_mark, text)
        # `ADR-2 ([link](0002-disks.md))` names one record, and the link is the surer name.
        for twice in reversed(list(re.finditer(rf"{_MARK}[\s:：(–—-]*(?={_MARK})", marked))):
            index = marked.count(_MARK, 0, twice.start())
            if not targets[index].destination and targets[index + 1].destination:
                marked = marked[: twice.start()] + marked[twice.end() :]
                del targets[index]
        for between in reversed(list(re.finditer(rf"(?<={_MARK})[^{_MARK}]+(?={_MARK})", marked))):
            index = marked.count(_MARK, 0, between.start())
            if self._words.pattern("through").fullmatch(between[0].strip()):
                inner = _targets_between(targets[index - 1].number, targets[index].number)
                marked = f"{marked[: between.start()]}, {f'{_MARK}, ' * len(inner)}{marked[between.end() :]}"
                targets[index:index] = inner
        return marked, targets

    def _parse_target(self, match: re.Match[str]) -> Target | None:
        """Return the target that a match of `_NAME` gives, or None if it is a year, a count or no name."""
        label = match["label"] or match["shortcut"] or match["wiki"] or ""
        destination = match["enclosed"] or match["written"] or match["file"] or match["wiki"]
        destination = destination or self._definitions.get((match["reference"] or label).casefold(), "")
        if label or destination:
            number, title = names.split_title(label)
            number = number or (Number(label, "#") if label.isdecimal() and len(label) < 6 else None)
            return Target(destination, number, title) if destination or number else None
        digits, following = match["digits"] or match["bare"], match.string[match.end() :]
        noun = re.match(r" ([^\W\d]+)", following)
        is_count = noun is not None and self._follows_count(noun[1])
        if not digits or (match["bare"] and (YEAR.fullmatch(digits) or (is_count and digits[0] != "0"))):
            return None
        number = Number(digits, re.sub("(?i)(?<=adr)s", "", match["prefix"] or ""))
        if slug := match["slug"] or match["rest"]:
            return Target("", number, slug, is_titled=True)
        after = _TITLE_AFTER.match(following)
        is_titled = bool(re.match(r"\s*(?:[:：]|[–—-]\s)\s*[A-Z]\w* \w", following))
        return Target("", number, after[1] if after else "", is_titled)

    def _follows_count(self, word: str) -> bool:
        """Return whether a number before this word is a count or a day, as in `3 servers` and `2 March`."""
        is_joining = self._words.pattern("filler", "narrowing", "partly").fullmatch(word)
        return word.lower() in self._words.months or (word[0].islower() and not is_joining)


def _targets_between(first: Number | None, last: Number | None) -> list[Target]:
    """Return a target for each number strictly between the ends of a range such as “ADR-2 to ADR-5”."""
    if not first or not last or len(first.key) > 1 or last.key[0] - first.key[0] > _MAX_RANGE_LENGTH:
        return []
    numbers = range(first.key[0] + 1, last.key[0])
    return [Target(number=first._replace(digits=str(value).zfill(len(first.digits)))) for value in numbers]


def _is_bare_number(target: Target) -> bool:
    return not target.destination and target.number is not None and not target.number.prefix


def _may_be_a_count(target: Target) -> bool:
    """Return whether a target is a number with no link, prefix or leading zero, as in “replaces 3”."""
    return _is_bare_number(target) and not (target.number and target.number.digits.startswith("0"))
