import re

import pytest

from marketscope import fragmentation as fr
from tests.browser.jupyter import Researcher, jupyter_lab, write_notebook

SHOW = """
from marketscope import fragmentation as fr
from marketscope_app import notebook

board = notebook.dashboard(scenario=[fr.Model(T=0.3), fr.Run(traders=500)])
board"""
ASK = 'print("Now", board.scenario[fr.Model].theta)'


def test_a_slider_of_the_dashboard_moves_inside_jupyter(browser, tmp_path):
    write_notebook(tmp_path / "mine.ipynb", SHOW, ASK)
    with jupyter_lab(tmp_path) as address:
        researcher = Researcher(browser, address("mine.ipynb"), 1400, 1000).open()
        researcher.command("notebook:run-cell")
        researcher.until(
            lambda: researcher.page.locator(".clock").count() and researcher.rounds, 240
        )
        researcher.slide("Market bias θ, market 2", 0.5)
        researcher.button("Flow").click()
        researcher.card("flow").wait_for()

        researcher.slide("Market bias θ, market 1", 0.45)
        model = fr.Model(theta=(0.45, 0.5, 0.7), T=0.3)
        peak = fr.long_memory_state(model).peaks[0][0].position[0]
        researcher.until(lambda: researcher.values("flow", "Stable", "x") == pytest.approx([peak]))

        researcher.command("notebook:move-cursor-down")
        researcher.command("notebook:run-cell")
        researcher.page.get_by_text("Now (0.45, 0.5, 0.7)").wait_for()
        researcher.context.close()
    changed = set(re.findall(r'"attr":"(\w+)"', str(researcher.sent)))
    assert changed & {"value", "children", "data"} == {"value"}  # no echo of Python's changes
    # In a notebook, Panel asks its own site for a style sheet that nothing of ours needs.
    harmless = "https://cdn.holoviz.org/panel/", "Failed to load resource: net::"
    assert [each for each in researcher.problems if not each.startswith(harmless)] == []
