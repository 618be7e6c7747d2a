"""The forms that a report can take, by file extension. The command line imports only this."""

from enum import StrEnum


class Format(StrEnum):
    HTML = "html"
    MARKDOWN = "md"
    CSV = "csv"
    SVG = "svg"
    PNG = "png"
