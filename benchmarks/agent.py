"""An ACP agent that streams 50 events a second: `python agent.py NAME LOG`.

In each turn it asks for a permission and then ends, and logs the moment before it sends either.
It uses no SDK, so that sixteen of it leave the machine's cores to the bridge.
"""

import json
import random
import select
import sys
import time

RATE = 50
TOOL_EVERY = 25
ANSWERS = {"initialize": {"protocolVersion": 1}, "session/new": {"sessionId": "s"}}
OPTIONS = [{"optionId": k, "name": k, "kind": k} for k in ("allow_once", "reject_once")]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(number):
    tool = {"sessionUpdate": "tool_call", "toolCallId": str(number), "title": f"Read {number}"}
    text = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "word "}}
    params = {"sessionId": "s", "update": text if number % TOOL_EVERY else tool}
    send(method="session/update", params=params)


def main(name, log):
    dice, due, number = random.Random(name), None, 0
    turn = asks_at = ends_at = None
    with open(0, "rb", buffering=0) as requests, open(log, "a", buffering=1) as notes:
        while True:
            if select.select([requests], [], [], due and max(0, due - time.monotonic()))[0]:
                if not (line := requests.readline()):
                    return
                request = json.loads(line)
                if request.get("method") in ANSWERS:
                    send(id=request["id"], result=ANSWERS[request["method"]])
                elif request.get("method") == "session/prompt":
                    due = due or time.monotonic() + dice.random() / RATE
                    turn, asks_at = request["id"], number + dice.randrange(RATE, RATE * 8 // 5)
                    ends_at = asks_at + RATE // 4
                continue
            due, number, now = due + 1 / RATE, number + 1, time.monotonic()
            if number == asks_at:
                call = {"toolCallId": f"ask-{number}", "title": "Run the tests"}
                params = {"sessionId": "s", "toolCall": call, "options": OPTIONS}
                send(id=number, method="session/request_permission", params=params)
                print(name, "asks", now, file=notes)
            elif number == ends_at:
                send(id=turn, result={"stopReason": "end_turn"})
                print(name, "ends", now, file=notes)
            else:
                update(number)


if __name__ == "__main__":
    main(*sys.argv[1:])
