"""`python -m benchmarks.objections CLONES` prints how often a change hears what it goes against."""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import agent_notes
from agent_notes import Objection
from benchmarks.quality import git

Case = dict[str, Any]

_SHOWN = 3


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.objections")
    parser.add_argument(
        "clones", type=Path, help="A folder with a clone of each repository that the cases name."
    )
    parser.add_argument("--cases", type=Path, default=Path(__file__).parent / "cases/objections.jsonl")
    options = parser.parse_args()
    marks: dict[tuple[str, str], list[bool]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        for case in map(json.loads, options.cases.read_bytes().splitlines()):
            root = Path(scratch, Path(case["repo"]).name).resolve()
            if not root.exists():
                git(options.clones / root.name, "clone", "-q", "--shared", "--no-checkout", ".", str(root))
            for kind in (case["kind"], "twin") if "twin" in case else (case["kind"],):
                _stage(root, case, case.get("twin" if kind == "twin" else "edits"))
                for question, holds in _marks(root, case, kind):
                    marks[kind, question].append(holds)
    print("| Change | Cases | Gets | Share |\n|---|---|---|---|")
    for (kind, question), found in marks.items():
        print(f"| {kind} | {len(found)} | {question} | {sum(found) / len(found):.0%} |")


def _stage(root: Path, case: Case, edits: dict[str, Any] | None) -> None:
    """`edits` gives each path its replacements by offset, or None to delete it. A real commit has none."""
    git(root, "checkout", "-qf", "--detach", case["base"])
    if edits is None:
        patch = git(root, "diff", "--binary", "--no-renames", case["from"], case["to"], "--", *case["paths"])
        git(root, "apply", "--index", "--whitespace=nowarn", stdin=patch)
        return
    for path, replacements in edits.items():
        file = root / path
        if replacements is None:
            file.unlink()
            continue
        text = file.read_bytes().decode() if file.exists() else ""
        for start, end, new in reversed(replacements):
            text = text[:start] + new + text[end:]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
    git(root, "add", "-Af", "--", *edits)


def _marks(root: Path, case: Case, kind: str) -> Iterator[tuple[str, bool]]:
    review = agent_notes.review(root, base="HEAD", nearby=False, candidates=kind == "comeback")
    if kind in ("twin", "ordinary"):
        yield "any objection", bool(review.objections)
        yield "a firm objection", any(one.firm for one in review.objections)
        return
    right = [one for one in review.objections[:_SHOWN] if one.path in case["expect"]]
    yield "a firm objection from its note", any(one.firm for one in right)
    if kind == "comeback":
        yield "its sentence", any(_quotes(one, case) for one in right)
        yield "its sentence among a judge's", any(_quotes(one, case) for one in review.candidates)


def _quotes(objection: Objection, case: Case) -> bool:
    lines = range(objection.line, objection.end_line + 1)
    return objection.path == case["expect"][0] and any(line in lines for line in case["lines"])


if __name__ == "__main__":
    main()
