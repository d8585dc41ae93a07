"""This module records what each note says about the code, for questions that start from the code."""

import re
from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct

from agent_notes.base.patterns import lazy_regex
from agent_notes.base.steps import Steps
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, targets
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions, places
from agent_notes.formats.notes.note import Note
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import index, terms
from agent_notes.retrieval.store import Store, editions
from agent_notes.retrieval.terms import Bag

_TITLE_WEIGHT = 4
# Chinese sets a path against its words with no space between.
_PATH = lazy_regex(r"(?<![\w./@-])(?:\.?/)?([\w.@-]*+(?:/[\w.@\[\]-]*+)*+)", re.ASCII)
_NAME = lazy_regex(r"\w+(?:-\w+)+|\w+")


class Profile(Struct, frozen=True, array_like=True, gc=False):
    words: Bag
    linked: frozenset[str]
    named: frozenset[str]
    """The words of the note that have the form of a path, or of the end of one."""
    quoted: frozenset[str]
    """The names in the note's code spans."""


class ProfiledNote(NamedTuple):
    path: str
    place: Place
    profile: Profile


def _build_profile(note: Note) -> Profile:
    document = note.document
    text = terms.prose("\n".join([note.reason, *index.lines_without_skeleton(note)]))
    words = terms.count_code_terms("\n".join([text, *[note.title] * _TITLE_WEIGHT]))
    quotes = list(mentions.quotes(document))
    with_dot_or_slash = " ".join(word for word in text.split() if "/" in word or "." in word)
    written = {word.rstrip(".") for word in set(_PATH.findall(with_dot_or_slash))}
    linked = frozenset(targets.target(note.path, link) for link in document.facts.links if link.path)
    quoted_paths = (quote.path or quote.text for quote in quotes if quote.path or "/" in quote.text)
    named = frozenset(word for word in written if "/" in word or "." in word).union(quoted_paths)
    quoted = frozenset(name for quote in quotes for name in _NAME.findall(quote.text))
    return Profile(Bag.from_counts(words), linked, named, quoted)


_STORE = Store("profiles", Profile, _build_profile)


def english_edition(snapshot: Snapshot, main: str) -> str:
    """Return the path of the note's English edition, or else `main`. Code is written in English words."""
    english = companions.translation_path(main, "en")
    return english if english in editions(snapshot) else main


def load_profiles(
    snapshot: Snapshot, lifecycles: Collection[Lifecycle], *, fork: bool
) -> Steps[list[ProfiledNote]]:
    """Return the path, place and profile of each readable note in these lifecycles."""
    known = ((main, place) for main, place in places.notes(snapshot).items() if place.lifecycle in lifecycles)
    wanted = {english_edition(snapshot, main): place for main, place in known}
    found = yield from _STORE.entries(snapshot, wanted, fork=fork)
    return [ProfiledNote(path, wanted[path], profile) for path, profile in found.items()]
