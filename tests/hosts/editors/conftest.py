import pytest

pytest.register_assert_rewrite("hosts.editors.project")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Keeps a picture of the window for whoever has to explain a failure."""
    try:
        return (yield)
    except Exception:
        if window := item.funcargs.get("code"):
            window.page.screenshot(path=item.funcargs["tmp_path"] / "window.png")
        raise


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    from hosts.editors import vscode  # After the registration above.

    with vscode.running(tmp_path_factory.mktemp("code-server").resolve()) as running:
        yield running


@pytest.fixture
def code(shared, tmp_path):
    """The VS Code window that a module shares, tidied after each test."""
    yield shared
    shared.finish()


@pytest.fixture
def from_the_commit(shared):
    """Put the project back as it was committed, after `code` has closed the editors."""
    from hosts.editors import vscode_cache  # After the registration above.

    yield
    vscode_cache.restore(shared.root)


@pytest.fixture
def case(shared):
    from hosts.editors.vscode_cases import Case  # After the registration above.

    case = Case(shared.root)
    yield case
    case.remove()
