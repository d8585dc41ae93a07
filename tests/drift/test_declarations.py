"""Where a note's code span leads."""

import pytest

from agent_notes.base.steps import finish
from agent_notes.check.runner import open_project
from agent_notes.ide import declarations
from agent_notes.markdown.text import Span
from drivers.notes import IMPLEMENTED, decision

CODE = {
    "pkg/client/client.go": "package client\n\nfunc New() *Client {\n}\n\n"
    "func (c *Client) BaseURL() string {\n}\n",
    "pkg/tools/search.go": "package tools\n\ntype SearchTool struct {\n"
    "\t// Overrides the backend.\n\tBaseURL string\n}\n",
    "pkg/tools/search_test.go": "package tools\n\nvar tool = SearchTool{\n\tBaseURL: server.URL(),\n}\n",
    "pkg/tools/doc.go": "package tools\n",
    "pkg/server/http.go": 'import (\n\t"x.example/helmet"\n)\n\nfunc New() {\n\tapp.Use(helmet.New())\n}\n',
    "py/store.py": "class Store:\n    def __init__(self):\n        self.max_bytes = 1\n\n"
    "    def run(self):\n        pass\n",
    "rs/mode.rs": "pub enum UpdateMode {\n    Continuous,\n}\n",
    "rs/lib.rs": "fn go() {\n    match mode {\n        UpdateMode::Continuous => 1,\n    }\n}\n",
    "pkg/auth/otp.go": "package auth\n\nfunc hotp(key []byte) string {\n}\n",
    "pkg/auth/form.go": 'package auth\n\nimport (\n\t"x.example/csrf"\n)\n\n// Use en in tests.\n'
    'func Show() {\n\tuid, err := who()\n\tvar memory Builder\n\tfail("cannot chmod; see PUT /roles")\n'
    '\tchmod(uid.String(), "memory")\n}\n',
    "py/jobs.py": "class Job:\n    def run(self):\n        pass\n",
}


def found(project, text):
    """Returns the places for the `‸` in a note's decision."""
    for path, code in CODE.items():
        project.write(path, code)
    before = decision(text=text).partition("‸")[0]
    snapshot = open_project(project.write(IMPLEMENTED, decision(text=text.replace("‸", ""))).root)
    cursor = Span.at(before.count("\n"), len(before.rpartition("\n")[2]))
    return snapshot, finish(declarations.find(snapshot, snapshot.document(IMPLEMENTED), cursor))


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("`SearchTool` takes a `Base‸URL`.", ["pkg/tools/search.go:5"]),
        ("`pkg/client/client.go` has a `Base‸URL`.", ["pkg/client/client.go:6"]),
        ("`Client.Base‸URL()` is public.", ["pkg/client/client.go:6"]),
        ("We call `helmet.Ne‸w()`.", ["pkg/server/http.go:6"]),
        ("We call `client.Ne‸w()`.", ["pkg/client/client.go:3"]),
        ("`SearchTool` calls `r.Base‸URL()`.", []),
        ("It is `client.Default.Base‸URL()`.", ["pkg/client/client.go:6"]),
        ("`rs/lib.rs` runs `UpdateMode::Contin‸uous`.", ["rs/mode.rs:2"]),
        ("We never call `csrf.Ne‸w()`.", []),
        ("The word `ru‸n` is reserved.", []),
        ("`py/jobs.py` has a `ru‸n`.", ["py/jobs.py:2"]),
        ("`Store.ru‸n()` blocks.", ["py/store.py:5"]),
        ("`py/store.py::ru‸n` blocks.", ["py/store.py:5"]),
        ("`pkg/auth` truncates in `ho‸tp`.", ["pkg/auth/otp.go:3"]),
        ("The word `ho‸tp` is reserved.", []),
        ("`pkg/auth/form.go` answers `P‸UT` with 400.", []),
        ("`pkg/auth/form.go` speaks `e‸n`.", []),
        ("`pkg/auth/form.go` shows the placeholder `ui‸d`.", []),
        ("`pkg/auth/form.go` calls `chm‸od`.", ["pkg/auth/form.go:12"]),
        ("`pkg/auth/form.go` has the section `mem‸ory`.", ["pkg/auth/form.go:12"]),
        ("`pkg/auth/form.go` depends on `cs‸rf`.", ["pkg/auth/form.go:4"]),
        ("The state is `serv‸er`.", []),
        ("`pkg/server/http.go` is in `serv‸er`.", ["pkg/server/http.go:1"]),
        ("All is in `p‸y`.", ["py/jobs.py:1"]),
        ("It heeds `max_‸bytes`.", ["py/store.py:3"]),
        ("All is in `pkg/to‸ols/`.", ["pkg/tools/doc.go:1"]),
        ("A `span that is\nwrapped` and `Search‸Tool`.", ["pkg/tools/search.go:3"]),
        ("- A stray ` here.\n- And `Search‸Tool`.", ["pkg/tools/search.go:3"]),
    ],
)
def test_a_code_span_leads_to_what_the_note_is_about_or_nowhere(project, text, places):
    assert [f"{path}:{span.line + 1}" for path, span in found(project, text)[1]] == places


def test_a_hover_has_the_declaration_with_its_comment(project):
    assert declarations.hover(*found(project, "`SearchTool` takes a `Base‸URL`.")) == (
        ["pkg/tools/search.go:5"],
        ["// Overrides the backend.", "BaseURL string"],
    )
