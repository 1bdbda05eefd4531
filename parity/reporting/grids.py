"""Tables, fitted to the page: text wraps, wide ones split into blocks and long ones are capped.

Widths are worked out here, in points, because WeasyPrint cuts off a table that is too wide, and
because its own measuring of every cell would double the time that a report takes.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from parity.fonts.faces import TEXT
from parity.plots.canvas import WIDTH
from parity.reporting.numbers import fixed, on_the_point

# These three repeat the style sheet.
_SIZE, _CODE_LETTER, _PADDING = 8.5, 4.55, 9.5
_NARROWEST_TEXT, _WIDEST_WORD = 100.0, 62.0
_BREAKS = re.compile(r"[ \n]|(?<=[\u2e80-\u9fff]{2})")


@dataclass(frozen=True)
class Cell:
    text: str
    style: str = ""
    """CSS classes: strong, faint, good, warn or bad."""
    aside: str = ""
    """A second line in small grey type."""


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[Cell]
    kind: Literal["text", "name", "code", "number"] = "text"
    """Names are the last text to be wrapped, and numbers never are."""


@dataclass(frozen=True)
class Block:
    columns: list[Column]
    shares: list[float]
    """Of the block's width, in percent."""
    width: float
    """Of the page's width, in percent."""
    rows: list[tuple[Cell, ...]]


@dataclass(frozen=True)
class Grid:
    blocks: list[Block]
    shown: int
    total: int


def text(title: str, values: Iterable[object]) -> Column:
    return Column(title, [_cell(value) for value in values])


def names(title: str, values: Iterable[object]) -> Column:
    return replace(text(title, values), kind="name")


def code(title: str, values: Iterable[object]) -> Column:
    return replace(text(title, values), kind="code")


def numbers(
    title: str,
    values: Iterable[float | None],
    form: int | Callable[[float | None], str] = 2,
    styles: Iterable[str] | None = None,
) -> Column:
    """`form` is a count of decimals, or a function such as `percent` or `scientific`."""
    texts = [fixed(value, form) if isinstance(form, int) else form(value) for value in values]
    cells = zip(on_the_point(texts), styles or [""] * len(texts), strict=True)
    return Column(title, [Cell(*cell) for cell in cells], "number")


def grid(columns: Sequence[Column], most: int | None = None, keys: int = 1) -> Grid:
    """Lay out the first `most` rows. The first `keys` columns are repeated in every block."""
    total = len(columns[0].cells)
    sized = [_Sized.of(replace(column, cells=column.cells[:most])) for column in columns]
    heads, rest = sized[:keys], sized[keys:]
    count = len(_packed(heads, rest, len(rest)))
    even = _packed(heads, rest, -(-len(rest) // count))
    blocks = even if len(even) == count else _packed(heads, rest, len(rest))
    fitted = [_fitted(heads + block) for block in blocks]
    # The later blocks of a triangle begin with rows that hold nothing.
    fitted[1:] = [
        replace(block, rows=[row for row in block.rows if any(cell.text for cell in row[keys:])])
        for block in fitted[1:]
    ]
    return Grid(fitted, len(sized[0].column.cells), total)


@dataclass(frozen=True)
class _Sized:
    column: Column
    least: float
    wanted: float
    """With no cell wrapped."""
    whole: float
    """With the title on one line too."""

    @classmethod
    def of(cls, column: Column) -> "_Sized":
        measure = _code_width if column.kind == "code" else _text_width
        lines = {line for cell in column.cells for line in (cell.text, cell.aside)}
        content = max(map(measure, lines), default=0)
        word = min(max(map(_text_width, _BREAKS.split(column.title))), _WIDEST_WORD)
        title = _text_width(column.title)
        least = max(word, content if column.kind == "number" else min(content, _NARROWEST_TEXT))
        wanted = max(least, content, min(0.6 * title, _WIDEST_WORD))
        return cls(column, least + _PADDING, wanted + _PADDING, max(wanted, title) + _PADDING)


def _packed(heads: list[_Sized], rest: list[_Sized], most: int) -> list[list[_Sized]]:
    room = WIDTH - sum(head.least for head in heads)
    if sum(each.least for each in rest) > room:  # It splits anyway, so the names get their room.
        room = WIDTH - sum(max(head.least, min(head.wanted, 0.4 * WIDTH)) for head in heads)
    blocks: list[list[_Sized]] = [[]]
    for column in rest:
        used = sum(each.least for each in blocks[-1])
        if blocks[-1] and (used + column.least > room or len(blocks[-1]) == most):
            blocks.append([])
        blocks[-1].append(column)
    return blocks


def _fitted(columns: list[_Sized]) -> Block:
    widths = [each.least for each in columns]
    # Names may take half of the page before prose gets its share.
    names_first = [min(c.wanted, WIDTH / 2) if c.column.kind == "name" else 0 for c in columns]
    for targets in (names_first, [c.wanted for c in columns], [c.whole for c in columns]):
        spare = max(0, WIDTH - sum(widths))
        needs = [max(0, target - width) for target, width in zip(targets, widths, strict=True)]
        for done, at in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
            given = min(needs[at], spare / (len(needs) - done))
            widths[at] += given
            spare -= given
    natural = sum(widths)
    total = WIDTH if natural > 0.45 * WIDTH else 0.6 * WIDTH
    shares = [100 * (width + (total - natural) / len(widths)) / total for width in widths]
    rows = list(zip(*(each.column.cells for each in columns), strict=True))
    return Block([each.column for each in columns], shares, 100 * total / WIDTH, rows)


def _cell(value: object) -> Cell:
    return value if isinstance(value, Cell) else Cell("" if value is None else str(value))


def _text_width(line: str) -> float:
    return _SIZE * sum(map(_advance, line))


def _code_width(line: str) -> float:
    return sum(_CODE_LETTER if letter.isascii() else _SIZE for letter in line)


@cache
def _advance(letter: str) -> float:
    """In ems, and in bold, so that any cell may be emphasised."""
    if TEXT.bold.has(letter):
        return TEXT.bold.advance(letter)
    return 1.0 if unicodedata.east_asian_width(letter) in "WFA" else 0.7
