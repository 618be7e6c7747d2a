"""The command line. Each command is the function of its name in the module of its name."""

from __future__ import annotations

import atexit
import gc
import io
import signal
import sys
import warnings
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from bakeoff.cli.stopping import Stopped, stoppable
from bakeoff.errors import BadInput

COMMANDS = (
    "run",
    "backends",
    "data",
    "new",
    "verify",
    "report",
    "compare",
    "bisect",
    "history",
    "import_",
)


def main() -> None:
    # A short command is mostly imports, whose objects are not worth searching for garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal without µ or × still gets its tables.
        sys.stdout.reconfigure(errors="replace")
    warnings.showwarning = lambda message, *details: _say(str(message))
    try:
        with stoppable():
            _app()(prog_name="bakeoff")
    except BadInput as error:
        _leave(f"error: {error}", 2)
    except Stopped as stop:
        number = stop.args[0]
        _leave(f"stopped by {signal.Signals(number).name}{_notes(stop)}", 128 + number)
    except OSError as error:
        _leave(f"error: {error}{_notes(error)}", 1)


def _app() -> typer.Typer:
    # Plain help: drawing it with Rich would double the time that it takes.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_bakeoff)
    for name in COMMANDS:
        module = import_module(f"bakeoff.cli.{name}")
        app.command(name.rstrip("_"))(getattr(module, name))
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("bakeoff", version("bakeoff"))
        raise typer.Exit


def _bakeoff(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Find the fastest implementation among those that are right.

    Exit codes: 0 all is well; 1 a failed cell or check, or a regression; 2 bad usage or input.
    """


def _notes(error: BaseException) -> str:
    return "".join(f". {note}" for note in getattr(error, "__notes__", ()))


def _say(message: str) -> None:
    from bakeoff.report.document import printable

    print(f"bakeoff: {printable(message)}", file=sys.stderr)


def _leave(message: str, code: int) -> NoReturn:
    _say(message)
    sys.exit(code)
