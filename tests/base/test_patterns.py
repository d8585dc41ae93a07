import importlib
import pkgutil
import re

import agent_notes
from agent_notes.base.patterns import _LazyPattern, lazy_regex


def test_a_pattern_keeps_its_flags():
    assert lazy_regex("a.b", re.DOTALL | re.IGNORECASE).findall("A\nb") == ["A\nb"]


def test_every_pattern_compiles_though_no_import_tries_it():
    names = (found.name for found in pkgutil.walk_packages(agent_notes.__path__, "agent_notes."))
    values = (value for name in names for value in vars(importlib.import_module(name)).values())
    assert len([value.groups for value in values if isinstance(value, _LazyPattern)]) > 300
