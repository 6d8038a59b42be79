"""A simulation's file: a zip of NumPy arrays, with all else as JSON in the array "about"."""

import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from marketscope import __version__
from marketscope.arrays import Array
from marketscope.errors import InputError

FORMAT_VERSION = 1
_DAMAGED = zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError

State = dict[str, Any]
"""Arrays, what JSON holds, and further such dictionaries."""


def write_state(path: Path, state: State) -> None:
    """The file is replaced in one step, so a crash leaves the earlier one whole."""
    arrays: dict[str, Any] = {}

    def set_apart(array: Array) -> dict[str, str]:
        arrays[name := f"array_{len(arrays)}"] = array
        return {"array": name}

    about = {"format": FORMAT_VERSION, "version": __version__, "state": state}
    text = json.dumps(about, default=set_apart)
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            np.savez(file, about=np.frombuffer(text.encode(), np.uint8), **arrays)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def read_state(path: Path) -> Iterator[State]:
    """Whatever proves missing or misshapen within the block is reported as damage to the file."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            about = json.loads(
                arrays["about"].tobytes(),
                object_hook=lambda each: arrays[each["array"]] if "array" in each else each,
            )
            if about["format"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} is from Marketscope {about['version']}; upgrade to open it"
                )
            yield about["state"]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"can't open {path}: {error.strerror}") from None
    except _DAMAGED as error:
        raise InputError(f"{path} is damaged, or is no saved simulation: {error}") from None


def fields_of(records: Array, names: str) -> State:
    """Views of some fields by name, so that no file depends on how records are laid out."""
    views = {}
    for name in names.split():
        views[name] = records
        for part in name.split("."):
            views[name] = views[name][part]
    return views


def fill(views: Mapping[str, Array], saved: Mapping[str, Array]) -> None:
    for name, view in views.items():
        if np.shape(saved[name]) != view.shape:
            raise ValueError(f"{name} has the shape {np.shape(saved[name])}, not {view.shape}")
        np.copyto(view, saved[name], casting="safe")
