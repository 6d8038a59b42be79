"""A short price path, and ways to write it down."""

import io
from datetime import date, timedelta

import numpy as np
import openpyxl
import pytest

from marketscope import prices

DAYS = [day for i in range(75) if (day := date(2023, 1, 2) + timedelta(i)).weekday() < 5]
CLOSES = np.round(
    990 * np.exp(np.cumsum(np.random.default_rng(5).normal(0.002, 0.01, len(DAYS)))), 2
)
RETURNS = np.diff(np.log(CLOSES))


def lines(row="{d},{p}", header="Date,Close"):
    """`row` may use the date d, the price p, the open o, the high h, the low lo, the row i and
    the price as written with a decimal comma, c, and with thousands points as well, t."""
    rows = [
        row.format(
            d=day,
            p=close,
            o=opening,
            h=max(close, opening) + 1,
            lo=min(close, opening) - 1,
            i=index,
            c=f"{close:.2f}".replace(".", ","),
            t=f"{close:_.2f}".replace(".", ",").replace("_", "."),
            serial=(day - date(1899, 12, 30)).days,
            unix=(day - date(1970, 1, 1)).days * 86_400,
            r=np.expm1(np.append(0, RETURNS)[index]),
        )
        for index, (day, close, opening) in enumerate(
            zip(DAYS, CLOSES, np.append(990, CLOSES[:-1]), strict=True)
        )
    ]
    return [header, *rows] if header else rows


def text(rows):
    return "\n".join(rows).encode()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def only(content, **options):
    (series,) = prices.read(content, **options).values()
    return series


def assert_is_the_path(series, dated=True):
    assert series.returns == pytest.approx(RETURNS, abs=1e-12)
    if dated:
        assert series.dates.tolist() == DAYS[1:]
    else:
        assert series.dates is None
