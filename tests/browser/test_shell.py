import io

import pandas as pd
import pytest

from marketscope_app.scenario import PAGES, Scenario
from tests.browser.driver import Visitor, serving

SMALL = "?run.traders=500&watch.density=false&v=1"


def test_a_link_and_a_file_bring_a_scenario_back(visitor, tmp_path):
    visitor.open(SMALL)
    visitor.type("markets.beta", "1/0.2468")
    visitor.press("by class")
    visitor.slide("markets.T_2", 0.1)
    wanted = Scenario.from_link(SMALL).edit({"markets.T": [0.2468, 0.1]})
    visitor.until(lambda: Scenario.from_link(visitor.page.url) == wanted)
    visitor.page.reload()
    assert visitor.control("markets.T_1", ".number").input_value() == "0.2468"

    visitor.page.get_by_label("Share and save").click()
    _, content = visitor.download(lambda: visitor.press("Save scenario file"))
    assert Scenario.from_toml(content) == wanted
    picker = visitor.page.locator('[data-upload="scenario"]')
    edited = content.replace(b"traders = 500", b"traders = 600")
    (path := tmp_path / "edited.toml").write_bytes(edited.replace(b"delta = 1.0", b"delta = -1"))
    picker.set_input_files(path)
    assert "delta must be" in visitor.notice
    assert visitor.control("run.traders", ".number").input_value() == "500"
    path.write_bytes(edited)
    picker.set_input_files(path)
    visitor.until(lambda: "run.traders=600" in visitor.page.url)


def test_a_bad_link_or_value_is_named_as_text_and_not_applied_in_part(visitor):
    visitor.open("?page=flow&markets.r=0.5&markets.beta=<img src=x onerror=alert(1)>&v=1")
    assert "beta must be a number" in visitor.notice
    assert "<img src=x" in visitor.notice
    assert Scenario.from_link(visitor.page.url) == Scenario()
    visitor.type("run.traders", "5e6")
    assert "at most 1,000,000" in visitor.notice
    assert visitor.control("run.traders", ".number").input_value() == "20000"


def test_a_pinned_run_is_compared_and_everything_downloads(visitor):
    visitor.open(SMALL)
    visitor.until(lambda: visitor.rounds > 50)
    visitor.press("Play or pause")
    pinned = visitor.layers("shares")["Market 1"]["y"].tolist()
    visitor.press("Pin this run")
    visitor.slide("markets.theta_1", 0.1)
    visitor.press("Step")
    assert visitor.layers("shares")["Pinned: Market 1"]["y"].tolist() == pinned
    assert "0.3, 0.35, 0.7\t0.1, 0.35, 0.7" in visitor.card("comparison").inner_text()

    for label, start in (
        ("PNG", b"\x89PNG"),
        ("SVG", b"<?xml"),
        ("PDF", b"%PDF"),
        ("CSV", b"\xef"),
    ):
        visitor.card("shares").get_by_label("Download").click()
        name, content = visitor.download(
            visitor.card("shares").get_by_role("button", name=label).click
        )
        assert (name, content[: len(start)]) == (f"markets-shares.{label.lower()}", start)
    saved = pd.read_csv(io.BytesIO(content), comment="#").query("series == 'Market 1'")

    visitor.page.get_by_label("Share and save").click()
    visitor.press("Python for these numbers")
    names = {}
    exec(visitor.page.locator("textarea").input_value(), names)
    replayed = 100 * names["sim"].history.trend(250).shares[:, 0]
    assert saved["Percent of orders"].to_numpy() == pytest.approx(replayed)


def test_the_keyboard_alone_works_the_page(visitor):
    visitor.open(SMALL)
    keyboard, focused = (
        visitor.page.keyboard,
        "shell.root.getRootNode().activeElement?.dataset.path",
    )
    for _ in range(30):
        keyboard.press("Tab")
        if visitor.shell(focused) == "markets.theta_1":
            break
    keyboard.press("ArrowRight")
    visitor.until(lambda: "markets.theta=0.305," in visitor.page.url)
    keyboard.press("d")
    assert visitor.shell("shell.root.dataset.theme") == "dark"
    keyboard.press("e")
    assert visitor.page.locator("dialog .formula svg").first.bounding_box()["width"] > 50


def test_every_page_fits_a_phone_and_large_type_and_explains_itself(browser, server):
    visitor = Visitor(browser, server).open(SMALL)
    visitor.page.keyboard.press("l")
    spills = """[shell.root, shell.scroller, shell.sidebar.node, ...shell.grid.node.children]
        .filter(each => each.scrollWidth > each.clientWidth + 1)"""
    for number, page in enumerate(PAGES, 1):
        visitor.page.keyboard.press(str(number))
        visitor.until(
            lambda page=page: visitor.shell("shell.grid.cards.size && shell.page") == page, 240
        )
        for width, height in ((1920, 1080), (1366, 768), (390, 844)):
            visitor.page.set_viewport_size({"width": width, "height": height})
            visitor.until(lambda: visitor.shell(spills + ".length") == 0, 10)
        if page != "learn":
            visitor.page.keyboard.press("e")
            visitor.page.locator("dialog[open] .formula svg").first.wait_for()
            assert not visitor.page.locator("dialog [data-mjx-error]").count()
            visitor.page.keyboard.press("Escape")
        cards = visitor.shell("[...shell.grid.cards.values()].map(card => card.spec)")
        assert [card["key"] for card in cards if card["kind"] == "Plot" and not card["help"]] == []
    visitor.context.close()
    assert visitor.problems == []


def test_a_page_says_that_it_is_compiling_on_the_first_start(browser, tmp_path):
    with serving(env={"NUMBA_CACHE_DIR": str(tmp_path)}) as (address, _):
        visitor = Visitor(browser, address)
        visitor.page.goto(address + "?page=phases")
        visitor.page.get_by_text("Compiling the models").wait_for()
        visitor.context.close()
    assert visitor.problems == []


def test_a_dropped_connection_is_announced_and_a_reload_brings_the_scenario_back(visitor):
    visitor.open("?page=phases&markets.r=0.5&v=1")  # in the middle of a computation
    visitor.shell("shell.link.socket.close()")
    assert "connection to the server is lost" in visitor.notice
    with visitor.page.expect_navigation():
        visitor.page.get_by_role("button", name="Reload").click()
    assert visitor.control("markets.r", ".number").input_value() == "0.5"
