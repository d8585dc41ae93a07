"""Fuzzes one parser with atheris: `PYTHONPATH=tests python -m fuzz NAME -max_total_time=300`."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["agent_notes", "markdown_it", "tomllib"]):
    from drivers.parsers import SEEDS

target = {it.__name__: it for it in SEEDS}[sys.argv[1]]
with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(SEEDS[target]):
        Path(corpus, str(number)).write_bytes(seed.encode())
    atheris.Setup([sys.argv[0], corpus, "-max_len=400", "-timeout=5", *sys.argv[2:]], target)
    atheris.Fuzz()
