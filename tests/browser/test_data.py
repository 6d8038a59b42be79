import io
from pathlib import Path

import pandas as pd
import pytest

from marketscope import prices
from tests.browser.driver import SMALL, Visitor

FILES = Path(__file__).parents[1] / "prices" / "files"
SPLIT = (FILES / "warn_unadjusted_split.csv").read_bytes()
NAME = "<img src=x onerror=window.ran=1>.csv"
HEADER = "<script>window.ran=1</script><b>AAA</b>"
RECENT = SMALL.replace("?", "?page=data&")


def series_on_offer(visitor):
    return visitor.box("Series").locator("option").all_inner_texts()


def test_html_in_an_upload_stays_text_and_private(visitor, browser, server):
    visitor.open(RECENT)
    visitor.upload(NAME, SPLIT.replace(b"Close", HEADER.encode()))
    visitor.until(lambda: visitor.headline.startswith(NAME))
    assert visitor.card("returns").locator("h2").inner_text() == NAME
    visitor.reads("understood", HEADER)
    visitor.until(
        lambda: visitor.values("returns", "Return").min() == pytest.approx(-66.7, abs=0.1)
    )
    visitor.press("Leave out 2023-07-31")
    visitor.until(lambda: visitor.values("returns", "Return").min() > -10)

    bad = f"Date,{HEADER}\n2023-01-02,1\n2023-01-03,<u>\n2023-01-04,2"
    visitor.upload("<i>bad<i>.csv", bad.encode())
    for text in "<i>bad<i>.csv", "Row 3: '<u>'", HEADER:
        visitor.reads("refusal", text)
    assert visitor.card("returns").locator("h2").inner_text() == NAME
    assert visitor.page.evaluate("window.ran") is None
    assert visitor.page.locator(".page :is(img, script, b, u), .body i").count() == 0

    other = Visitor(browser, server).open("?" + visitor.page.url.partition("?")[2])
    other.until(lambda: other.headline.startswith("S&P 500"))
    assert len(series_on_offer(other)) == len(prices.BUILTIN) + 2
    other.close()


def test_a_viewers_files_and_choice_are_kept(visitor):
    visitor.open(RECENT)
    visitor.upload("prices.csv", SPLIT)
    visitor.until(lambda: visitor.headline.startswith("prices.csv"))
    visitor.upload("prices.csv", b"\n".join(SPLIT.splitlines()[:-5]))
    visitor.until(lambda: visitor.headline.startswith("prices.csv (2)"))
    assert {"prices.csv", "prices.csv (2)"} < set(series_on_offer(visitor))

    visitor.turn_to("Memory").box("Presets").select_option("No feedback: a Gaussian random walk")
    visitor.until(lambda: visitor.box("Feedback B").input_value() == "0")
    visitor.turn_to("Data").until(lambda: visitor.headline.startswith("prices.csv (2)"))

    visitor.upload("words.csv", b"no prices\nin here")
    visitor.reads("refusal", "words.csv")
    visitor.press("How the file is read", "Remove this file")
    visitor.until(lambda: "prices.csv (2)" not in series_on_offer(visitor))

    with visitor.page.expect_event("dialog") as asked:
        visitor.page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    assert "prices.csv" in series_on_offer(visitor)


def test_a_pin_leaves_the_table_of_rivals_and_its_download(visitor):
    visitor.open(RECENT).reads("comparison", "FIGARCH")
    visitor.press("Pin").reads("pinned", "None yet")
    visitor.reads("comparison", "FIGARCH")
    saved = pd.read_csv(io.BytesIO(visitor.save("comparison", "CSV")[1]), comment="#")
    assert "GARCH" in " ".join(saved.iloc[:, 0])
    visitor.press("Unpin").card("pinned").wait_for(state="detached")
    visitor.reads("comparison", "FIGARCH")


def test_forecasts_follow_their_sliders_and_many_stocks_fill_a_table(visitor):
    visitor.open("?page=data&data.start=2011&data.series=ibm&data.view=forecasts&v=1")
    visitor.reads("risk", "Coverage test")
    visitor.box("Model").select_option(label="Leverage (ours)")
    visitor.until(lambda: "leverage model" in visitor.headline)
    visitor.type("Days ahead", 20)
    visitor.until(lambda: len(visitor.values("fan", "Median")) == 21)
    visitor.box("Show").select_option(label="Many stocks")
    visitor.reads("stocks", "Microsoft").reads("stocks", "B₋")
    assert visitor.box("Series").input_value() in ("shares", "Five shares, pooled")
    assert len(visitor.until(lambda: list(visitor.values("tails", "Data")))) > 20
