"""Checks of the `[report]` settings, made before any work so that none is lost to a typing slip."""

import io
import re
import tomllib
from base64 import b64encode
from os import PathLike
from pathlib import Path
from string import Formatter
from xml.etree import ElementTree

from jinja2 import TemplateError
from PIL import Image, ImageOps

from parity.errors import InputError
from parity.evidence.presentation import Presentation
from parity.messages import Entry, catalogue, languages
from parity.reporting.words import own_messages

_LARGEST_FILE = 20_000_000
_PIXELS = (1200, 400)
_OUTSIDE = re.compile(r"""(?:href\s*=\s*["']|url\(\s*["']?)(?!["']?(?:#|data:))|@import""")


def check_presentation(presentation: Presentation) -> None:
    """Raise InputError for a language, template folder or logo that cannot be used."""
    if presentation.templates:
        _check_templates(presentation)
    if presentation.language not in languages() and not own_messages(presentation):
        raise InputError(
            f"There are no messages in the language {presentation.language!r}. Choose "
            f"{' or '.join(languages())}, or add your own under messages/{presentation.language}/ "
            "in the folder that [report] templates names."
        )
    if presentation.logo:
        load_logo(presentation.logo)


def load_logo(path: str | PathLike[str]) -> str:
    """A PNG, JPEG or SVG file as a data URI."""
    file = Path(path)
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise InputError(f"The logo {file} is over 20 MB. Save a smaller copy.")
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"The logo {file} cannot be read: {error.strerror}.") from None
    try:
        kind, content = _svg(content, file) if file.suffix.lower() == ".svg" else _png(content)
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"The logo {file} is not a PNG, JPEG or SVG picture.") from None
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def _png(content: bytes) -> tuple[str, bytes]:
    """Redrawn in RGB, as PDF/A needs, and small, since every report and the evidence carry it."""
    with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as opened:
        picture = ImageOps.exif_transpose(opened).convert("RGBA")
    picture.thumbnail(_PIXELS)
    picture.save(drawn := io.BytesIO(), "PNG", icc_profile=None)
    return "png", drawn.getvalue()


def _svg(content: bytes, file: Path) -> tuple[str, bytes]:
    root = ElementTree.fromstring(content)
    if not root.tag.endswith("svg"):
        raise SyntaxError
    if _OUTSIDE.search(ElementTree.tostring(root, encoding="unicode")):
        raise InputError(
            f"The logo {file} refers to other files, and reports fetch nothing. Save it with its "
            "pictures and fonts embedded, or as PNG."
        )
    return "svg+xml", content


def _check_templates(presentation: Presentation) -> None:
    from parity.reporting.render import template_fault, templates

    folder = Path(presentation.templates)
    if not folder.is_dir():
        raise InputError(f"[report] templates names {folder}, which is not a folder.")
    try:
        environment = templates(presentation)
        for file in sorted([*folder.rglob("*.j2"), *folder.glob("*.css")]):
            environment.get_template(file.relative_to(folder).as_posix())
    except (TemplateError, UnicodeDecodeError, OSError) as error:
        raise template_fault(error, presentation.templates) from None

    english = catalogue().entries
    where = folder / "messages" / presentation.language
    try:
        values = {code: _values(entry) for code, entry in own_messages(presentation).items()}
    except (tomllib.TOMLDecodeError, ValueError, AttributeError) as error:
        raise InputError(f"The messages in {where} cannot be read: {error}.") from None
    for code in sorted(values.keys() & english.keys()):
        if unknown := values[code] - _values(english[code]):
            raise InputError(
                f"The message {code} in {where} uses {{{min(unknown)}}}, which the English one "
                "does not have."
            )


def _values(entry: Entry) -> set[str]:
    if isinstance(entry, str):
        return {name for _, name, _, _ in Formatter().parse(entry) if name is not None}
    return {"count"}.union(*map(_values, entry.values()))
