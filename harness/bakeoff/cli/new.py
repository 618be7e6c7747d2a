"""``bakeoff new``."""

from typing import Annotated

import typer


def new(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The backend's name, and its new folder's.")
    ],
) -> None:
    """Write an installable plugin package, with its test."""
    import shlex

    from bakeoff.plugins.scaffold import write_package
    from bakeoff.report.document import printable

    package = write_package(name)
    folder = shlex.quote(str(package.folder))
    folder = folder if "/" in folder else f"./{folder}"  # Or pip would look for it on PyPI.
    print(
        printable(
            f"Wrote {package.folder}. Your code goes in {package.module}. Then:\n\n"
            f"  pip install -e {folder}\n"
            f"  bakeoff verify --backend {package.name}\n"
            f"  bakeoff run --task entropy"
        )
    )
