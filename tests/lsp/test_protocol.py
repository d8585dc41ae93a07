"""Messages that no well-behaved client library would send."""

import json
import subprocess

import pytest

from drivers.project import AN


def frame(body):
    data = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(data), data)


def responses(project, *messages):
    """The server's answers, by id, when `messages` come between the start and the end of a session."""
    start = {
        "id": "first",
        "method": "initialize",
        "params": {"capabilities": {}, "rootUri": project.root.as_uri()},
    }
    session = [
        start,
        {"method": "initialized", "params": {}},
        *messages,
        {"id": "last", "method": "shutdown"},
    ]
    done = subprocess.run([*AN, "lsp"], input=b"".join(map(frame, session)), capture_output=True, timeout=60)
    assert b"Traceback" not in done.stderr
    bodies = [json.loads(it.partition(b"\r\n\r\n")[2]) for it in done.stdout.split(b"Content-Length")[1:]]
    return {it["id"]: it for it in bodies if "id" in it and "method" not in it}


@pytest.mark.parametrize(
    "message",
    [
        b"{not json",
        b"[]",
        b"null",
        b"\xff\xfe",
        b"{}",
        {"id": 7, "result": None},
        {"method": "textDocument/didOpen", "params": 3},
        {
            "method": "textDocument/didChange",
            "params": {"textDocument": {"uri": "file:///a.md", "version": 1}, "contentChanges": []},
        },
        {"method": "textDocument/didClose", "params": {"textDocument": {"uri": "file:///never-opened.md"}}},
    ],
)
def test_a_malformed_message_is_passed_over(project, message):
    assert "error" not in responses(project, message)["last"]


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("no/such/method", {}),
        ("textDocument/hover", {"position": "here"}),
        ("workspace/executeCommand", {"command": "an.nothing"}),
        ("workspace/executeCommand", {"command": "an.reject", "arguments": [1]}),
        ("codeAction/resolve", {"title": "Made up", "data": 3}),
    ],
)
def test_a_malformed_request_gets_an_error(project, method, params):
    answers = responses(project, {"id": 1, "method": method, "params": params})
    assert ("error" in answers[1], "error" in answers["last"]) == (True, False)
