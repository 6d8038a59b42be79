"""Keys, the browser's history, and links."""

from marketscope import fragmentation as fr
from tests.browser.driver import SMALL

THETA = "Market bias θ, market 1"


def test_the_keyboard_alone_works_the_page(visitor):
    visitor.open(SMALL)
    for _ in range(40):
        visitor.keys(["Tab"])
        if visitor.handle(THETA).evaluate("handle => handle.matches(':focus')"):
            break
    visitor.keys(["ArrowRight"])
    visitor.until(lambda: "markets.theta=0.305," in visitor.page.url)
    visitor.keys("d")
    visitor.until(
        lambda: visitor.page.evaluate("document.documentElement.style.colorScheme") == "dark"
    )

    menu = visitor.box("Presets")
    menu.focus()
    for option in menu.locator("option").all()[1:4]:
        before = visitor.scenario
        visitor.keys(["ArrowDown"])
        visitor.until(lambda before=before: visitor.scenario != before)
        assert menu.input_value() == option.get_attribute("value")
    chosen, start = visitor.scenario, visitor.rounds
    visitor.keys("f")
    visitor.until(lambda: visitor.rounds > start + 3000, 15)
    assert visitor.scenario == chosen


def test_space_pauses_after_a_click_and_back_undoes_pages_and_presets_but_no_slider(visitor):
    visitor.open(SMALL).press("Pin").card("pinned").wait_for()
    visitor.keys(["Space"])
    visitor.until(visitor.is_paused)
    assert visitor.card("pinned").count() == 1
    visitor.press("Restart").until(lambda: visitor.rounds == 0)
    visitor.keys(["Space"])
    visitor.until(lambda: visitor.rounds > 20)

    visitor.keys("cp")
    visitor.type(THETA, 0.12)
    visitor.until(lambda: visitor.scenario[fr.Model].theta[0] == 0.12)
    visitor.box("Presets").select_option("Two markets")
    visitor.until(lambda: visitor.scenario[fr.Model].markets == 2)
    visitor.turn_to("Herding").page.go_back()
    visitor.card("class1").wait_for()
    assert visitor.box("Market bias θ, market 3").count() == 0
    visitor.page.go_back()
    visitor.until(lambda: visitor.box(THETA).input_value() == "0.12")
    visitor.page.go_forward()
    visitor.page.go_forward()
    visitor.card("groups").wait_for()
    assert visitor.page.title() == "Herding · Marketscope"


def test_a_link_opens_as_a_mailer_leaves_it(visitor):
    visitor.address = visitor.address.removesuffix("app")
    visitor.open("?page=flow&markets.r=0.5&v=1&utm_source=x.").card("flow").wait_for()
    assert (visitor.box("Forgetting rate r").input_value(), visitor.notice) == ("0.5", "")
