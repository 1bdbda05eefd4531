"""`parity migrate`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from parity.cli import options
from parity.cli.ending import finish, say

if TYPE_CHECKING:
    from parity.evidence.migration import MigrationRecord

_MOST_CALLS = 200
_MOST_LINES = 12


def migrate(
    script: Annotated[
        Path,
        Argument(metavar="SCRIPT.R", help="An R script or R Markdown file.", show_default=False),
    ],
    out: options.Out = Path("parity-port"),
    r: options.R = options.DEFAULT_R,
    lang: options.Lang = None,
    protocol: options.ProtocolFile = None,
    encoding: Annotated[
        str | None,
        Option("--encoding", metavar="NAME", help="The script's, such as gbk or cp932."),
    ] = None,
    time_limit: Annotated[
        float,
        Option("--time-limit", metavar="SECONDS", min=0.001, max=1e7, help="For the whole script."),
    ] = options.DEFAULT_TIME_LIMIT,
    most_calls: Annotated[
        int,
        Option(
            "--most-calls",
            metavar="N",
            min=1,
            help="The calls to port from any one line; five times as many in all.",
        ),
    ] = _MOST_CALLS,
) -> None:
    """Run an R script, port its statistical calls to Python, and prove the port.

    The script is really executed, from its own folder and with your rights. It can read, write and
    delete whatever you can, so migrate only scripts that you trust.
    """
    from parity.evidence.presentation import Presentation
    from parity.migration import migrate as migration
    from parity.migration.script import read_script
    from parity.progress import terminal_progress
    from parity.rbridge.installations import check_spec, obtain
    from parity.reporting.branding import check_presentation
    from parity.validation.ledger import Ledger

    check_spec(r)
    source = read_script(script, encoding or "")
    presentation = Presentation(language=lang or "en")
    check_presentation(presentation)
    ledger = Ledger("migrate", protocol)
    command = options.command_line(
        "migrate",
        script.name,
        r=r,
        lang=lang,
        protocol=protocol,
        encoding=encoding,
        most_calls=None if most_calls == _MOST_CALLS else most_calls,
    )
    with terminal_progress() as progress:
        installation = obtain(r, progress)
        evidence = migration.migrate(
            source,
            out,
            installation,
            ledger,
            command,
            presentation,
            time_limit,
            most_calls,
            progress,
        )
    assert evidence.migration is not None
    _summarise(evidence.migration)
    finish(evidence, out)


def _summarise(record: "MigrationRecord") -> None:
    if record.port:
        ported, saved = record.ported, [one for one in record.inputs if one.kind == "saved"]
        say(
            f"Ported {ported} of {len(record.calls)} calls to {record.port}, tested by {record.tests}."
        )
        if saved:
            names = [one.variable for one in saved]
            more = f" and {len(names) - _MOST_LINES} more" if len(names) > _MOST_LINES else ""
            say(f"  Saved from R, not computed by the port: {', '.join(names[:_MOST_LINES])}{more}")
    left = Counter(f"{one.place or record.script}: {one.note.text}" for one in record.omissions())
    lines = [line if count == 1 else f"{line} ({count} calls)" for line, count in left.items()]
    if len(lines) > _MOST_LINES:
        # The last one may be where the script stopped.
        lines[_MOST_LINES - 1 : -1] = [f"... {len(lines) - _MOST_LINES} more in the report"]
    if record.others:
        names = [one.function for one in record.others]
        lines.append(f"Other statistical calls, which have no counterpart here: {', '.join(names)}")
    for heading, items in (
        ("Not ported:", lines),
        ("Advice:", [f"{one.place}: {one.note.text}" for one in record.advice]),
    ):
        if items:
            say("\n  ".join([heading, *items]))
