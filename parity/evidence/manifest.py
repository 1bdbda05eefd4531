"""The list of the files that a command wrote, with their hashes."""

import hashlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ValidationError

from parity.evidence.values import Record

MANIFEST = "manifest.json"
_HASHED_AT_ONCE = 4


def _inside(name: str) -> str:
    if not name or Path(name).anchor or ".." in Path(name).parts:
        raise ValueError("a name leads outside the folder")
    return name


class Entry(Record):
    sha256: str
    size_bytes: int

    @classmethod
    def of(cls, file: Path) -> Self:
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            return cls(sha256=digest, size_bytes=stream.tell())


class Manifest(Record):
    """The one attached to a PDF lists the files that were written before that PDF."""

    product: Literal["r-parity"]
    format_version: Literal[1] = 1
    files: dict[Annotated[str, AfterValidator(_inside)], Entry]
    """By path from the folder, with forward slashes."""

    @classmethod
    def of(cls, folder: Path, known: Mapping[str, Entry] | None = None) -> Self:
        """Files in `known` are not read again."""
        paths = (file for file in sorted(folder.rglob("*")) if file.is_file())
        files = {file.relative_to(folder).as_posix(): file for file in paths}
        files.pop(MANIFEST, None)
        with ThreadPoolExecutor(_HASHED_AT_ONCE) as pool:
            entries = pool.map(lambda name: (known or {}).get(name) or Entry.of(files[name]), files)
            return cls(product="r-parity", files=dict(zip(files, entries, strict=True)))

    @classmethod
    def stored_in(cls, folder: Path) -> Self | None:
        """None if the folder has no manifest of ours."""
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def including(self, files: Mapping[str, Entry]) -> Self:
        return self.model_copy(update={"files": dict(sorted({**files, **self.files}.items()))})

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"
