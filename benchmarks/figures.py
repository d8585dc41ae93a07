"""Measurements, and the table that shows them."""

from typing import NamedTuple


class Figure(NamedTuple):
    value: float
    unit: str


Figures = dict[str, Figure]

# Each row, with the row that it is given as a ratio to.
_COMPARED = {
    "`an verify`, cached": "lychee",
    "`an verify --no-cache`": "lychee",
    "`an move`": "`mdsmith move`",
    "`an promote`": "`an verify`, cached",
    "`an recall`, cached": "`an verify`, cached",
    "`an site`": "`an verify --no-cache`",
    **{
        f"`an lsp`: {measure}": f"`rumdl server`: {measure}"
        for measure in (
            "first diagnostic",
            "keystroke",
            "keystroke after a pause",
            "keystroke after typing in code",
            "memory",
        )
    },
}


def table(columns: dict[str, Figures]) -> str:
    def cell(figures: Figures, row: str) -> str:
        if row not in figures:
            return ""
        value, unit = figures[row]
        peer = figures.get(_COMPARED.get(row, ""))
        return f"{value:,.{int(value < 20)}f} {unit}" + (f" ({value / peer.value:.2f}×)" if peer else "")

    rows = dict.fromkeys(row for figures in columns.values() for row in figures)
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    lines += ([row, *(cell(column, row) for column in columns.values())] for row in rows)
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
