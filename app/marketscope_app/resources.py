"""Where the presets, lessons, styles and browser code are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries the folder inside the package; a checkout keeps it at the top level.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parents[1] / "assets"
