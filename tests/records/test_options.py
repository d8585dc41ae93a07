"""Which of a record's options lost."""

import pytest

from drivers.records import read

LISTED = "## Considered Options\n\n* Oil\n* Gas, from the mains\n* Wood\n\n"
TABLE = "| Criterion | Oil | Gas |\n|-|-|-|\n| Cost | High | Low |\n"


def lost(text):
    return [option.name.strip("*").split(",")[0] for option in read(f"# Heat\n\n{text}\n").options.lost]


@pytest.mark.parametrize(
    "decision",
    [
        'Chosen option: "Gas", because oil smells.',
        "**Chosen fuel:** Gas",
        "We have decided to use **gas** for the house.",
        "Gas was chosen. Oil is too dear.",
        "We will go with option 2.",
        "Chosen option: Option 2",
        "Chosen option `(2)`. The others smell.",
        "Option 2, and the pipes will be laid in June.",
        "選択肢 (B) を採用する。",
        "### Fuel\n\nChosen option: Gas",
        "我们选择 Gas。",
        "Gasを採用する。",
        "Opción elegida: Gas, porque es barato.",
        "Wir verwenden Gas.",
    ],
)
def test_the_winner_is_told_from_the_decision(decision):
    assert lost(f"{LISTED}## Decision\n\n{decision}") == ["Oil", "Wood"]


@pytest.mark.parametrize(
    "decision", ["We don't use oil.", "Oil is too dear.", "Gasを採用しない。", "We heat."]
)
def test_without_a_plain_winner_no_option_lost(decision):
    record = read(f"# Heat\n\n{LISTED}## Decision\n\n{decision}\n")
    assert (record.options.lost, record.options.is_choice_unknown) == ([], True)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("## Decision\n\nGas.\n\nOther options include:\n\n- Oil, which smells\n- Wood", ["Oil", "Wood"]),
        (
            "## Context\n\nWe considered these options:\n\n1. Oil\n2. Gas\n\n## Decision\n\nWe use gas.",
            ["Oil"],
        ),
        ("## Context\n\nThe options are:\n\n- Oil\n- Gas\n\n## Decision\n\nWe use gas.", ["Oil"]),
        ("## Context\n\nThe options are:\n\n- Oil\n- Gas\n\n## Decision\n\nWe heat.", []),
        ("## Context\n\nWe considered oil, gas and wood.\n\n## Decision\n\nWe use gas.", ["oil", "wood"]),
        ("## Decision\n\nWe use gas.\n\nWe also considered oil, but it smells.", ["We also considered oil"]),
        ("## Decision\n\nWe use gas.\n\nWe also considered the cost.", []),
        ("## Decision\n\nThe following fuels are rejected:\n\n- Wet ones", []),
        ("## Decision\n\nHeat.\n\n## Alternatives\n\nNo other options were considered.", []),
        ("## Decision\n\nOur fuel is gas.\n\n## Alternatives\n\n- Oil\n- Gas", ["Oil"]),
        (
            "**Context:**\nCold.\n\n**Decision:** Heat.\n\n**Alternatives:**\n- Oil\n- Wood\n\n**Impact**",
            ["Oil", "Wood"],
        ),
        ("## Decision\n\nThe pump takes these options:\n\n- `--fast`\n- `--slow`", []),
        ("## Context\n\n### Solutions considered\n\n#### Oil\n\n#### Gas\n\n## Decision\n\nGas.", ["Oil"]),
        ("## Options\n\n### A: Oil\n\n### B: Gas\n\n## Decision\n\nWe follow solution B.", ["A: Oil"]),
        ("## Options\n\n### Oil\n\n#### Pros\n\n### Gas (chosen)\n\n### Comparison\n\n## Decision", ["Oil"]),
        (
            "## Options\n\n| Option | Cost |\n|-|-|\n| Oil | High |\n| Gas | Low |\n\n## Decision\n\nGas.",
            ["Oil"],
        ),
        ("## Decision\n\nWe use gas.\n\n## Alternatives\n\n- Oil\n- Gas", ["Oil"]),
        (
            "## Decision\n\nHeat.\n\n## Alternatives\n\n**Oil**\n\n**Cons:** It smells.\n\n**Wood**",
            ["Oil", "Wood"],
        ),
        ("## Decision\n\nHeat.\n\n## Alternatives\n\nOil, which has faults:\n\n- It smells.", ["Oil"]),
        (f"## Decision\n\nHeat.\n\n## Alternatives\n\n{TABLE}", []),
        (f"## Decision\n\nHeat.\n\n## Alternatives\n\n### Oil\n\n### Cost comparison\n\n{TABLE}", ["Oil"]),
        ("## Decision\n\nHeat.\n\n## Alternatives\n\nN/A", []),
        ("## Decision\n\nA rejected order costs nothing.", []),
        ("## Decision\n\nLate orders are rejected, but logged.", []),
        ("## Decision\n\nGas.\n\nWe rejected oil, since it smells.", ["We rejected oil"]),
        ("## Decision\n\nGas.\n\nRejected: oil, which smells.", ["Rejected: oil"]),
        ("## Option A: Oil\n\n## Option B: Gas\n\n## Decision\n\nOption B, by June.", ["Option A: Oil"]),
        ("## Option A: Oil\n\n## Option B: Gas\n\n## Decision\n\nOption B is dear.", []),
        (
            "## Proposal\n\n### Option A\n\n### Option B\n\n## Decision\n\nOption A with a new tank.",
            ["Option B"],
        ),
        ("## Review - Considered Options\n\n- Oil\n- Gas\n\n## Advice - Decision Outcome\n\nGas.", ["Oil"]),
        ("## Context\n\nGas offers an alternative approach:\n\n- It is clean\n- It is cheap", []),
        (
            "## Contexto\n\nAlternativas evaluadas:\n\n- **Gas (red municipal)**\n- **Leña**\n\n"
            "## Decisión\n\nLa casa quema gas.",
            ["Leña"],
        ),
        (
            "## Alternatives\n\n- Town gas main\n- Wood\n- Coal fire\n\n## Decision\n\n"
            "We chose the gas main.\n\n### Level 2: Coal fire\n\nFor the shed.",
            ["Wood"],
        ),
        (
            "## Decision\n\nHeat.\n\n## Alternatives considered\n\n- Oil\n- Gas\n\n"
            "## Rejected alternatives\n\n- Oil",
            ["Oil"],
        ),
        ("## Decision\n\nGas.\n\n## Oil\n\n**Rejected because:**\n\n1. Gas is near\n2. It smells", []),
        ("## Options\n\n- Oil\n- Gas (chosen)\n- Wood\n\n## Decision\n\nChosen option: Gas + Wood", ["Oil"]),
        ("## Options\n\n- Oil\n- Gas\n- Oil + gas\n\n## Decision\n\nWe use gas first.", ["Oil"]),
        (
            "## Context\n\nTwo ways were considered:\n\n- Join the mains\n- Fill a tank\n\n"
            "## Options\n\n- Oil\n- Gas\n\n## Decision\n\nChosen option: Gas",
            ["Oil"],
        ),
        (
            '## Options\n\n- Oil\n- Gas\n\n## Decision\n\nChosen option: "Gas", with "a steel flue"\n\n'
            "## Pros and Cons\n\n### Oil\n\n### Gas\n\n### Flue: a steel one\n\n### Flue: bricks",
            ["Oil", "Flue: bricks"],
        ),
        ("## Décision\n\nGaz.\n\n## Options écartées\n\n- Fioul", ["Fioul"]),
        ("## What\n\nGas.\n\n## Why\n\nCold.\n\n## How\n\nPipes.\n\n## Alternatives\n\n1. Oil", ["Oil"]),
        ("## 決定 / Decision\n\nガス。\n\n## 代替案 / Alternatives\n\n- 石油", ["石油"]),
    ],
)
def test_options_as_people_list_them(text, names):
    assert lost(text) == names


@pytest.mark.parametrize(
    "decision",
    [
        "We use gas for the house, and oil for the shed.",
        "We use gas. The shed gets oil.",
        "Chosen option: Option 1 and Option 2",
        "Today we use oil. The future is gas.",
        "Wir verwenden Oil nicht, sondern Gas.",
    ],
)
def test_an_option_that_the_decision_may_keep_is_not_called_rejected(decision):
    assert lost(f"{LISTED}## Decision\n\n{decision}") == ["Wood"]


WORDY = (
    "## Options\n\n- Buy the heat from the town\n- Burn pellets in the cellar\n"
    "- Put solar panels on the roof\n\n## Decision\n\n"
)
TOWN, PELLETS, SOLAR = (
    "Buy the heat from the town",
    "Burn pellets in the cellar",
    "Put solar panels on the roof",
)


@pytest.mark.parametrize(
    ("decision", "names"),
    [
        ("We chose the option to burn wood pellets in our cellar.", [TOWN, SOLAR]),
        ("Burn pellets down in the old cellar, all winter.", [TOWN, SOLAR]),
        ("Chosen option: From now on, the cellar is where pellets burn", [TOWN, SOLAR]),
        ("Burning pellets in a cellar is the best way.", [TOWN, SOLAR]),
        ("We will use pellets in the cellar instead of solar panels on the roof.", [TOWN, SOLAR]),
        ("We will use pellets in the cellar.\n\nSome solar panels may follow.", [TOWN]),
        ("We will not use pellets in the cellar.", []),
        ("Pellets in the cellar attract mice.", []),
        ("We will use a stove to replace the pellets in the cellar.", []),
        ("We will use the cellar.", []),
    ],
)
def test_a_winner_may_be_named_in_other_words(decision, names):
    assert lost(WORDY + decision) == names


@pytest.mark.parametrize(
    "decision",
    ["It is recommended to use a metered supply of gas.", "Gas stands out as the optimal choice for us."],
)
def test_other_words_may_stand_between_a_short_name_and_its_verb(decision):
    assert lost(f"{LISTED}## Decision\n\n{decision}") == ["Oil", "Wood"]


def test_an_option_that_is_listed_and_also_an_alternative_lost_once():
    text = f"{LISTED}## Decision\n\nWe use gas.\n\n## Alternatives\n\n### Oil in a tank\n\nIt smells."
    assert lost(text) == ["Wood", "Oil in a tank"]
