"""The `parity` command."""

import atexit
import gc
import os
import signal
import sys
import traceback
from typing import Annotated

import typer

from parity.cli import installations
from parity.cli.apply import apply
from parity.cli.compare import compare
from parity.cli.doctor import doctor
from parity.cli.exit_status import BAD_INPUT, NOT_CHECKED, say
from parity.cli.migrate import migrate
from parity.cli.protocol import protocol
from parity.cli.report import report
from parity.cli.run import demo, run, screen
from parity.cli.sign import sign
from parity.cli.suite import suite
from parity.cli.validate import validate
from parity.cli.verify import verify
from parity.errors import ParityError, RUnavailable

app = typer.Typer(
    help="Variable screening, PCA and factor analysis in Python, proved equal to R.",
    epilog="Exit status: 0 agrees or done, 1 differs, 2 bad input, 3 could not be checked.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run,
    screen,
    apply,
    demo,
    migrate,
    validate,
    compare,
    suite,
    verify,
    sign,
    report,
    protocol,
    doctor,
):
    app.command()(command)
app.add_typer(installations.app, name="r")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"r-parity {version('r-parity')}")
        raise typer.Exit


@app.callback()
def _global_options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # A scheduler's SIGTERM cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Most objects are the libraries' own. Searching them for garbage, while they load and again
    # at the end, would take a sixth of a small run.
    gc.set_threshold(5_000, 10, 1_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="parity")
    except ParityError as error:
        say(f"Error: {error}", error=True)
        sys.exit(NOT_CHECKED if isinstance(error, RUnavailable) else BAD_INPUT)
    except SystemExit as ending:
        if ending.code == 128 + signal.SIGINT:
            say("Interrupted. Earlier outputs are untouched.", error=True)
        raise
    except MemoryError:
        say("Error: out of memory. Use fewer columns, or a machine with more.", error=True)
        sys.exit(NOT_CHECKED)
    # Python's own status for a crash is 1, which here would say that the engines differ.
    except Exception as error:
        if os.environ.get("PARITY_TRACEBACK"):
            traceback.print_exc()
        say(
            f"Error: a fault in r-parity ({type(error).__name__}: {error}). Nothing was checked. "
            "Please report it; PARITY_TRACEBACK=1 shows where it happened.",
            error=True,
        )
        sys.exit(NOT_CHECKED)
