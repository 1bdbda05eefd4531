"""A matplotlib drawing as SVG that can stand inside a report, with its words as real text."""

import io
import re
import warnings
from collections.abc import Callable

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parity.plots.canvas import WIDTH
from parity.reporting.typesetting import SVG_OPENING

_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "parity", "font.size": 8}
# The user's text is escaped in SVG, so it cannot be taken for a tag.
_TAG = re.compile(r"<[a-z][^>]*>")
_UNWANTED = re.compile(r'font-family: [^;"]*;? ?|(?<=<g) id="[^"]*"')
_PREAMBLE = re.compile(r"\A.*?</style>\s*</defs>", re.DOTALL)


def svg(draw: Callable[[Axes], object], height: float, width: float = WIDTH) -> Markup:
    """Call `draw` on a new axes. Lengths are in points; the default width is the page's."""
    # The user's matplotlibrc has no say in a report, and its fonts are checked as a whole later.
    with style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=(width / 72, height / 72), dpi=72, layout="constrained")
        draw(figure.add_subplot())
        drawn = io.StringIO()
        figure.savefig(drawn, format="svg", dpi=200, transparent=True)
    body = _TAG.sub(lambda tag: _UNWANTED.sub("", tag[0]), _PREAMBLE.sub("", drawn.getvalue()))
    return Markup(
        f'{SVG_OPENING} width="{width:g}pt" height="{height:g}pt" viewBox="0 0 {width:g} '
        f'{height:g}" stroke-linejoin="round" image-rendering="pixelated">{body}'
    )
