from pathlib import Path

import pytest

from tests.browser.driver import Visitor

FILES = Path(__file__).parents[1] / "prices" / "files"
NAME = "<img src=x onerror=window.ran=1>.csv"
HEADER = "<script>window.ran=1</script><b>AAA</b>"


def upload(visitor, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    visitor.page.locator('[data-upload="upload"]').set_input_files(file)


def test_html_in_an_upload_stays_text_and_private(visitor, browser, server):
    visitor.open("?page=data&data.start=2016&v=1")
    content = (FILES / "warn_unadjusted_split.csv").read_bytes().replace(b"Close", HEADER.encode())
    upload(visitor, NAME, content)
    visitor.until(lambda: visitor.headline.startswith(NAME))
    assert visitor.card("returns").locator("h2").inner_text() == NAME
    assert HEADER in visitor.card("understood").inner_text()
    assert visitor.layers("returns")["Return"]["y"].min() == pytest.approx(-66.7, abs=0.1)
    visitor.press("Leave out 2023-07-31")
    visitor.until(lambda: visitor.layers("returns")["Return"]["y"].min() > -10)

    upload(
        visitor,
        "<i>bad</i>.csv",
        f"Date,{HEADER}\n2023-01-02,1\n2023-01-03,<u>\n2023-01-04,2".encode(),
    )
    visitor.card("refusal").wait_for()
    for text in "<i>bad</i>.csv", "Row 3: '<u>'", HEADER:
        assert text in visitor.card("refusal").inner_text()
    assert visitor.card("returns").locator("h2").inner_text() == NAME
    assert visitor.page.evaluate("window.ran") is None
    assert visitor.page.locator(".card :is(img, script, b, i, u)").count() == 0

    other = Visitor(browser, server).open("?" + visitor.page.url.partition("?")[2])
    other.until(lambda: other.headline.startswith("S&P 500"))
    assert other.page.get_by_label("Series", exact=True).locator("option").count() == 3
    other.context.close()
