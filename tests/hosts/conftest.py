import pytest

from hosts.programs import copy_repository, publish


@pytest.fixture(scope="session")
def bundle_url(tmp_path_factory) -> str:
    """This repository as it stands, at a local git URL."""
    folder = tmp_path_factory.mktemp("bundle")
    copy_repository(folder)
    return publish(folder)
