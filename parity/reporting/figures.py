"""A matplotlib drawing as SVG that can stand inside a report, with its words as real text."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markupsafe import Markup
from matplotlib import rc_context, style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.text import Text

from parity.plots.canvas import WIDTH, settled_size
from parity.plots.fonts.shaping import needs_shaping
from parity.plots.lettering import Lettering
from parity.progress import Progress
from parity.reporting.pdf import DrawnFigures
from parity.reporting.typesetting import figure_fonts, with_styles

Draw = Callable[[Axes], object]

_SETTINGS = {"svg.hashsalt": "parity", "font.size": 8}
_RASTER_DPI = 200
_DECLARATION = re.compile(r"([\w-]+): ([^;]*)")


class Figures:
    """A report's figures. Each leaves a frame in the page, which is laid out while it is drawn."""

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[Draw, float, float]] = {}

    def svg(self, draw: Draw, height: float, width: float = WIDTH) -> Markup:
        """`draw` gets a new axes. Lengths are in points; the default width is the page's."""
        self._waiting[address := f"figure:{len(self._waiting)}"] = draw, height, width
        return Markup(_frame(address, height, width))

    def drawn_into(self, html: str, progress: Progress) -> tuple[str, DrawnFigures]:
        """The page with its figures, and the same figures for a printer that has the frames."""
        bodies: dict[str, str] = {}
        for address, waiting in self._waiting.items():
            progress.step("Drawing the figures", len(bodies), len(self._waiting))
            bodies[address] = _body(*waiting)
        fonts, stack = figure_fonts(bodies.values(), progress) if bodies else ("", "")
        drawn = {}
        for address, (_, height, width) in self._waiting.items():
            # WeasyPrint does not pass the page's fonts down to a figure.
            drawn[address] = (
                f'<svg xmlns="http://www.w3.org/2000/svg" font-family="{stack}" '
                f'{_size(height, width)} stroke-linejoin="round" image-rendering="pixelated">'
                f"{bodies[address]}</svg>"
            )
            html = html.replace(_frame(address, height, width), drawn[address])
        return with_styles(html, fonts) if fonts else html, DrawnFigures(fonts, drawn)


def _frame(address: str, height: float, width: float) -> str:
    image = f'<image href="{address}" width="{width:g}" height="{height:g}"/>'
    return f"<svg {_size(height, width)}>{image}</svg>"


def _size(height: float, width: float) -> str:
    return f'width="{width:g}pt" height="{height:g}pt" viewBox="0 0 {width:g} {height:g}"'


def _body(draw: Draw, height: float, width: float) -> str:
    # The user's matplotlibrc has no say in a report, and its fonts are checked as a whole later.
    with style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure((width / 72, height / 72), dpi=72, frameon=False, layout="constrained")
        canvas = FigureCanvasSVG(figure)
        ax = figure.add_subplot(facecolor="none")
        draw(ax)
        # savefig would draw everything once more, just to lay it out.
        settled_size(ax)
        figure.set_layout_engine("none")
        figure.set_dpi(_RASTER_DPI)
        # WeasyPrint sets a figure's text letter by letter, which garbles some scripts.
        words = "".join(text.get_text() for text in figure.findobj(Text))
        with rc_context({"svg.fonttype": "path" if needs_shaping(words) else "none"}):
            canvas.print_svg(drawn := io.StringIO())  # type: ignore[no-untyped-call]
    parts = _plain(ElementTree.fromstring(drawn.getvalue()), Lettering.of([words]))
    return "".join(ElementTree.tostring(part, encoding="unicode") for part in parts)


def _plain(parent: Element, lettering: Lettering) -> Iterator[Element]:
    """The children with styles as attributes, and no idle groups: that prints in half the time."""
    for node in parent:
        node.tag, node.tail = node.tag.rpartition("}")[2], None
        node.attrib = {name.rpartition("}")[2]: value for name, value in node.items()}
        node.attrib |= dict(_DECLARATION.findall(node.attrib.pop("style", "")))
        node.attrib.pop("font-family", None)
        if node.tag == "text" and "text-anchor" in node.attrib:
            _anchor_at_start(node, lettering)
        if node.tag == "g" and node.keys() in ([], ["id"]):
            yield from _plain(node, lettering)
        elif node.tag not in ("metadata", "style"):
            node[:] = list(_plain(node, lettering))
            yield node


def _anchor_at_start(text: Element, lettering: Lettering) -> None:
    """WeasyPrint puts other text in a group of its own, whose edge Chrome's viewer shaves."""
    share = {"start": 0, "middle": 0.5, "end": 1}[text.attrib.pop("text-anchor")]
    width = lettering.width(text.text or "", float(text.attrib["font-size"].removesuffix("px")))
    text.set("x", f"{float(text.get('x', 0)) - share * width:.2f}")
