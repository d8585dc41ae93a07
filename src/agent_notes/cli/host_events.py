"""This module answers the event that a coding agent's host gives to `an hook HOST` on standard input."""

import json

from agent_notes.cli import output, stdin
from agent_notes.hook import events, hosts


def answer_if_plain(arguments: list[str]) -> bool:
    """Answer if the words after `an hook` are as `an setup` writes them, and return whether they are."""
    words = [word for word in arguments if word != "--personal"]
    if not words or words[0] not in hosts.PROTOCOLS or any(word.startswith("-") for word in words):
        return False
    answer(words[0], words[1] if words[1:] else None, None, is_personal=words != arguments)
    return True


def answer(host: str, event: str | None, root: str | None, *, is_personal: bool) -> None:
    """Read the host's event and print the reply, if there is one. Report an error without failing."""
    # cmd.exe does not know `; exit 0`, and hands it to us as arguments.
    name = None if event == ";" else event
    parsed, reply = events.parse_event({"cwd": "."}, name), None
    try:
        parsed = events.parse_event(stdin.read_json(), name)
        if parsed.moment and not hosts.is_left_to_another(host, parsed, is_personal=is_personal):
            # It takes 25 ms to import, and most commands that Codex runs in its shell need no answer.
            from agent_notes.hook import answering

            reply = answering.reply(hosts.choose_protocol(host, parsed), parsed, root)
    except Exception as error:
        # Hosts take a failure as a refusal, and a fault of ours must stop no edit.
        output.complain("an hook", str(error) or type(error).__name__)
    if not reply and parsed.awaits_permission:
        reply = hosts.choose_protocol(host, parsed).assent
    if reply:
        # It is ASCII, since Windows PowerShell decodes what passes through it by the console's code page.
        output.result(f"{json.dumps(reply, separators=(',', ':'))}\n")
