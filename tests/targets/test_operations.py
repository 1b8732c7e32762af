"""Every operation means the same on every reasoning server."""

import asyncio
import json
import uuid
from contextlib import asynccontextmanager

import pytest

from streams.events import Refused
from tests.targets.rig import AWKWARD, background, thoughtbox
from tests.targets.servers import ALL, OVER_HTTP, REAL, reasoning_server

everywhere = pytest.mark.parametrize("server", ALL)


@pytest.fixture
def seated(server, tmp_path):
    @asynccontextmanager
    async def seat():
        async with reasoning_server(server, tmp_path) as where, thoughtbox(where) as play:
            play.where = where
            yield play

    return seat


def unique(word):
    return word + "".join(chr(97 + byte % 26) for byte in uuid.uuid4().bytes[:8]) + "x"


@everywhere
async def test_a_session_with_markers_branches_and_revisions_reads_back(seated):
    async with seated() as play:
        session = (await play.think("H|Keys hold a timestamp. So it misses."))["sessionId"]
        await play.think(AWKWARD, session)
        for text in ("Try an LRU", "E|It helps"):
            await play.think(text, session, branchId="lru", branchFromThought=2)
        last = await play.think("R|^[S1]|A nonce", session, isRevision=True, revisesThought=1)

        assert last["thoughtNumber"] == 5
        everything = await play.texts(session)
        assert everything[:2] == ["H|Keys hold a timestamp. So it misses.", AWKWARD]
        assert everything[2:] == ["Try an LRU", "E|It helps", "R|^[S1]|A nonce"]
        assert await play.texts(session, last=2) == everything[-2:]
        assert await play.texts(session, thoughtNumber=3) == ["Try an LRU"]
        assert await play.texts(session, range=[2, 3]) == everything[1:3]
        assert await play.texts(session, branchId="lru") == everything[2:4]
        assert await play.texts(session, branchId="main", last=2) == [AWKWARD, everything[-1]]
        shape = await play("get_structure", sessionId=session)
        assert (shape["totalThoughts"], shape["mainLength"], shape["revisions"]) == (5, 3, [[5, 1]])
        for operation in ("load_context", "session.get", "session.resume"):
            context = await play(operation, sessionId=session)
            assert context["session"]["title"] == "Keys hold a timestamp"
            assert context["session"]["thoughtCount"] == len(context["thoughts"]) == 5
            assert context["branches"] == [{"id": "lru", "fromThought": 2, "length": 2}]
        assert "It helps" in (await play("session.export", sessionId=session))["content"]
        exported = await play("session.export", sessionId=session, format="json")
        assert json.loads(exported["content"])["thoughts"][1]["thought"] == AWKWARD
        assert (await play("session.analyze", sessionId=session))["metadata"]["branchCount"] == 1
        assert (await play("session.extract_learnings", sessionId=session))["learnings"]
        analysis = await play("deep_analysis", sessionId=session, analysisType="full")
        assert {"patterns", "cognitiveLoad", "decisionPoints"} <= set(analysis)
        for operation in ("get_state", "session_info"):
            assert (await play(operation, sessionId=session))["session"]["id"] == session


@everywhere
async def test_a_thought_goes_to_its_own_session_whatever_came_before(seated):
    async with seated() as play:
        first = (await play.think("a1"))["sessionId"]
        second = (await play.think("b1"))["sessionId"]
        closing = await play.think("a2", first, nextThoughtNeeded=False)
        third = await play.think("c1", nextThoughtNeeded=False)
        await play.think("a3", first, critique=True)
        await play("load_context", sessionId=first)
        await play.think("b2", second)

        assert (closing["sessionId"], closing["sessionClosed"]) == (first, True)
        assert await play.texts(first) == ["a1", "a2", "a3"]
        assert await play.texts(second) == ["b1", "b2"]
        assert (third["thoughtNumber"], await play.texts(third["sessionId"])) == (1, ["c1"])


@everywhere
async def test_sessions_are_listed_found_and_related(seated):
    async with seated() as play:
        word = unique("cache")
        older = (await play.think("One", sessionTitle=f"{word} design"))["sessionId"]
        newer = (await play.think("Two", sessionTitle=f"{word} tuning"))["sessionId"]
        await play("list_problems")

        listed = await play("session.list", limit=1)
        assert ([s["id"] for s in listed["sessions"]], listed["hasMore"]) == ([newer], True)
        assert (await play("session.list", limit=1, offset=1))["sessions"][0]["id"] == older
        assert (await play("sessions", limit=2))["sessions"][1]["id"] == older
        found = await play("session.search", query=f"{word.title()}.")
        assert {s["id"] for s in found["sessions"]} == {older, newer}
        assert (await play("session.discovery", sessionId=older))["sessions"][0]["id"] == newer
        assert "sessionId" in await play("start_new")


@everywhere
async def test_bad_references_are_refused_and_store_nothing(seated):
    async with seated() as play:
        session = (await play.think("Only"))["sessionId"]
        for args in (
            {"isRevision": True, "revisesThought": 99},
            {"branchId": "x", "branchFromThought": 99},
            {"sessionId": str(uuid.uuid4())},
            {"thought": " "},
            {"thought": "half an emoji \ud83c"},
        ):
            with pytest.raises(Refused):
                await play.think("Bad", session, **args)
        with pytest.raises(Refused):
            await play.texts(str(uuid.uuid4()))
        with pytest.raises(Refused, match="no operation"):
            await play("undo")
        await play.think("Next", session)
        assert await play.texts(session) == ["Only", "Next"]


@everywhere
async def test_long_sessions_come_back_whole_while_reads_overlap_writes(seated):
    async with seated() as play:
        texts = [f"{n} " + '"🎹\\' * 1500 for n in range(20)]
        session = (await play.think(texts[0], sessionTitle="Long"))["sessionId"]

        async def poll():
            while True:
                await asyncio.gather(play("session.list"), play.texts(session, last=1))

        async with background(poll()):
            for text in texts[1:]:
                await play.think(text, session)
        async with thoughtbox(play.where) as other:
            assert await other.texts(session) == texts


@everywhere
async def test_texts_patterns_and_health(seated):
    async with seated() as play:
        assert (await play("health"))["status"] == "healthy"
        assert (await play("cipher"))["text"]
        assert len((await play("mental_models.list_models"))["models"]) == 15
        tag = (await play("mental_models.list_tags"))["tags"][0]
        model = (await play("mental_models.list_models", tag=tag))["models"][0]["name"]
        assert tag in (await play("mental_models.get_model", name=model))["tags"]
        for name in ("subagent-summarize", "evolution-check", "interleaved-thinking"):
            assert "Fix it" in (await play("prompt", name=name, request="Fix it"))["text"]

        title, session = unique("keys"), (await play.think("Seen"))["sessionId"]
        id = (await play("knowledge.create_pattern", title=title, text=AWKWARD))["patternId"]
        twin = (await play("knowledge.create_pattern", title=title, text="Other"))["patternId"]
        await play("knowledge.link_session", patternId=id, sessionId=session)
        found = await play("knowledge.find_patterns", query=title)
        assert {pattern["id"] for pattern in found["patterns"]} == {id, twin}
        assert (await play("knowledge.find_patterns", limit=1))["patterns"][0]["id"] == twin
        got = await play("knowledge.get_pattern", patternId=id)
        assert (got["pattern"]["text"], got["links"][0]["sessionId"]) == (AWKWARD, session)


@pytest.mark.parametrize("server", OVER_HTTP)
async def test_the_hub_from_problem_to_consensus(seated):
    async with seated() as play, thoughtbox(f"{play.where}?agent=Reviewer") as agent:
        assert (await play("workspace_status", passive=True))["agents"] == []
        session = (await play.think("One"))["sessionId"]
        await play.think("Two", session, branchId="alt", branchFromThought=1)
        await play.think("Three", session)
        made = await play("create_problem", title="Slow", description=AWKWARD, sessionId=session)
        problem = made["problemId"]
        listed = (await play("list_workspaces"))["workspaces"]
        [workspace] = [w["id"] for w in listed if w["current"]]
        reviewer = (await agent("register", name="Reviewer"))["agentId"]
        await agent("join_workspace", workspaceId=workspace)
        await agent("claim_problem", problemId=problem)

        status = await play("workspace_status", passive=True)
        [busy] = [a for a in status["agents"] if a["id"] == reviewer]
        assert (busy["status"], busy["workTitle"], busy["mine"]) == ("working", "Slow", False)
        assert [(p["description"], p["mine"]) for p in status["problems"]] == [(AWKWARD, True)]
        with pytest.raises(Refused):
            await play("update_problem", problemId=problem, status="Done.")
        await agent("update_problem", problemId=problem, status="in-progress", reasoning="On it")

        offer = {"title": "LRU", "description": "d", "sourceBranch": "alt", "problemId": problem}
        proposal = (await agent("create_proposal", **offer))["proposalId"]
        with pytest.raises(Refused):
            await agent("review_proposal", proposalId=proposal, verdict="approve")
        await play("review_proposal", proposalId=proposal, verdict="approve", confidence=0.8)
        assert (await play("merge_proposal", proposalId=proposal))["proposal"]["status"] == "merged"
        assert (await play("list_problems"))["problems"][0]["status"] == "resolved"
        assert (await play("list_proposals"))["proposals"][0]["mine"] is False
        assert (await play.texts(session))[:3] == ["One", "Two", "Three"]

        agreed = {"name": "LRU", "description": "Go", "thoughtRef": 1, "sessionId": session}
        marker = (await play("mark_consensus", **agreed))["consensusId"]
        await agent("endorse_consensus", consensusId=marker)
        assert len((await play("list_consensus"))["markers"][0]["agreedBy"]) == 2

        chord = [play("post_message", problemId=problem, content=f"m{n}") for n in range(8)]
        await asyncio.gather(*chord, *(play("workspace_status") for _ in range(4)))
        messages = (await play("read_channel", problemId=problem, last=8))["messages"]
        assert sorted(m["content"] for m in messages) == [f"m{n}" for n in range(8)]

        await play("create_workspace", name=unique("Studio"))
        assert (await play("list_problems"))["problems"] == []
        assert (await play("whoami"))["agentId"] != reviewer


@pytest.mark.parametrize("server", ALL)
async def test_notebooks_run_on_thoughtbox_and_say_why_not_on_the_store(server, tmp_path):
    memory = {}
    async with reasoning_server(server, tmp_path) as where:
        async with thoughtbox(where, memory) as play:
            if server not in REAL:
                with pytest.raises(Refused, match="runs no code"):
                    await play("notebook.create", name="Scratch")
                assert "runs no code" in play.link.lacks["notebook"]
                return
            assert await play("notebook.list_cells") == {"cells": []}
            await play("notebook.create", name="Scratch")
            cell = (await play("notebook.add_cell", content="process.exit(3)"))["cellId"]
            assert (await play("notebook.run_cell", cellId=cell))["exitCode"] == 3
            await play("notebook.update_cell", cellId=cell, content="console.log('x'.repeat(3e4))")
            with pytest.raises(Refused, match="not the name of a package"):
                await play("notebook.install_deps", packages="../secret")
        async with thoughtbox(where, memory) as play:
            assert [c["id"] for c in (await play("notebook.list_cells"))["cells"]] == [cell]
            assert "repeat(3e4)" in (await play("notebook.export"))["content"]
            assert (await play("notebook.run_cell", cellId=cell))["stdout"] == "x" * 30000 + "\n"
