import pytest

from drivers.desktop import CODE, DECISIONS


@pytest.fixture
def desktop(project):
    """A committed project in several languages, with a decision on each part."""
    for path, text in (CODE | DECISIONS).items():
        project.write(path, text)
    project.commit()
    return project
