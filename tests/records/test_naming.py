"""A record's title, number and date."""

import pytest

from drivers.records import BODY, collected, read


@pytest.mark.parametrize(
    ("name", "opening", "title"),
    [
        ("0007-oil.md", "# 7. Oil", "ADR-0007: Oil"),
        ("7_oil.md", "# Oil", "ADR-7: Oil"),
        ("oil.md", "# [ADR-007] Oil", "ADR-007: Oil"),
        ("oil.md", "# 🔥 ADR 7：Oil", "ADR-7: Oil"),
        ("adr007-oil.md", "# **ADR007 - Oil**", "ADR-007: Oil"),
        ("HEAT-ADR-0007-oil.md", "# Oil", "HEAT-ADR-0007: Oil"),
        ("HEAT-ADR-Cellar-0007.md", "# HEAT-ADR-Cellar-0007: Oil", "HEAT-ADR-Cellar-0007: Oil"),
        ("DR-07-oil.md", "# Oil", "DR-07: Oil"),
        ("ADR-2021-007-oil.md", "# Oil", "ADR-2021-007: Oil"),
        ("0007-oil/index.md", "# Oil", "ADR-0007: Oil"),
        ("2021-oil.md", "# Oil", "Oil"),
        ("2021-03-oil.md", "# Oil", "Oil"),
        ("20210304-oil.md", "# 2021: the year of oil", "2021: the year of oil"),
        ("adr-2021-03-04-oil.md", "# Oil", "Oil"),
        ("2fa.md", "# 2 factors", "2 factors"),
        ("use-python-3.md", "# Python 3", "Python 3"),
        ("0007-burn-oil.md", "Status: Accepted", "ADR-0007: Burn oil"),
        ("0007-x.md", "## Status\n\nAccepted\n\n# Oil", "ADR-0007: Oil"),
        ("0007-x.md", "---\ntitle: '7. Oil'\n---", "ADR-0007: Oil"),
        ("0007-x.md", "# Architecture Decision Record\n\n## Title\n\nOil", "ADR-0007: Oil"),
        ("x.md", "# Context propagation", "Context propagation"),
        ("x.md", "# Status page", "Status page"),
        ("x.md", "# Decision: burn oil", "Decision: burn oil"),
        ("x.md", "# State", "State"),
    ],
)
def test_title_and_number(name, opening, title):
    assert read(f"{opening}\n{BODY}", f"adr/{name}").numbered_title == title


@pytest.mark.parametrize(
    "header",
    [
        "Date: 2021-03-04",
        "* Date 2021/3/4",
        "Created: March 4th, 2021",
        "Date started: 2020-01-01\nDate accepted: 4 Mar 2021",
        "Last updated: 2022-01-01\nDecided: 04-March-2021",
        "**Last Modified:** 2021-03-04T10:00:00Z",
        "## Date\n\n2021-03-04",
        "## Status\n\n**Accepted** - 2021-03-04",
        "Accepted: 2021-03-04",
        "## Status\n\n- Accepted on 2021-03-04\n- Deprecated on 2023-01-01",
        "## Status\n\n2021-03-04\n\nAccepted",
        "*March 4, 2021*",
        "| Status | Date |\n|-|-|\n| Accepted | 2021-03-04 |",
        "日期：2021年3月4日",
        "Fecha: 4 de marzo de 2021",
        "Datum: 4. März 2021",
        "Date : 4 mars 2021",
    ],
)
def test_a_date_under_any_usual_label(header):
    assert str(collected({"1.md": f"# Oil\n\n{header}\n{BODY}"}).day("adr/1.md")) == "2021-03-04"


@pytest.mark.parametrize(
    "header", ["Date: 03/04/2021", "Date: March 2021", "Date: 2021-13-07", "Due: 2021-03-04"]
)
def test_no_day_is_guessed(header):
    assert collected({"1.md": f"# Oil\n\n{header}\n{BODY}"}).day("adr/1.md") is None


@pytest.mark.parametrize(
    ("name", "text", "day"),
    [
        ("1.md", f"# Oil\n{BODY}\n---\n**Date**: 2021-03-04\n", "2021-03-04"),
        ("2021-03-04-oil.md", f"Status: Superseded by ADR-3 on 2023-01-01\n{BODY}", "2021-03-04"),
        ("1.md", f"Status: Accepted, review by 2026-01-01\n{BODY}", "None"),
        ("1.md", f"# Oil\n## Changelog\n- 2022/01/02: typo\n- 2021/03/04: draft\n{BODY}", "2021-03-04"),
        ("1.md", f"Date: March 2021\nLast updated: 2024-05-06\n{BODY}", "None"),
    ],
)
def test_the_day_is_that_of_the_decision(name, text, day):
    assert str(collected({name: text}).day(f"adr/{name}")) == day
