from pathlib import Path

from tests.browser.driver import Visitor, serving


def test_fields_give_working_widgets_and_a_page_runs_in_another_app(browser):
    with serving(Path(__file__).with_name("own_app.py")) as (address, _):
        visitor = Visitor(browser, address).open()
        visitor.slide("Market bias θ, market 2", 0.5)
        visitor.slide("Horizon exponent d", 1.5)
        visitor.page.get_by_text("θ is (0.3, 0.5, 0.7), d is 1.5").wait_for()

        visitor.until(lambda: visitor.rounds > 3)
        before = visitor.headline
        visitor.type("Herding exponent ω", 0)
        visitor.until(lambda: visitor.headline != before)
        visitor.close()
