"""What follows from all the records together: which replaced which, where each stands, and its day."""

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
_LEAST_SHARED = 0.5
"""Of the words of a dead link, for the record that has its number to be the one that it meant."""


class Succession(NamedTuple):
    old: str
    new: str
    is_partial: bool
    line: int
    """In the record that says so."""


class Doubt(NamedTuple):
    """A claim that names no one record."""

    line: int
    cause: str
    """It follows the record's name."""
    is_ambiguous: bool


class Collection:
    def __init__(
        self, records: Mapping[str, Record], unread: Iterable[str], notes: Mapping[str, Lifecycle]
    ) -> None:
        """A claim may also name one of the files that are `unread`, or one of the `notes`."""
        self.records, self._notes = records, notes
        self._names = _Names(records, unread, notes)
        self.claims: dict[str, list[Succession]] = {}
        """By the record that makes them."""
        self.doubts: dict[str, list[Doubt]] = defaultdict(list)
        for path, record in records.items():
            self.claims[path] = self._resolved(path, record)
        self.successions = self._settled()
        """For each old and new record, whether only a part was replaced."""
        self._replaced = {
            old
            for (old, new), is_partial in self.successions.items()
            if not is_partial and self._is_decided(new)
        }
        self._is_day_first = dates.puts_day_first(
            date for record in records.values() for _, date in record.dates if date
        )

    def _resolved(self, path: str, record: Record) -> list[Succession]:
        found: dict[tuple[str, str], Succession] = {}
        # The text comes first. It can say that only a part is meant, and its links outlive a renumbering.
        in_text = [claim for claim in record.claims if not claim.is_front_matter]
        in_front = [claim for claim in record.claims if claim.is_front_matter]
        for claims in (in_text, in_front):
            known = [one.old == path for one in found.values()]
            for claim in claims:
                alike = sum(other.is_passive is claim.is_passive for other in claims)
                if known.count(claim.is_passive) < alike and (other := self._other(path, claim)):
                    pair = (path, other) if claim.is_passive else (other, path)
                    found.setdefault(pair, Succession(*pair, claim.is_partial, claim.line))
        return list(found.values())

    def _other(self, path: str, claim: Claim) -> str | None:
        meant = [other for other in self._names.meant(path, claim.target) if other != path]
        if len(meant) > 1:
            meant = [other for other in meant if self._names_back(other, path, claim)] or meant
        if len(meant) == 1:
            return meant[0]
        target, verb = claim.target, "is superseded by" if claim.is_passive else "supersedes"
        named = f"says that it {verb} {target.destination or target.number or target.words}"
        is_elsewhere = "://" in target.destination or not (
            claim.is_passive or target.destination or target.number
        )
        if meant:
            cause = f"{named}, which may be any of {len(meant)} records; link to one"
            self.doubts[path].append(Doubt(claim.line, cause, is_ambiguous=True))
        elif claim.is_in_header and not is_elsewhere:
            self.doubts[path].append(
                Doubt(claim.line, f"{named}, which is no record here", is_ambiguous=False)
            )
        return None

    def _names_back(self, other: str, path: str, claim: Claim) -> bool:
        answers = self.records[other].claims if other in self.records else []
        return any(
            one.is_passive is not claim.is_passive and self._names.meant(other, one.target) == [path]
            for one in answers
        )

    def _settled(self) -> dict[tuple[str, str], bool]:
        """Where two records differ on the extent, a part is meant, unless the old one's status says all."""
        found: dict[tuple[str, str], bool] = {}
        for old, new, is_partial, _ in (claim for claims in self.claims.values() for claim in claims):
            found[old, new] = found.get((old, new), False) or is_partial
        for path, claims in self.claims.items():
            is_replaced = self.records[path].standing in ("superseded", "deprecated")
            for old, new, is_partial, _ in claims:
                if old == path and is_replaced:
                    found[old, new] = is_partial
        return found

    def _is_decided(self, path: str) -> bool:
        record = self.records.get(path)
        return (_LIFECYCLES[record.standing] if record else self._notes.get(path)) in _DECIDED

    def lifecycle(self, path: str) -> Lifecycle:
        """A record that says it is superseded is never in force, even if no decided successor is here."""
        standing = self.records[path].standing
        if standing == "superseded" and path not in self._replaced:
            return Lifecycle.ARCHIVED
        return _LIFECYCLES[standing]

    def day(self, path: str) -> datetime.date | None:
        days = (date.day(self._is_day_first) for _, date in self.records[path].dates if date)
        return next(filter(None, days), None)


class _Index(Generic[K]):
    """Each folder may count from 1, so the records in the folder of the one that asks come first."""

    def __init__(self) -> None:
        self._paths: dict[tuple[str | None, K], list[str]] = defaultdict(list)

    def add(self, path: str, keys: Iterable[K]) -> None:
        for key in dict.fromkeys(keys):
            self._paths[None, key].append(path)
            self._paths[_folder(path), key].append(path)

    def find(self, source: str, key: K) -> list[str]:
        return self._paths.get((_folder(source), key)) or self._paths.get((None, key), [])


def _folder(path: str) -> str:
    return paths.parent(paths.parent(path) if names.is_index(path) else path)


class _Names:
    """Finds records by the names that other records give them."""

    def __init__(self, records: Mapping[str, Record], unread: Iterable[str], notes: Iterable[str]) -> None:
        self._paths = {*records, *unread, *notes}
        self._numbers = _Index[tuple[str | None, tuple[int, ...]]]()
        """By series, where None stands for any, and digits."""
        self._stems, self._topics = _Index[str](), _Index[tuple[str, ...]]()
        self._words: dict[str, set[str]] = {}
        for path in (*records, *unread):
            record, stem = records.get(path), names.stem(path)
            numbers = filter(
                None, (record.number, record.number_in_title) if record else (names.in_name(stem),)
            )
            self._numbers.add(path, ((series, one.key) for one in numbers for series in (one.series, None)))
            self._stems.add(path, [stem.casefold()])
            topics = [
                tuple(choice.tokens(text)) for text in (names.topic(stem), record.title if record else "")
            ]
            self._topics.add(path, filter(None, topics))
            self._words[path] = {word for topic in topics for word in topic}

    def meant(self, source: str, target: Target) -> list[str]:
        """Return the files that a claim may mean. A link counts first, then a title, then a number."""
        written = unquote(target.destination.partition("#")[0].partition("?")[0]).rstrip("/")
        if linked := self._linked(source, written):
            return [linked]
        stem = names.stem(written)
        named = self._stems.find(source, stem.casefold())
        if "://" in written:  # Another repository numbers its records too.
            return named if names.topic(stem) else []
        if named:
            return named
        said = [tuple(choice.tokens(text)) for text in (names.topic(stem), target.words)]
        said = [words for words in said if any(word.isalpha() and word != "adr" for word in words)]
        numbered = self._numbered(source, target.number or names.in_name(stem))
        fitting = [path for path in numbered if any(self._fits(path, words) for words in said)]
        titled = [path for words in said for path in self._topics.find(source, words)]
        if titled:
            return [path for path in numbered if path in titled] or list(dict.fromkeys(titled))
        # A dead link or a title says what is meant. A number whose record is on something else is stale.
        if fitting or (written and said):
            return fitting
        if target.is_titled:
            return [path for path in numbered if any(self._words[path].intersection(words) for words in said)]
        return numbered

    def _linked(self, source: str, written: str) -> str | None:
        if not written or "://" in written:
            return None
        path = paths.resolve("" if written.startswith("/") else paths.parent(source), written.lstrip("/"))
        bare = path.removesuffix(".html")
        spellings = (path, f"{bare}.md", f"{bare}/index.md", f"{bare}/README.md")
        return next((one for one in spellings if one in self._paths), None)

    def _numbered(self, source: str, number: Number | None) -> list[str]:
        if not number:
            return []
        if found := self._numbers.find(source, (number.series, number.key)):
            return found
        if not number.series:
            return self._numbers.find(source, (None, number.key))
        # Files may leave out the series by which their records are cited, but `RFC-0002` is no record.
        return self._numbers.find(source, ("", number.key)) if "adr" in number.prefix.lower() else []

    def _fits(self, path: str, words: tuple[str, ...]) -> bool:
        return len(self._words[path].intersection(words)) > _LEAST_SHARED * len(set(words))
