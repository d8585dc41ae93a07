import importlib
import re
from pathlib import Path

import agent_notes
from agent_notes.base.patterns import _LazyPattern, lazy_regex


def test_a_pattern_keeps_its_flags():
    assert lazy_regex("a.b", re.DOTALL | re.IGNORECASE).findall("A\nb") == ["A\nb"]


def test_every_pattern_compiles_though_no_import_tries_it():
    package = Path(agent_notes.__file__).parent
    files = (file for file in package.rglob("*.py") if b"lazy_regex" in file.read_bytes())
    names = (".".join(file.relative_to(package.parent).with_suffix("").parts) for file in files)
    values = (value for name in names for value in vars(importlib.import_module(name)).values())
    assert len([value.groups for value in values if isinstance(value, _LazyPattern)]) > 300
