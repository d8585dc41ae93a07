"""The drivers. Each also runs its fixture as Windows editors save it, with a BOM and CRLF."""

import tempfile
from contextlib import contextmanager

import pytest

import agent_notes
from drivers import fixture
from drivers.project import Project

FORMS = (str.encode, lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode())


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Project(folder).lay_out("")


def _each_form(files):
    for saved in FORMS:
        with scratch() as project:
            for path, content in files.items():
                project.write(path, saved(content))
            yield project, saved


def check_diagnostics(text):
    """Exactly the marked findings are reported, with the cache cold and warm."""
    files, marks = fixture.parse(text)
    marks.sort(key=lambda it: it[:3])
    for project, _ in _each_form(files):
        found = project.violations()
        assert project.violations() == found
        found.sort(key=lambda it: (it.path, it.line, it.rule))
        assert [(it.path, it.line, it.rule) for it in found] == [it[:3] for it in marks]
        for violation, mark in zip(found, marks, strict=True):
            assert mark.columns in (None, (violation.column, violation.end_column)), violation
            assert mark.says in violation.message


def check_change(before, operation, after):
    """`operation(root)` turns the files of `before` into those of `after`, to the byte."""
    for project, saved in _each_form(fixture.parse(before).files):
        outcome = operation(project.root)
        assert project.files() == {path: saved(it) for path, it in fixture.parse(after).files.items()}
    return outcome


def check_fix(before, after):
    """`an fix` gives `after`, and then has nothing more to do."""

    def fix(root):
        outcome = agent_notes.fix(root)
        assert agent_notes.fix(root).changed == []
        return outcome

    return check_change(before, fix, after)


@contextmanager
def refused(project, reason, error=agent_notes.Refused):
    """The block is refused with `reason`, and writes nothing."""
    before = project.files()
    with pytest.raises(error, match=reason):
        yield
    assert project.files() == before
