import pytest

from drivers.records import CODE, RECORDS, SEARCH


@pytest.fixture
def team(empty):
    """A committed repository that has decision records and nothing of ours."""
    for path, text in RECORDS.items():
        empty.write(path, text)
    empty.write(CODE, SEARCH).write("README.md", "A wrapped\nline, and a [dead link](gone.md).\n").commit()
    return empty
