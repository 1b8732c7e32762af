"""The agents' pads, and the critique that an agent gives."""

from __future__ import annotations

import reactivex as rx
from reactivex import Observable
from reactivex import operators as ops

from agent_daw.behaviour.api import Intent, Streams, plays
from agent_daw.reasoning import parse_marker
from agent_daw.state.agents import agent_item
from agent_daw.state.events import Select, Strike
from agent_daw.state.model import Item, State
from streams.events import Call, Say, Spoken, replace

CRITIQUE = (
    "Critique this thought in a few sentences: its weakest assumption, what it overlooks, and how "
    "to test it. Change nothing.\n\n"
)


@plays()
def agent(s: Streams) -> Observable[Intent]:
    """Press to select, or to restart after a crash. Shift instructs, and Erase interrupts."""

    def play(strike: Strike) -> Intent:
        state, item = strike.state, strike.item
        if item is None:
            raise ValueError('an agent\'s pad needs "argSources": {"agent": "dynamic"}')
        if state.erase != "up" and strike.live:
            if item.id not in state.agents:
                return Say(
                    f"{item.title} is in the hub, which cannot interrupt.", True
                )
            return Call("interrupt", {"agent": item.id}, "agents", "immediate", label="Interrupt")
        if strike.shift:
            words = Spoken(prefix=f"{state.handout.text}\n\n" if state.handout else "")
            meta = {"handout": True} if state.handout else {}
            return replace(_tell(state, item, "instruct", words), share=state.shift, meta=meta)
        if item.status == "blocked" and any(a.name == item.id for a in state.settings.agents):
            return Call("restart", {"agent": item.id}, "agents", "immediate", label="Restart")
        return Select(item.id)

    return s.hits.pipe(ops.map(play))


@plays()
def critique(s: Streams) -> Observable[Intent]:
    """Hand a thought recorded for critique to the agent that was selected, and record its answer."""

    def ask(thought: Call) -> Intent:
        state = s.now()
        if (item := agent_item(state, thought.meta.get("critic"))) is None:
            return Say("Recorded, but no agent is selected to critique it. Select one in Bank 7.")
        call = _tell(state, item, "ask", CRITIQUE + parse_marker(thought.args["thought"]).text)
        number = thought.data["thoughtNumber"]
        about = {"session": thought.session, "heading": f"Critique of S{number} by {item.title}"}
        return replace(call, quantize="immediate", meta=about, place=thought.place)

    def record(answer: Call) -> Call:
        text = f"{answer.meta['heading']}: {answer.data['text']}"
        return Call("thought", {"thought": text}, label="Critique", session=answer.meta["session"])

    done = s.all_results.pipe(ops.filter(lambda call: call.ok))
    return rx.merge(
        done.pipe(ops.filter(lambda call: "critic" in call.meta), ops.map(ask)),
        done.pipe(
            ops.filter(lambda call: call.operation == "ask" and "heading" in call.meta),
            ops.map(record),
        ),
    )


def _tell(state: State, item: Item, operation: str, text: str | Spoken) -> Call:
    """A hub agent has no inbox: it is told in the channel of the problem that it works on."""
    label = f"To {item.title}"
    if item.id in state.agents:
        return Call(operation, {"agent": item.id, "text": text}, "agents", label=label)
    call = Call(
        "post_message", {"problemId": item.data.get("currentWork"), "content": text}, label=label
    )
    if not call.args["problemId"]:
        return call.at(
            "failed", f"{item.title} has claimed no problem, so it has no channel to read."
        )
    return call
