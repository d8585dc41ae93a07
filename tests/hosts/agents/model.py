"""A scripted model on loopback, and a host run against it. Started in an empty network namespace:

    python model.py SCRIPT LOG HOST-COMMAND...

SCRIPT is a JSON list of turns: a text, or a call as [tool, arguments]. Each request that offers tools
gets the next turn, and becomes a line of LOG. Past the script's end the model only says that it is done.
If SCRIPT is one text and no list, every request is logged and gets that text, with or without tools.

Hosts connect to an MCP server in the background, and this model is faster than any real one. So a call may
be [tool, arguments, awaited]: it is repeated, unlogged, until the host's next request holds the awaited text.

A subagent that runs beside its parent is given the task SUBAGENT, and its turns stand in the script as
{"subagent": TURNS}. The parent's request at that place is not logged or answered until those are taken.
"""

import fcntl
import itertools
import json
import socket
import struct
import subprocess
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8471
URL = f"http://127.0.0.1:{PORT}"
SUBAGENT = "Look at the cache."

_SET_FLAGS, _UP = 0x8914, 1


def _messages(turn, name):
    if isinstance(turn, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}
    else:
        block = {"type": "tool_use", "id": name, "name": turn[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{name}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    reason = "end_turn" if isinstance(turn, str) else "tool_use"
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(turn, name):
    if isinstance(turn, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn}]}
    elif turn[0] == "tool_search":
        item = {"type": "tool_search_call", "call_id": name, "execution": "client", "arguments": turn[1]}
    elif isinstance(turn[1], str):
        item = {"type": "custom_tool_call", "call_id": name, "name": turn[0], "input": turn[1]}
    else:
        group, _, tool = turn[0].rpartition(".")
        item = {"type": "function_call", "call_id": name, "name": tool, "arguments": json.dumps(turn[1])}
        item |= {"namespace": group} if group else {}
    usage = {"input_tokens": 100, "output_tokens": 1, "total_tokens": 101}
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": name, "usage": usage}},
    ]


def _contents(turn, _):
    part = {"text": turn} if isinstance(turn, str) else {"functionCall": {"name": turn[0], "args": turn[1]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _completions(turn, name):
    if isinstance(turn, str):
        delta, reason = {"content": turn}, "stop"
    else:
        function = {"name": turn[0], "arguments": json.dumps(turn[1])}
        call = {"index": 0, "id": name, "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    choices = [{"delta": {"role": "assistant"} | delta}, {"delta": {}, "finish_reason": reason}]
    chunk = {"id": name, "object": "chat.completion.chunk", "model": "mock"}
    return [chunk | {"choices": [{"index": 0} | choice]} for choice in choices]


_STREAMS = {
    "/messages": _messages,
    "/responses": _responses,
    ":streamGenerateContent": _contents,
    "/chat/completions": _completions,
}


class Script:
    def __init__(self, turns, log):
        self.answers_all = isinstance(turns, str)
        self._turns = itertools.repeat(turns) if self.answers_all else iter(turns)
        self._log, self._last = log, ""
        self._subagent = next((it["subagent"] for it in turns if isinstance(it, dict)), [])
        self._subagent_ended = threading.Event()

    def _logged(self, request, turn):
        with open(self._log, "a") as log:
            print(request, file=log)
        return turn

    def answer(self, request):
        if self._subagent and f'"text": "{SUBAGENT}"' in request:
            turn = self._logged(request, self._subagent.pop(0))
            if not self._subagent:
                self._subagent_ended.set()
            return turn
        match self._last:
            case [_, _, awaited] if awaited not in request:
                time.sleep(0.5)
            case _:
                turn = next(self._turns, "Done.")
                if isinstance(turn, dict):
                    self._subagent_ended.wait(60)
                    turn = next(self._turns)
                self._last = self._logged(request, turn)
        return self._last


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        stream = next((stream for end, stream in _STREAMS.items() if path.endswith(end)), None)
        if not stream:
            self.send_error(404)
            return
        # With no tools, the host wants a title or the like.
        script = self.server.script
        turn = script.answer(json.dumps(request)) if request.get("tools") or script.answers_all else "Done."
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(turn, f"call_{uuid.uuid4().hex}"):
            kind = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{kind}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def main(script, log, *command):
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.script = Script(json.loads(script), log)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
