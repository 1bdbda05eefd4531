"""From the bytes of a text file to its lines."""

import codecs
import re
from pathlib import Path
from typing import TextIO

import charset_normalizer

from parity.errors import InputError

_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "gb18030": "GB18030",
    "cp932": "CP932",
    "cp1252": "Windows-1252",
}
_SAMPLE_BYTES = 1 << 16
_CELL_ENDS = re.compile(rb'[,;\t\r\n"]')


def detect_encoding(path: Path) -> str:
    sample = _sample(path)
    # Left to guess, the library takes a few symbols such as ± or € in UTF-8 for Chinese.
    if sample.decode(errors="ignore").encode() == sample:
        return "UTF-8"
    match = charset_normalizer.from_bytes(sample, cp_isolation=list(_ENCODINGS)).best()
    if match is None:
        raise InputError(
            "Its text encoding could not be told. If it is a text file, set encoding "
            "(--encoding), such as gbk, big5, cp932, cp1252 or utf-16-le."
        )
    return _ENCODINGS[match.encoding]


def _sample(path: Path) -> bytes:
    """The cells that are not ASCII, wherever they are: among digits, a few letters are drowned."""
    cells: dict[bytes, None] = {}
    with path.open("rb") as file:
        if (start := file.read(_SAMPLE_BYTES))[:2] in (codecs.BOM_LE, codecs.BOM_BE):
            return start
        if start.startswith(codecs.BOM_UTF8):
            return b""
        file.seek(0)
        while len(cells) < 500 and (part := file.read(1 << 20) + file.readline(1 << 24)):
            for line in () if part.isascii() else part.splitlines():
                if not line.isascii():
                    cells |= {cell: None for cell in _CELL_ENDS.split(line) if not cell.isascii()}
    text = b" ".join(list(cells)[:500]) + b" "
    return text * (20 if len(text) < 2000 else 1)


def open_text(path: Path, encoding: str) -> TextIO:
    """The text after any byte-order mark. Bad bytes get through, for `checked` to locate."""
    file = path.open(encoding=encoding, errors="surrogateescape")
    if file.read(1) != "\ufeff":
        file.seek(0)
    return file


def checked(text: str, first_line: int, encoding: str) -> bytes:
    """The text as UTF-8."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        line = first_line + text.count("\n", 0, error.start)
        raise InputError(
            f"Line {line} is not {encoding} text. Set encoding (--encoding) to the file's own, "
            "or save it again as UTF-8."
        ) from None
