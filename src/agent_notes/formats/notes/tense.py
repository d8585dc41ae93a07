"""This module tells whether a sentence speaks of a name as a thing of the past.

A word such as "dropped" or "previous" may just as well say what the code does now. So the phrases in which
such a word bears on something else are taken out first, and any that is left makes the sentence history.
In the patterns, `§` stands for the name in question and `¤` for any other code span.
"""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator

from agent_notes.base.patterns import lazy_regex
from agent_notes.files.document import Document
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.mentions import Quote

_FLAGS = re.IGNORECASE | re.VERBOSE
_REMOVED = (
    r"(?:removed|deleted|dropped|renamed|replaced|retired|superseded|moved(?=\ (?:from|to|into|out))|gone)"
)
_ADVERBS = r"(?:(?:\w+ly|also|always|never|not|then|now|still|first|all|both)\ )*"
_DETERMINER = r"(?:the|an?|any|each|every|all|its|their)"

_MARKUP = lazy_regex(r"\]\([^)\s]*\)|[*\[\]]")
_BLANKED_SPAN = lazy_regex(r"_{3,}")
_OF_THE_PAST = lazy_regex(
    rf"""\b(?: {_REMOVED}|removal|deletion|former(?:ly)?|previous(?:ly)?|originally|no\ longer|used\ to
             | became|becomes|was|were|had|(?:the|an|its)\ (?:old|earlier|legacy) )\b
        | → | \ ->\  | 更名|改名|取代|退役|不再|原先|此前|曾|旧
        | [已被](?:删除|移除|重命名|替换) | (?:删除|移除|去掉|替换)了 | 重命名为""",
    _FLAGS,
)
# After a name, as in "`evict` removes the oldest", these only say what it does.
_TAKES_AWAY = lazy_regex(
    r"""(?: \b(?:(?:remov|delet|renam|replac|retir)(?:e|es|ing)|drop(?:s|ping)?|instead\ of|rather\ than
               |without)\b | 删除|移除|去掉|重命名|替换 ) .*§
      | \b(?:no|not|nor)\ §""",
    _FLAGS,
)
_MEANS = lazy_regex(
    r"""(?: \b(?:by|through|via|using|(?<!along\ )(?<!together\ )(?<!away\ )with)|,\ (?:call|use|run)
          | 通过|由 )\ ?(?:the\ )?§""",
    _FLAGS,
)
# The name is the subject of a verb in the present, and opens its clause. A plural noun looks like such a
# verb, but is followed by the real one.
_ACTS = lazy_regex(
    rf"""(?: ^\W*(?:\d+[.)]\ )?|[,:—]\ ?(?:(?:and|but|so|then)\ )?|\b(?:so|because|while)\ )
        (?:the\ )?(?:¤,?\ (?:and\ |or\ )?)*§\ (?:(?:function|method|class|field|flag|option|hook)\ )?
        {_ADVERBS}
        (?: (?!(?:was|is|has|as|its|this|plus|becomes|goes|disappears|moves\ (?:to|into))\b)[a-z]+[^\Wsu]s\b
            (?!\ (?:is|are|was|were|ha[sd]|have|became|no\ longer|used\ to|and|or)\b
              | ,|\ \w+ed\ (?:the|to)\b)
          | (?:can|must|may)\ (?!be\b|go\b) )""",
    _FLAGS,
)
_IN_THE_PRESENT = lazy_regex(
    rf"""\b(?:is|are)\b | \b(?!was|as\b|its|this)[a-z]+[^\Wsu]s\ (?:{_DETERMINER}\b|§)
      | §\ {_ADVERBS}[a-z]+[^\Wsua]s\b""",
    _FLAGS,
)
_PAST_VERB = lazy_regex(
    r"\b(?:\w{2,}[^\We]ed|did|ran|kept|held|took|gave|made|built|sent|wrote|went)\b", _FLAGS
)
_ABOUT_THE_DESIGN = r"""(?: design|version|implementation|approach|api|behaviou?r|code|name|release|decision
                          | note|scheme|way )s?\b"""
# These bear on something other than the name wherever they stand.
_ASIDES = lazy_regex(
    rf"""\b(?:is|are|be|being)\ {_ADVERBS}used\ to\b
      | \b(?:is|are|be|gets?)\ {_ADVERBS}{_REMOVED}\b
          (?=[^§¤,]{{0,40}}\b(?:by|in|through|via|with|when|once|after)\ (?:the\ )?§)
      | §\ (?:is|are)\ {_ADVERBS}(?:called|run|used|set|read|invoked)\ (?:for|on|at|with|after|before)\b[^¤,]*
    """,
    _FLAGS,
)
# These do so if the sentence is in the present: a condition, a relative clause, an adjective, or a noun.
_DETAILS = lazy_regex(
    rf"""\b(?:when(?:ever)?|if|once|unless|until|whether|after|before)\b[^§,]*(?:,|$)
      | (?<![§¤]\ )(?<![§¤],\ )\b(?:that|which|what(?:ever)?|whose)\b[^§,]*(?:,|$)
      | \b(?:(?:the|an|its)\ (?:old|earlier|legacy)|previous|former|(?:{_DETERMINER}|of|for)\ {_REMOVED})
          \ (?!(?:[\w-]+\ )?[§¤]|{_ABOUT_THE_DESIGN}|(?:is|are|was|were)\b)(?=\w)
      | \b(?:removal|deletion)\b(?!\ of\ [^,]*§)(?<!§\ removal)(?<!§\ deletion)
      | ^\W*{_REMOVED}\ \w+s\ (?=[a-z])(?!(?:are|includes?)\b)
    """,
    _FLAGS,
)
_CHINESE_DETAILS = lazy_regex(
    r"""(?:不再|此前|原先|曾|[已被](?:删除|移除|重命名|替换))[^，：§¤]{0,6}的(?!\ ?[§¤]|实现|设计|方案|版本)
      | 旧(?![^，：由被]{0,4}\ ?[§¤]|的?(?:实现|设计|方案|版|名))""",
    _FLAGS,
)
_LEAD_OF_THE_PAST = lazy_regex(rf"\b(?:previously|formerly|originally|used\ to)\b|{_REMOVED}\W*:", _FLAGS)
_LATER_FATE = lazy_regex(
    rf"\b(?:and|but|it|which)\ (?:is|was|has\ been)\ {_ADVERBS}(?:{_REMOVED}|no\ longer)", _FLAGS
)
_SENTENCE_END = lazy_regex(r"[.!?;][*_)\"”]*\s|[。！？；]")


def classify_quotes(document: Document, skipped: Container[int] = ()) -> Iterator[tuple[Quote, bool]]:
    """Yield each code span outside the `skipped` lines, and whether its sentence tells history."""
    for start, end in document.blocks():
        yield from _classify_block(document, start, end, skipped)


def _classify_block(
    document: Document, start: int, end: int, skipped: Container[int]
) -> Iterator[tuple[Quote, bool]]:
    """Yield each code span of the block at these lines, and whether its sentence tells history."""
    lines = document.lines[start:end]  # They are read together, since a sentence may be wrapped.
    if not any("`" in line for number, line in enumerate(lines, start) if number not in skipped):
        return
    # An item or a row starts a sentence of its own.
    prose = "".join(("。" if re.match(r"\s*(?:[-*+|]|\d+[.)])\s", line) else " ") + line for line in lines)
    prose, offset = mentions.blank_out_code(prose), 1
    ends = [0, *(found.end() for found in _SENTENCE_END.finditer(prose)), len(prose)]
    for number, line in enumerate(lines, start):
        line_start, offset = offset, offset + len(line) + 1
        if number in skipped:
            continue
        for quote in mentions.quotes_on_line(document, number):
            at = line_start + quote.span.column
            sentence = bisect_right(ends, at)
            first, last = ends[sentence - 1], ends[sentence]
            # The span's own backticks were blanked out with it.
            before, after = prose[first:at].rstrip("_"), prose[at:last].lstrip("_")
            yield quote, is_history(before, after)


def is_history(before: str, after: str) -> bool:
    """Return whether a sentence speaks of a name as a thing of the past.

    `before` and `after` are the text on each side of the name, with code spans blanked out.
    """
    sentence = " ".join(_BLANKED_SPAN.sub("¤", _MARKUP.sub("", f"{before}\0{after}")).split())
    sentence = sentence.replace("§", "").replace("\0", "§")
    if not _OF_THE_PAST.search(sentence) and not _TAKES_AWAY.search(sentence):
        return False
    if acting := _ACTS.search(sentence):
        lead, rest = sentence[: acting.start() + 1], sentence[acting.end() :]
        return bool(_LEAD_OF_THE_PAST.search(lead) or _LATER_FATE.search(rest))
    rest = _CHINESE_DETAILS.sub(" ", sentence)
    main_clause = _DETAILS.sub(" ", _ASIDES.sub(" ", rest))
    if _IN_THE_PRESENT.search(sentence) or not _PAST_VERB.search(main_clause):
        rest = main_clause
    return bool(_OF_THE_PAST.search(rest) or (_TAKES_AWAY.search(rest) and not _MEANS.search(sentence)))
