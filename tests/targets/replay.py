"""Both Thoughtbox generations played back from their recordings, over a real socket.

An operation is answered with what the real server said to it. An argument that the real server
was never seen to accept there is noted in `strangers`. Code Mode's JavaScript really runs.
"""

import asyncio
import json
import re
from collections import defaultdict
from contextlib import asynccontextmanager

import quickjs
from aiohttp import web

from tests.targets.rig import serving

SANDBOX = """
const vars = new Map();
const reach = path => new Proxy(() => {}, {
  get: (_, name) => reach([...path, name]),
  apply: async (_, __, args) => {
    if (path[0] === "vars") return vars[path[1]](...args);
    const answer = JSON.parse(recorded(path.join("."), JSON.stringify(args[0] ?? {})));
    if (answer.error) throw new Error(answer.error);
    return answer.result;
  },
});
const tb = reach([]);
"""


def lines(shared, name):
    text = (shared / "thoughtbox" / name).read_text("utf-8")
    return [json.loads(line) for line in text.split("\n") if line]


class Replay:
    """`script[name]` holds answers to give first; the last of them stays."""

    def __init__(self, shared, generation):
        self.tools = json.loads((shared / "thoughtbox" / f"{generation}-tools.json").read_bytes())
        self.exchanges = lines(shared, f"{generation}-exchanges.jsonl")
        self.answers, self.accepted = defaultdict(list), defaultdict(set)
        self.script, self.calls, self.strangers = {}, [], set()
        self.connections, self.made, self.url = set(), 0, ""

    def learn(self, name, args, answer, scenario):
        self.answers[name].append((scenario, args, answer))
        self.accepted[name] |= set(args)

    def recorded(self, name, scenario=None):
        return next(a for s, _, a in self.answers[name] if scenario in (None, s))

    def answer(self, name, args):
        self.calls.append((name, args))
        self.strangers |= {f"{name}:{key}" for key in set(args) - self.accepted[name]}
        if script := self.script.get(name):
            return script.pop(0) if len(script) > 1 else script[0]
        return max(self.answers[name], key=lambda known: likeness(known[1], args))[2]

    def sent(self, name):
        return [args for called, args in self.calls if called == name]

    async def handle(self, request):
        if request.method != "POST":
            return web.Response(status=405)
        message, connection = await request.json(), request.headers.get("mcp-session-id")
        if message["method"] == "initialize":
            self.made += 1
            self.connections.add(connection := str(self.made))
            about = {"name": "thoughtbox-server", "version": "1.2.2"}
            result = {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": about}
        elif connection not in self.connections:
            error = {"code": -32000, "message": "Bad Request: Server not initialized"}
            return web.json_response({"jsonrpc": "2.0", "id": None, "error": error}, status=400)
        elif "id" not in message:
            return web.Response(status=202)
        elif message["method"] == "tools/call":
            result = self.call(
                message["params"]["name"], message["params"]["arguments"], connection
            )
        else:
            result = self.tools.get(message["method"], {})
        reply = {"jsonrpc": "2.0", "id": message["id"], "result": result}
        return web.json_response(reply, headers={"mcp-session-id": connection})


def likeness(recorded, args):
    same = sum(recorded.get(key) == value for key, value in args.items())
    return same - len(set(recorded) ^ set(args))


def as_result(value):
    return {"content": [{"type": "text", "text": json.dumps(value)}]}


class Gateway(Replay):
    def __init__(self, shared):
        super().__init__(shared, "gateway")
        for line in self.exchanges:
            if line.get("tool") and line["result"] and not line["result"].get("isError"):
                first = line["result"]["content"][0]["text"]
                answer = json.loads(first) if first.startswith("{") else first
                self.learn(*self.unwrap(line["arguments"]), answer, line["scenario"])

    @staticmethod
    def unwrap(arguments):
        name, args = arguments["operation"], dict(arguments.get("args") or {})
        if inner := args.pop("action", None) or args.pop("operation", None):
            return f"{name}.{inner}", args.get("args", args)
        return name, args

    def call(self, tool, arguments, connection):
        name, args = self.unwrap(arguments)
        [declared] = [t for t in self.tools["tools/list"]["tools"] if t["name"] == tool]
        assert arguments["operation"] in declared["inputSchema"]["properties"]["operation"]["enum"]
        answer = self.answer(name, args)
        return {**as_result(answer), "isError": isinstance(answer, dict) and "error" in answer}


class CodeMode(Replay):
    def __init__(self, shared, *, hosted=False):
        super().__init__(shared, "codemode")
        self.hosted, self.sandboxes = hosted, {}
        self.events = lines(shared, "codemode-events.jsonl")
        for line in self.exchanges:
            code = (line["arguments"] or {}).get("code", "") if line.get("tool") else ""
            call = re.fullmatch(r"async \(\) => tb\.([\w.]+)\((\{.*\})?\)", code)
            envelope = json.loads(line["result"]["content"][0]["text"]) if call else {}
            if call and not envelope.get("error") and not envelope.get("truncated"):
                self.learn(
                    call[1], json.loads(call[2] or "{}"), envelope["result"], line["scenario"]
                )

    async def handle(self, request):
        if request.path == "/mcp":
            return await super().handle(request)
        if self.hosted:
            return web.Response(status=404)
        if request.path == "/events":
            response = web.StreamResponse(headers={"content-type": "text/event-stream"})
            await response.prepare(request)
            await response.write(b": connected\n\n")
            for event in self.events:
                await response.write(f"data: {json.dumps(event)}\n\n".encode())
            await asyncio.Event().wait()
        args = await request.json()
        method = re.sub("_(.)", lambda letter: letter[1].upper(), args.pop("operation"))
        self.agent = args.pop("agentId", None)
        answer = self.answer(f"hub.{method}", args)
        return web.json_response(answer, status=400 if "error" in answer else 200)

    def call(self, tool, arguments, connection):
        def recorded(name, args):
            answer = self.answer(name, json.loads(args))
            return json.dumps(answer if "error" in answer else {"result": answer})

        if connection not in self.sandboxes:
            self.sandboxes[connection] = quickjs.Context()
            self.sandboxes[connection].add_callable("recorded", recorded)
            self.sandboxes[connection].eval(SANDBOX)
        sandbox = self.sandboxes[connection]
        sandbox.eval(
            f"void ({arguments['code']})().then(r => ({{result: r}}), e => ({{error: e.message}}))"
            ".then(envelope => globalThis.out = JSON.stringify(envelope))"
        )
        while sandbox.execute_pending_job():
            pass
        envelope = json.loads(sandbox.eval("out"))
        if sandbox.eval("JSON.stringify(JSON.parse(out).result ?? null).length") > 24_000:
            envelope = {"result": "... [truncated]", "truncated": True}
        return as_result(envelope)


@asynccontextmanager
async def replaying(replay):
    async with serving(replay.handle) as site:
        replay.url = f"{site}/mcp"
        yield replay
