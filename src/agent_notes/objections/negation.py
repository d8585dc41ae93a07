"""This module splits a sentence into what it keeps and what it refuses, in English and Chinese."""

import re
from itertools import pairwise

from agent_notes.base.patterns import lazy_regex
from agent_notes.formats.notes import mentions

# A list after a negation, as in "no `a`, `b` or `c`", is one clause.
_CLAUSE_END = lazy_regex(r"[;:()—–；：，（）。|]|,(?! (?:_|or |nor ))| (?=(?:but|so|because|while|whereas) )")
_DENIES_REST = lazy_regex(
    r"""\b(?: no|not|never|nor|neither|nothing|without|cannot|instead\ of|rather\ than
            | forbids?|bans?|avoids? )\b(?!-) | n['’]t\b
        | 禁止|禁用|严禁|无需|没有|而非|弃用|移除|删除|去掉|去除|不(?![同仅变过断但])""",
    re.IGNORECASE | re.VERBOSE,
)
_DENIES_ALL = lazy_regex(
    r"""\b(?:is|are|was|were|been|stays?|remains?)\ (?:\w+ly\ )?
          (?:removed|deleted|dropped|gone|off|disabled|banned|forbidden|retired|no\ longer
             |(?:not|never)\ (?:used|allowed|added|enabled|imported|supported|called|set))\b
        | 已(?:删除|移除|废弃)|被(?:删除|移除)|不纳入|不再使用""",
    re.IGNORECASE | re.VERBOSE,
)
_TAKES_AWAY = lazy_regex(
    r"""\b(?: (?:remov|delet|disabl|replac|prun|ignor)(?:e|ing)|drop(?:ping)?|omit(?:ting)?|skip(?:ping)?|stop
            | no|not|without|instead\ of|rather\ than|keep(?=\ the\ (?:existing|current)))\b(?!-)
        | 移除|删除|删掉|去掉|去除|跳过|关闭|而非|而不是|不""",
    re.IGNORECASE | re.VERBOSE,
)
_FILLER = lazy_regex(
    r"(?<![\w`./-])(?:add|adopt|introduce|keep|leave|switch|use|using)(?![\w`.(/-])", re.IGNORECASE
)
"""These verbs often open an idea, and are no part of it."""
_IN_ITS_PLACE = lazy_regex(r" (?:with|by|in favou?r of|and use|and keep) |改为|改用|换成")


def _split_clauses(sentence: str) -> list[tuple[str, str]]:
    """Return each clause as it is written, and with its code spans blanked out."""
    blank = mentions.blank_out_code(sentence)
    ends = (found.end() for found in _CLAUSE_END.finditer(blank))
    return [(sentence[start:end], blank[start:end]) for start, end in pairwise([0, *ends, len(blank)])]


def split_sentence(sentence: str) -> tuple[str, str]:
    """Return what a sentence of a decision affirms, and what a negation in it governs."""
    kept, refused = [], []
    for clause, blank in _split_clauses(sentence):
        if _DENIES_ALL.search(blank):
            split = 0
        else:
            denial = _DENIES_REST.search(blank)
            split = denial.start() if denial else len(clause)
        kept.append(clause[:split])
        refused.append(clause[split:])
    return "\n".join(kept), "\n".join(refused)


def split_rejected_idea(idea: str) -> tuple[str, str]:
    """Return what a rejected idea would take away, and so is kept, and what it would bring in."""
    kept, refused = [], []
    for clause, blank in _split_clauses(idea):
        removal = _TAKES_AWAY.search(blank)
        start = removal.start() if removal else len(clause)
        successor = _IN_ITS_PLACE.search(blank, start)
        end = successor.start() if successor else len(clause)
        kept.append(clause[start:end])
        refused += [clause[:start], clause[end:]]
    return "\n".join(kept), _FILLER.sub(" ", "\n".join(refused))
