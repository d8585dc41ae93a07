"""A `Collection` reads all the records together: which replaced which, and each one's lifecycle and day."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import unquote

from agent_notes.base import paths
from agent_notes.config.dialect import Lifecycle
from agent_notes.records import choice, dates, names
from agent_notes.records.claims import Claim, Target
from agent_notes.records.names import Number
from agent_notes.records.record import Record

K = TypeVar("K")

_LIFECYCLES = {
    "accepted": Lifecycle.IMPLEMENTED,
    "superseded": Lifecycle.IMPLEMENTED,
    "proposed": Lifecycle.PROPOSED,
    "rejected": Lifecycle.REJECTED,
    "deprecated": Lifecycle.ARCHIVED,
    "unknown": Lifecycle.UNKNOWN,
}
_DECIDED = (Lifecycle.IMPLEMENTED, Lifecycle.ARCHIVED)
_MIN_SHARED_WORDS = 0.5
"""A dead link means the record with its number only if that record has more than this share of its words."""


class Succession(NamedTuple):
    old: str
    new: str
    is_partial: bool
    line: int
    """The line of the claim, in the record that makes it."""


class Doubt(NamedTuple):
    """A `Doubt` is a claim whose target is no record, or may be any of several."""

    line: int
    cause: str
    """The explanation, worded to follow the record's name in a message."""
    is_ambiguous: bool


class Collection:
    def __init__(
        self, records: Mapping[str, Record], unread: Iterable[str], notes: Mapping[str, Lifecycle]
    ) -> None:
        """Resolve the records' claims, which may also name one of the `unread` files or of the `notes`."""
        self.records, self._notes = records, notes
        self._names = _NameResolver(records, unread, notes)
        self.doubts: dict[str, list[Doubt]] = defaultdict(list)
        self.claims = {path: self._resolve_claims(path, record) for path, record in records.items()}
        """The successions that each record claims, by its path."""
        self.successions = self._merge_claims()
        """Each pair of an old and a new record, with whether only a part was replaced."""
        whole = (pair for pair, is_partial in self.successions.items() if not is_partial)
        self._replaced = {old for old, new in whole if self._is_decided(new)}
        all_dates = (date for record in records.values() for _, date in record.dates if date)
        self._is_day_first = dates.puts_day_first(all_dates)

    def _resolve_claims(self, path: str, record: Record) -> list[Succession]:
        """Return the successions that a record claims. Front matter counts where the text says less."""
        by_pair: dict[tuple[str, str], Succession] = {}
        # The text comes first. It can say that only a part is meant, and its links outlive a renumbering.
        in_text = [claim for claim in record.claims if not claim.is_front_matter]
        in_front = [claim for claim in record.claims if claim.is_front_matter]
        for claims in (in_text, in_front):
            directions = [succession.old == path for succession in by_pair.values()]
            for claim in claims:
                same_direction = sum(other.is_passive is claim.is_passive for other in claims)
                is_needed = directions.count(claim.is_passive) < same_direction
                if is_needed and (other := self._resolve_target(path, claim)):
                    pair = (path, other) if claim.is_passive else (other, path)
                    by_pair.setdefault(pair, Succession(*pair, claim.is_partial, claim.line))
        return list(by_pair.values())

    def _resolve_target(self, path: str, claim: Claim) -> str | None:
        """Return the path that a claim in `path` names, or else None, with a `Doubt` noted if one is due."""
        candidates = [other for other in self._names.find_candidates(path, claim.target) if other != path]
        if len(candidates) > 1:
            confirmed = [other for other in candidates if self._claims_the_reverse(other, path, claim)]
            candidates = confirmed or candidates
        if len(candidates) == 1:
            return candidates[0]
        target, verb = claim.target, "is superseded by" if claim.is_passive else "supersedes"
        named = f"says that it {verb} {target.destination or target.number or target.words}"
        needs_a_record = claim.is_passive or target.destination or target.number
        if candidates:
            cause = f"{named}, which may be any of {len(candidates)} records; link to one"
            self.doubts[path].append(Doubt(claim.line, cause, is_ambiguous=True))
        elif claim.is_in_header and needs_a_record and "://" not in target.destination:
            cause = f"{named}, which is no record here"
            self.doubts[path].append(Doubt(claim.line, cause, is_ambiguous=False))
        return None

    def _claims_the_reverse(self, other: str, path: str, claim: Claim) -> bool:
        """Return whether the record `other` makes the opposite claim about the record at `path`."""
        answers = self.records[other].claims if other in self.records else []
        return any(
            answer.is_passive is not claim.is_passive
            and self._names.find_candidates(other, answer.target) == [path]
            for answer in answers
        )

    def _merge_claims(self) -> dict[tuple[str, str], bool]:
        """Return each pair of an old and a new record, with whether only a part was replaced.

        Where the two records differ on that, a part is meant, unless the old one's status says otherwise.
        """
        partial_by_pair: dict[tuple[str, str], bool] = {}
        for old, new, is_partial, _ in (claim for claims in self.claims.values() for claim in claims):
            partial_by_pair[old, new] = partial_by_pair.get((old, new), False) or is_partial
        for path, claims in self.claims.items():
            is_replaced = self.records[path].status_kind in ("superseded", "deprecated")
            for old, new, is_partial, _ in claims:
                if old == path and is_replaced:
                    partial_by_pair[old, new] = is_partial
        return partial_by_pair

    def _is_decided(self, path: str) -> bool:
        record = self.records.get(path)
        return (_LIFECYCLES[record.status_kind] if record else self._notes.get(path)) in _DECIDED

    def lifecycle(self, path: str) -> Lifecycle:
        """Return a record's lifecycle. A superseded one with no decided successor here is archived."""
        status_kind = self.records[path].status_kind
        if status_kind == "superseded" and path not in self._replaced:
            return Lifecycle.ARCHIVED
        return _LIFECYCLES[status_kind]

    def day(self, path: str) -> datetime.date | None:
        """Return a record's date, read in the order of day and month that the records use, or None."""
        days = (date.day(self._is_day_first) for _, date in self.records[path].dates if date)
        return next(filter(None, days), None)


class _FolderIndex(Generic[K]):
    """This index finds paths by key. Each folder may count from 1, so the asker's folder comes first."""

    def __init__(self) -> None:
        self._paths: dict[tuple[str | None, K], list[str]] = defaultdict(list)

    def add(self, path: str, keys: Iterable[K]) -> None:
        for key in dict.fromkeys(keys):
            self._paths[None, key].append(path)
            self._paths[_records_folder(path), key].append(path)

    def find(self, source: str, key: K) -> list[str]:
        """Return the paths with this key in the folder of `source` or, if there are none, in any folder."""
        return self._paths.get((_records_folder(source), key)) or self._paths.get((None, key), [])


def _records_folder(path: str) -> str:
    """Return the folder that holds a record, which is one level up if the record is a README or an index."""
    return paths.parent(paths.parent(path) if names.is_index(path) else path)


class _NameResolver:
    """A `_NameResolver` finds records by the names that other records give them."""

    def __init__(self, records: Mapping[str, Record], unread: Iterable[str], notes: Iterable[str]) -> None:
        self._paths = {*records, *unread, *notes}
        self._numbers = _FolderIndex[tuple[str | None, tuple[int, ...]]]()
        """The paths by series and digits, where the series None stands for any."""
        self._stems, self._topics = _FolderIndex[str](), _FolderIndex[tuple[str, ...]]()
        self._words: dict[str, set[str]] = {}
        for path in (*records, *unread):
            record, stem = records.get(path), names.stem(path)
            numbers = [record.number, record.number_in_title] if record else [names.number_in_name(stem)]
            keys = ((series, number.key) for number in numbers if number for series in (number.series, None))
            self._numbers.add(path, keys)
            self._stems.add(path, [stem.casefold()])
            title = record.title if record else ""
            topics = [tuple(choice.tokens(text)) for text in (names.topic(stem), title)]
            self._topics.add(path, filter(None, topics))
            self._words[path] = {word for topic in topics for word in topic}

    def find_candidates(self, source: str, target: Target) -> list[str]:
        """Return the files that a claim may mean. A link counts first, then a title, then a number."""
        written = unquote(target.destination.partition("#")[0].partition("?")[0]).rstrip("/")
        if linked := self._follow_link(source, written):
            return [linked]
        stem = names.stem(written)
        named = self._stems.find(source, stem.casefold())
        if "://" in written:  # Another repository numbers its records too.
            return named if names.topic(stem) else []
        if named:
            return named
        phrases = [tuple(choice.tokens(text)) for text in (names.topic(stem), target.words)]
        phrases = [words for words in phrases if any(word.isalpha() and word != "adr" for word in words)]
        numbered = self._find_by_number(source, target.number or names.number_in_name(stem))
        fitting = [path for path in numbered if any(self._has_most_words(path, words) for words in phrases)]
        titled = [path for words in phrases for path in self._topics.find(source, words)]
        if titled:
            return [path for path in numbered if path in titled] or list(dict.fromkeys(titled))
        # A dead link or a title says what is meant. A number whose record is on something else is stale.
        if fitting or (written and phrases):
            return fitting
        if target.is_titled:
            all_words = {word for phrase in phrases for word in phrase}
            return [path for path in numbered if self._words[path] & all_words]
        return numbered

    def _follow_link(self, source: str, written: str) -> str | None:
        """Return the known file to which a link written in `source` leads, or None."""
        if not written or "://" in written:
            return None
        path = paths.resolve("" if written.startswith("/") else paths.parent(source), written.lstrip("/"))
        bare = path.removesuffix(".html")
        spellings = (path, f"{bare}.md", f"{bare}/index.md", f"{bare}/README.md")
        return next((spelling for spelling in spellings if spelling in self._paths), None)

    def _find_by_number(self, source: str, number: Number | None) -> list[str]:
        """Return the records with this number, in the same series if possible, nearest to `source`."""
        if not number:
            return []
        if found := self._numbers.find(source, (number.series, number.key)):
            return found
        if not number.series:
            return self._numbers.find(source, (None, number.key))
        # Files may leave out the series by which their records are cited, but `RFC-0002` is no record.
        return self._numbers.find(source, ("", number.key)) if "adr" in number.prefix.lower() else []

    def _has_most_words(self, path: str, words: tuple[str, ...]) -> bool:
        return len(self._words[path].intersection(words)) > _MIN_SHARED_WORDS * len(set(words))
