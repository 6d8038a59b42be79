"""From a file or a data frame to sheets of text, within the size limits, and all in memory."""

import gzip
import io
import json
import lzma
import os
import subprocess
import sys
import unicodedata
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import chardet

from marketscope.errors import InputError
from marketscope.prices.options import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_SHEETS,
    Source,
    check_size,
    plain_name,
)

from .tabular import frame_text, parquet_text

WORKBOOK_SECONDS = 60
_PIECE = 100_000  # characters
# Files of numbers hold too few letters to tell more encodings apart.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["cp1250", "cp1251", "cp1252"]
_ZIP, _GZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_PARQUET = b"PAR1\x15"
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError)


class Sheet(NamedTuple):
    name: str
    text: io.BytesIO  # UTF-8, with a line feed after every line; closing it frees it
    separator: str = ""  # if the text is of our own making
    decimal: str = "auto"
    hidden: bool = False


def load(source: Source, encoding: str) -> list[Sheet]:
    """The sheets of a workbook, the files of an archive, or the one text of any other file."""
    if hasattr(source, "to_csv"):
        return [Sheet("", frame_text(source), "comma", "point")]
    check_size(len(data := _content(source)), "is")
    if isinstance(data, str):
        data, encoding = data.encode(errors="replace"), "utf-8-sig"
    if data.startswith(_PARQUET):
        return [Sheet("", parquet_text(data), "comma", "point")]
    try:
        if data.startswith(_GZIP):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
            check_size(len(data), "unpacks to")
        if data.startswith(_ZIP):
            return _unzip(data, encoding)
    except InputError:
        raise
    except (*_DAMAGED, ValueError, OverflowError) as error:
        cause = plain_name(str(error))
        raise InputError(f"the file is damaged or locked and can't be unpacked: {cause}") from None
    return _workbook(data) if data[:4] == _OLD_WORKBOOK else [Sheet("", _decode(data, encoding))]


def _content(source: Any) -> bytes | str:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if hasattr(source, "read"):
        try:
            return source.read(MAX_BYTES + 1)
        except UnicodeDecodeError as error:
            raise InputError(f"the file is not {error.encoding} text; open it with 'rb'") from None
    if not isinstance(source, str | os.PathLike):
        kinds = "a path, bytes, an open file, or a pandas DataFrame or Series"
        raise InputError(f"prices are read from {kinds}, not from a {type(source).__name__}")
    try:
        with Path(source).expanduser().open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"can't open {str(source)[:200]!r}: {error.strerror}") from None


def _decode(data: bytes, encoding: str) -> io.BytesIO:
    """Piece by piece: as one string, the text would take up to four bytes a character."""
    if encoding == "auto":
        encoding = chardet.detect(data, include_encodings=_ENCODINGS)["encoding"] or ""
    if not encoding:
        raise InputError("the file is neither text nor a workbook; save it as CSV or xlsx")
    text, recoded = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace"), io.BytesIO()
    try:
        while piece := text.read(_PIECE) + text.readline():
            recoded.write(unicodedata.normalize("NFC", piece).encode(errors="replace"))
    except UnicodeError as error:
        raise InputError(f"the file can't be read as {encoding}: {error}") from None
    recoded.write(b"\n")
    return recoded


def _unzip(data: bytes, encoding: str) -> list[Sheet]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_size(sum(member.file_size for member in archive.infolist()), "unpacks to")
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        return _workbook(data)
    visible = (each for each in archive.infolist() if PurePosixPath(each.filename).name[:1] != ".")
    members = [member for member in visible if member.file_size]
    if len(members) > MAX_SHEETS:
        raise InputError(f"the archive holds more than the limit of {MAX_SHEETS} files")
    sheets = []
    for member in members:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods without a bound on memory.
            raise InputError("the archive uses an unusual compression; unpack it first")
        content = archive.open(member).read(member.file_size)
        if content.startswith((_ZIP, _GZIP, _OLD_WORKBOOK, _PARQUET)):
            raise InputError("the archive holds a workbook, Parquet or an archive; unpack it first")
        sheets.append(Sheet(plain_name(member.filename), _decode(content, encoding)))
    return sheets


def _workbook(data: bytes) -> list[Sheet]:
    """Workbooks are opened in a process of their own: calamine aborts the whole process when it
    runs out of memory, and a tiny file with one distant cell can make it ask for gigabytes."""
    script = Path(__file__).with_name("workbook.py")
    command = [sys.executable, "-P", str(script), *map(str, (MAX_BYTES, MAX_CELLS, MAX_SHEETS))]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=WORKBOOK_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(f"the workbook didn't open within {WORKBOOK_SECONDS} s") from None
    if done.returncode:
        cause = done.stdout.decode(errors="replace") or "it is damaged, or cells lie too far apart"
        raise InputError(f"can't read the workbook: {cause}")
    return [
        Sheet(
            plain_name(name),
            _decode(text.encode(errors="replace"), "utf-8"),
            "comma",
            hidden=hidden,
        )
        for name, text, hidden in json.loads(done.stdout)
    ]
