"""`python -m tests.benchmarks [AREA ...]` prints the benchmark table as Markdown."""

import importlib
import sys
from pathlib import Path

HEADER = "Feature | Through | Size | Time | Peak memory | Baseline | Ratio | Target | Note"


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def cells(row):
    ratio = row.baseline_seconds and row.baseline_seconds / row.seconds
    missed = " **missed**" if row.target and ratio and ratio < row.target else ""
    return [
        row.feature,
        row.interface,
        row.size,
        duration(row.seconds),
        "" if row.peak_bytes is None else f"{row.peak_bytes / 1e6:,.1f} MB",
        f"{row.baseline}, {duration(row.baseline_seconds)}" if ratio else "",
        (f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×") if ratio else "",
        f"{row.target:g}×{missed}" if row.target else "",
        row.note,
    ]


def main(areas):
    known = sorted(path.stem[6:] for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(areas) - set(known):
        sys.exit(f"no benchmark {', '.join(unknown)}; choose from {', '.join(known)}")
    print(f"| {HEADER} |\n{'|---' * 9}|")
    for area in areas or known:
        for row in importlib.import_module(f"tests.benchmarks.bench_{area}").measure():
            print(f"| {' | '.join(cells(row))} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
