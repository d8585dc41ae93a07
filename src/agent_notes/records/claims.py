"""What a record says it supersedes or is superseded by, before those names are looked up."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from agent_notes.records import dates, lines, names
from agent_notes.records.fields import Field
from agent_notes.records.lines import Line
from agent_notes.records.names import Number
from agent_notes.records.words import STANDINGS, VERBS, Vocabulary

_MARK = "\ue000"
"""Stands in a sentence for a link or a number, so that the words around it can be read."""
_NAME = re.compile(
    rf"""{lines.LINK.pattern} | \[\[(?P<wiki>[^\]]+)\]\] | <?(?P<file>(?:https?://)?[\w./%-]+\.(?:md|html))\b>?
        | \[(?P<shortcut>[^\[\]]+)\]
        | (?<![A-Za-z\d-])(?P<prefix>(?:[A-Za-z]+[-_]){{0,2}}(?i:m?adr)s?[-_\ \#‑]*(?:[A-Za-z]+[-_])?
                                     | [A-Z]{{2,}}-(?=0))
          (?P<digits>(?:(?:19|20)\d\d-(?=\d{{3}}))?\d{{1,5}})(?!\d)(?P<slug>(?:-[^\W\d][\w.]*\w)*)
        | (?<![\w.§])(?<!§\ )(?P<bare>\d{{1,5}})(?!\d|\.\d|[A-Za-z%])(?P<rest>(?:-[^\W\d]\w*)*)""",
    re.VERBOSE | re.ASCII,
)
_SENTENCE_END = re.compile(r"[;；。]|(?<!\ue000)\.(?:\s|$)|\.$")
_TITLE_AFTER = re.compile(r"\s*(?:[:：.(（“\"]|[–—-]\s)?\s*([^,;，；()（）“”\"\ue000]*)")
_ENDS_AN_ITEM = re.compile(r"(?:[,，、&和と]|\b(?:and|y|e|et|und))\s*$")
_STARTS_AN_ITEM = re.compile(r"\s*(?:[,，、&和]|(?:and|y|e|et|und)\b)")
_ENDS_A_PART = re.compile(r"\b(?:of|in|from|de|du|do|da|von|aus)\s*$")
_OPENING = 120
"""Outside the status a claim opens its paragraph, so only this many characters are searched."""
_REMARK = re.compile(r"[.:：]\s|[,，]|\s[–—-]\s|[(（]")
_BRACKETS = re.compile(r"[(（「][^(（「\ue000]*[)）」]")
_SHORT_REMARK = 3
_DENIAL_WITHIN = 12
_LONGEST_RANGE = 50
_YEAR = re.compile(r"(?:19|20)\d\d")
_DEFINITION = re.compile(r" {0,3}\[([^\]]+)\]:\s*<?([^\s>]+)")


class Target(NamedTuple):
    """How a claim names the other record."""

    destination: str = ""
    number: Number | None = None
    words: str = ""
    """The link's label, or the words after the number, which may be the other record's title."""
    is_titled: bool = False
    """Whether those words are plainly meant as its title."""


class Claim(NamedTuple):
    is_passive: bool
    """Whether it is the record itself that is superseded."""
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


class Reader:
    def __init__(
        self, written: Iterable[str], words: Vocabulary, standing: str, number: Number | None
    ) -> None:
        """`standing` is what the record's status says, if anything, and `number` is its own."""
        self._number = number
        self._words = words
        self._standing = standing
        defined = filter(None, (_DEFINITION.match(line) for line in written if "]:" in line))
        self._definitions: Mapping[str, str] = {found[1].casefold(): found[2] for found in defined}

    def in_header(self, fields: Sequence[Field]) -> Iterator[Claim]:
        for field in fields:
            if field.kind in (*VERBS, "status"):
                is_status = field.kind == "status"
                claims = self._in_prose(field.value, is_status=True) if is_status else self._in_field(field)
                yield from (
                    claim._replace(is_labelled=True, is_front_matter=field.is_front_matter)
                    for claim in claims
                )
        yield from self._in_prose([line for field in fields if not field.kind for line in field.value])

    def in_body(self, found: list[Line]) -> Iterator[Claim]:
        """Yield the claims of the sentences that open with one, as in a list of links."""
        claims = self._in_prose(found)
        return (claim._replace(is_in_header=False) for claim in claims if not _may_be_a_count(claim.target))

    def _in_field(self, field: Field) -> Iterator[Claim]:
        verb = _Verb(field.kind == "superseded_by", self._is_partial(field.label))
        for line in lines.unwrapped(field.value):
            text, targets = self._marked(line.text)
            lead = text.partition(_MARK)[0]
            if self._words.pattern("nothing", "other").search(lead) or self._has_label(text):
                continue
            yield from self._claims(verb, text, targets, line.number)
            if not targets and re.search(r"\w", text):
                yield Claim(verb.is_passive, Target(words=line.text), verb.is_partial, line.number)

    def _in_prose(self, found: list[Line], *, is_status: bool = False) -> Iterator[Claim]:
        verbs, listing = self._words.pattern(*VERBS), None
        for line in lines.unwrapped(found):
            # A link may stand inside a verb, and the dot in its address would end the sentence.
            said = lines.LINK.sub(_MARK, line.text)
            has_verb = bool(verbs.search(said if is_status else said[:_OPENING]))
            if not (has_verb or listing or is_status):
                continue
            text, targets = self._marked(line.text)
            if has_verb and verbs.search(text):
                claims, listing = self._in_line(text, targets, line.number, is_status)
                yield from claims
            elif listing and targets and not self._has_label(text):
                yield from self._claims(listing, text, targets, line.number)
            else:
                listing = None
                # Beside the word “Superseded”, a name that stands alone is the successor's.
                if is_status and self._standing == "superseded" and self._says_nothing(text):
                    yield from self._claims(_Verb(True, False), text, targets, line.number)

    @staticmethod
    def _has_label(text: str) -> bool:
        """Return whether a line says something else of a record, as `Relates to X` does."""
        return bool(re.match(rf"[^{_MARK}]*(?:[:：]|\b(?:to|by|on)\s)\s*{_MARK}", text))

    def _in_line(
        self, text: str, targets: list[Target], line: int, is_status: bool
    ) -> tuple[list[Claim], _Verb | None]:
        """Return a line's claims and, if it ends in a verb, that verb, for the list below it."""
        words, claims, listing = self._words, list[Claim](), None
        found = list(words.pattern(*VERBS).finditer(text))
        for word, limit in zip(found, [*(one.start() for one in found[1:]), len(text)], strict=True):
            start = max((end.end() for end in _SENTENCE_END.finditer(text, 0, word.start())), default=0)
            subject = text[start : word.start()].rpartition(_MARK)[2]
            earlier = targets[text.count(_MARK, 0, start) : text.count(_MARK, 0, word.start())]
            # After another record's name, the verb is about that record, unless a list goes on.
            is_listed = bool(is_status or claims) and bool(_STARTS_AN_ITEM.match(subject))
            is_of_another = earlier and not is_listed and not self._is_own(earlier[-1])
            if is_of_another or f"{_MARK}は" in word[0].replace(" ", ""):
                continue
            if not (verb := self._verb(subject, word, is_status)):
                continue
            stop = _SENTENCE_END.search(text, word.end(), limit)
            # In some languages the name stands inside the verb.
            named = _MARK * word[0].count(_MARK) + text[word.end() : stop.start() if stop else limit]
            if _MARK not in named and self._says_nothing(text[word.end() :]):
                listing = verb
            claims += self._claims(verb, named, targets[text.count(_MARK, 0, word.start()) :], line)
        return claims, listing

    def _is_own(self, target: Target) -> bool:
        return bool(self._number and target.number and target.number.key == self._number.key)

    def _verb(self, subject: str, word: re.Match[str], is_status: bool) -> _Verb | None:
        """Return None where a sentence denies its verb or, outside the status, is not about the record."""
        words = self._words
        is_of_record = self._says_nothing(words.pattern("partly").sub("", subject))
        if words.pattern("doubt", "because").search(subject) or not (is_of_record or is_status):
            return None
        is_passive = bool(words.pattern("superseded_by").fullmatch(word[0]))
        gap = "".join(filter(None, word.groups()))
        is_confirmed = is_passive and self._standing in ("superseded", "deprecated")
        is_of_a_part = not is_of_record and not is_confirmed
        is_narrowed = (
            _MARK not in gap and bool(words.pattern("narrowing").search(gap)) and not self._says_nothing(gap)
        )
        # A Japanese verb comes last, so its gap takes in any sentence that happens to name a record.
        if _MARK in gap and word[0].startswith(gap) and not is_confirmed:
            before, *_, after = words.pattern("partly").sub("", _BRACKETS.sub("", gap)).split(_MARK)
            is_narrowed = not is_passive and bool(words.pattern("narrowing").match(after.lstrip()))
            is_beside_verb = is_narrowed or not re.search(r"[^\W\d]", after)
            if not is_beside_verb or not (is_status or self._says_nothing(before)):
                return None
        return _Verb(is_passive, self._is_partial(f"{subject} {word[0]}") or is_of_a_part or is_narrowed)

    def _claims(self, verb: _Verb, text: str, targets: list[Target], line: int) -> Iterator[Claim]:
        """`text` has the words after the verb, with a mark for each of the `targets`."""
        if because := self._words.pattern("because").search(text, text.find(_MARK) + 1):
            text = text[: because.start()]
        pieces = text.split(_MARK)
        if self._words.pattern("doubt").match(pieces[0].lstrip()) or self._is_denied(pieces[-1]):
            return
        for number, target in enumerate(targets[: len(pieces) - 1]):
            before, after = pieces[number], pieces[number + 1]
            is_plain = not re.search(
                r"[^\W\d_]", self._words.pattern("filler").sub("", self._undated(before))
            )
            goes_on = _STARTS_AN_ITEM.match(before) and (_ENDS_A_PART.search(before) or is_plain)
            if number and not (
                _ENDS_AN_ITEM.search(before) or not before.strip() or (goes_on and "see" not in before)
            ):
                return  # The sentence has gone on to something else.
            if not is_plain and _is_bare(target):
                return  # A bare number in the middle of a sentence counts something.
            if number < len(pieces) - 2:
                after = re.split(r"[,，、]|\band\b", after)[0]
            is_of_a_part = not verb.is_passive and not is_plain and bool(_ENDS_A_PART.search(before))
            is_partial = verb.is_partial or is_of_a_part or self._narrows(after)
            if not verb.is_passive and (aside := re.match(r"\s*[(（][^(（]*?(\w+)[)）]", after)):
                is_partial |= self._is_partial(aside[1])  # As in “Supersedes ADR-2 (its cache rule only)”.
            yield Claim(verb.is_passive, target, is_partial or self._is_partial(before), line)

    def _is_denied(self, end: str) -> bool:
        """German and Japanese put a denial at the end."""
        denial = self._words.pattern("doubt").search(end[:_DENIAL_WITHIN])
        return bool(denial) and not re.search(
            r"[\s(（,，、:：]", end[: denial.start() if denial else 0].strip()
        )

    def _is_partial(self, text: str) -> bool:
        return bool(self._words.pattern("partly").search(self._words.pattern("wholly").sub("", text)))

    def _narrows(self, after: str) -> bool:
        """Return whether the words after a name limit the claim. A title or a new remark there does not."""
        words = self._words
        said = words.pattern("wholly").sub("", self._undated(after.partition(" see ")[0]))
        own, *further = _REMARK.split(said)
        remark = next((one.strip(" )）.").removeprefix("but ") for one in further if one.strip()), "")
        # A remark counts only if it is short or opens with such a word, as “but only the cache” does.
        partly = words.pattern("partly")
        if partly.match(remark) or (len(remark.split()) <= _SHORT_REMARK and partly.search(remark)):
            return True
        is_narrowed = words.pattern("narrowing").match(own.lstrip()) and not self._says_nothing(own)
        return not re.match(r"\s*[A-Z]", own) and bool(is_narrowed or partly.search(own))

    def _undated(self, text: str) -> str:
        return dates.pattern(self._words).sub("", text)

    def _says_nothing(self, text: str) -> bool:
        words = self._words
        text = words.pattern("filler", "status", *STANDINGS).sub("", self._undated(text))
        return not re.search(r"[^\W\d_]", text)

    def _marked(self, text: str) -> tuple[str, list[Target]]:
        """Return the text with a mark for each name of a record, and those names."""
        targets: list[Target] = []
        text = text.replace(_MARK, " ").replace("`", "")
        days = [date.span() for date in dates.pattern(self._words).finditer(text)]

        def mark(found: re.Match[str]) -> str:
            is_in_date = found["bare"] and any(start <= found.start() < end for start, end in days)
            if is_in_date or not (target := self._target(found)):
                return found[0]
            targets.append(target)
            return _MARK

        marked = _NAME.sub(mark, text)
        # `ADR-2 ([link](0002-disks.md))` names one record, and the link is the surer name.
        for twice in reversed(list(re.finditer(rf"{_MARK}[\s:：(–—-]*(?={_MARK})", marked))):
            number = marked.count(_MARK, 0, twice.start())
            if not targets[number].destination and targets[number + 1].destination:
                marked = marked[: twice.start()] + marked[twice.end() :]
                del targets[number]
        for between in reversed(list(re.finditer(rf"(?<={_MARK})[^{_MARK}]+(?={_MARK})", marked))):
            number = marked.count(_MARK, 0, between.start())
            if self._words.pattern("through").fullmatch(between[0].strip()):
                inner = _within(targets[number - 1].number, targets[number].number)
                marked = f"{marked[: between.start()]}, {f'{_MARK}, ' * len(inner)}{marked[between.end() :]}"
                targets[number:number] = inner
        return marked, targets

    def _target(self, found: re.Match[str]) -> Target | None:
        label = found["label"] or found["shortcut"] or found["wiki"] or ""
        destination = found["enclosed"] or found["written"] or found["file"] or found["wiki"]
        destination = destination or self._definitions.get((found["reference"] or label).casefold(), "")
        if label or destination:
            number, title = names.in_title(label)
            number = number or (Number(label, "#") if label.isdecimal() and len(label) < 6 else None)
            return Target(destination, number, title) if destination or number else None
        digits, following = found["digits"] or found["bare"], found.string[found.end() :]
        noun = re.match(r" ([^\W\d]+)", following)
        is_count = bool(noun) and self._is_counted(noun[1] if noun else "")
        if not digits or (found["bare"] and (_YEAR.fullmatch(digits) or (is_count and digits[0] != "0"))):
            return None
        number = Number(digits, re.sub("(?i)(?<=adr)s", "", found["prefix"] or ""))
        if slug := found["slug"] or found["rest"]:
            return Target("", number, slug, is_titled=True)
        after = _TITLE_AFTER.match(following)
        is_titled = bool(re.match(r"\s*(?:[:：]|[–—-]\s)\s*[A-Z]\w* \w", following))
        return Target("", number, after[1] if after else "", is_titled)

    def _is_counted(self, word: str) -> bool:
        """Return whether a number before this word is a count or a day, as in `3 servers` and `2 March`."""
        is_joining = self._words.pattern("filler", "narrowing", "partly").fullmatch(word)
        return word.lower() in self._words.months or (word[0].islower() and not is_joining)


def _within(first: Number | None, last: Number | None) -> list[Target]:
    """Return the records between the two ends of a range."""
    if not first or not last or len(first.key) > 1 or last.key[0] - first.key[0] > _LONGEST_RANGE:
        return []
    numbers = range(first.key[0] + 1, last.key[0])
    return [Target(number=first._replace(digits=str(one).zfill(len(first.digits)))) for one in numbers]


def _is_bare(target: Target) -> bool:
    return not target.destination and target.number is not None and not target.number.prefix


def _may_be_a_count(target: Target) -> bool:
    return _is_bare(target) and not (target.number and target.number.digits.startswith("0"))
