"""Past a limit the reader refuses; whatever the bytes, it raises nothing but InputError."""

import gzip
import io
import random
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from marketscope import InputError, prices
from tests.prices.examples import workbook
from tests.prices.test_spellings import ROWS, lines, text

PIECES = [
    *(b",", b";", b"\t", b" ", b'"', b"\n", b"\r", b"\x00", b"\xff", b"-", b".", b":", b"/", b"%"),
    *(
        b"0",
        b"9" * 30,
        b"1e308",
        b"1e-320",
        b"nan",
        b"Date",
        b"Close",
        b"Return",
        b"Ticker",
        b"\\E",
    ),
    *(
        "٣".encode(),
        "−".encode(),
        b"0000-00-00",
        b"9999-12-31",
        b" 12:00+99:99",
        b"Time",
        b"(",
        b"e",
    ),
]


def mutated(generator, samples):
    data = generator.choice(samples)
    if generator.random() < 0.5:
        data = b"\n".join(data.split(b"\n")[: generator.randrange(8)])
    for _ in range(generator.randrange(1, 4)):
        at, piece = (
            generator.randrange(min(len(data), generator.choice([60, 9999])) + 1),
            generator.choice(PIECES),
        )
        if generator.random() < 0.2:
            data = data.replace(data[at : at + generator.randrange(1, 3)], piece)[:20_000]
        else:
            data = data[:at] + piece + data[at + generator.choice([0, 1, 5, 30]) :]
    return data


def fuzz(seed, rounds):
    generator = random.Random(seed)
    samples = [
        text(path.read_text("latin-1").splitlines()[:40])
        for path in sorted(Path(__file__).parent.glob("files/*.csv"))
    ]
    samples += [text(lines(*layout)) for layout in ROWS]
    options = [
        (name, value)
        for name, field in prices.ReadOptions.fields().items()
        for value in getattr(field, "options", [])
    ]
    read = 0
    for _ in range(rounds):
        data = mutated(generator, samples)
        try:
            found = prices.read(
                data, **dict(generator.sample(options, generator.choice([0, 0, 0, 0, 1])))
            )
        except InputError:
            continue
        read += 1
        for series in found.values():
            assert len(series) and np.isfinite(series.returns).all(), data  # noqa: PT018
            assert series.dates is None or (series.dates[1:] > series.dates[:-1]).all(), data
            assert all(isinstance(note, str) for note in series.notes)
    return read


def test_mutated_files():
    assert 10 < fuzz(seed=0, rounds=150) < 150


def test_too_many_bytes():
    large = b"1\n" * (prices.MAX_BYTES // 2 + 1)
    with zipfile.ZipFile(
        packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("[Content_Types].xml", large)
    for content in large, gzip.compress(large, 1), packed.getvalue():
        with pytest.raises(InputError, match="limit of 50 MB"):
            prices.read(content)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (b"1\n" * 2_001_000, "2,000,000 rows"),
        (b"1," * 6000, "5,100 columns"),
        (b"a1,1\n" * 10_000 + b"1," * 4000, "cells"),
    ],
    ids=["rows", "columns", "cells"],
)
def test_too_large_a_table(content, limit):
    with pytest.raises(InputError, match=f"limit of .*{limit}"):
        prices.read(content)


def panel(series, days):
    header = ",".join(["Date", *(f"S{number}" for number in range(series))])
    dates = np.datetime64("1990-01-01") + np.arange(days)
    rows = (f"{date}" + f",{10 + at % 80}.25" * series for at, date in enumerate(dates))
    return "\r\n".join(["Prices in €", header, *rows, "Source: none"]).encode()


def test_the_limit_on_series_leaves_room_for_their_dates():
    # The whole 5,000 take seconds to read, so they are only counted here.
    with pytest.raises(InputError, match="unknown column"):
        prices.read(b"1," * 5000 + b"1", column="none", separator="comma")


def test_a_panel_is_held_only_as_text_and_cells_or_as_cells_and_numbers():
    content, peak = panel(30, 10_000), 0
    prices.read(panel(2, 5), encoding="utf-8")  # for the imports

    def note(*_):
        nonlocal peak
        peak = max(peak, tracemalloc.get_traced_memory()[0] + pa.total_allocated_bytes())

    before = pa.total_allocated_bytes()
    tracemalloc.start()
    sys.setprofile(note)
    try:
        first, *others = prices.read(content, encoding="utf-8").values()
    finally:
        sys.setprofile(None)
        tracemalloc.stop()
    assert peak - before < 4.5 * len(content)
    assert all(each.dates is first.dates and each.rows is first.rows for each in others)
    assert (first.dates.flags.writeable, first.rows.flags.writeable) == (False, False)


def test_a_cell_in_the_far_corner_of_a_workbook():
    original = zipfile.ZipFile(io.BytesIO(workbook(Prices=[[1], [2]])))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in original.namelist():
            archive.writestr(name, original.read(name).replace(b'r="A2"', b'r="CV900000"'))
    with pytest.raises(InputError, match="too far apart"):
        prices.read(content.getvalue())
