"""Weka's ARFF, dense or sparse."""

from __future__ import annotations

import re

import pyarrow as pa

from bakeoff.data.memory import require_memory
from bakeoff.data.table import Table
from bakeoff.errors import BadInput

_START = re.compile(r"\s*(%.*\n\s*)*+@relation\b", re.IGNORECASE)
_DECLARATION = re.compile(r"^[ \t]*(@\w+)[ \t]+(.*?)[ \t]*$", re.MULTILINE)
_TYPE = re.compile(r"""('.*?'|".*?"|[^\s{]+)\s*(.*)""")
# The parser cuts the fractions off "integer" values, which Weka does not, and has no dates.
_READ_AS = {"integer": "numeric", "real": "numeric", "date": "string"}


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def read_arff(text: str) -> Table:
    """The table. As in Weka, the last attribute is the default label, if it is nominal."""
    # scikit-learn's copy of liac-arff is the one still looked after. SciPy's reader takes neither
    # sparse rows, nor strings, nor letters outside ASCII.
    from sklearn.externals import _arff

    rows, width = text.count("\n"), text.lower().count("@attribute")
    require_memory(32 * (rows - width) * width, f"{rows:,} lines of {width:,} attributes")
    try:
        content = _arff.load(_DECLARATION.sub(_declaration, text).split("\n"))
    except _arff.ArffException as error:
        # The parser's own str() fails if the user's text has a percent sign.
        cause = re.sub(r",? (at|in) line %d", "", error.message).rstrip(".")
        raise BadInput(f"line {error.line:,} is not valid ARFF: {cause:.200}") from error
    if not content["data"]:
        raise BadInput("it has attributes but no rows of data")
    names, kinds = zip(*content["attributes"], strict=True)
    columns = [
        pa.array(values, pa.float64())
        if kind == "NUMERIC"
        else pa.array(values, pa.string()).fill_null("").dictionary_encode()
        for kind, values in zip(kinds, zip(*content["data"], strict=True), strict=True)
    ]
    return Table(
        columns,
        names,
        place=lambda row: f"data row {row + 1:,}",
        default_label=len(names) - 1 if isinstance(kinds[-1], list) else None,
    )


def _declaration(line: re.Match[str]) -> str:
    """A line of the header, in the narrower form that the parser takes."""
    keyword, parts = line[1].lower(), _TYPE.fullmatch(line[2])
    if keyword == "@relation":
        return "@relation data"
    if keyword != "@attribute" or not parts:
        return line[0]
    name, kind = parts.groups()
    return f"@attribute {name} {_READ_AS.get(re.split(r'[^a-z]', kind.lower())[0], kind)}"
