"""The rows below the header that are not data: empty rows, repeated names, totals and footnotes."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parity.errors import InputError
from parity.stats.inputs import Floats
from parity.tables.cells import Cells
from parity.tables.grid import Block, Mask, Row, mask_of, place, quoted
from parity.tables.numbers import MARKS, number_in
from parity.tables.options import ReadOptions

# A line drawn across the table, or the fence round a table that was pasted from Markdown.
RULE = re.compile(r":?-{3,}:?|[-+ ]{5,}|={3,}|```\w*")
_FOOTNOTE = re.compile(
    r"(?i)(data )?(sources?|notes?|quelle|(资料|数据)?来源|备?注|说明|出典|資料)\s*\d?\s*[:：)]"
    r"|[*※©]|# |\(\d+ rows?( affected)?\)|```|.{25,}[.。]$"
)
_SUMMARY = re.compile(
    r"(?i)((grand )?totals?|sum|summe|gesamt|mean|average|avg|median|min|max|sd|std\.?( ?dev\.?)?"
    r"|[合总總小]\s*[计計]|総計|平\s*均值?|均值|标准差|全\s*国)\s*[:：]?"
)
_SUBTOTALS = pa.array(["total", "subtotal", "小计", "合计", "总计", "小計", "合計"])
_EDGE_ROWS = 20


def data_blocks(
    blocks: Iterator[Block], header: list[str], separator: str, options: ReadOptions
) -> Iterator[Block]:
    def checked(block: Block) -> Block:
        _refuse_ragged_rows(block, options)
        if header[0] not in options.text_columns:
            _refuse_subtotals(block, separator, options)
        return block

    held, is_first = None, True
    for raw in blocks:
        block = raw.without(_rows_where(raw, lambda _: "", header), "empty")
        block = block.without(_rows_where(block, str, header), "repeated_header")
        if held is not None and len(block.lines):
            yield checked(held)
            held, is_first = block, False
        elif held is None:
            held = block
        else:
            yield block
    if held is not None:
        held = _without_footnotes(held, options)
        yield checked(_without_summaries(held, is_first, separator, options))


def _rows_where(block: Block, expected: Callable[[str], str], header: list[str]) -> Mask:
    """The rows in which every cell is what `expected` makes of its column's name."""
    chosen = np.ones(len(block.lines), dtype=bool)
    for name, column in zip(header, block.columns, strict=True):
        chosen &= mask_of(
            pc.equal(pc.utf8_trim(column, " \t\x1a\u00a0\u3000\ufeff"), expected(name))
        )
        if not chosen.any():
            break
    return chosen


def _refuse_ragged_rows(block: Block, options: ReadOptions) -> None:
    width = len(block.columns)
    ragged = [
        line
        for line in block.lines[np.isin(block.lines, list(block.ragged))].tolist()
        if block.ragged[line] > width or line not in options.data_lines
    ][:20]
    if not ragged:
        return
    count = block.ragged[ragged[0]]
    if count > width:
        remedy = "Put quotes round any cell that holds the separator"
    else:
        remedy = f"Set data_lines = {ragged} if the last values are just missing"
    raise InputError(
        f"Line {ragged[0]} has {count} cell{'s' * (count != 1)}, but the table has {width} "
        f"column{'s' * (width != 1)}. {remedy}, or set skip_lines = {ragged} to leave such lines "
        "out. If the table was not found rightly, set header_line or separator."
    )


def _refuse_subtotals(block: Block, separator: str, options: ReadOptions) -> None:
    named = mask_of(pc.is_in(pc.ascii_lower(block.columns[0]), _SUBTOTALS))
    if lines := block.lines[named & ~np.isin(block.lines, options.data_lines)].tolist()[:100]:
        raise InputError(
            f"{place(separator, lines[0]).capitalize()} may be a subtotal. Set skip_lines = "
            f"{lines} to leave such rows out; if they are data, set data_lines to the same, or add "
            "the first column to text_columns."
        )


def _without_footnotes(block: Block, options: ReadOptions) -> Block:
    """Words under the table, from a line that begins as a note does or that stands apart."""
    start = len(block.lines)
    for at in range(start - 1, max(start - _EDGE_ROWS, 0), -1):
        row = block.row(at)
        filled = [cell for cell in row.cells if cell]
        has_numbers = any(not np.isnan(number_in(cell)) for cell in filled)
        marked = bool(filled and _FOOTNOTE.match(filled[0]))
        if row.line in options.data_lines or not filled or len(block.columns) == 1:
            break
        if (has_numbers or len(filled) > 1) and not (marked and row.line in block.ragged):
            break
        if marked or _stands_apart(block, row):
            start = at
    return block.without(np.arange(len(block.lines)) >= start, "footnote")


def _without_summaries(block: Block, is_whole: bool, separator: str, options: ReadOptions) -> Block:
    """Leave out first or last rows that are named as totals or means, and are. Stop at a doubt."""
    for end in (-1, 0) if is_whole else (-1,):
        if len(block.lines) < 3:
            break
        inward = range(len(block.lines))[:: 1 if end == 0 else -1][:-2][:6]
        rows = takewhile(lambda row: row.line not in options.data_lines, map(block.row, inward))
        edge = next(rows, None)
        if edge is None:
            continue
        named = list(takewhile(partial(_is_named_as_summary, block), chain([edge], rows)))
        # Alone, these are a state and two people.
        if len(named) == 1 and _label(edge)[1].lower() in ("sd", "max", "min"):
            named = []
        announced = bool(named) or _stands_apart(block, edge)
        suspects = np.isin(block.lines, [row.line for row in named or [edge]])
        proven = is_whole and any(
            _summarises(block, row, ~suspects, means=announced) for row in named or [edge]
        )
        if named and proven:
            block = block.without(suspects, "summary")
        elif named or proven:
            lines = block.lines[suspects].tolist()
            sign = (
                f"is named {quoted(_label(edge)[1])}"
                if named
                else "holds the sums or means of the other rows"
            )
            raise InputError(
                f"{place(separator, edge.line).capitalize()} may be a summary: it {sign}. Set "
                f"skip_lines = {lines} to leave it out, or data_lines = {lines} if it is data."
            )
    return block


def _stands_apart(block: Block, row: Row) -> bool:
    """Whether an empty row is above it, in a table that is not double-spaced."""
    empty = block.left_out.get("empty", [])
    return row.line - 1 in empty and 2 * sum(line < row.line for line in empty) < len(block.lines)


def _label(row: Row) -> tuple[int, str]:
    return next(((at, cell) for at, cell in enumerate(row.cells) if cell), (0, ""))


def _is_named_as_summary(block: Block, row: Row) -> bool:
    """Whether its name is like "Total", and not a level that other rows have too."""
    at, label = _label(row)
    return bool(_SUMMARY.fullmatch(label) and mask_of(pc.equal(block.columns[at], label)).sum() < 2)


def _summarises(block: Block, row: Row, data: Mask, *, means: bool) -> bool:
    """Whether in most columns its number is the sum of the data, or if `means` their mean."""
    numeric = [at for at, cell in enumerate(row.cells) if not np.isnan(number_in(cell))][:8]
    matches = 0
    for at in numeric:
        cells = Cells(block.columns[at], ())
        readings = map(cells.numbers, MARKS if cells.plain is None else MARKS[:1])
        matches += any(
            _is_summary(values[block.lines == row.line][0], values[data], means=means)
            for values in readings
        )
    return matches >= max(len(numeric) / 2, 1 if means else 2)


def _is_summary(value: float, data: Floats, *, means: bool) -> bool:
    data = data[np.abs(data) < 1e150]
    if means and len(data):
        return any(math.isclose(value, it, rel_tol=5e-3) for it in (data.sum(), data.mean()))
    stands_out = np.count_nonzero(data) >= 5 and abs(value) > np.abs(data).max()
    return bool(stands_out and math.isclose(value, data.sum(), rel_tol=1e-4))
