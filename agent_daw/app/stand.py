"""Where the player stands, kept in the journal so that a restart returns there."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import reactivex as rx
from reactivex import Observable
from reactivex import operators as ops

from agent_daw.journal import recall
from agent_daw.journal.writer import Journal
from agent_daw.state import sessions
from agent_daw.state.loop import Loop
from agent_daw.state.model import Session, State
from streams.events import SentenceId, replace


def resume(state: State, journal: Journal) -> State:
    """Back to the session, its line and the stage, with no need of the server."""
    stood = journal.memory("stand").get("session")
    state = replace(state, last_write=recall.last_write(journal))
    if not stood:
        return state
    key = stood["key"]
    session = Session(key, journal.session_id(key), stood["title"], stood["line"], stood["forks"])
    stage = state.layout.top_stage if stood["stage"] > 1 else stood["stage"]
    landed = recall.thoughts(journal, key, sessions.IN_VIEW)
    return sessions.recalled(replace(state, session=session, stage=stage), landed)


def keep(loop: Loop, journal: Journal) -> Observable[Any]:
    """Save the session and what is erased, as they change."""
    memory = journal.memory("stand")

    def save(where: tuple[Session | None, int]) -> None:
        session, stage = where
        with suppress(OSError):
            memory["session"] = session and {**vars(session), "stage": stage}

    def erase(pair: tuple[frozenset[SentenceId], frozenset[SentenceId]]) -> None:
        before, now = pair
        in_sight = {sentence.id for sentence in loop.state.buffer.sentences}
        with suppress(OSError):
            journal.erase(now - before, True)
            journal.erase((before - now) & in_sight, False)

    return rx.merge(
        loop.watch(lambda state: (state.session, state.stage)).pipe(
            ops.skip(1), ops.do_action(save)
        ),
        loop.watch(lambda state: state.buffer.erased).pipe(ops.pairwise(), ops.do_action(erase)),
    )
