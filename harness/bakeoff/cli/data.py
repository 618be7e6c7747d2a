"""``bakeoff data``: how a file is read."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from bakeoff.cli.options import DEFAULT_SEED, Header, Json, Label, Plugins, Seed, print_json

if TYPE_CHECKING:
    from bakeoff.data.summary import Summary


def data(
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="A file, a built-in data set or a generator, as --data takes."
        ),
    ],
    label: Label = None,
    header: Header = None,
    seed: Seed = DEFAULT_SEED,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Show how a file is read: rows, features, classes, and what was left out or filled in."""
    from bakeoff.data.loading import data_name, load_data
    from bakeoff.data.summary import summarise
    from bakeoff.plugins.catalog import open_catalog
    from bakeoff.report.document import printable

    with open_catalog(plugins or ()) as catalog:
        sources = catalog.data
    summary = summarise(load_data(source, seed=seed, label=label, header=header, sources=sources))
    name = data_name(source)
    if as_json:
        print_json({"name": name, **asdict(summary)})
    else:
        typer.echo("\n".join(map(printable, [name, *_lines(summary)])))


def _lines(summary: Summary) -> list[str]:
    from bakeoff.data.wording import listed, quoted

    features = f"{summary.features:,}"
    if summary.columns != summary.features:
        features += f", in {summary.columns:,} columns after one-hot coding"
    facts = {"rows": f"{summary.rows:,}", "features": features}
    if summary.classes is None:
        facts["classes"] = "none" + (": choose them with --label" if "X" in summary.arrays else "")
    else:
        sizes = [f"{quoted(name)} ({rows:,})" for name, rows in summary.class_sizes.items()]
        facts["classes"] = f"{summary.classes:,}: {listed(sizes)}"
        facts["label entropy"] = f"{summary.label_entropy_bits:.6f} bits"
    if summary.arrays.keys() - {"X", "y"}:
        facts["arrays"] = ", ".join(f"{name} {shape}" for name, shape in summary.arrays.items())
    lines = [f"  {key:<15}{value}" for key, value in facts.items()]
    return [*lines, "", *summary.notes] if summary.notes else lines
