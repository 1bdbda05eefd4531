import io
from base64 import b64decode

import pytest
from PIL import Image

from parity.errors import InputError
from parity.evidence.presentation import Presentation
from parity.reporting.branding import check_presentation, load_logo

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'


def test_a_print_shops_logo_becomes_small_and_rgb(tmp_path):
    Image.new("CMYK", (3000, 500)).save(tmp_path / "logo.jpg")
    head, data = load_logo(tmp_path / "logo.jpg").split(",")
    picture = Image.open(io.BytesIO(b64decode(data)))
    assert (head, picture.mode, picture.size) == ("data:image/png;base64", "RGBA", (1200, 200))


def test_a_drawing_is_kept_as_it_is(tmp_path):
    drawing = SVG.format('<path id="a" fill="url(#b)"/><use href="#a"/>')
    (tmp_path / "logo.SVG").write_text(drawing)
    assert b64decode(load_logo(tmp_path / "logo.SVG").split(",")[1]).decode() == drawing


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({}, {"logo": "absent.png"}, "absent.png cannot be read"),
        ({"a.png": "words"}, {"logo": "a.png"}, "not a PNG, JPEG or SVG"),
        ({"a.svg": "<html/>"}, {"logo": "a.svg"}, "not a PNG, JPEG or SVG"),
        ({"a.svg": SVG.format('<image href="b.png"/>')}, {"logo": "a.svg"}, "other files"),
        ({}, {"language": "fr"}, "'fr'. Choose en or zh"),
        ({}, {"templates": "absent"}, "not a folder"),
        ({"own/base.html.j2": "\n{% if %}"}, {"templates": "own"}, "base.html.j2, line 2"),
        ({"own/messages/en/a.toml": "a = "}, {"templates": "own"}, "cannot be read"),
        ({"own/messages/en/a.toml": "a = 1"}, {"templates": "own"}, "cannot be read"),
        ({"own/messages/en/a.toml": 'report.run = "{no}"'}, {"templates": "own"}, "uses {no}"),
    ],
)
def test_a_slip_in_the_settings_is_named(tmp_path, monkeypatch, files, settings, message):
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        check_presentation(Presentation(**settings))
