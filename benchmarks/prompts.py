"""`python -m benchmarks.prompts FOLDER` prints how often a request to an agent hears of a rejection."""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from pathlib import Path

from agent_notes.agent import hooks
from agent_notes.agent.contexts import Context
from agent_notes.agent.conversations import Conversation


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.prompts")
    parser.add_argument(
        "folder",
        type=Path,
        help="It holds each repository that the cases name, at the commit that they give.",
    )
    parser.add_argument("--cases", type=Path, default=Path(__file__).parent / "cases/prompts.jsonl")
    options = parser.parse_args()
    marks: dict[tuple[str, str], list[bool]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        for case in map(json.loads, options.cases.read_bytes().splitlines()):
            root = options.folder / Path(case["repo"]).name
            said = hooks.prompt(root, case["prompt"], scratch, Context(Conversation(None))) or ""
            if case["expect"]:
                is_right = any(path.removesuffix("md") in said for path in case["expect"])
                marks[case["kind"], "its rejection"].append(is_right)
            else:
                marks[case["kind"], "anything"].append(bool(said))
    print("| Request | Cases | Hears | Share |\n|---|---|---|---|")
    for (kind, question), found in marks.items():
        print(f"| {kind} | {len(found)} | {question} | {sum(found) / len(found):.1%} |")


if __name__ == "__main__":
    main()
