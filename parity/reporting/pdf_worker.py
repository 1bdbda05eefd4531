"""The process that prints PDF/A-3. Nothing is fetched, and no character is printed as a box.

`pdf.py` is the other end. The first answer says whether Pango is there. After that, each report is
three requests: its HTML; its date, figures and attachments' names; and those attachments.
"""

import gc
import io
import logging
import pickle
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache, partial
from typing import BinaryIO

from parity.errors import InputError, ParityError
from parity.plots.fonts.shaping import needs_shaping
from parity.reporting.pdf import DrawnFigures, PdfUnavailable
from parity.reporting.seal import seal


class Layout:
    """A report's pages, to which the attachments and figures can be added afterwards."""

    def __init__(self, html: str) -> None:
        from weasyprint import HTML
        from weasyprint.text.fonts import FontConfiguration
        from weasyprint.urls import URLFetcher, URLFetcherResponse

        figures: dict[str, str] = {}

        class Fetcher(URLFetcher):  # type: ignore[misc]
            def fetch(self, url: str, headers: object = None) -> URLFetcherResponse:
                if url in figures:
                    return URLFetcherResponse(url, figures[url])
                return super().fetch(url, headers)

        # Level U needs a character for every glyph, which shaped scripts do not give.
        variant = "pdf/a-3b" if needs_shaping(html) else "pdf/a-3u"
        # The fonts in the page are subsets already.
        self._options = {"pdf_variant": variant, "full_fonts": True}
        self._figures, self._fonts = figures, FontConfiguration()
        self._fetcher = Fetcher(allowed_protocols={"data"}, fail_on_errors=True)
        with _printing():
            # With a base, a relative address is refused like any other instead of being skipped.
            page = HTML(string=html, base_url="file:///", url_fetcher=self._fetcher)
            self._document = page.render(self._fonts, **self._options)

    def pdf(
        self,
        created: datetime | str,
        figures: DrawnFigures,
        names: Sequence[str],
        attachments: Callable[[], Mapping[str, bytes]],
    ) -> bytes:
        """The attachments are asked for only once the pages are painted."""
        from weasyprint import CSS, Attachment

        moment = datetime.fromisoformat(created) if isinstance(created, str) else created
        facts = {"created": moment, "modified": moment, "relationship": "Source"}
        files = [
            Attachment(file_obj=_Later(attachments, name), name=name, **facts) for name in names
        ]
        self._document.metadata.created = self._document.metadata.modified = moment.isoformat()
        with _printing():
            self._figures.update(figures.by_address)
            CSS(string=figures.fonts, url_fetcher=self._fetcher, font_config=self._fonts)
            return seal(self._document.write_pdf(attachments=files, **self._options))


class _Later(io.BytesIO):
    def __init__(self, attachments: Callable[[], Mapping[str, bytes]], name: str) -> None:
        self._attachments, self._name = attachments, name

    def read(self, _: int | None = -1) -> bytes:
        return self._attachments()[self._name]


@contextmanager
def _printing() -> Iterator[None]:
    from weasyprint.urls import FatalURLFetchingError

    try:
        with _refusing_missing_glyphs(), _uncollected(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "unclosed file .*sRGB")  # WeasyPrint's own.
            yield
    except FatalURLFetchingError as error:
        raise InputError(
            f"A template or the logo refers to something outside the report ({str(error)[:200]}). "
            "Reports fetch nothing: put it in as a data: URI."
        ) from None


@contextmanager
def _uncollected() -> Iterator[None]:
    """A layout is a great many objects that stay alive, so looking for garbage only costs time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@contextmanager
def _refusing_missing_glyphs() -> Iterator[None]:
    missing: set[str] = set()

    def notice(record: logging.LogRecord) -> bool:
        if boxed := record.getMessage().startswith(".notdef glyph"):
            missing.update(re.findall(r"\((U\+\w+)\)$", record.getMessage()))
        return not boxed

    logger = logging.getLogger("weasyprint")
    level = logger.level
    logger.setLevel(logging.WARNING)
    logger.addFilter(notice)
    try:
        yield
    finally:
        logger.removeFilter(notice)
        logger.setLevel(level)
    if missing:
        raise PdfUnavailable(
            f"No font here can print {len(missing)} of the report's characters, such as "
            f"{min(missing)}, so the PDF would show boxes. For Chinese, Japanese and Korean, run "
            "again with a network, or install Noto Sans CJK (`sudo apt install fonts-noto-cjk`)."
        )


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    def answer(value: object) -> None:
        pickle.dump(value, answers)
        answers.flush()

    try:
        import weasyprint  # noqa: F401
    except OSError as error:
        return answer(str(error))
    answer(None)
    while True:
        html = pickle.load(requests)
        try:
            layout: Layout | ParityError = Layout(html)
        except ParityError as error:
            layout = error
        created, figures, names = pickle.load(requests)
        attachments = cache(partial(pickle.load, requests))
        try:
            if isinstance(layout, ParityError):
                raise layout
            pdf: bytes | ParityError = layout.pdf(created, figures, names, attachments)
        except ParityError as error:
            pdf = error
        attachments()  # So that the next request is the next report's.
        answer(pdf)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The other end decides what Ctrl-C ends.
    channel, sys.stdout = sys.stdout.buffer, sys.stderr  # WeasyPrint prints advice of its own.
    with suppress(EOFError):
        serve(sys.stdin.buffer, channel)
