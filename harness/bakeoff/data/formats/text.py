"""A text file's characters."""

from __future__ import annotations

import io
import json

from bakeoff.errors import BadInput


def decode(raw: bytes) -> str:
    """UTF-8, or UTF-16 as Excel saves it, with no byte-order mark and with "\\n" for line ends."""
    try:
        # The standard library's one call that tells the Unicode encodings apart lives in json.
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = len(raw[: error.start + 1].splitlines())
        raise BadInput(
            f"line {line:,} is not UTF-8 text. Save the file as UTF-8 (in Excel, as 'CSV UTF-8')."
        ) from error
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def first_lines(text: str, count: int) -> list[str]:
    """Up to ``count`` whole lines from the top. Very long lines give fewer, but at least 40."""
    lines: list[str] = []
    start = 0
    while start < len(text) and len(lines) < count and (start < 2**20 or len(lines) < 40):
        end = text.find("\n", start) + 1 or len(text)
        lines.append(text[start:end])
        start = end
    return lines
