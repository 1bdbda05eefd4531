"""A PDF's own SHA-256, kept inside it, so that damage shows with no other file at hand.

The seal is one comment line before `startxref`, where it moves no object and leaves PDF/A valid.
It holds the hash of the file as it is without that line.
"""

import hashlib
import re

_LINE = b"%%r-parity sha256 %b\n"
_SEAL = re.compile(rb"%r-parity sha256 [0-9a-f]{64}\n(startxref\n\d+\n%%EOF\n)")


def seal(pdf: bytes) -> bytes:
    end = pdf.rindex(b"startxref")
    return pdf[:end] + _LINE % hashlib.sha256(pdf).hexdigest().encode() + pdf[end:]


def sealed_part(pdf: bytes) -> bytes | None:
    """The file as it was written, without what was appended since. None if the seal is broken."""
    found = _SEAL.search(pdf)
    if found is None:
        return None
    original = pdf[: found.end()]
    return original if seal(pdf[: found.start()] + found[1]) == original else None
