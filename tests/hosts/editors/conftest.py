import pytest

pytest.register_assert_rewrite("hosts.editors.project")
