"""A fold that follows the journal step by step is the fold that a restart would make."""

import random
from contextlib import closing

import pytest

from agent_daw.flight.fold import Flight
from agent_daw.flight.inputs import Spoken
from agent_daw.flight.logbook import Logbook
from agent_daw.journal.database import FILE, connect
from agent_daw.journal.writer import Journal
from tests.flight.flying import MONOLOGUES


@pytest.mark.parametrize("name", ["bakery", "billing"])
def test_following_the_journal_gives_the_same_pictures_as_refolding_it(name, tmp_path):
    chance, erased = random.Random(name), []
    with closing(Journal(tmp_path / FILE)) as journal, closing(connect(tmp_path / FILE)) as db:
        live = Logbook(db, tmp_path)
        for line in (MONOLOGUES / f"{name}.txt").read_text().splitlines():
            last, roll = journal.say(line), chance.random()
            current = live.flights.current
            turn = {"after": max(0, last - chance.randint(0, 2)), "stand": {}}
            if roll < 0.2:
                erased.append((max(1, last - chance.randint(0, 5)), chance.randint(0, 1)))
                journal.erase(erased[-1:], True)
            elif roll < 0.3 and erased:
                journal.erase([erased.pop()], False)
            elif roll < 0.34:
                live.picture(current)
                journal.act("land", flight=current, **turn)
            elif roll < 0.37:
                journal.act("continue", flight=chance.choice(list(live.flights.spans)), **turn)
            live.refresh()
            live.replay(live.flights.current).record(live.flights)
            if roll < 0.37 and last % 3 == 0:
                fresh = Logbook(db, tmp_path, keep=False)
                followed = live.replay(current).record(live.flights)
                assert followed == fresh.replay(current).record(fresh.flights)
        assert len(live.flights.spans) > 1


def test_one_typed_sentence_does_not_run_bare_dictation_together():
    said = ["The shop.", "the rent is nearly double", "i like it", "i need to ring the agent today"]
    flight = Flight(Spoken(n, text) for n, text in enumerate(said))
    assert [item.text for item in flight.picture().items["implement_now"]] == said[-1:]
