"""A scripted model on loopback that speaks both of the protocols that dsh releases use."""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Call = tuple[str, object]
"""A tool's name and its arguments."""

SUBAGENT = "Look at the uploads."
"""The task of a subagent, which may run beside its parent and so has a turn of its own."""


@dataclass
class Turn:
    """What the model is to do in one turn, and what it was sent meanwhile."""

    calls: list[Call]
    reply: str = "Done."
    ids: list[str] = field(default_factory=list)
    requests: list[dict] = field(default_factory=list)
    asked: threading.Event = field(default_factory=threading.Event)
    hold: threading.Event | None = None
    """The model does not answer until this is set."""

    @property
    def tools(self) -> dict[str, dict]:
        """The tools offered in the turn's first request: each name with its schema."""
        offered = [tool.get("function", tool) for tool in self.requests[0]["tools"]]
        return {tool["name"]: tool.get("parameters") or tool["input_schema"] for tool in offered}

    @property
    def prompt(self) -> str:
        """All the text of the first request: system prompt, skill catalogue and history."""
        return self.prompts[0]

    @property
    def prompts(self) -> list[str]:
        """The same for each request of the turn."""
        return [
            "\n".join([_text(request.get("system")), *(_text(m["content"]) for m in request["messages"])])
            for request in self.requests
        ]

    @property
    def results(self) -> list[str]:
        """The result of each call, as the model received it."""
        found = {}
        for message in self.requests[-1]["messages"]:
            if message["role"] == "tool":
                found[message["tool_call_id"]] = _text(message["content"])
            elif isinstance(message["content"], list):
                for block in message["content"]:
                    if block["type"] == "tool_result":
                        found[block["tool_use_id"]] = _text(block["content"])
        return [found[call_id] for call_id in self.ids]


def _text(content: str | list[dict] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(_text(block.get("text", block.get("content"))) for block in content or [])


def _chat_completion(call: Call | None, call_id: str, reply: str) -> str:
    choice = {"delta": {"content": reply}, "finish_reason": "stop"}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        tool_call = {"index": 0, "id": call_id, "type": "function", "function": function}
        choice = {"delta": {"tool_calls": [tool_call]}, "finish_reason": "tool_calls"}
    return f"data: {json.dumps({'choices': [{'index': 0, **choice}]})}\n\ndata: [DONE]\n\n"


def _message(call: Call | None, call_id: str, reply: str) -> str:
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    events = {
        "message_start": {
            "message": {"id": f"m{call_id}", "role": "assistant", "content": [], "usage": usage}
        },
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        "message_stop": {},
    }
    return "".join(f"event: {k}\ndata: {json.dumps({'type': k, **v})}\n\n" for k, v in events.items())


class Model(ThreadingHTTPServer):
    """Makes the calls of the current turn, one a request, and then gives its reply."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turn, self.subagent = Turn([]), Turn([])
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def script(self, *calls: Call, reply: str = "Done.") -> Turn:
        self.turn = Turn(list(calls), reply)
        return self.turn


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        turn, call, call_id = self.server.turn, None, f"call_{uuid.uuid4().hex}"
        if any(it["role"] == "user" and SUBAGENT in _text(it["content"]) for it in request["messages"]):
            turn = self.server.subagent
        # A request without tools is dsh's own, such as for a title.
        if request.get("tools"):
            turn.requests.append(request)
            turn.asked.set()
            if turn.hold:
                turn.hold.wait()
            if len(turn.ids) < len(turn.calls):
                call = turn.calls[len(turn.ids)]
                turn.ids.append(call_id)
        protocol = _message if self.path.endswith("/messages") else _chat_completion
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(protocol(call, call_id, turn.reply).encode())

    def log_message(self, *_: object) -> None:
        """Keep requests out of the test report."""
