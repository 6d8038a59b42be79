"""Puts a file together from the pieces that the browser sends. It never touches the disk."""

from base64 import b64decode
from typing import Any

from marketscope.errors import InputError


class Receiver:
    """Holds one viewer's one unfinished upload."""

    def __init__(self) -> None:
        self._content = bytearray()

    def add(self, piece: dict[str, Any], limit: int) -> bytes | None:
        """The whole file, once this piece completes it."""
        content, self._content = self._content, bytearray()
        content = content if piece["offset"] else bytearray()
        if piece["offset"] != len(content):
            raise InputError("part of the file was lost on its way; please choose it again")
        content += b64decode(piece["data"])
        if max(piece["size"], len(content)) > limit:
            raise InputError(f"the file is larger than the limit of {limit / 1e6:g} MB")
        if len(content) >= piece["size"]:
            return bytes(content)
        self._content = content
        return None
