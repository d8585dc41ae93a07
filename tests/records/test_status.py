"""A record's status, wherever and however it is written."""

import pytest

from drivers.records import BODY, in_each_form, read, with_status

REJECTED = [
    "Status: Rejected",
    "* Status: rejected <!-- optional -->",
    "- **Status:** Rejected\n- **Date:** 2021-03-04",
    "**Status**: Rejected",
    "**Status: Rejected**\\\n**Deciders:** the team",
    "__Status__ : `rejected`",
    "> **Status** ❌ Rejected",
    "Status - Rejected",
    "📌 Status: :x: Rejected",
    "Date: 2021-03-04 | Status: Rejected",
    "Date: 2021-03-04 Status: Rejected",
    "Date: 2021-03-04, Status: Rejected, Deciders: the team",
    "**Date:** 2021-03-04 · **Status:** Rejected",
    "**Deciders:** the team **Status:** Rejected",
    "Date: 2021-03-04 (rejected)",
    "Date: 2021-03-04 — Rejected",
    "Date: 2021-03-04\nRejected",
    "2021-03-04 · Rejected",
    "Rejected on 4 March 2021",
    "*Rejected*",
    "> **Rejected:** the tank is too large.",
    "**Status**\n\nRejected",
    "**Status:**\nRejected",
    "Status:\n\n- Rejected",
    "Status\n: Rejected",
    "| Status | Rejected |\n| -- | -- |\n| Date | 2021-03-04 |",
    "| Status | Rejected |\n| -- | -- |\n| Author | The team |",
    "| | |\n| -- | -- |\n| **Status:** | Rejected |",
    "| Field | Value |\n| -- | -- |\n| Date | 2021-03-04 |\n| Status | Rejected |",
    "| Status | Date |\n| :-- | --: |\n| Rejected | 2021-03-04 |",
    "| Status | Author |\n| -- | -- |\n| Rejected | The team |",
    "| Status |\n| -- |\n| Rejected |",
    "Date | Status\n--- | ---\n2021-03-04 | Rejected",
    "| Date | Status |\n| -- | -- |\n| 2021-03-04 | Rejected |\n| 2021-01-02 | Proposed |",
    "<table><tr><td>Status</td><td>Rejected</td></tr></table>",
    "<table>\n<tr>\n<td>Status</td>\n<td>Rejected</td>\n</tr>\n</table>",
    "![status](https://img.shields.io/badge/status-rejected-red)",
    "!!! info\n\n    **Status**: Rejected",
    "```yaml\nstatus: rejected\n```",
    "## Status: Rejected",
    "## Status - Rejected",
    "## Status (Rejected)",
    "## Rejected",
    "## **Status**\n\n**Rejected**",
    "### Status\n\nRejected",
    "## 1. Status\n\nRejected",
    "## Status\n\n### Rejected",
    "## Status\n\nStatus: Rejected",
    "## Status\n\n2021-03-04\n\nRejected",
    "## Status\n\nDate: 2021-03-04\n\nRejected",
    "## Status\n\n~~Accepted~~ Rejected",
    "## Status\n\n- [ ] Accepted\n- [x] Rejected",
    "## Status\n\nProposed → Rejected",
    "## Status\n\nProposed | Accepted | **Rejected**",
    "## Status\n\nProposed 2021-01-02, rejected 2021-03-04",
    "## Status\n\n- 2021-01-02: Proposed\n- 2021-03-04: Rejected, since it smells",
    "## Status\n\nThis ADR was rejected on 2021-03-04.",
    "## Status\n\nProposal rejected",
    "## Status\n\nNot accepted",
    "## Status\n\nRejected\n\nAccepted practice is to burn gas.",
    "## Status\n\nRejected\n\nApproved by nobody, it lapsed.",
    "## Status\n\nRejected. Accepted wisdom says otherwise.",
    "## Status\n\nRejected in favour of ADR-2, which is\naccepted.",
    "## Status and date\n\nRejected",
    "## Metadata\n\n- Owner: the team\n- Status: Rejected",
    "## Tila\n\nRejected",
    "状态：已拒绝",
    "- **状态**：已否决（太贵）",
    "**状态：** Rejected",
    "日期：2021-03-04　状态：已拒绝",
    "## 状态\n\n不采纳",
    "## ステータス\n\n却下",
    "## ステータス (Status)\n\n不採用",
    "## Status / 状態\n\nRejected",
    "## Estado\n\nRechazada",
    "## Situação\n\nRejeitado",
    "Statut : Rejeté",
    "## État\n\nRefusée",
    "## Status\n\nAbgelehnt",
    "## Статус\n\nОтклонено",
]


@pytest.mark.parametrize("header", REJECTED)
def test_a_rejection_is_found_wherever_it_stands(header):
    assert [record.standing for record in in_each_form(f"# 1. Oil\n\n{header}\n{BODY}")] == ["rejected"] * 2


@pytest.mark.parametrize(
    "text",
    [
        f"---\nStatus: 'Rejected'\n---\n# Oil\n{BODY}",
        f"---\nstatus: new\n---\n# Oil\n\nStatus: Rejected\n{BODY}",
        f'+++\nstatus = "rejected"\n+++\n# Oil\n{BODY}',
        f"# Oil\n{BODY}\n## Status\n\nRejected\n",
        f"# Oil\n{BODY}\n---\n\n**Status:** Rejected\n",
        "# Oil\n\n## Context\n\nCold.\n\n## Decision\n\nHeat.\n\n### Status\n\nRejected\n",
        f"# [Rejected] Oil\n{BODY}",
        f"# Oil (rejected)\n{BODY}",
        "Oil\n===\n\n**Status**\n\nRejected\n\n**Context**\n\nCold.\n\nStatus: open\n",
    ],
)
def test_a_rejection_is_found_outside_the_header(text):
    assert read(text).standing == "rejected"


def test_a_folder_gives_the_status_of_a_record_that_has_none():
    assert read(f"# Oil\n{BODY}", "adr/rejected/0001-oil.md").standing == "rejected"
    assert read(with_status("Accepted"), "adr/archive/0001-oil.md").standing == "accepted"


@pytest.mark.parametrize(
    ("status", "standing"),
    [
        ("Accepted (lazy consensus) & implemented", "accepted"),
        ("Accepted\n\nThe pump that we first wanted was\nrejected by the landlord.", "accepted"),
        ("Accepted\n\nThe pump that we first wanted was\nrejected.", "accepted"),
        ("Accepted\n\nOpen questions are kept in the tracker.", "accepted"),
        ("Accepted\n\nDeprecated stoves go next year.", "accepted"),
        ("Accepted\n\nRejected on 2021-01-02 were two other pumps.", "accepted"),
        ("Accepted\n\nRejected: coal and peat.", "accepted"),
        ("Accepted\n\n- Draft excluders are fitted first.", "accepted"),
        ("Accepted\n\nReplaced by a larger pump, the old one can go.", "accepted"),
        ("Accepted\n\nSuperseded by a newer design if the price rises.", "accepted"),
        ("Accepted\n\nThis will be superseded by ADR-2.", "accepted"),
        ("Accepted. Open questions remain.", "accepted"),
        ("Accepted, pending review", "accepted"),
        ("Accepted (rejected options are below)", "accepted"),
        ("Accepted\n\nProposed on 2021-01-02", "accepted"),
        ("Accepted\n\nNot implemented yet.", "accepted"),
        ("Supersedes ADR-2\n\nAccepted", "accepted"),
        ("Accepted / Implemented", "accepted"),
        ("Partially superseded", "accepted"),
        ("Superseded in part by ADR-2", "accepted"),
        ("Accepted\n\nDeprecated", "deprecated"),
        ("Accepted on 2021-01-02, deprecated on 2022-01-02", "deprecated"),
        ("2022-01-02: Deprecated\n2021-01-02: Accepted", "deprecated"),
        ("Accepted\n\nSuperseded by ADR-2", "superseded"),
        ("Accepted (superseded by ADR-2)", "superseded"),
        ("Replaced", "superseded"),
        ("Not yet accepted", "proposed"),
        ("Proposed, not implemented yet.", "proposed"),
        ("Active discussion", "proposed"),
        ("承認済み", "accepted"),
        ("承認待ち", "proposed"),
        ("已被 ADR-0002 取代", "superseded"),
        ("已接受（取代 ADR-0002）", "accepted"),
        ("ADR-0002 により置き換え", "superseded"),
        ("Aceito", "accepted"),
        ("Acceptée", "accepted"),
        ("Remplacé par ADR-2", "superseded"),
        ("Ersetzt", "superseded"),
        ("Akzeptiert, ersetzt ADR-2", "accepted"),
        ("Perhaps", "unknown"),
        ("TBD\n\nAccepted", "unknown"),
        ("Not-Implemented", "unknown"),
        ("Partially rejected", "unknown"),
        ("Accepted | Rejected", "unknown"),
        ("Accepted or rejected", "unknown"),
        ("[proposed | rejected | accepted | superseded by [ADR-0005](0005-example.md)]", "unknown"),
        ("- Proposed\n- Accepted\n- Rejected", "unknown"),
    ],
)
def test_what_a_status_comes_to(status, standing):
    assert read(with_status(status)).standing == standing


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        (f"# Oil\n{BODY}", "accepted"),
        ("# Oil\n\nWe burn oil.\n", "accepted"),
        ("# Oil\n\n## Context\n\nCold.\n", "accepted"),
        (f"# Oil\n\nImplementation status: pending\n{BODY}", "accepted"),
        (f"# Oil\n\nStatus quo is a cold house.\n{BODY}", "accepted"),
        (f"# Oil\n\nRejected heat is lost heat.\n{BODY}", "accepted"),
        (f"# Oil\n{BODY}\n## Alternatives\n\n### Gas\n\nStatus: Rejected\n", "accepted"),
        (f"# Oil\n{BODY}\n## Option 2\n\nStatus: Rejected\n", "accepted"),
        (f"# Oil\n{BODY}\n```\nStatus: Rejected\n```\n", "accepted"),
        ("# Öljy\n\n## Tila\n\nHylätty\n\n## Päätös\n\nLämpö.\n", "unknown"),
        (f"---\nstatus: accepted\n---\n# Oil\n\nStatus: Rejected\n{BODY}", "unknown"),
    ],
)
def test_no_status_is_in_force_and_a_doubtful_one_is_unknown(text, standing):
    assert read(text).standing == standing


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ("Status: rejected, as it costs too much", "as it costs too much"),
        ("Status: Rejected (it leaks)", "it leaks"),
        ("Status: Rejected on 2021-03-04 because it leaks", "because it leaks"),
        ("Status: Rejected | Deciders: the team", None),
        ("Status: Rejected\nReason: It leaks.", "It leaks."),
        ("Status: Rejected\n\nIt leaks.", "It leaks."),
        ("- Status: Rejected\n- Deciders: the team", None),
        ("## Status\n\nRejected (2021-03-04)\n\nIt leaks\nat the seams.\n\nMore.", "It leaks at the seams."),
        ("## Status\n\nRejected\n\nRelates to [Gas](0002-gas.md)", None),
        ("## Status\n\nRejected\n\n## Reason for rejection\n\nIt leaks.", "It leaks."),
        ("状态：已拒绝，因为漏油", "因为漏油"),
    ],
)
def test_the_reason_for_a_rejection(header, reason):
    found = read(f"# Oil\n\n{header}\n{BODY}").reason
    assert (found and found.text) == reason
