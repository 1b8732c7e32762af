"""Each write lands once, whether its request, its reply or the bridge itself is lost."""

import uuid

import pytest

from streams.events import Unreachable
from tests.targets.rig import lossy, thoughtbox
from tests.targets.servers import OVER_HTTP, reasoning_server

pytestmark = [
    pytest.mark.parametrize("server", OVER_HTTP),
    pytest.mark.parametrize("lost", ["request", "reply"]),
]


async def test_thoughts_across_restarts_of_the_bridge(server, lost, tmp_path):
    word, memory, memos = uuid.uuid4().hex, {}, {}
    score = [
        {"thought": f"{word} first"},
        {"thought": f"{word} again"},
        {"thought": f"{word} again"},
        {"thought": f"H|{word}", "branchId": "alt", "branchFromThought": 1},
        {"thought": f"R|^[S2]|{word}", "isRevision": True, "revisesThought": 2},
        {"thought": f"{word} last", "nextThoughtNeeded": False},
    ]
    async with reasoning_server(server, tmp_path) as url, lossy(url) as network:
        session = {}
        for number, thought in enumerate(score, 1):
            args, key = {"nextThoughtNeeded": True, **thought, **session}, f"{word}{number}"
            async with thoughtbox(network.url, memory) as play:
                play.memos = memos
                network.lose(lost, word)
                with pytest.raises(Unreachable):
                    await play.attempt("thought", args, key)
            async with thoughtbox(network.url, memory) as play:
                play.memos = memos
                landed = (await play.reply("thought", args, key)).data
            assert landed["thoughtNumber"] == number
            session = {"sessionId": landed["sessionId"]}

        async with thoughtbox(url) as play:
            assert await play.texts(session["sessionId"]) == [t["thought"] for t in score]
            assert len((await play("session.search", query=word))["sessions"]) == 1


async def test_hub_and_knowledge_writes(server, lost, tmp_path):
    word = uuid.uuid4().hex
    async with (
        reasoning_server(server, tmp_path) as url,
        lossy(url) as network,
        thoughtbox(network.url) as play,
        thoughtbox(f"{url}?agent=Other") as agent,
    ):

        async def shaky(operation, trap=None, **args):
            network.lose(lost, trap or operation)
            data = await play(operation, **args)
            assert network.trap is None
            return data

        session = (await play.think("One"))["sessionId"]
        workspace = (await shaky("create_workspace", name=word))["workspaceId"]
        for _ in range(2):
            problem = (await shaky("create_problem", title="Same", description="d"))["problemId"]
            await shaky("post_message", problemId=problem, content="Same")
        await shaky("post_message", problemId=problem, content="Same")
        messages = (await play("read_channel", problemId=problem))["messages"]
        await shaky("claim_problem", problemId=problem)
        await shaky("update_problem", problemId=problem, status="open", reasoning="Later")
        await shaky("create_proposal", title="Ours", description="d", sourceBranch="main")
        await agent("join_workspace", workspaceId=workspace)
        offer = await agent("create_proposal", title="Theirs", description="d", sourceBranch="main")
        await shaky("review_proposal", proposalId=offer["proposalId"], verdict="approve")
        await shaky("merge_proposal", proposalId=offer["proposalId"])
        await shaky("mark_consensus", name="Yes", description="d", thoughtRef=1, sessionId=session)
        await shaky("knowledge.create_pattern", word, title=word, text="Once")

        status = await play("workspace_status")
        assert [len(status[k]) for k in ("problems", "proposals", "markers")] == [2, 2, 1]
        assert len(status["proposals"][0]["reviews"]) == 1
        assert [message["content"] for message in messages] == ["Same", "Same"]
        assert len((await play("knowledge.find_patterns", query=word))["patterns"]) == 1
        assert [w["name"] for w in (await play("list_workspaces"))["workspaces"]].count(word) == 1
