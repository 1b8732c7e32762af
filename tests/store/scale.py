"""CPU time of the store at three sizes, through an SDK client: `python tests/store/scale.py`."""

import asyncio
import gc
import statistics
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from mcp import Client

from agent_daw.store.call import PLAYER, Call
from agent_daw.store.database import FILE_NAME, connect, transaction
from agent_daw.store.identity import agent_row
from agent_daw.store.server import open_store
from agent_daw.store.thinking import thought

SIZES = [(10, 10), (10, 200), (1_000, 10_000)]
CALLS = {"session_list": {"limit": 10}, "read_thoughts": {"last": 5}, "load_context": {}}


def fill(folder, sessions, thoughts):
    """Make a store whose newest session has so many thoughts, and return that session's id."""
    with closing(connect(folder / FILE_NAME, create=True)) as db, transaction(db, write=True):
        for number in range(sessions):
            call = Call(db, agent_row(db, PLAYER), None)
            thought(call, f"Session {number} is about caches.", new_session=True)
        for number in range(1, thoughts):
            thought(call, f"H|Thought {number} says that the cache index is stale after a deploy.")
    return call.session_id


async def visit(folder, session, times):
    start = time.process_time()
    async with open_store(folder, print, lambda: session) as store:
        times["open"].append(time.process_time() - start)
        async with Client(store.server) as client:
            for tool, args in [*CALLS.items()] * 20:
                start = time.process_time()
                result = await client.call_tool(tool, args)
                times[tool].append(time.process_time() - start)
                assert not result.is_error


async def main(scratch):
    stores = {}
    for size in SIZES:
        folder = scratch / str(size[1])
        folder.mkdir()
        stores[size] = (folder, fill(folder, *size), defaultdict(list))
    gc.freeze()
    for store in [*stores.values()] * 15:
        await visit(*store)
    for size, (_, _, times) in stores.items():
        print(size, {name: f"{statistics.median(t) * 1000:.1f} ms" for name, t in times.items()})


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
