"""Starts OpenCode's server, and acts as a user in its one session.

python opencode_user.py PROGRAM REQUEST STEP...
"""

import json
import re
import subprocess
import sys
import time
from urllib.request import Request, urlopen

AGENT, PROMPT = "careful", "You are the careful agent."

_PATIENCE_SECONDS = 90


def _asking(request):
    return {"agent": AGENT, "parts": [{"type": "text", "text": request}]}


def _call(url, body=None):
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, data, {"Content-Type": "application/json"})) as response:
        return json.loads(response.read() or "null")


def _wait(session, has_happened):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not has_happened(messages := _call(f"{session}/message")):
        assert time.monotonic() < deadline, messages
        time.sleep(0.2)


def ask(session, request):
    _call(f"{session}/message", _asking(request))


def interrupt(session, request):
    """Asks, and interrupts the agent once it runs a command."""
    _call(f"{session}/prompt_async", _asking(request))
    _wait(
        session, lambda messages: any(part.get("tool") == "bash" for it in messages for part in it["parts"])
    )
    _call(f"{session}/abort", {})


def await_follow_up(session, request):
    """Waits for the answer to a message that the user did not write."""

    def is_answered(messages):
        asked = [it["parts"][0]["text"] for it in messages if it["info"]["role"] == "user" and it["parts"]]
        return asked[-1] != request and "completed" in messages[-1]["info"]["time"]

    _wait(session, is_answered)


def compact(session, _):
    _call(f"{session}/summarize", {"providerID": "mock", "modelID": "mock"})


def linger(*_):
    """Nothing shows that the plugin has chosen to be silent, so it gets time to speak."""
    time.sleep(2)


_STEPS = {
    "ask": ask,
    "interrupt": interrupt,
    "await-follow-up": await_follow_up,
    "compact": compact,
    "linger": linger,
}


def main(program, request, *steps):
    with subprocess.Popen([program, "serve"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            earlier = [it for it in _call(f"{url}/session") if not it.get("parentID")]
            session = f"{url}/session/{(earlier[0] if earlier else _call(f'{url}/session', {}))['id']}"
            for step in steps:
                _STEPS[step](session, request)
        finally:
            server.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
