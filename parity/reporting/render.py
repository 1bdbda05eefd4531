"""From the evidence to one self-contained HTML page.

A report called NAME is the template `NAME.html.j2`, filled with what
`parity.reporting.NAME.context(evidence, words, figures)` returns.
"""

import traceback
from collections import Counter
from dataclasses import dataclass, field
from importlib import import_module

from jinja2 import Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from jinja2.loaders import ChoiceLoader

from parity.bundled import bundled
from parity.errors import InputError
from parity.evidence.presentation import Presentation
from parity.evidence.record import Evidence
from parity.plots.fonts.coverage import typefaces_for
from parity.progress import SILENT, Progress
from parity.reporting import grids, numbers
from parity.reporting import table_layout as fitting
from parity.reporting.figures import Figures
from parity.reporting.typesetting import with_fonts
from parity.reporting.words import words_for

_COLUMNS = (grids.text, grids.names, grids.code, grids.numbers, fitting.grid, grids.Cell)
_FORMATS = (
    numbers.fixed,
    numbers.percent,
    numbers.scientific,
    numbers.general,
    numbers.exact,
    numbers.p_value,
)


@dataclass
class Outline:
    """Numbers sections, figures and tables as the template meets them."""

    sections: list[tuple[str, str]] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)

    def section(self, anchor: str, title: str) -> int:
        self.sections.append((anchor, title))
        return len(self.sections)

    def number(self, kind: str) -> int:
        self._counts[kind] += 1
        return self._counts[kind]


def render_html(
    evidence: Evidence, report: str, progress: Progress = SILENT, **extras: object
) -> str:
    html, figures = draft_html(evidence, report, progress, **extras)
    return figures.drawn_into(html, progress)[0]


def draft_html(
    evidence: Evidence, report: str, progress: Progress, **extras: object
) -> tuple[str, Figures]:
    """The page with a frame for each figure. `extras` go to the report's `context`."""
    title = words_for(evidence.presentation)(f"{report}.title")
    # Figures would fetch a missing font too, but with no progress bar.
    variables = evidence.screening.variables if evidence.screening else []
    typefaces_for(title + "".join(variable.name for variable in variables), progress)

    progress.step(f"Writing the {report} report")
    figures = Figures()
    return with_fonts(_page(evidence, report, figures, extras), progress), figures


def render_tables(evidence: Evidence) -> str:
    """The screening report without its figures and fonts, from which its tables are read back."""
    return _page(evidence, "screening", Figures(), {})


def _page(evidence: Evidence, report: str, figures: Figures, extras: dict[str, object]) -> str:
    words = words_for(evidence.presentation)
    title = words(f"{report}.title")
    context = import_module(f"parity.reporting.{report}").context(
        evidence, words, figures, **extras
    )
    environment = templates(evidence.presentation)
    environment.globals |= {"evidence": evidence, "t": words, "outline": Outline()}
    environment.filters["said"] = words
    try:
        return environment.get_template(f"{report}.html.j2").render(report_title=title, **context)
    except Exception as error:
        if not evidence.presentation.templates:
            raise
        raise template_fault(error, evidence.presentation.templates) from error


def templates(presentation: Presentation) -> Environment:
    """The user's templates come before ours, which they can extend as `parity/NAME`."""
    ours = FileSystemLoader(bundled("reports"))
    theirs = [FileSystemLoader(presentation.templates)] if presentation.templates else []
    environment = Environment(
        loader=ChoiceLoader([*theirs, ours, PrefixLoader({"parity": ours})]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {each.__name__: each for each in (*_COLUMNS, *_FORMATS)}
    environment.filters |= {each.__name__: each for each in _FORMATS}
    return environment


def template_fault(error: Exception, folder: str) -> InputError:
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{at.filename}, line {at.lineno}" for at in frames if at.filename.startswith(folder)]
    return InputError(
        f"A template of yours cannot be used ({places[-1] if places else folder}): "
        f"{type(error).__name__}: {error}. Mend it, or clear `templates` under [report]."
    )
