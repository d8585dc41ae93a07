"""This module weighs terms by rarity, and lists everyday words, which a small project makes seem rare."""

import math
from functools import cache

from agent_notes.retrieval import terms

SMALL_PROJECT = 10
"""This is added to the number of texts, so that the weights mean something where there are only a few."""
_MAX_WEIGHT = 0.3
"""The most that an everyday word weighs, which is about what it does in a project of some size."""

_WORDS = """
add allow app apply array async await base body bool branch buffer build byte call case catch change check
class client close code commit config const content context copy count create current data debug def default
dir disable enable end entry env error event export fail false field file filter first format full function
get github group id ignore import include index info input int item job json key last len length lib line
list load local log logger long main map match max message min mode model module name new next none null
number object open option order output package param parse path print process pull push read record remove
request require resolve result return root run select self service set single size source start state status
step store string system target test text time token true try type update url user value version write
"""


@cache
def term_keys() -> frozenset[int]:
    return frozenset(terms.count_code_terms(_WORDS))


def weigh_term(term: int, holders: int, texts: int) -> float:
    """Return the rarity of a term that `holders` of so many `texts` have: 1 for none, about 0 for all."""
    size = texts + SMALL_PROJECT
    weight = math.log(size / (holders + 1)) / math.log(size)
    return min(weight, _MAX_WEIGHT) if term in term_keys() else weight
