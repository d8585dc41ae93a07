"""Which record replaced which."""

import pytest

from drivers.records import BODY, collected, with_status

OIL, LOCKS, GAS = "adr/0001-oil.md", "adr/0002-door-locks.md", "adr/0003-gas-heating.md"
WHOLE, PART = {(OIL, GAS): False}, {(OIL, GAS): True}


def three(oil=None, gas=None):
    return collected(
        {
            "0001-oil.md": oil or with_status("Accepted"),
            "0002-door-locks.md": with_status("Accepted", "2. Door locks"),
            "0003-gas-heating.md": gas or with_status("Accepted", "3. Gas heating"),
        }
    )


@pytest.mark.parametrize(
    ("status", "found"),
    [
        ("Superseded by [3. Gas heating](0003-gas-heating.md)", WHOLE),
        ("Superceded by ADR 3", WHOLE),
        ("Superseded by 0003", WHOLE),
        ("Superseded by #3 on 2021-01-02", WHOLE),
        ("Superseded on 2021-01-02 by ADR-0003", WHOLE),
        ("Superseded (by ADR-0003)", WHOLE),
        ("Superseded, see ADR-0003", WHOLE),
        ("Superseded by 0003-gas-heating.md", WHOLE),
        ("Superseded by [[0003-gas-heating]]", WHOLE),
        ("Superseded by [gas][]\n\n[gas]: ./0003-gas-heating.md", WHOLE),
        ("Superseded by https://example.com/repo/blob/main/adr/0003-gas-heating.md", WHOLE),
        ("Superseded by ADR-3 ([link](0003-gas-heating.md))", WHOLE),
        ("Superseded by ADR-3, which keeps only the pipes of ADR-2.", WHOLE),
        ("Superseded by ADR-3 (see also ADR-2)", WHOLE),
        ("Superseded by\n[ADR 3](0003-gas-heating.md)", WHOLE),
        (
            "Superseded by:\n\n- [Gas](0003-gas-heating.md)\n\nRelates to:\n\n- [Locks](0002-door-locks.md)",
            WHOLE,
        ),
        ("Replaced\n\nEffectively superseded by ADR-3. That has only a part of it.", WHOLE),
        ("- 2020-01-02: Accepted\n- 2021-01-02: Superseded by ADR-3", WHOLE),
        ("Deprecated in favour of ADR-3", WHOLE),
        ("已被 [ADR-0003](0003-gas-heating.md) 取代", WHOLE),
        ("ADR-0003 により置き換えられました", WHOLE),
        ("Reemplazado por el ADR-3", WHOLE),
        ("Substituída pela ADR-3", WHOLE),
        ("Remplacée par l'ADR-3", WHOLE),
        ("Ersetzt durch ADR-3", WHOLE),
        ("Partially superseded by ADR-3", PART),
        ("Superseded in part by ADR-3", PART),
        ("Superseded by ADR-3 (in part)", PART),
        ("Superseded by ADR-3 for the attic", PART),
        ("Superseded for the attic by ADR-3", PART),
        ("Accepted\n\nThe attic's stove is superseded by ADR-3.", PART),
        ("部分被 ADR-0003 取代", PART),
        ("Teilweise ersetzt durch ADR-3", PART),
        ("Superseded by ADR-3 in March 2023", WHOLE),
        ("Superseded by ADR-3 in PR #2", WHOLE),
        ("Superseded by ADR-3 for performance reasons", WHOLE),
        ("Superseded by [Gas](0003-gas-heating.md). Kept as an example only.", WHOLE),
        ("Superseded by [Gas](0003-gas-heating.md) - see the Migration section", WHOLE),
        ("已被 ADR-3 取代，仅供参考", WHOLE),
        ("已被 [ADR-3](0003-gas-heating.md) 覆盖，现在烧天然气", WHOLE),
        ("Durch [ADR-3](0003-gas-heating.md) ersetzt, wir heizen mit Gas", WHOLE),
        ("Ersetzt durch ADR-3 (nur noch historisch)", WHOLE),
        ("Superseded on 2 March by ADR-3", WHOLE),
        ("Superseded by ADR-3 - partially", PART),
        ("Accepted\n\nAmends ADR-2 (superseded by ADR-3)", {}),
        ("Accepted\n\nADR-2 は ADR-3 により置き換えられた", {}),
        ("Superseded by [#2](https://example.com/pull/2)", {}),
        ("Superseded by RFC 2", {}),
        ("Accepted\n\nSuperseded by:\n\nSee also [Locks](0002-door-locks.md)", {}),
        ("Accepted\n\nAmended by ADR-3", {}),
        ("Accepted\n\nNot superseded by ADR-3", {}),
        # The records were renumbered.
        ("Superseded by [ADR 2. Gas heating](0002-gas-heating.html)", WHOLE),
        ("Superseded by [ADR 2](0002-gas-heating.md)", WHOLE),
        ("Superseded by ADR-2: Gas heating", WHOLE),
        ("Superseded by [ADR 2](0002-solar-panels.md)", {}),
        ("Superseded by ADR-2: Solar panels", {}),
        ("Superseded by ADR-0002-solar-panels", {}),
        ("Superseded by ADR-9", {}),
    ],
)
def test_what_the_older_record_says(status, found):
    assert three(oil=with_status(status)).successions == found


@pytest.mark.parametrize(
    ("header", "found"),
    [
        ("Supersedes: ADR-0001", WHOLE),
        ("| Supersedes | [Oil](0001-oil.md) |\n|-|-|\n| Superseded by: | N/A |", WHOLE),
        ("## Supersedes\n\n- ADR-1", WHOLE),
        ("## Links\n\n* Supersedes [ADR-1](0001-oil.md)\n* Refines [ADR-2](0002-door-locks.md)", WHOLE),
        ("This ADR supersedes ADR-1.", WHOLE),
        ("## Status\n\nAccepted, supersedes ADR-1", WHOLE),
        ("## Status\n\nAccepted\n\nSupersedes ADR-1 and relates to ADR-2", WHOLE),
        ("状态：已接受，取代 ADR-0001", WHOLE),
        ("Supersedes: ADR-1, ADR-2", WHOLE | {(LOCKS, GAS): False}),
        ("## Status\n\nAccepted. Supersedes the attic parts of ADR 0001.", PART),
        ("## Status\n\nAccepted. Supersedes the attic stove of ADR 0001.", PART),
        ("## Status\n\nAccepted. Supersedes ADR-1's attic stove.", PART),
        ("Supersedes: ADR-1 (section 2 only)", PART),
        ("Supersedes: ADR-1 (the rule on the attic's stove only)", PART),
        ("Supersedes (in part): ADR-1", PART),
        ("Partially supersedes: ADR-1", PART),
        (
            "## Status\n\nAccepted\n\nSupersedes:\n\n- ADR-2\n- Attic parts of ADR-1",
            PART | {(LOCKS, GAS): False},
        ),
        ("Supersedes ADR-1 in full", WHOLE),
        ("Esta decisão substitui a ADR-1, que usava apenas óleo.", WHOLE),
        ("Supersedes ADR-1, but only its stove.", PART),
        ("Supersedes ADR-1 (see ADR-2)", WHOLE),
        ("ADR-3 supersedes ADR-1.", WHOLE),
        ("Supersedes ADR-1 §2", PART),
        ("Supersedes: N/A, extends ADR-2", {}),
        ("## References\n\nADR-2 supersedes ADR-1.", {}),
        ("## Links\n\n- [Oil](0001-oil.md) - superseded by [Locks](0002-door-locks.md)", {}),
        ("## Notes\n\n- Replaces 2 Lambda functions\n- 替代 1 个旧服务", {}),
        ("Ersetzt ADR-1 nicht", {}),
        ("ADR-1 を置き換えるものではない", {}),
        ("ADR-1「石油」を置き換える。", WHOLE),
        ("ADR-1 の屋根裏のストーブを置き換える。", PART),
        ("## Status\n\n採用済み（ADR-1 を廃止）", WHOLE),
        ("## Status\n\n採用済み\n\nADR-1 で決めた配管は、銅管に置き換えた。", {}),
        ("## Notes\n\nADR-1 で決めた配管は、古い管を全面的に置き換える。", {}),
        ("## Links\n\n- ADR-1: 石油（本 ADR により置換）", {}),
        ("Supersedes: none", {}),
        ("Supersedes neither ADR-1 nor ADR-2", {}),
        ("Supersedes RFC-0001", {}),
        ("## Status\n\nAccepted\n\nBuilds on ADR-2, which supersedes ADR-1", {}),
        ("## Notes\n\nReplaces 1 boiler and 2 pumps.", {}),
        ("## Notes\n\nThe pump supersedes ADR-1's hopes.", {}),
    ],
)
def test_what_the_newer_record_says(header, found):
    assert three(gas=f"# 3. Gas heating\n\n{header}\n{BODY}").successions == found


@pytest.mark.parametrize("value", ['["0003"]', "3", "ADR-0003", "\n  - 0003-gas-heating.md", "'Gas heating'"])
def test_front_matter(value):
    assert three(oil=f"---\nsuperseded_by: {value}\n---\n# Oil\n{BODY}").successions == WHOLE


def test_the_text_counts_before_front_matter():
    said = with_status("Accepted\n\nSupersedes parts of [Oil](0001-oil.md)", "3. Gas heating")
    assert three(gas=f'---\nsupersedes: ["0001"]\n---\n{said}').successions == PART
    said = with_status("Superseded by [Gas](0003-gas-heating.md)")
    assert three(oil=f"---\nsuperseded-by: 2\n---\n{said}").successions == WHOLE


@pytest.mark.parametrize(
    ("status", "successor", "lifecycle"),
    [
        ("Superseded by ADR-3", "Accepted", "implemented"),
        ("Superseded by ADR-3", "Proposed", "archived"),
        ("Superseded by ADR-9", "Accepted", "archived"),
        ("Superseded", "Accepted\n\nSupersedes ADR-1", "implemented"),
        ("Superseded by ADR-3 for the attic", "Proposed", "implemented"),
    ],
)
def test_a_superseded_record_without_a_decided_successor_is_history(status, successor, lifecycle):
    assert three(with_status(status), with_status(successor, "3. Gas heating")).lifecycle(OIL) == lifecycle


def test_a_number_that_two_records_have_is_told_by_the_one_that_answers_or_is_named():
    files = {"1-a.md": with_status("Superseded by ADR-2"), "2-b.md": with_status("Accepted")}
    silent = collected(files | {"2-c.md": with_status("Accepted")})
    assert (silent.successions, [it.is_ambiguous for it in silent.doubts["adr/1-a.md"]]) == ({}, [True])
    answered = collected(files | {"2-c.md": with_status("Accepted\n\nSupersedes ADR-1")})
    assert (answered.successions, answered.doubts) == ({("adr/1-a.md", "adr/2-c.md"): False}, {})


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        ("ADR-1 to ADR-3", "123"),
        ("ADRs 1–3", "123"),
        ("0001 through 0003", "123"),
        ("[ADR-1](1-a.md) to [ADR-2](2-a.md), and ADR-4", "124"),
        ("ADR-1 bis ADR-4", "1234"),
        ("ADR-1 to match ADR-3", "1"),
    ],
)
def test_a_range_names_every_record_in_it(names, numbers):
    files = {f"{number}-a.md": with_status("Accepted") for number in "1234"}
    found = collected(files | {"5-b.md": with_status(f"Accepted. Supersedes {names}.")}).successions
    assert found == {(f"adr/{number}-a.md", "adr/5-b.md"): False for number in numbers}


def test_a_status_that_says_superseded_counts_before_the_newer_records_words_for_a_part():
    oil = f"---\nstatus: superseded by ADR-3\n---\n# Oil\n{BODY}"
    assert (
        three(oil, with_status("Accepted. Supersedes ADR-1's tank.", "3. Gas heating")).successions == WHOLE
    )
