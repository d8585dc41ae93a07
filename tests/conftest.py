import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("drivers")

import drivers.history  # noqa: E402
from drivers.project import Project  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=1500)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_user(tmp_path_factory):
    """No test reads the user's git settings, or writes to their cache."""
    home = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        yield


@pytest.fixture
def without_coverage(monkeypatch):
    """A Python that this test starts loads no module to measure coverage."""
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)


@pytest.fixture
def empty(tmp_path):
    """A project with nothing in it, under a name that a shell or a URI must quote."""
    return Project(tmp_path / "my 项目")


@pytest.fixture
def project(empty):
    """A project with an empty notes folder."""
    return empty.lay_out("")


@pytest.fixture
def history(project):
    """A project with a rejection, two decisions and an archived note."""
    return drivers.history.write_into(project)
