"""Single files of shapes that make parsers slow. Four times the size should cost about four times as much."""

from pathlib import Path

from benchmarks.commands import measured, timed

_SIZES = (12_500, 50_000)
# What is repeated. Each file ends in a link, so that its text must be scanned.
_WITHIN_LIMITS = {
    "Lines in a quote 40 deep": ">" * 40 + " a\n",
    "Quotes with lazy lines": "> # a\nb\n",
    "Opening brackets": "![",
    "Unclosed links": "[a](<b",
    "Backticks": "`` a `",
    "Links on one line": "[a](gone.md) ",
    "Equal headings": "## Same\n",
    "Lines of one paragraph": "word\n",
}
_PAST_LIMITS = {
    "100 MB": "word " * 20_000_000,
    "1,000,000 lines": "a\n" * 1_000_000,
    "Quotes 1,000,000 deep": ">" * 10**6,
}


def table(root: Path) -> str:
    (root / ".agents/notes").mkdir(parents=True)
    command = ["an", "verify", "--no-cache", "--root", str(root)]

    def cost(text: str) -> str:
        (root / "README.md").write_text(f"{text}[a](README.md)\n")
        return f"{timed(command, root):.2f} s, {measured(command, root)[1]:.0f} MB"

    lines = [f"| Repeated | {' | '.join(f'{size:,} times' for size in _SIZES)} |", "| --- | --- | --- |"]
    for name, part in _WITHIN_LIMITS.items():
        lines.append(f"| {name} | {' | '.join(cost(part * size) for size in _SIZES)} |")
    lines += ["", "| Past a limit | Refused in |", "| --- | --- |"]
    return "\n".join([*lines, *(f"| {name} | {cost(text)} |" for name, text in _PAST_LIMITS.items())])
