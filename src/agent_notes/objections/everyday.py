"""This module lists the words that all code uses. In a small project, a count would take each for rare."""

from functools import cache

from agent_notes.retrieval import terms

MAX_WEIGHT = 0.3
"""The most that such a word weighs, which is about what it does in a project of some size."""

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
