"""Words stay text, on every target and in the console."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.contract.player import AWKWARD, HUB, KNOWLEDGE, THOUGHTS, unique


def test_an_awkward_sentence_comes_back_unchanged(player, witness):
    session = player.begin(AWKWARD, AWKWARD)
    assert witness.texts(session) == [AWKWARD, AWKWARD]
    player.play(HUB, 1, workspace := unique("Quotes"), shift=True)
    player.play(HUB, 1, f"Quoting. {AWKWARD}")
    player.turn_to(HUB, "Quoting")
    player.play(HUB, 12, AWKWARD)
    assert player.play(HUB, 13).endswith(AWKWARD)
    witness.register("Ada").join(workspace)
    assert witness.listed("problems")["Quoting"]["description"] == f"Quoting. {AWKWARD}"
    assert witness.channel("Quoting") == [AWKWARD]
    title = unique("Quoting") + "."
    player.play(KNOWLEDGE, 1, f"{title} {AWKWARD}")
    assert witness.patterns()[title][1] == f"{title} {AWKWARD}"
    assert player.play(THOUGHTS, 3) == f"#2 {AWKWARD}"


def test_the_console_shows_it_as_text(player, witness):
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH")
    player.begin(AWKWARD)
    player.play(THOUGHTS, 2)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page()
        page.goto(f"{player.bridge.url}/#token={player.bridge.token}")
        expect(page.locator("#result pre")).to_contain_text("</script>", timeout=30_000)
        assert page.locator("#result pre").text_content() == f"#1 {AWKWARD}"
        assert page.locator(".thought p").text_content() == AWKWARD
        assert page.locator("img[src=x]").count() == 0
