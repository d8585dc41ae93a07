"""`python -m benchmarks.quality CLONE` prints how often each command finds the right note."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import agent_notes
from agent_notes import Result
from agent_notes.base import paths
from agent_notes.check.runner import open_project
from benchmarks import history_cases
from benchmarks.history_cases import ChangeCase

Answer = tuple[Sequence[Result], Collection[str]]
"""The results, and the file names of the right notes."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality")
    parser.add_argument("clone", type=Path, help="With its history. It is left as it is.")
    parser.add_argument("--commit", default="HEAD")
    parser.add_argument(
        "--recall", type=Path, help="Re-proposals of this repository's rejections, as JSON lines."
    )
    parser.add_argument("--models", nargs="*", default=[], help="Embedding models to try on those.")
    parser.add_argument(
        "--tuning", action="store_true", help="Use the half of the history that is for tuning."
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"], root = f"{scratch}/cache", Path(scratch, "clone").resolve()
        git(options.clone, "clone", "-q", "--shared", "--no-checkout", ".", str(root))
        git(root, "checkout", "-q", git(options.clone, "rev-parse", options.commit).decode().strip())
        print(
            "| Question | Cases | First | Top three | Top five | Strong, in the top three |\n"
            + "|---" * 6
            + "|"
        )
        for model in (None, *options.models) if options.recall else ():
            for line in recall(root, options.recall, model):
                print(line, flush=True)
        snapshot = open_project(root)
        commits = list(history_cases.commits(snapshot))
        files = [case for commit in commits for case in history_cases.of_files(snapshot, *commit)]
        changes = [case for commit in commits for case in history_cases.of_change(snapshot, *commit)]
        chosen = history_cases.half(files, for_tuning=options.tuning)
        answers = (
            (agent_notes.why(root, case.path, limit=5, workers=True), case.expected) for case in chosen
        )
        print(row("`an why`, of a file", answers), flush=True)
        print(
            row(
                "`an review`",
                (reviewed(root, case) for case in history_cases.half(changes, for_tuning=options.tuning)),
            )
        )


def recall(root: Path, file: Path, model: str | None) -> Iterator[str]:
    cases = [json.loads(line) for line in file.read_bytes().splitlines()]
    for language in sorted({case["lang"] for case in cases}):
        answers = (
            (
                agent_notes.recall(root, f"{case['title']}\n\n{case['proposal']}", model=model, workers=True),
                list(map(paths.name, case["expect"])),
            )
            for case in cases
            if case["lang"] == language
        )
        yield row(f"`an recall`, {language}" + (f", with {model}" if model else ""), answers)


def reviewed(root: Path, case: ChangeCase) -> Answer:
    git(root, "checkout", "-qf", case.parent)
    patch = git(root, "diff", "--binary", "--no-renames", case.parent, case.commit, "--", *case.changed)
    git(root, "apply", "--index", "--whitespace=nowarn", stdin=patch)
    return agent_notes.review(root, base="HEAD", workers=True).related, case.expected


def row(question: str, answers: Iterable[Answer]) -> str:
    hits = [
        [(paths.name(result.path) in right, result.strong) for result in found] for found, right in answers
    ]
    shares = [sum(any(is_right for is_right, _ in found[:most]) for found in hits) for most in (1, 3, 5)]
    strong = sum(any(map(all, found[:3])) for found in hits)
    cells = [f"{number / len(hits):.0%}" if number else "" for number in (*shares, strong)]
    return f"| {question} | {len(hits)} | {' | '.join(cells)} |"


def git(root: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(
        ["git", "--literal-pathspecs", *arguments], cwd=root, input=stdin, stdout=subprocess.PIPE, check=True
    ).stdout


if __name__ == "__main__":
    main()
