"""The rows below the header that are not data: empty rows, repeated names, totals and footnotes."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow.compute as pc

from parity.errors import InputError
from parity.tables.cells import Cells
from parity.tables.grid import Block, Floats, Mask, Row, mask_of, place, quoted
from parity.tables.numbers import MARKS, number_in
from parity.tables.options import ReadOptions

# A line drawn across the table, or the fence round a table that was pasted from Markdown.
RULE = re.compile(r":?-{3,}:?|[-+ ]{5,}|={3,}|```\w*")
_FOOTNOTE = re.compile(
    r"(?i)(data )?(sources?|notes?|quelle|(资料|数据)?来源|备?注|说明|出典|資料)\s*\d?\s*[:：)]"
    r"|[*※©]|# |\(\d+ rows?( affected)?\)|```"
)
_SUMMARY = re.compile(
    r"(?i)((grand )?totals?|sum|summe|gesamt|mean|average|avg|median|sd|std\.?( ?dev\.?)?"
    r"|[合总總小]\s*[计計]|総計|平\s*均值?|均值|标准差|全\s*国)\s*[:：]?"
)
_EDGE_ROWS = 20


def data_blocks(
    blocks: Iterator[Block], header: list[str], separator: str, options: ReadOptions
) -> Iterator[Block]:
    held, is_first = None, True
    for raw in blocks:
        block = raw.without(_rows_where(raw, lambda _: "", header), "empty")
        block = block.without(_rows_where(block, str, header), "repeated_header")
        if held is not None and len(block.lines):
            yield _whole_rows(held, options)
            held, is_first = block, False
        elif held is None:
            held = block
        else:
            yield block
    if held is not None:
        held = _without_footnotes(held, options)
        yield _whole_rows(_without_summaries(held, is_first, separator, options), options)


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


def _whole_rows(block: Block, options: ReadOptions) -> Block:
    short = set(block.short) - set(options.data_lines)
    if cut := block.lines[np.isin(block.lines, list(short))].tolist():
        raise InputError(
            f"Line {cut[0]} has {block.short[cut[0]]} cells, but the table has "
            f"{len(block.columns)} columns. Mend it, or set skip_lines = {cut[:20]} to leave such "
            f"lines out, or data_lines = {cut[:20]} if their last values are missing."
        )
    return block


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
        if (has_numbers or len(filled) > 1) and not (marked and row.line in block.short):
            break
        if marked or row.line - 1 in block.left_out.get("empty", [])[-_EDGE_ROWS * 50 :]:
            start = at
    return block.without(np.arange(len(block.lines)) >= start, "footnote")


def _without_summaries(block: Block, is_whole: bool, separator: str, options: ReadOptions) -> Block:
    """Leave out a last or first row that is named as a total or mean and is one; stop at a doubt."""
    for at in (-1, -1, -1, 0) if is_whole else (-1,):
        if len(block.lines) < 3 or (row := block.row(at)).line in options.data_lines:
            continue
        label = _summary_label(block, row)
        summarises = is_whole and _summarises(block, row, means=bool(label))
        if label and summarises:
            block = block.without(block.lines == row.line, "summary")
        elif label or summarises:
            sign = f"is named {quoted(label)}" if label else "holds the sums of the other rows"
            raise InputError(
                f"{place(separator, row.line).capitalize()} may be a summary: it {sign}. Set "
                f"skip_lines = [{row.line}] to leave it out, or data_lines = [{row.line}] if it "
                "is data."
            )
    return block


def _summary_label(block: Block, row: Row) -> str:
    """The row's name, if it is like "Total" and not a level that other rows have too."""
    at, label = next(((at, cell) for at, cell in enumerate(row.cells) if cell), (0, ""))
    if not _SUMMARY.fullmatch(label):
        return ""
    return label if mask_of(pc.equal(block.columns[at], label)).sum() <= 1 else ""


def _summarises(block: Block, row: Row, *, means: bool) -> bool:
    """Whether the row's numbers are the sums of the others, to their rounding, in most columns."""
    numeric = [at for at, cell in enumerate(row.cells) if not np.isnan(number_in(cell))][:8]
    matches = 0
    for at in numeric:
        cells = Cells(block.columns[at], ())
        marks = MARKS if cells.plain is None else MARKS[:1]
        own = block.lines == row.line
        matches += any(_is_summary(cells.numbers(mark), own, means=means) for mark in marks)
    return matches >= max(len(numeric) / 2, 1 if means else 2)


def _is_summary(values: Floats, own: Mask, *, means: bool) -> bool:
    value, others = values[own][0], values[~own & np.isfinite(values)]
    if means and len(others):
        return any(np.isclose(value, [others.sum(), others.mean()], rtol=5e-3, atol=0))
    return np.count_nonzero(others) >= 5 and bool(np.isclose(value, others.sum(), 1e-4, 0))
