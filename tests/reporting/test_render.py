import io
import re
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest
from pypdf import PdfReader

from parity.errors import InputError
from parity.plots.fonts import coverage
from parity.progress import SILENT
from parity.reporting.branding import check_presentation
from parity.reporting.figures import Figures
from parity.reporting.pdf import Printer, render_pdf
from parity.reporting.render import draft_html, render_html
from parity.reporting.typesetting import with_fonts
from tests.reporting.pages import Listener, dressed, page_texts, printed, prose, screened, synthetic

AWKWARD = ["<script>x</script>", r"$\frac$", "{{ 7 * 7 }}", "{0} &amp;", 'a"b', "お客様満足度"]


@pytest.fixture(scope="module")
def small():
    return screened(synthetic(list("abc"), factors=1))


def test_users_text_stays_text():
    evidence = screened(synthetic(AWKWARD), model_on="all")
    evidence = dressed(evidence, title="</title><i>", organisation='"; } </style>')
    html = render_html(evidence, "screening")
    assert not re.search("<script|<i>", html)
    figures = prose("".join(re.findall(r"(?s)<svg.*?</svg>", html)))
    first, second, *_ = page_texts(printed(evidence))
    assert [name for name in AWKWARD if name not in figures] == []
    assert [name for name in AWKWARD if name not in first + second] == []
    assert all(text in second for text in ("</title><i>", '"; } </style>'))


def test_a_page_refers_to_nothing_outside_itself(small):
    html = render_html(small, "screening")
    addresses = re.findall(r'(?:href="|src="|url\("?)([^")]{1,5})', html)
    assert {address[0] if address[0] == "#" else address for address in addresses} == {"#", "data:"}


def test_another_process_prints_the_same_bytes(small, tmp_path):
    (tmp_path / "matplotlibrc").write_text("axes.grid: True\nlines.linewidth: 9")
    script = (
        "import sys; from parity.evidence.record import parse_evidence;"
        "from parity.reporting import pdf, render;"
        "e = parse_evidence(sys.stdin.buffer.read(), '');"
        "sys.stdout.buffer.write(pdf.render_pdf(render.render_html(e, 'screening'), e.created))"
    )
    other = subprocess.check_output(
        [sys.executable, "-c", script], input=small.to_json(), cwd=tmp_path
    )
    assert other == render_pdf(render_html(small, "screening"), small.created)


def test_own_templates_styles_and_languages_override_ours(small, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "reports.md").read_text("utf-8")
    files = {
        "screening.html.j2": re.search(r"(?s)```jinja\n(.*?)```", manual)[1],
        "screening/ledger.html.j2": "<p>Ask us for {{ s.kept | length }} names.</p>",
        "custom.css": "h2 { color: teal }",
        "messages/fr/report.toml": 'report.contents = "Sommaire"',
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    evidence = dressed(small, templates=str(tmp_path), language="fr")
    check_presentation(evidence.presentation)
    html = render_html(evidence, "screening")
    assert "h2 { color: teal }" in html
    expected = ["Sommaire 1 Decision", "13 Means", f"Ask us for {len(small.screening.kept)} names."]
    assert [part for part in expected if part not in prose(html)] == []


def test_an_undefined_name_in_a_template_is_an_error_with_its_line(small, tmp_path):
    (tmp_path / "screening.html.j2").write_text("\n{{ client }}")
    with pytest.raises(InputError, match=r"screening.html.j2, line 2.*'client' is undefined"):
        render_html(dressed(small, templates=str(tmp_path)), "screening")


def test_a_character_that_no_font_has_is_spelt_out_and_said():
    listener = Listener()
    html = with_fonts("<head></head><p>mood😀 bell\x07 \u202eheart❤\ufe0f \U0010fffd</p>", listener)
    assert prose(html) == "mood‹U+1F600› bell‹U+0007› heart❤ ‹U+10FFFD›"
    assert "U+0007, U+1F600, U+10FFFD" in listener.said[0]
    assert render_pdf(html, "2026-01-01T00:00:00Z").startswith(b"%PDF")


def test_without_the_cjk_font_the_html_is_whole_and_the_cause_is_said_once(tmp_path, monkeypatch):
    monkeypatch.setenv("PARITY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PARITY_CHANNEL", (tmp_path / "no-channel").as_uri())
    monkeypatch.setattr(coverage, "_installed", lambda region: [])
    listener = Listener()
    evidence = screened(synthetic(["收入", "成本", "利润"], factors=1))
    html = render_html(evidence, "screening", listener)
    assert "收入" in prose(html)
    assert len(listener.said) == 1
    assert "could not be installed" in listener.said[0]


def test_text_is_copied_out_of_a_pdf_as_it_was_typed(small):
    evidence = dressed(small, title="staff office").model_copy(update={"run_id": "20260101-a7ff"})
    pdf = render_pdf(render_html(evidence, "screening"), evidence.created)
    for page in PdfReader(io.BytesIO(pdf)).pages:
        assert all(words in page.extract_text() for words in ("staff office", "20260101-a7ff"))


def test_pages_laid_out_before_their_figures_look_like_the_finished_page(small):
    draft, figures = draft_html(small, "screening", SILENT)
    with Printer() as printer:
        printer.lay_out(draft)
        html, drawn = figures.drawn_into(draft, SILENT)
        printer.paint(small.created, drawn, [])
        early = printer.pdf({})
    assert len(drawn.by_address) == html.count("<figure>") > 0
    assert 'href="figure:' not in html
    documents = map(pypdfium2.PdfDocument, (early, render_pdf(html, small.created)))
    for pages in zip(*documents, strict=True):
        first, second = (page.render().to_numpy().astype(int) for page in pages)
        assert (abs(first - second) > 40).sum() == 0


def test_a_figure_prints_chinese_in_its_own_font_and_not_in_the_machines():
    figures = Figures()
    frame = figures.svg(lambda ax: ax.set_xlabel("收入 2026"), 100)
    draft = with_fonts(f"<head></head><p>收入 成本</p>{frame}", SILENT)
    with Printer() as printer:
        printer.lay_out(draft)
        printer.paint("2026-01-01T00:00:00Z", figures.drawn_into(draft, SILENT)[1], [])
        pdf = printer.pdf({})
    fonts = PdfReader(io.BytesIO(pdf)).pages[0]["/Resources"]["/Font"].values()
    assert any("Figure-2" in font.get_object()["/BaseFont"] for font in fonts)
