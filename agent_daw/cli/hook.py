"""`agent-daw hook`: carry a coding agent's event to the bridge, and its reply back.

This runs at every step of every agent, so it imports next to nothing. It never fails and never
prints a doubt: silence leaves the decision to the agent's own prompt, while exit code 2 would
block the agent. `agent_daw.agents.hook_route` is the other end, and explains the knock.
"""

import os
import sys
import time

KNOCK_TIMEOUT = 0.5
SILENCE_TIMEOUT = 1.0  # A bridge that waits for the player sends a space five times a second.
LONGEST_WAIT = 590.0
MAX_REPLY = 4 << 20
SLIM_ABOVE = 32 << 10

USAGE = """usage: agent-daw hook [--data-dir DIR]

Claude Code and Codex call this with an event on stdin. `agent-daw connect` sets that up.
"""


def main(argv: list[str]) -> int:
    """Relay the event on stdin. `argv` holds the arguments after `hook`. Always returns 0."""
    try:
        if "-h" in argv or "--help" in argv or sys.stdin.isatty():
            sys.stderr.write(USAGE)
        else:
            _relay(sys.stdin.buffer.read(), _data_dir(argv))
    except BaseException:
        pass
    return 0


def _data_dir(argv: list[str]) -> str:
    words = [part for word in argv for part in _split(word)]
    if "--data-dir" in words:
        return os.path.expanduser(words[words.index("--data-dir") + 1])
    from agent_daw.home import data_dir

    return os.fspath(data_dir())


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--data-dir=") else [word]


def _relay(payload: bytes, folder: str) -> None:
    bridge = _Bridge(folder)
    bridge.post(b"", KNOCK_TIMEOUT)
    headers, reply = bridge.post(_slim(payload), LONGEST_WAIT)
    if reply != b"{}" and reply.startswith(b"{") and reply.endswith(b"}"):
        # Unbuffered, so that a closed pipe cannot fail once more as the interpreter exits.
        unwritten = reply + b"\n"
        while unwritten:
            unwritten = unwritten[os.write(sys.stdout.fileno(), unwritten) :]
        bridge.post(b"", SILENCE_TIMEOUT, f"Agent-DAW-Receipt: {headers['agent-daw-receipt']}")


def _slim(payload: bytes) -> bytes:
    """Leave out a large tool result: the bridge has no use for it, and a clock to keep."""
    if len(payload) <= SLIM_ABOVE:
        return payload
    import json

    event = json.loads(payload)
    event.pop("tool_response", None)
    return json.dumps(event).encode()


class _Bridge:
    """The bridge that owns a data folder."""

    def __init__(self, folder: str) -> None:
        def read(name: str) -> str:
            with open(os.path.join(folder, name), "rb") as file:
                return file.read().decode().strip()

        _version, self._knock, self._proof = read("hook-key").split()
        self._port = int(read("port"))
        self._token = read("agent-token")

    def post(self, body: bytes, longest: float, *extra: str) -> tuple[dict[str, str], bytes]:
        """The reply's headers and body. Raises unless it comes in time, from the true bridge."""
        import socket

        request = (
            "POST /hook HTTP/1.0",
            f"Host: 127.0.0.1:{self._port}",
            f"Authorization: Bearer {self._token}",
            f"Agent-DAW-Knock: {self._knock}",
            "Content-Type: application/json",
            f"Content-Length: {len(body)}",
            *extra,
            "\r\n",
        )
        deadline, received = time.monotonic() + longest, b""
        with socket.socket() as connection:
            connection.settimeout(min(longest, SILENCE_TIMEOUT))
            connection.connect((b"127.0.0.1", self._port))  # As bytes, it needs no IDNA codec.
            connection.sendall("\r\n".join(request).encode() + body)
            while chunk := connection.recv(65536):
                received += chunk
                if time.monotonic() > deadline or len(received) > MAX_REPLY:
                    raise TimeoutError
        head, _, reply = received.partition(b"\r\n\r\n")
        fields = (line.partition(": ") for line in head.decode().split("\r\n"))
        headers = {name.lower(): value for name, _, value in fields}
        if headers.get("agent-daw-proof") != self._proof:
            raise ConnectionError
        return headers, reply.strip()
