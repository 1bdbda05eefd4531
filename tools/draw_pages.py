"""Draws the README picture from the demo: `make picture`."""

import sys
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

PAGES = [
    ("screening.pdf", "The variables to keep"),
    ("screening.pdf", "in the order of the dendrogram"),
    ("validation.pdf", "Validation report"),
]
GAP = 16


def page_with(file, words):
    page = next(
        p for p in pypdfium2.PdfDocument(file) if words in p.get_textpage().get_text_range()
    )
    return ImageOps.expand(page.render(scale=1).to_pil().convert("RGB"), 1, "#b9c1ca")


folder = Path(sys.argv[1] if len(sys.argv) > 1 else "parity-demo")
pages = [page_with(folder / name, words) for name, words in PAGES]
width, height = pages[0].size
sheet = Image.new("RGB", (len(pages) * (width + GAP) + GAP, height + 2 * GAP), "#eceff3")
for number, page in enumerate(pages):
    sheet.paste(page, (GAP + number * (width + GAP), GAP))
sheet.save(Path(__file__).parents[1] / "docs" / "images" / "report.png", optimize=True)
