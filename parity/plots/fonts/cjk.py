"""Noto Sans CJK, fetched from conda-forge the first time that no installed font will do."""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from parity import conda
from parity.plots.fonts.faces import REGULAR, Face, Typeface
from parity.progress import Progress

_ENVIRONMENT = "font-noto-cjk"
_TITLE = "Noto Sans CJK (the font for Chinese, Japanese and Korean)"
# Radicals, punctuation, kana and ideographs; hangul; compatibility and full-width forms.
_CJK = re.compile("[\u2e80-\u9fff\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe4f\uff01-\uffee]")
_KANA = re.compile("[\u3041-\u30fa\uff66-\uff9d]")
_failed: set[Path] = set()


class _Announcer(Progress):
    """A plot has no progress display, but a download of this size should not be silent."""

    def say(self, sentence: str) -> None:
        print(sentence, file=sys.stderr)


def is_cjk(letter: str) -> bool:
    return _CJK.match(letter) is not None


def region(text: str) -> str:
    """Japan and China draw some of the same characters differently; kana mark a Japanese text."""
    return "JP" if _KANA.search(text) else "SC"


def fetched_file() -> Path | None:
    file = _variable_font(conda.prefix(_ENVIRONMENT), "SC")
    return file if file.is_file() else None


def fetch(region: str, progress: Progress | None = None) -> Typeface | None:
    """None if it cannot be had. That is tried and said only once, since every figure asks."""
    folder, progress = conda.prefix(_ENVIRONMENT), progress or _Announcer()
    if folder in _failed and not folder.is_dir():
        return None
    try:
        conda.install(_ENVIRONMENT, ["font-ttf-noto-cjk"], progress, _TITLE)
    except conda.InstallFailed as failure:
        _failed.add(folder)
        progress.say(str(failure))
        return None
    variable = Face(f"Noto Sans CJK {region}", _variable_font(folder, region))
    try:
        return Typeface(regular=_static(variable), bold=variable)
    except OSError:  # A read-only cache. Reports set the weight themselves.
        return Typeface(regular=variable, bold=variable)


def _variable_font(folder: Path, region: str) -> Path:
    return folder / "fonts" / f"NotoSansCJK{region.lower()}-VF.ttf"


def _static(variable: Face) -> Face:
    """matplotlib draws a variable font at its default weight, which here is a hairline."""
    file = variable.path.with_name(variable.path.name.replace("-VF", "-Regular"))
    if not file.is_file():
        with TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, file.name)
            draft.write_bytes(variable.subset(None, REGULAR))
            draft.replace(file)
    return Face(variable.family, file)
