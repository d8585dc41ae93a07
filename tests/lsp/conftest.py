import pytest

from drivers.editor import PROFILES


@pytest.fixture(params=PROFILES)
def profile(request):
    return request.param
