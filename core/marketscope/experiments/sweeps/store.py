"""A sweep's folder: the runs finished so far, and the files made from them.

Runs are kept in SQLite, whose transactions survive a kill and whose lock keeps other processes out.
"""

import hashlib
import json
import math
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from marketscope import __version__
from marketscope.errors import InputError
from marketscope.experiments.sweeps.migrations import FORMAT_VERSION, upgrade
from marketscope.experiments.sweeps.work import Outcome

DATABASE = "runs.sqlite"

_FOREIGN = "{} was not written by a sweep; move it, or choose another folder"
_TABLES = (
    "sweep (description TEXT)",
    "runs (run INTEGER PRIMARY KEY, retry INTEGER, outcome TEXT)",
    "files (name TEXT, digest TEXT, UNIQUE (name, digest))",  # every version that was written here
)


class Store:
    """`afresh` drops the runs even of the same sweep. `planned` files are checked at once."""

    def __init__(
        self,
        folder: Path,
        description: Mapping[str, Any],
        overwrite: bool,
        afresh: bool = False,
        planned: Sequence[str] = (),
    ) -> None:
        self.folder, self.overwrite = folder, overwrite
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, not a folder")
        folder.mkdir(parents=True, exist_ok=True)
        foreign = not (folder / DATABASE).exists() and any(folder.glob("[!.]*"))
        if foreign and not overwrite:
            raise InputError(f"{folder} holds other files; choose another folder, or overwrite")
        for name in planned if foreign else ():  # before a database is left among them
            if (folder / name).exists():
                raise InputError(_FOREIGN.format(folder / name))
        with _explained(self.folder):
            self._database = sqlite3.connect(folder / DATABASE, timeout=1)
        try:
            wanted = json.loads(json.dumps({"format": FORMAT_VERSION, **description}))
            self._claim(wanted, afresh, planned)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def finished(self, runs: int) -> bytearray:
        """1 for each run that needn't be done again. One table never mixes two versions."""
        if self.version != __version__:
            return bytearray([1]) * runs
        flags = bytearray(runs)
        with _explained(self.folder):
            for (run,) in self._database.execute("SELECT run FROM runs WHERE NOT retry"):
                flags[run] = 1
        return flags

    def add(self, outcomes: Sequence[Outcome]) -> None:
        rows = [(outcome.run, outcome.retry, json.dumps(outcome)) for outcome in outcomes]
        with _explained(self.folder), self._database:
            self._database.executemany("REPLACE INTO runs VALUES (?, ?, ?)", rows)

    def outcomes(self) -> Iterator[Outcome]:
        with _explained(self.folder):
            for (text,) in self._database.execute("SELECT outcome FROM runs ORDER BY run"):
                yield Outcome(*json.loads(text))

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A path to write to, which becomes the file `name` in one step once it is complete."""
        path, draft = self.folder / name, self.folder / f".{name}.part"
        self._refuse_foreign(path)
        if (edited := path.exists() and not _wrote(self._database, path)) and not self.overwrite:
            raise InputError(f"{path} was changed since the sweep wrote it; move it, or overwrite")
        try:
            yield draft
            with _explained(self.folder), self._database:
                self._database.execute("REPLACE INTO files VALUES (?, ?)", (name, _digest(draft)))
            if edited:
                path.replace(path.with_stem(f"{path.stem}-edited-{_digest(path)[:6]}"))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _refuse_foreign(self, path: Path) -> None:
        query = "SELECT 1 FROM files WHERE name = ?"
        if path.exists() and not self._database.execute(query, (path.name,)).fetchone():
            raise InputError(_FOREIGN.format(path))

    def _claim(self, description: dict[str, Any], afresh: bool, planned: Sequence[str]) -> None:
        execute = self._database.execute
        with _explained(self.folder), self._database:
            execute("PRAGMA locking_mode = EXCLUSIVE")
            execute("PRAGMA cache_size = 64")
            execute("BEGIN EXCLUSIVE")
            for table in _TABLES:
                execute(f"CREATE TABLE IF NOT EXISTS {table}")
            for name in planned:
                self._refuse_foreign(self.folder / name)
            if row := execute("SELECT description FROM sweep").fetchone():
                upgrade(self._database, found := json.loads(row[0]), description)
                kept = description | {"version": found["version"]}
                if found == kept and not afresh and not _runs_left(self._database, found):
                    description = kept
                if found != description and not self.overwrite:
                    raise InputError(
                        f"{self.folder} holds a sweep that differs in its "
                        f"{_difference(found, description)}; choose another folder, or overwrite"
                    )
                if found != description or afresh:
                    self._clear()
            execute("DELETE FROM sweep")
            execute("INSERT INTO sweep VALUES (?)", (json.dumps(description),))
            self.version: str = description["version"]  # that did the runs

    def _clear(self) -> None:
        """Drop the runs, and those files made from them that nobody has changed."""
        written = {name for (name,) in self._database.execute("SELECT name FROM files")}
        for path in list(self.folder.iterdir()):
            if path.name in written and _wrote(self._database, path):
                path.unlink()
                self._database.execute("DELETE FROM files WHERE name = ?", (path.name,))
        self._database.execute("DELETE FROM runs")


def read_finished(folder: Path, table: str) -> dict[str, Any]:
    """The description of the sweep in a folder, if it is complete and has written this file."""
    if not (folder / DATABASE).is_file():
        raise InputError(f"{folder} is not a sweep's folder: it has no {DATABASE}")
    with _explained(folder), closing(sqlite3.connect(folder / DATABASE, timeout=1)) as database:
        ((text,),) = database.execute("SELECT description FROM sweep")
        if (description := json.loads(text))["format"] > FORMAT_VERSION:
            raise InputError(
                f"{folder} is from Marketscope {description['version']}; upgrade to open it"
            )
        if left := _runs_left(database, description):
            raise InputError(
                f"{folder} lacks {left:,} of its runs; run the same sweep to finish it"
            )
        if not ((folder / table).is_file() and _wrote(database, folder / table)):
            raise InputError(
                f"{folder / table} is missing or was changed; the same sweep writes it again"
            )
    return description


def _runs_left(database: sqlite3.Connection, description: Mapping[str, Any]) -> int:
    lengths = (len(next(iter(axis.values()))) for axis in description["varied parameters"])
    ((done,),) = database.execute("SELECT count(*) FROM runs")
    return math.prod(lengths) * description["replicates"] - done


def _wrote(database: sqlite3.Connection, path: Path) -> bool:
    query = "SELECT 1 FROM files WHERE name = ? AND digest = ?"
    return bool(database.execute(query, (path.name, _digest(path))).fetchone())


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    path = folder / DATABASE
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError(f"a sweep is running in {folder} already") from None
        raise OSError(f"can't use {path}: {error}") from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}); choose another folder") from None


def _difference(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    name = next(name for name in {**wanted, **found} if found.get(name) != wanted.get(name))
    if isinstance(found.get(name), dict) and isinstance(wanted.get(name), dict):
        return f"{name} ({_difference(found[name], wanted[name])})"
    return name


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
