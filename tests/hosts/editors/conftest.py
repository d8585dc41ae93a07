import pytest

pytest.register_assert_rewrite("hosts.editors.project")


@pytest.fixture
def code(shared, tmp_path):
    """The VS Code window that a module shares, tidied after each test."""
    yield shared
    shared.finish(tmp_path)


@pytest.fixture
def case(shared):
    from hosts.editors.vscode_cases import Case  # After the registration above.

    case = Case(shared.root)
    yield case
    case.remove()
