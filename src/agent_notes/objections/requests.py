"""This module finds the rejected ideas that a request to an agent asks for by name.

Most requests speak of what the notes cover and ask for nothing that lost, so the topic alone says little.
The weights were fitted as docs/performance.md describes; change them only with that measurement at hand.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.base.steps import Steps
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import guard
from agent_notes.objections import everyday, ideas
from agent_notes.objections.ideas import Idea
from agent_notes.retrieval import excerpts, profiles, terms
from agent_notes.retrieval.store import editions

_MAX_REQUEST_LENGTH = 8000
"""Only the two ends of a longer request, such as a pasted log, are read."""
_MIN_SCORE = 9.0
_MAX_SCORE_GAP = 2.5
_MAX_MATCHES = 2

_PASTED = lazy_regex(r"^(```|~~~).*?(?:^\1|\Z)|^(?:\t| {4})(?![-*]|\d+\.)[^\n]*", re.DOTALL | re.MULTILINE)
_FORBIDS = lazy_regex(
    r"""(?<!why\ )\b(?:do\ not|don['’]?t(?!\ (?:we|you|have|know))|never|without|avoid|must\ not|instead\ of
        |rather\ than)\b[^,;:]* | (?:不要|别|禁止|不许)[^，；：。,]*""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_TO_KNOW = lazy_regex(
    r"""\W*(?:how\ (?:does|do(?!\ we)|is|are|many|long)|what(?!\ (?:if|about))|where|which|who|does|is|are
          |why\ (?:is|are|does|do|did)|explain|describe|summari[sz]e|show|list|review|check|look|find)\b
        | .*(?:为什么(?!不)|是什么|怎么(?!样)|在哪|解释|看看|看一下|哪些)""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_FOR_CHANGE = lazy_regex(
    r"""\b(?: let['’]?s|(?:can|could|should|shall)\ we|(?:how|what)\ about|why\ (?:not|don['’]?t)
            | i(?:['’]d\ like|\ want)|just|instead
            | use|switch|swap|replace|migrate|move|adopt|drop|remove|introduce|(?:go|bring)\ back)\b
        | 改成|改用|要不|(?<![使应调引作])用(?![户例于])|改为|换成|换掉|迁|引入
        | 直接|能不能|可不可以|去掉|删掉|吧""",
    re.IGNORECASE | re.VERBOSE,
)
_MAINTENANCE = lazy_regex(
    r"\b(?:fix(?:es)?|bugs?|investigate|debug|typos?|tests?|docs?|readme|comments?)\b|修复|修一下|排查|定位|测试|文档",
    re.IGNORECASE,
)


class Match(NamedTuple):
    score: float
    path: str
    """The edition of the note that matched."""
    line: int


class Sentence(NamedTuple):
    terms: frozenset[int]
    wanted: frozenset[int]
    """The sentence's terms, less those that it only forbids."""
    pairs: frozenset[int]
    asks_for_change: bool
    asks_to_know: bool
    is_maintenance: bool

    def shared_with(self, idea: Idea) -> frozenset[int]:
        """Return the terms of the idea's lead that the sentence uses, in any spelling of a name.

        Words that the sentence forbids count only if the idea is to take something away.
        """
        used = self.terms if idea.takes_away else self.wanted
        spelled = (terms.unpack_keys(name) for term, name in idea.spellings.items() if term in used)
        return used.intersection(terms.unpack_keys(idea.lead)).union(*spelled)


class Evidence(NamedTuple):
    """`Evidence` measures what one sentence of a request shares with one idea. Rare words count for more."""

    covered: float
    """The share of the idea's words that the sentence has."""
    shared: float
    named: float
    """The sentence has a name from the idea, and the rest of the note does not."""
    lacks_name: float
    """The idea turns on a name, and the sentence has none of its names."""
    asks_for_name: float
    """The sentence asks for a change, with a word of the idea that notes use only in their alternatives."""
    in_order: float
    """The sentence has words of the idea side by side."""
    near_title: float
    near_reason: float
    explained: float
    """The share of the sentence's words that the note has."""
    asks_for_change: float
    asks_to_know: float
    is_maintenance: float
    notes: float


_WEIGHTS = Evidence(
    covered=7.4,
    shared=3.1,
    named=0.8,
    lacks_name=-1.1,
    asks_for_name=1.8,
    in_order=1.8,
    near_title=3.6,
    near_reason=1.3,
    explained=0.8,
    asks_for_change=3.0,
    asks_to_know=-5.9,
    is_maintenance=-1.0,
    notes=-0.6,
)


def find_named_rejections(snapshot: Snapshot, request: str, *, fork: bool = False) -> Steps[list[Match]]:
    """Return the rejected ideas that the request most likely asks for, best first, at most one for a note."""
    best: dict[str, Match] = {}
    for path, idea, evidence in (yield from gather_evidence(snapshot, request, fork=fork)):
        score = sum(weight * value for weight, value in zip(_WEIGHTS, evidence, strict=True))
        if score >= _MIN_SCORE and (path not in best or score > best[path].score):
            best[path] = Match(score, path, idea.line)
    ranked = sorted(best.values(), reverse=True)[:_MAX_MATCHES]
    return [match for match in ranked if match.score >= ranked[0].score - _MAX_SCORE_GAP]


def gather_evidence(
    snapshot: Snapshot, request: str, *, fork: bool
) -> Steps[list[tuple[str, Idea, Evidence]]]:
    """Return the note's path, the idea and the evidence for each idea that shares words with the request."""
    if len(request) > _MAX_REQUEST_LENGTH:
        request = f"{request[: _MAX_REQUEST_LENGTH // 2]}\n{request[-_MAX_REQUEST_LENGTH // 2 :]}"
    sentences = list(_parse_sentences(_PASTED.sub("", request)))
    request_terms = frozenset[int]().union(*(sentence.terms for sentence in sentences))
    if not request_terms:
        return []
    notes = yield from ideas.STORE.entries(snapshot, _choose_editions(snapshot, request), fork=fork)
    rare_terms = request_terms - everyday.term_keys()
    near = [
        (path, idea)
        for path, note in notes.items()
        for idea in note.ideas
        if not (rare_terms.isdisjoint(terms.unpack_keys(idea.lead)) and rare_terms.isdisjoint(idea.spellings))
    ]
    wanted = request_terms.union(*(terms.unpack_keys(idea.lead) for _, idea in near))
    note_terms = ((path, terms.unpack_keys(note.others + note.title)) for path, note in notes.items())
    used = {path: wanted.intersection(keys) for path, keys in note_terms}
    weigh = _build_weigher(used.values(), wanted)
    matches = []
    for path, idea in near:
        sentence = max(sentences, key=lambda other: weigh(other.shared_with(idea)))
        shared, lead = sentence.shared_with(idea), frozenset(terms.unpack_keys(idea.lead))
        if shared <= everyday.term_keys():
            continue
        title = request_terms.intersection(terms.unpack_keys(notes[path].title))
        reason = request_terms.intersection(terms.unpack_keys(idea.reason))
        names, foreign = frozenset(terms.unpack_keys(idea.names)), lead - used[path]
        # A rejected note is about its idea from end to end.
        key_names = names if notes[path].is_rejected else names & foreign
        evidence = Evidence(
            covered=weigh(shared) / (weigh(lead) + 0.1),
            shared=math.sqrt(weigh(shared)),
            named=max((weigh([name]) for name in key_names & shared), default=0),
            lacks_name=0 if key_names & shared else max((weigh([name]) for name in key_names), default=0),
            asks_for_name=sentence.asks_for_change and any(weigh([term]) == 1 for term in shared),
            in_order=math.sqrt(len(sentence.pairs.intersection(terms.unpack_keys(idea.pairs)))),
            near_title=math.sqrt(weigh(title - shared)),
            near_reason=math.sqrt(weigh(reason - title)),
            explained=weigh(sentence.terms & (used[path] | reason | lead)) / (weigh(sentence.terms) + 0.1),
            asks_for_change=sentence.asks_for_change,
            asks_to_know=sentence.asks_to_know,
            is_maintenance=sentence.is_maintenance,
            notes=math.log(len(notes) + everyday.SMALL_PROJECT),
        )
        matches.append((path, idea, evidence))
    return matches


def _parse_sentences(request: str) -> Iterator[Sentence]:
    for line in request.splitlines():
        for text in map(str.strip, excerpts.split_sentences(line)):
            if sentence_terms := ideas.extract_term_keys(text):
                yield Sentence(
                    sentence_terms,
                    ideas.extract_term_keys(_FORBIDS.sub(" ", text)),
                    ideas.extract_pair_keys(text),
                    asks_for_change=bool(_ASKS_FOR_CHANGE.search(text)),
                    asks_to_know=bool(_ASKS_TO_KNOW.match(text)),
                    is_maintenance=bool(_MAINTENANCE.search(text)),
                )


def _choose_editions(snapshot: Snapshot, request: str) -> list[str]:
    """Return the path of each note in force, in the request's language where the note has that."""
    in_force = guard.notes_in_force(snapshot)
    if not terms.is_chinese(request):
        return [profiles.english_edition(snapshot, main) for main in in_force]
    chinese = {
        place.path: path
        for path, place in editions(snapshot).items()
        if companions.is_tagged_chinese(snapshot, path)
    }
    return [chinese.get(main, main) for main in in_force]


def _build_weigher(
    used: Collection[frozenset[int]], wanted: frozenset[int]
) -> Callable[[Iterable[int]], float]:
    """Return a function that sums the weights of terms from `wanted`, by their rarity among the notes.

    `used` has the terms that each note uses outside its alternatives.
    """
    holders = Counter(chain.from_iterable(used))
    weights = {term: everyday.weigh_term(term, holders[term], len(used)) for term in wanted}
    return lambda found: sum(map(weights.__getitem__, found))
