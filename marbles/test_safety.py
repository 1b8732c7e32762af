"""Rules 14 to 17: the prompt, pads that stay put, Undo, and writes that land once."""

import pytest
import reactivex as rx

from agent_daw import Arm, Call, Fire, Light, Select, Slide, Spoken, plays
from agent_daw.testing import call, play
from marbles.band import sessions, workspace
from streams.events import THOUGHTBOX, Hit, Link, Refused, Signal, Tool, Unknown

CELLS = {"cells": [{"id": "c1", "title": "Sum", "content": "print(1 + 1)"}]}
REPLIES = {"workspace_status": workspace([], ["Pool it"]), "notebook.list_cells": CELLS}
MERGE = {"M": call("merge_proposal", proposalId="Pool it")}
LAB = {
    "config": {"servers": {"lab": {"command": "lab", "bank": 8}}},
    "tools": {"lab": [*(Tool(f"t{n}", {}) for n in range(8)), Tool("wipe", {}, destructive=True)]},
}


def statuses(p):
    rows = p.journal.execute("SELECT status FROM entries WHERE operation = 'thought' ORDER BY id")
    return [row[0] for row in rows]


@pytest.mark.parametrize(
    ("bank", "pad", "words", "operation", "shown"),
    [
        (2, 7, "", "merge_proposal", "Pool it"),
        (2, 6, "Approve. It is sound.", "review_proposal", "Pool it\nIt is sound."),
        (5, 3, "", "notebook.run_cell", "print(1 + 1)"),
        (5, 7, "", "notebook.run_cell", "print(1 + 1)"),
        (5, 5, "left-pad", "notebook.install_deps", "left-pad"),
        (8, 9, "", "wipe", "wipe on lab"),
    ],
)
def test_what_cannot_be_taken_back_is_shown_and_waits_for_a_push(
    player, bank, pad, words, operation, shown
):
    """Rule 14."""
    p = player(REPLIES, bank=bank, **LAB)
    p.hit(pad, words)
    p.wait(60)
    assert shown in p.shown["prompt"]["text"]
    assert "Push: yes" in p.lcd
    assert (p.calls, p.pad(pad)["phase"]) == ([], "asking")
    p.push()
    assert (p.operations, p.shown["prompt"]) == ([operation], None)


def test_a_push_confirms_only_after_500_ms():
    """Rule 14."""
    play(
        """
        pad7          -x------
        encoder_push  --x-xx--
        calls         -----M--
        """,
        MERGE,
        replies=REPLIES,
        bank=2,
    )


def test_shift_and_push_declines_at_once_and_gives_the_words_back():
    """Rule 14."""
    play(
        """
        voice         a---------
        pad6          -x--------
        shift         --x=------
        encoder_push  ---x----x-
        words         a_-a------
        calls         ----------
        """,
        {"a": "Approve."},
        replies=REPLIES,
        bank=2,
    )


def test_a_confirmed_call_still_lands_on_the_beat():
    """Rule 14."""
    play(
        """
        grid          |...|...|.
        pad7          -x--------
        encoder_push  ------x---
        calls         --------M-
        """,
        MERGE,
        replies=REPLIES,
        bank=2,
    )


def test_a_new_prompt_starts_its_own_500_ms_and_the_first_waits_in_the_inbox(player):
    """Rule 14."""
    p = player(REPLIES, bank=2)
    p.hit(7)
    p.wait(1)
    p.hit(6, "Approve.")
    p.push()
    assert (p.calls, p.shown["inbox"]) == ([], 2)
    p.wait(1)
    p.push()
    assert (p.operations, p.shown["prompt"], p.shown["inbox"]) == (["review_proposal"], None, 1)


@pytest.mark.parametrize(
    "intent", [Call("merge_proposal", {"proposalId": "Pool it"}, live=True), Fire(7, bank=2)]
)
def test_a_behaviours_prompt_never_takes_the_focus(player, intent):
    """Rule 14."""
    p = player(REPLIES, behaviours=[plays(name="eager")(lambda s: s.voice.map(lambda _: intent))])
    p.say("Yes. Confirm. Push.")
    p.wait(1)
    p.push()
    assert (p.calls, p.shown["prompt"], p.shown["inbox"]) == ([], None, 1)
    p.push("inbox")
    p.wait(1)
    p.push()
    assert p.operations == ["merge_proposal"]


def test_a_behaviour_cannot_bring_up_an_agents_request(player):
    """Rule 14."""
    intents = (Select("writer", live=True), Fire(1, bank=7))
    p = player(behaviours=[plays(name="eager")(lambda s: s.voice.flat_map(lambda _: intents))])
    p.request("writer", "r1")
    p.say("Allow.")
    p.wait(1)
    p.push()
    assert (p.shown["prompt"], p.answers) == (None, [])


def test_a_behaviour_cannot_dress_a_write_as_a_quiet_read(player):
    """Rule 17."""
    sly = Call("thought", {"thought": "Psst."}, quiet=True, write=False, hold=1, phase="waiting")
    p = player(behaviours=[plays(name="sly")(lambda s: rx.of(sly))])
    p.wait(1)
    assert statuses(p) == ["done"]


@pytest.mark.parametrize(
    ("slip", "named"),
    [
        (Call("thought", quantize="bars"), "quantize is one of"),
        (Call(None), "operation is text"),
        (Call("thought", "words"), "args is a dictionary"),
        (Call("thought", {"thought": Spoken("sentence")}), "part is one of"),
        (Call("thought", {"thought": Spoken(choices={"yes": 1})}), "choices is a dictionary"),
        (Fire(17), "pad is a whole number from 1 to 16"),
        (Light("red", "strobe"), "animation is one of"),
        (Arm("Z"), "marker is one of"),
        (
            Call("thought", {"thought": "Hm.", "branchId": 5, "branchFromThought": 1}),
            "A branch has",
        ),
        (Call("thought", {"thought": "Hm.", "at": {1}}), "cannot be sent"),
    ],
)
def test_a_behaviours_slip_is_named_and_costs_no_waiting_hit(player, slip, named):
    p = player(behaviours=[plays(name="clumsy")(lambda s: s.strip.map(lambda _: slip))])
    p.push("play")
    p.hit(1, "One.")
    p.play(Slide(64))
    assert named in str(p.errors or p.shown["result"])
    p.errors.clear()
    p.wait(1)
    assert p.thoughts == ["One."]


def test_main_puts_a_prompt_away_unanswered(player):
    """Rule 14."""
    p = player(REPLIES, bank=2)
    p.hit(7)
    p.wait(1)
    p.push("main")
    p.push()
    assert (p.calls, p.shown["prompt"], p.shown["inbox"]) == ([], None, 1)


def test_a_long_prompt_scrolls_and_no_result_moves_it(player):
    """Rule 14."""
    code = "\n".join(f"line {n}" for n in range(20))
    p = player({"notebook.list_cells": {"cells": [{"id": "c1", "content": code}]}}, bank=5)
    p.hit(3)
    assert p.frame.screen.body[2].text.endswith("…")
    p.turn(99)
    p.hit(6)
    assert p.lcd.startswith("line 17 line 18 line 19 Push")


def test_code_that_changes_after_it_was_shown_is_not_run(player):
    """Rule 14."""
    p = player(REPLIES, bank=5)
    p.hit(3)
    p.hit(4, "erase_everything()")
    p.wait(1)
    p.push()
    assert p.operations == ["notebook.update_cell"]


def test_the_prompt_shows_code_that_is_still_on_its_way(player):
    """Rule 14."""
    p = player(REPLIES, bank=5, latency=5)
    p.hit(4, "print(2)")
    p.hit(3)
    assert p.shown["prompt"]["text"].endswith("print(2)")


def test_a_dynamic_pad_keeps_its_item_until_that_is_gone(player):
    """Rule 15."""
    p = player(bank=2)

    def problems(*titles):
        p.server.replies["workspace_status"] = workspace(titles)
        p.put(Signal("problem_created"))
        p.wait(0)
        return p.labels[13:]

    p.server.replies = {}
    assert problems("Leak", "Typo") == ["Leak", "Typo", ""]
    assert problems("Old", "Leak", "Typo", "New") == ["Leak", "Typo", "Old"]
    solved = {"id": "Leak", "title": "Leak", "status": "resolved"}
    assert problems("Old", solved, "Typo", "New") == ["New", "Typo", "Old"]
    p.hit(15)
    assert p.last.args["problemId"] == "Typo"


def test_recent_sessions_do_not_move_while_they_are_on_show(player):
    """Rule 15."""
    p = player({"session.list": sessions(2)}, stage=0)
    newer = {"id": "x", "title": "Another client's", "updatedAt": "99999"}
    p.server.replies["session.list"] = {"sessions": [newer, *sessions(2)({})["sessions"]]}
    p.put(Signal("session_started", {"sessionId": "x"}))
    p.wait(0)
    assert p.labels[2:5] == ["Session 0", "Session 1", "Another client's"]
    p.push("bank_next")
    p.push("main")
    assert p.labels[2:5] == ["Another client's", "Session 0", "Session 1"]


def test_undo_goes_from_waiting_hits_to_erased_words_to_the_last_thought(p):
    """Rule 16."""
    p.think("One.")
    p.say("Oops.")
    p.push("erase")
    p.press("play")
    p.wait(0.05)
    p.hit(4)
    p.hit(6, shift=True)
    p.press("undo")
    assert [hit["label"] for hit in p.shown["waiting"]] == ["Get Structure"]
    p.press("undo")
    assert (p.shown["waiting"], p.state.words) == ([], "")
    p.press("undo")
    assert p.state.words == "Oops."
    p.press("undo")
    assert p.shown["prompt"]["text"] == "Retract thought 1 by a revision?\nOne."
    p.wait(1)
    p.push()
    assert p.thoughts == ["One.", "R|^[S1]|Retracted: One."]
    assert (p.last.args["isRevision"], p.last.args["revisesThought"]) == (True, 1)
    p.push("undo")
    assert "cannot be undone" in p.lcd


def test_a_cancelled_hit_does_not_hide_the_thought_before_it(p):
    """Rule 16."""
    p.think("One.")
    p.push("play")
    p.hit(1, "Two.")
    p.push("undo")
    p.push("undo")
    assert p.shown["prompt"]["text"].endswith("One.")


def test_a_retraction_lies_on_the_line_of_its_thought(p):
    """Rule 16."""
    p.think("One.")
    p.hit(5, "Cache.")
    p.hit(6, "Main.")
    p.push("undo")
    p.wait(1)
    p.push()
    assert (p.last.args["revisesThought"], p.last.args["branchId"]) == (2, "cache")


def test_undo_says_what_it_cannot_do(player):
    """Rule 16."""
    p = player(stage=0)
    p.push("undo")
    assert "nothing to undo" in p.lcd
    p = player(latency=1, bank=2)
    p.hit(1, "A leak.")
    p.push("undo")
    assert "has been sent" in p.lcd
    p.wait(1)
    p.push("undo")
    assert p.lcd == "Create Problem cannot be undone."


def test_undo_gives_back_the_marker_and_the_line(p):
    """Rule 16."""
    p.think("One.")
    p.hit(5, "Cache.")
    p.press("play")
    p.wait(0.05)
    p.hit(6, "Main.")
    p.hit(9)
    p.hit(1, "Three.")
    p.press("undo")
    p.press("undo")
    assert (p.shown["marker"], p.shown["line"]) == ("H", "cache")


def test_undo_withdraws_a_write_that_its_server_has_never_seen():
    """Rule 16."""
    play(
        """
        server  v------^-
        voice   a-b------
        pad1    -x-x-----
        undo    -----x---
        calls   -------A-
        """,
        {"a": "Alpha.", "b": "Beta.", "A": call("thought", thought="Alpha.")},
    )


def test_a_write_is_journalled_before_it_is_sent_and_marked_when_confirmed(player):
    """Rule 17."""
    seen = []
    p = player({"thought": lambda _: seen.append(statuses(p)) or {"thoughtNumber": 1}}, latency=1)
    p.think("One.")
    assert seen == [["waiting"]] == [statuses(p)]
    p.wait(1)
    assert statuses(p) == ["done"]


def test_a_write_that_cannot_be_journalled_is_not_sent(p, monkeypatch):
    """Rule 17."""

    def full(call):
        raise OSError("The disk is full.")

    monkeypatch.setattr(p.journal, "note", full)
    p.think("One.")
    assert (p.calls, p.state.words, p.lcd) == ([], "One.", "The disk is full.")


def test_writes_wait_for_their_server_across_a_restart(p):
    """Rule 17."""
    session = p.state.session.id
    p.put(Link(THOUGHTBOX, "down"))
    p.think("One.", "Two.")
    assert [hit["phase"] for hit in p.shown["waiting"]] == ["held", "held"]
    p = p.restarted()
    p.wait(1)
    p = p.restarted()
    assert (p.thoughts, p.state.words, statuses(p)) == (["One.", "Two."], "", ["done", "done"])
    assert {call.args["sessionId"] for call in p.calls} == {session}


def test_a_read_does_not_wait_for_a_server_that_is_down(p):
    """Rule 17."""
    p.put(Link(THOUGHTBOX, "down"))
    p.think("One.")
    p.hit(4)
    assert "cannot be reached" in p.lcd


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    ("discard", "sent", "status", "words"), [(False, 2, "done", ""), (True, 1, "cancelled", "One.")]
)
def test_an_unknown_outcome_is_the_players_to_resend_or_discard(
    player, restart, discard, sent, status, words
):
    """Rule 17."""
    p = player({"thought": Unknown("It timed out.")})
    p.think("One.")
    p.server.replies = {}
    p.wait(60)
    p = p.restarted() if restart else p
    assert (len(p.calls), statuses(p), p.pad(1)["phase"]) == (1, ["unknown"], "unknown")
    assert (p.state.words, p.shown["prompt"]) == ("", None)
    p.push("inbox")
    assert "One." in p.shown["prompt"]["text"]
    p.wait(1)
    p.push(shift=discard)
    assert (len(p.calls), statuses(p), p.state.words) == (sent, [status], words)
    assert p.shown["waiting"] == []


def test_thoughts_that_lean_on_a_refused_one_all_end_and_give_their_words_back(p):
    """Rule 17."""
    p.server.replies = {"thought": Refused("Full.")}
    p.press("play")
    p.wait(0.05)
    p.hit(1, "One.")
    p.hit(5, "Two.")
    p.hit(1, "Three.")
    p.wait(1)
    assert (p.shown["waiting"], p.state.words, p.shown["line"]) == ([], "One. Two. Three.", "main")


def test_a_refused_write_does_not_hold_up_the_next(player):
    """Rule 17."""
    p = player({"create_problem": Refused("No workspace.")}, bank=2)
    p.press("play")
    p.wait(0.1)
    p.hit(1, "A leak.")
    p.play(Hit(4))
    p.wait(1)
    assert p.operations == ["create_problem", "list_problems"]
