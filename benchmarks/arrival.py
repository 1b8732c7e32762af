"""From a strike to its call's arrival at an MCP server, beside a bare call of the SDK."""

import asyncio
import gc
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import AsyncExitStack, contextmanager

from mcp import Client, StdioServerParameters

from benchmarks.figure import Figure, median
from benchmarks.stage import HERE, THOUGHT_BANK, scratch, stage
from tests.bridge import eventually

PADS = {"stdio": 1, "HTTP": 2}
PAUSE = 0.035


@contextmanager
def servers():
    """The config of a pad for each transport, and a function that gives arrivals by their text."""
    with scratch() as folder, socket.create_server(("127.0.0.1", 0)) as free:
        log, port = folder / "arrivals", free.getsockname()[1]
        free.close()
        args = [str(HERE / "server.py"), str(log)]
        where = {
            "stdio": {"command": sys.executable, "args": args},
            "HTTP": {"url": f"http://127.0.0.1:{port}/mcp"},
        }
        common = {"bank": THOUGHT_BANK, "operation": "note", "argSources": {"text": "fromVoice"}}
        pads = [{**common, "pad": n, "gateway": way, "label": way} for way, n in PADS.items()]

        def arrivals() -> dict[str, float]:
            lines = (line.split(" ", 1) for line in log.read_text().splitlines())
            return {text: float(at) for at, text in lines}

        with subprocess.Popen([sys.executable, *args, str(port)]) as server:
            try:
                eventually(lambda: _answers(port))
                yield {"servers": where, "pads": pads}, arrivals
            finally:
                server.terminate()


def _answers(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def figures(quick: bool):
    for midi, source in ((False, "`/input`"), (True, "MIDI")):
        with servers() as (config, arrivals):
            with stage(config, midi=midi) as bridge:
                turns = 15 if quick else 60
                struck, called = asyncio.run(_take_turns(bridge, config["servers"], turns, midi))
                bridge.settled()
            arrived = arrivals()
        entered = bridge.stamps.port if midi else [began for began, *_ in bridge.stamps.hits]
        ours, bare = defaultdict(list), defaultdict(list)
        for (way, text), at in zip(struck, entered[-len(struck) :], strict=True):
            ours[way].append(arrived[text] - at)
        for way, text, at in called:
            bare[way].append(arrived[text] - at)
        for way in PADS:
            name = f"Strike by {source} to arrival over {way}, median"
            yield Figure(name, median(ours[way]), "ms", median(bare[way]), "bare call", times=1.4)


async def _take_turns(bridge, where, turns: int, midi: bool):
    """A strike and a bare call by turns, each after the same pause."""
    struck, called = [], []
    async with AsyncExitStack() as stack:
        targets = {"stdio": StdioServerParameters(**where["stdio"]), "HTTP": where["HTTP"]["url"]}
        clients = {way: await stack.enter_async_context(Client(to)) for way, to in targets.items()}
        gc.freeze()
        for turn in range(turns):
            for way, pad in PADS.items():
                bridge.say(text := f"The key of {way} entry {turn} holds a timestamp.")
                await asyncio.sleep(PAUSE)
                struck.append((way, text))
                bridge.mk2.strike(pad) if midi else bridge.send({"type": "pad", "pad": pad})
                await asyncio.sleep(PAUSE)
                up = {"type": "pad", "pad": pad, "velocity": 0}
                bridge.mk2.release(pad) if midi else bridge.send(up)
                await asyncio.sleep(PAUSE)
                called.append((way, text := f"Bare: {text}", time.monotonic()))
                await clients[way].call_tool("note", {"text": text})
    return struck, called
