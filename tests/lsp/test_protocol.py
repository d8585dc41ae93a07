"""Messages that no well-behaved client library would send."""

import json
import subprocess
import sys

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


def run(*messages):
    done = subprocess.run([*AN, "lsp"], input=b"".join(map(frame, messages)), capture_output=True, timeout=60)
    bodies = [json.loads(part.partition(b"\r\n\r\n")[2]) for part in done.stdout.split(b"Content-Length")[1:]]
    return done.returncode, {body["id"]: body.get("error", {}).get("code") for body in bodies if "id" in body}


def start(id, **params):
    return {"id": id, "method": "initialize", "params": {"capabilities": {}, **params}}


def test_a_request_out_of_its_turn_gets_the_protocols_error():
    def ask(id):
        return {"id": id, "method": "workspace/symbol", "params": {"query": ""}}

    session = [
        ask(1),
        start(2),
        start(3),
        ask(4),
        {"id": 5, "method": "shutdown"},
        ask(6),
        {"method": "exit"},
    ]
    assert run(*session) == (0, {1: -32002, 2: None, 3: -32600, 4: None, 5: None, 6: -32600})


def test_an_exit_without_a_shutdown_is_a_failure():
    assert run(start(1), {"method": "exit"})[0] == 1


def test_the_server_ends_with_the_process_that_started_it():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], **pipes) as client,
        subprocess.Popen([*AN, "lsp"], **pipes) as server,
    ):
        server.stdin.write(frame(start(1, processId=client.pid)) + frame({"id": 2, "method": "none"}))
        server.stdin.flush()
        server.stdout.readline()
        client.communicate(b"\n")
        assert server.wait(60) == 1
