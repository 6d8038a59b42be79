"""A folder of one run's files. A list of them tells the next run what it may clear away."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from marketscope.errors import InputError

LISTING = ".marketscope-run.json"
FORMAT_VERSION = 1


def _written_before(folder: Path) -> list[Path]:
    """The files that the last run wrote there, and that nobody has changed since."""
    if not (listing := folder / LISTING).exists():
        return []
    try:
        digests = dict(json.loads(listing.read_bytes())["files"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{listing} is damaged; remove it, or choose another folder") from None
    listed = (path for path in folder.iterdir() if path.name in digests and path.is_file())
    return [path for path in listed if _digest(path.read_bytes()) == digests[path.name]]


def replace_files(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Put `files` in place of the last run's. Returns the names of all others in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in _written_before(folder):
        path.unlink()
    digests = {name: _digest(content) for name, content in files.items()}
    (folder / LISTING).write_text(json.dumps({"format": FORMAT_VERSION, "files": digests}), "utf-8")
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return sorted(path.name for path in folder.glob("[!.]*") if path.name not in files)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
