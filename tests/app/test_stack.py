from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_there_are_at_most_200_lines_of_javascript():
    scripts = [*(ROOT / "app").rglob("*.js"), *(ROOT / "assets").rglob("*.js")]
    assert 0 < sum(len(path.read_text("utf-8").splitlines()) for path in scripts) <= 200
