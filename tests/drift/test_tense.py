"""Which sentences claim that the code has a name now."""

import pytest

from agent_notes.formats.notes import mentions, tense

PRESENT = [
    "Old jobs are dropped by `it`.",
    "Expired rows are deleted in `it` every night.",
    "`it` reads the previous page.",
    "The previous page is read by `it`.",
    "The pager calls `it` to fetch the previous page.",
    "`it` retries dropped jobs.",
    "Dropped jobs go to `it`.",
    "`it` lists the files that were removed.",
    "`it` evicts what is no longer used.",
    "`it` and `other` keep the old value.",
    "`it` maps a name → a path.",
    "`it` is used to parse dates.",
    "`it` is called for each deleted row.",
    "When a job was dropped, `it` logs it.",
    "If the lock is gone, the worker calls `it`.",
    "Deletion goes through `it`.",
    "The worker drops old jobs with `it`.",
    "To remove a job, call `it`.",
    "Without a lock, `it` races.",
    "`it` replaces the former value.",
    "`it` 删除旧条目。",
    "`it` 清理不再使用的条目。",
]
PAST = [
    "`it` is removed.",
    "`it` was dropped.",
    "`it` is replaced by `other`.",
    "`it` is no longer called.",
    "`it` becomes `other`.",
    "`it` → `other`.",
    "`it` used to parse dates.",
    "`it` calls were removed.",
    "`it`, which was removed, is not missed.",
    "`it` reads dates, and is now removed.",
    "The old `it` reads the whole file.",
    "The previous design keeps dates in `it`.",
    "Previously, `it` reads the whole file.",
    "Old jobs were dropped by `it`.",
    "We removed the helper that calls `it`.",
    "We remove the timer, `other` and `it`.",
    "This drops the timer along with `it`.",
    "The removal of `it` is final.",
    "Removed: `it` helpers for dates.",
    "旧的 `it` 读取整个文件。",
    "`it` 已删除。",
]


@pytest.mark.parametrize("sentence", PRESENT + PAST)
def test_a_word_of_loss_makes_history_only_if_it_bears_on_the_name(sentence):
    before, after = map(mentions.blank_out_code, sentence.split("`it`"))
    assert tense.is_history(before, after) == (sentence in PAST)
