"""Putting the fonts into a finished page, each cut down to the characters that it supplies."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import unescape

from parity.plots.fonts.coverage import code_points, spell_out, to_spell_out, typefaces_for
from parity.plots.fonts.faces import BOLD, CODE, REGULAR, Face, Typeface
from parity.progress import Progress

_STYLES_START = re.compile(r"(?=<style|</head>)|\Z", re.IGNORECASE)
# What style sheets and spelt-out characters print without its being in the text.
_GENERATED = set(map(chr, range(32, 127))) | set("‹›•·–…")


def with_fonts(html: str, progress: Progress) -> str:
    html, letters, typefaces = _printable(html, progress)
    rules, stack = _font_faces("Report", letters, typefaces, bold=True)
    rules.insert(0, _font_face("Report Code", CODE, letters, REGULAR))
    rules.append(f"html {{ font-family: {stack} }} @page {{ font-family: {stack} }}")
    rules.append(f"code, pre, .code {{ font-family: 'Report Code', {stack} }}")
    return with_styles(html, "\n".join(rules))


def figure_fonts(figures: Iterable[str], progress: Progress) -> tuple[str, str]:
    """The style sheet of the figures' own fonts, and the `font-family` that names them."""
    _, letters, typefaces = _printable("".join(figures), progress)
    rules, stack = _font_faces("Figure", letters, typefaces, bold=False)
    return "\n".join(rules), stack


def with_styles(html: str, styles: str) -> str:
    return _STYLES_START.sub(lambda _: f"<style>\n{styles}\n</style>\n", html, count=1)


def _printable(html: str, progress: Progress) -> tuple[str, set[str], Sequence[Typeface]]:
    """With the letters that no font has spelt out; then the other letters, and their fonts."""
    letters = "".join(set(unescape(html)) | _GENERATED)
    typefaces = typefaces_for(letters, progress)
    lacking = to_spell_out(letters, typefaces)
    if spelt := [letter for letter in lacking if spell_out(letter, lacking)]:
        progress.say(
            f"No font can print {code_points(spelt)}, so the report gives the code point instead."
        )
    return spell_out(html, lacking), set(letters) - lacking, typefaces


def _font_faces(
    name: str, letters: set[str], typefaces: Sequence[Typeface], *, bold: bool
) -> tuple[list[str], str]:
    rules: list[str] = []
    families: list[str] = []
    for typeface in typefaces:
        if own := set(filter(typeface.regular.has, letters)):
            letters = letters - own
            families.append(family := f"{name} {len(families) + 1}")
            rules.append(_font_face(family, typeface.regular, own, REGULAR))
            rules += [_font_face(family, typeface.bold, own, BOLD)] if bold else []
    # In a figure, WeasyPrint would take a space after a comma for part of the next name.
    return rules, ",".join([*(f"'{family}'" for family in families), "sans-serif"])


def _font_face(family: str, face: Face, letters: Iterable[str], weight: int) -> str:
    # Pango sets a space in the font of the letter before it.
    data = b64encode(face.subset({*letters, *" \u00a0\u2007\u2008"}, weight)).decode()
    return (
        f"@font-face {{ font-family: '{family}'; font-weight: {weight}; "
        f'src: url("data:font/ttf;base64,{data}") }}'
    )
