"""One chart of every check against its tolerance."""

from collections import Counter
from math import ceil, log10

from markupsafe import Markup
from matplotlib.axes import Axes

from parity.evidence.checks import Outcome
from parity.plots import canvas
from parity.plots.lettering import Lettering
from parity.reporting.figures import Figures
from parity.reporting.validation.call_checks import Finding, grouped
from parity.reporting.validation.labels import stage_title
from parity.reporting.words import Words

# Positions are powers of ten of the share of its tolerance that a check uses. Two columns of
# counts stand outside the scale.
_IDENTICAL, _MIN_POWER, _MAX_POWER, _UNEQUAL = -13.6, -12, 4, 5.6
_TALLEST = 520.0
_RED = "#b3261e"
_MARKS: dict[Outcome, tuple[str, str]] = {
    "agrees": ("o", canvas.BLUE),
    "repeatability": ("D", canvas.ORANGE),
    "differs": ("X", _RED),
}


def chart(findings: list[Finding], words: Words, figures: Figures, by_stage: bool) -> Markup | None:
    compared = [one for one in findings if one.check.outcome in _MARKS]
    if by_stage:
        rows = grouped(compared, lambda one: stage_title(one.comparison.stage, words))
    else:
        rows = dict(sorted(grouped(compared, lambda one: one.comparison.procedure).items()))
    if not rows:
        return None
    return figures.svg(
        lambda ax: _draw(ax, rows, words), min(canvas.height_for(len(rows), 52, 14), _TALLEST)
    )


def position(finding: Finding) -> float:
    """The middle of its half decade. The tolerance is an edge, so no check is drawn across it."""
    share = finding.share
    if finding.check.outcome == "differs" and (share is None or not finding.check.tolerance):
        return _UNEQUAL
    if not share:
        return _IDENTICAL
    within = min(max(share, 2 * 10.0**_MIN_POWER), 10.0**_MAX_POWER)
    return ceil(2 * log10(within)) / 2 - 0.25


def _draw(ax: Axes, rows: dict[str, list[Finding]], words: Words) -> None:
    text = {
        name: words(f"validation.chart.{name}")
        for name in ("axis", "identical", "unequal", "tolerance")
    }
    lettering = Lettering.of([*rows, *text.values()])
    canvas.dress(ax, lettering, text["axis"])
    ax.set(xlim=(_IDENTICAL - 1, _UNEQUAL + 1), ylim=(len(rows) - 0.4, -0.6))
    ax.set_yticks(range(len(rows)), lettering.shortened(rows, 130), **lettering.style())
    ax.tick_params(axis="y", length=0)
    ticks = {
        power: f"1e{power}".replace("-", "−") for power in range(_MIN_POWER, _MAX_POWER + 1, 2)
    }
    ax.set_xticks(list(ticks), (ticks | {0: "1"}).values(), **lettering.style())
    ax.spines["left"].set_visible(False)
    ax.spines["bottom"].set_bounds(_MIN_POWER, _MAX_POWER)
    ax.hlines(range(len(rows)), _MIN_POWER, _MAX_POWER, color=canvas.RULE, linewidth=0.3, zorder=1)
    ax.axvspan(0, _MAX_POWER, color="#fcefee", linewidth=0, zorder=0)
    ax.axvline(0, color=_RED, linewidth=0.8)
    for name, x in (("identical", _IDENTICAL), ("tolerance", 0), ("unequal", _UNEQUAL)):
        colour = _RED if name == "tolerance" else canvas.GREY
        heading = ax.text(x, 1.01, text[name], ha="center", va="bottom", **lettering.style())
        heading.set(color=colour, transform=ax.get_xaxis_transform())

    counts = Counter(
        (one.check.outcome, position(one), y) for y, own in enumerate(rows.values()) for one in own
    )
    for (outcome, x, y), count in counts.items():
        if x in (_IDENTICAL, _UNEQUAL):
            colour = _MARKS[outcome][1]
            ax.text(x, y, f"{count:,}", color=colour, ha="center", va="center", **lettering.style())
    dots = {key: count for key, count in counts.items() if _MIN_POWER < key[1] < _MAX_POWER}
    commonest = max([*dots.values(), 10])
    for outcome, (marker, colour) in _MARKS.items():
        own = [(x, y, count) for (kind, x, y), count in dots.items() if kind == outcome]
        if own:
            xs, ys, sizes = zip(*own, strict=True)
            least = 7 if outcome == "agrees" else 24
            areas = [least + (80 - least) * (size - 1) / commonest for size in sizes]
            marks = ax.scatter(xs, ys, areas, marker=marker, color=colour, linewidths=0, zorder=3)
            if outcome == "repeatability":  # Hollow, so that a cross in the same place shows too.
                marks.set(facecolor="none", linewidth=0.8)
