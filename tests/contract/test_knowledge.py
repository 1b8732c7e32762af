"""Banks 4 and 5: patterns and notebooks."""

from tests.contract.player import KNOWLEDGE, NOTEBOOK, covers, only, unique


@covers(KNOWLEDGE, range(1, 17))
def test_patterns_are_created_found_linked_and_shown(target, player, witness):
    session = player.begin("The cache is stale.")
    titles = [unique(f"Pattern {number}") + "." for number in range(13)]
    for title in titles:
        player.play(KNOWLEDGE, 1, f"{title} It helps.")
    stored = witness.patterns()
    assert [stored[title][1] for title in titles] == [f"{title} It helps." for title in titles]
    player.until(lambda state: {pad["label"] for pad in state["pads"][3:]} == {*titles})
    for pad, title in enumerate(player.labels(KNOWLEDGE, range(4, 17)), 4):
        assert player.play(KNOWLEDGE, pad) == f"{title}\n{title} It helps."

    assert player.play(KNOWLEDGE, 2, titles[4].split()[-1]) == f"1 pattern\n{titles[4]}"
    before = witness.observations() if target.kind == "gateway" else None
    player.play(KNOWLEDGE, 3, "This is where it came up.")
    if target.kind == "gateway":
        assert witness.observations() == before + 1
    else:
        assert witness.links(stored[titles[4]][0]) == [(session, "This is where it came up.")]
    shown = player.play(KNOWLEDGE, player.pad_of(KNOWLEDGE, titles[4]))
    assert shown.endswith(": This is where it came up.")


@only("store")
@covers(NOTEBOOK, range(1, 17))
def test_notebook_pads_are_dark_on_the_store_and_say_why(player):
    player.begin()
    player.bridge.say("Keep these words.")
    for pad in range(1, 17):
        assert "runs no code" in player.refused(NOTEBOOK, pad)
    state = player.until(
        lambda state: {tuple(pad["color"]) for pad in state["pads"]} == {(0, 0, 0)}
    )
    assert state["words"] == "Keep these words."


@only("gateway", "codemode")
@covers(NOTEBOOK, [1, 2, 3, 4, *range(6, 17)])
def test_cells_are_added_updated_and_run_after_a_prompt(player):
    """A notebook belongs to its connection, so the witnesses are its output and its export."""
    player.begin()
    player.play(NOTEBOOK, 1, "Sums.")
    cells = [f"console.log({number} * 111)" for number in range(10)]
    for cell in cells:
        player.play(NOTEBOOK, 2, cell)
    for number, cell in enumerate(cells):
        assert player.pad_of(NOTEBOOK, cell) == number + 7
        assert player.asked(NOTEBOOK, number + 7).endswith(cell)
        assert player.confirm().split() == ["Ran", str(number * 111)]

    player.turn_to(NOTEBOOK, cells[3])
    player.play(NOTEBOOK, 4, "console.log(6 * 7)")
    player.asked(NOTEBOOK, 3)
    player.decline()
    assert "42" not in player.state["result"]
    player.restart()
    player.turn_to(NOTEBOOK, "6 * 7")
    assert player.asked(NOTEBOOK, 3).endswith("console.log(6 * 7)")
    assert player.confirm().split() == ["Ran", "42"]
    exported = player.play(NOTEBOOK, 6)
    assert all(part in exported for part in ("# Sums", "6 * 7", cells[9]))
    assert cells[3] not in exported


@only("gateway", "codemode")
@covers(NOTEBOOK, [5])
def test_packages_are_installed_after_a_prompt(player):
    """The server needs `pnpm` and a way to npm."""
    player.begin()
    player.play(NOTEBOOK, 1, "Durations.")
    player.play(NOTEBOOK, 2, "import ms from 'ms'; console.log(ms('2s'))")
    assert player.asked(NOTEBOOK, 5, "ms.").endswith("ms.")
    player.decline()
    assert '"ms"' not in player.play(NOTEBOOK, 6)
    player.asked(NOTEBOOK, 5)
    assert player.confirm().startswith("Ran")
    player.asked(NOTEBOOK, 3)
    assert player.confirm().split() == ["Ran", "2000"]
