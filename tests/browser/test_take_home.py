import io

import pytest
from PIL import Image

from marketscope import fragmentation as fr
from marketscope_app.lessons.reader import read_catalog
from marketscope_app.scenario import Scenario
from tests.browser.driver import Visitor
from tests.browser.probes import FIGURES

PRICE = f"""{FIGURES}.map(({{model}}) => model.renderers
    .find((each) => each.data_source.name === "Price").data_source.data)
    .map((data) => Object.values(data).at(-1)[0])"""


def test_a_lesson_works_offline_and_a_card_saves_as_a_gif(browser, visitor, tmp_path):
    visitor.open("?page=learn&learn.lesson=1-one-round&learn.answer=0&v=1")
    visitor.press("Play or pause", "Restart")
    name, content = visitor.save("round", "GIF")
    assert (name, Image.open(io.BytesIO(content)).n_frames > 1) == ("learn-round.gif", True)
    visitor.press("Share", "Take a lesson home")
    name, content = visitor.download(lambda: visitor.press("Save the lesson"))
    (file := tmp_path / name).write_bytes(content)

    home = Visitor(browser, file.as_uri(), 390, 844, offline=True)
    requests = []
    home.page.on("request", lambda sent: sent.url.startswith("data:") or requests.append(sent.url))
    home.page.goto(home.address)
    step = home.page.locator(".step").nth(1)
    assert "In fact" not in step.inner_text()
    step.get_by_role("button", name="It stays the same").click()
    assert "In fact: It falls" in step.inner_text()

    lesson = read_catalog().lessons["1-one-round"]
    scenario = lesson.set_up(Scenario(), lesson.steps[1])
    for position in None, "6":
        if position:
            step.get_by_role("slider").fill(position)
        theta = float(step.locator("output:visible").inner_text())
        model = scenario.edit({"markets.theta_1": theta})[fr.Model]
        price = pytest.approx([fr.auction_round(model, 0, 40, scenario[fr.Run].seed).price])
        home.until(lambda price=price: home.page.evaluate(PRICE) == price, 10)
    assert (theta, requests) == (1, [home.address])
    assert home.page.evaluate("document.body.scrollWidth") <= 390
    home.close()
