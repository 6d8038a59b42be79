import io

import numpy as np
import pandas as pd
import pytest

from marketscope import fragmentation as fr
from marketscope_app.plots.palette import PAPER, PHASES, shade
from marketscope_app.scenario import MAX_BYTES, PAGES, Scenario
from tests.browser.driver import SMALL, Visitor, serving

BETA, THETA = "Intensity of choice β", "Market bias θ, market 1"


def test_a_link_and_a_file_bring_a_scenario_back(visitor):
    visitor.open(SMALL).press("Play or pause").type(BETA, "1/0.2468")
    visitor.press("by class").slide(f"{BETA}, class 2", 0.1)
    visitor.until(lambda: np.max(visitor.scenario[fr.Model].beta) == pytest.approx(10, rel=0.03))
    wanted = visitor.scenario
    visitor.page.reload()
    visitor.press("Play or pause", "Population")
    assert visitor.box(f"One over {BETA}, class 1").input_value() == "0.2468"
    visitor.press("Share", "Link to this scenario")
    assert visitor.box("Link to this scenario").input_value() == visitor.page.url
    visitor.press("Copy").button("Copied").wait_for()
    visitor.keys(["Escape"])

    _, content = visitor.download(lambda: visitor.press("Share", "Save scenario file"))
    assert Scenario.from_toml(content) == wanted
    edited = content.replace(b"traders = 500", b"traders = 600")
    for wrong, words in (
        (edited.replace(b"delta = 1.0", b"delta = -1"), "delta must be"),
        (edited + b"#" * MAX_BYTES, "more than 64,000 bytes"),
    ):
        visitor.press("Share", "Load scenario file").upload("edited.toml", wrong)
        visitor.until(lambda words=words: words in visitor.notice)
        assert visitor.box("Traders").input_value() == "500"
    visitor.press("Share", "Load scenario file").upload("edited.toml", edited)
    visitor.until(lambda: "run.traders=600" in visitor.page.url)
    assert visitor.notice == ""


def test_a_bad_link_or_value_is_named_as_text_and_not_applied_in_part(visitor):
    visitor.open("?page=flow&markets.r=0.5&markets.beta=<img src=x onerror=alert(1)>&v=1")
    assert "beta must be a number" in visitor.notice
    assert "<img src=x" in visitor.notice
    visitor.until(lambda: "<" not in visitor.page.url and "%3C" not in visitor.page.url)
    assert visitor.scenario == Scenario()
    visitor.press("Play or pause", "Population")
    visitor.type("Traders", "5e6")
    visitor.until(lambda: "Traders can be at most 1,000,000" in visitor.notice)
    assert visitor.box("Traders").input_value() == "20000"

    visitor.type("Traders", "1e6")
    visitor.until(lambda: visitor.notice == "")
    assert visitor.box("Traders").input_value() == "1000000"
    assert visitor.box("Traders").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_pinned_run_is_compared_and_everything_downloads(visitor):
    visitor.open(SMALL).until(lambda: visitor.rounds > 50)
    visitor.press("Play or pause", "Pin").card("pinned").wait_for()
    pinned = visitor.values("shares", "Market 1").tolist()
    visitor.type(THETA, 0.1)
    visitor.press("Step").reads("pinned", "0.3, 0.35, 0.7\t0.1, 0.35, 0.7")
    visitor.until(lambda: visitor.values("shares", "Pinned: Market 1").tolist() == pinned)

    for label, start in {
        "PNG": b"\x89PNG",
        "SVG": b"<?xml",
        "PDF": b"%PDF",
        "CSV": b"\xef",
    }.items():
        name, content = visitor.save("shares", label)
        assert (name, content[: len(start)]) == (f"markets-shares.{label.lower()}", start)
    saved = pd.read_csv(io.BytesIO(content), comment="#").query("series == 'Market 1'")

    names = {}
    visitor.press("Share", "Python for these numbers")
    exec(visitor.box("Python for these numbers").input_value(), names)
    replayed = 100 * names["sim"].history.shares[:, 0]
    assert saved["Percent of orders"].to_numpy() == pytest.approx(replayed)


def test_every_page_fits_a_phone_and_large_type_and_explains_itself(visitor):
    visitor.open(SMALL).keys("l")
    spills = "parts => parts.filter(each => each.scrollWidth > each.clientWidth + 1).length"
    parts = visitor.page.locator("body, .main, .aside, .card")
    for page in PAGES:
        visitor.turn_to(page.title())
        for width, height in ((1920, 1080), (1280, 720), (390, 844)):
            visitor.page.set_viewport_size({"width": width, "height": height})
            visitor.until(lambda: parts.evaluate_all(spills) == 0, 10)
            assert visitor.out_of_sight("body > header button") == []
        if page != "learn":
            visitor.keys("e")
            visitor.page.locator(".formula .katex").first.wait_for()
            assert not visitor.page.locator(".katex-error").count()
            visitor.keys(["Escape"])
        plots = visitor.page.locator(".card").filter(has=visitor.page.locator("canvas"))
        assert plots.filter(has_not=visitor.page.locator(".why")).count() == 0


def test_dark_and_large_type_reach_every_part_of_a_plot(visitor):
    looks = """figure.renderers.flatMap(({glyph}) => [...glyph]
        .filter(({attr, dirty}) => dirty && /color$|font_size$/.test(attr))
        .map(({attr}) => glyph[attr]?.value ?? glyph[attr])).filter((it) => it?.startsWith)"""
    light = visitor.open("?page=phases&phases.resolution=8&v=1").figure("diagram", looks)
    assert {PAPER, PHASES[0], "11px"} < set(light)
    visitor.keys("dl")
    wanted = ["14.3px" if each == "11px" else shade(each, dark=True) for each in light]
    visitor.until(lambda: visitor.figure("diagram", looks) == wanted)


def test_zone_labels_keep_apart_on_a_phone(browser, server):
    visitor = Visitor(browser, server, 390, 844).open(SMALL)
    assert len(visitor.until(lambda: visitor.texts("class1"))) >= 3
    visitor.press("Step").until(visitor.is_paused)
    assert visitor.overlapping_labels("class1") == []
    visitor.close()


def test_a_page_says_that_it_is_compiling_on_the_first_start(browser, tmp_path):
    with serving(env={"NUMBA_CACHE_DIR": str(tmp_path)}) as (address, _):
        visitor = Visitor(browser, address)
        visitor.page.goto(address + "?page=phases")
        visitor.page.get_by_text("Compiling the models").wait_for()
        visitor.close()
