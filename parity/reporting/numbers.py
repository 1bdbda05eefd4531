"""Numbers as the reports print them: a true minus sign, and a dash where there is no number."""

import math
from collections.abc import Sequence

ABSENT = "–"
_FIGURE_SPACE, _POINT_SPACE = "\u2007", "\u2008"


def formatted(value: float | None, spec: str) -> str:
    if value is None or math.isnan(value):
        return ABSENT
    text = format(value, spec)
    if not any(digit in text for digit in "123456789") and math.isfinite(value):
        text = text.removeprefix("-")
    return text.replace("-", "−").replace("inf", "∞")


def fixed(value: float | None, digits: int = 2) -> str:
    return formatted(value, f",.{digits}f")


def percent(share: float | None, digits: int = 1) -> str:
    return formatted(share, f".{digits}%")


def scientific(value: float | None, digits: int = 1) -> str:
    return "0" if value == 0 else formatted(value, f".{digits}e")


def significant(value: float | None, digits: int = 3) -> str:
    """For numbers of any size. Whole digits are never rounded away, short of a trillion."""
    if value is None or not 1e-4 <= abs(value) < 1e12:
        return scientific(value, min(digits - 1, 2))
    return fixed(value, max(0, digits - 1 - math.floor(math.log10(abs(value)))))


def general(value: float | None, digits: int = 4) -> str:
    """As `significant`, without the trailing zeros."""
    text = significant(value, digits)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def exact(value: float | None) -> str:
    """A cell of the data, with enough digits to be found there."""
    return general(value, 10)


def p_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else fixed(value, 3)


def on_the_point(texts: Sequence[str]) -> list[str]:
    """Pad numbers on the right with blank figures, so that flush right their points line up."""
    tails = [len(text) - text.index(".") if "." in text else 0 for text in texts]
    longest = max(tails, default=0)
    blanks = _POINT_SPACE + _FIGURE_SPACE * longest
    return [
        text if text in ("", ABSENT) else text + blanks[tail:longest]
        for text, tail in zip(texts, tails, strict=True)
    ]
