"""`python -m benchmarks [REPOSITORY…]` prints the figures as Markdown tables."""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks import commands, extremes, generated, servers
from benchmarks.figures import Figures, table
from benchmarks.subject import Subject


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("repositories", nargs="*", type=Path, help="Each is copied, and left as it is.")
    parser.add_argument("--scales", type=int, nargs="*", default=[1, 10], help="Sizes of generated trees.")
    parser.add_argument("--rounds", type=int, default=7, help="Runs of each command; the median counts.")
    parser.add_argument("--extremes", action="store_true", help="Also time single files of extreme shapes.")
    options = parser.parse_args()
    if missing := [
        program for program in ("an", "git", "lychee", "mdsmith", "rumdl") if not shutil.which(program)
    ]:
        parser.error(f"{', '.join(missing)} must be on PATH; `pip install '.[benchmark]'` installs the peers")

    with tempfile.TemporaryDirectory() as name:
        scratch, results = Path(name).resolve(), {}
        # Most users set no XDG variable, and so pay for finding the usual cache folder.
        os.environ.update(HOME=str(scratch), XDG_CACHE_HOME="")
        for number, source in enumerate(options.repositories):
            root = shutil.copytree(
                source, scratch / f"copy-{number}", symlinks=True, ignore=lambda *_: [".git"]
            )
            results[source.resolve().name] = measure(root, options.rounds)
        for scale in options.scales:
            results[f"generated ×{scale}"] = measure(
                generated.write(scratch / f"x{scale}", scale), options.rounds
            )
        if results:
            print(table(results))
        if options.extremes:
            print(extremes.table(scratch / "extremes"))


def measure(root: Path, rounds: int) -> Figures:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start", "--no-gpg-sign", "--no-verify"]):
        subprocess.run(["git", *identity, *step], cwd=root, check=True)
    subject = Subject.of(root)
    return commands.measure(subject, rounds) | servers.measure(subject)


main()
