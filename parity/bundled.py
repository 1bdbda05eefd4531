"""Where the files that ship with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def bundled(folder: str) -> Path:
    """`reports` or `r_scripts`: inside a wheel, or beside the package in a checkout."""
    in_checkout = _PACKAGE.parent / folder
    in_wheel = _PACKAGE / "_bundled" / folder
    return in_wheel if in_wheel.is_dir() else in_checkout
