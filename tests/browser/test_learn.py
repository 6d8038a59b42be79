import numpy as np


def test_a_lesson_from_the_first_question_to_the_full_page(visitor):
    visitor.open("?page=learn&v=1").press("Start lesson 1")
    assert "How many of the forty trade?" in visitor.card("question").inner_text()
    assert not visitor.card("round").count()
    visitor.press("About two in three")
    assert "As you predicted" in visitor.card("lesson").inner_text()

    def trades():
        visitor.until(lambda: "find a partner" in visitor.card("round").inner_text())
        layers = visitor.layers("round")
        assert np.all(layers["Bid that trades"]["y"] > layers["Price"]["at"])
        return len(layers["Bid that trades"]["y"])

    visitor.press("Fast-forward")
    assert trades() == 14
    visitor.press("Next step")
    visitor.press("It stays the same")
    assert "In fact: It falls" in visitor.card("lesson").inner_text()
    assert trades() == 10

    visitor.slide("markets.theta_1", 0.5)
    visitor.until(lambda: "markets.theta=0.5,0.5" in visitor.page.url)
    visitor.page.reload()
    visitor.card("lesson").wait_for()
    assert "step 2 of 3" in visitor.headline
    visitor.press("Fast-forward")
    assert trades() == 14

    visitor.press("Open Markets")
    visitor.card("shares").wait_for()
    assert visitor.control("markets.theta_1", "[type=range]").input_value() == "0.5"
