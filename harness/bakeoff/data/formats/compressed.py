"""Files packed with gzip, bzip2 or xz."""

from __future__ import annotations

import io
import re
from importlib import import_module
from typing import IO

from bakeoff.data.memory import COPIES_OF_TEXT, require_memory
from bakeoff.errors import BadInput

_MODULES = {rb"\x1f\x8b": "gzip", rb"BZh[1-9]1AY": "bz2", rb"\xfd7zXZ": "lzma"}
_CHUNK_BYTES = 2**24


def unpacked(stream: IO[bytes]) -> IO[bytes]:
    """The stream, or what it holds if compressed. Its size is checked as it grows."""
    start = first_bytes(stream)
    module = next((name for magic, name in _MODULES.items() if re.match(magic, start)), None)
    if module is None:
        return stream
    packed, content = import_module(module).open(stream), io.BytesIO()
    while True:
        try:
            chunk = packed.read(_CHUNK_BYTES)
        except Exception as error:
            raise damaged(error) from error
        if not chunk:
            return content
        content.write(chunk)
        require_memory(COPIES_OF_TEXT * content.tell(), "unpacking and parsing just its start")


def first_bytes(stream: IO[bytes]) -> bytes:
    """Enough to tell a format by. The stream is left at its start."""
    stream.seek(0)
    start = stream.read(16)
    stream.seek(0)
    return start


def damaged(error: Exception) -> BadInput:
    return BadInput(f"it is damaged or cut short ({type(error).__name__}: {error!s:.200})")
