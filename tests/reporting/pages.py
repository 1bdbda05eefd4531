"""Evidence to render, and the text of rendered pages."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pypdfium2

import parity
from parity.evidence.environment import new_evidence
from parity.evidence.presentation import Presentation
from parity.progress import Progress
from parity.reporting.pdf import render_pdf
from parity.reporting.render import render_html


class Listener(Progress):
    def __init__(self):
        self.said = []

    def say(self, sentence):
        self.said.append(sentence)


def synthetic(names, factors=2, rows=120):
    random = np.random.default_rng(1)
    common = random.normal(size=(rows, factors))[:, np.arange(len(names)) % factors]
    noise = random.normal(size=(rows, len(names))) * random.uniform(0.3, 1.2, len(names))
    return pd.DataFrame(common + noise, columns=names)


def screened(frame, **keys):
    record = parity.screen(frame, **{"bootstrap": 3, "iterations": 3, **keys}).record
    return new_evidence("screen", "parity screen table.csv", screening=record)


def dressed(evidence, **keys):
    return evidence.model_copy(update={"presentation": Presentation(**keys)})


def prose(html):
    return " ".join(unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", html)).split())


def printed(evidence):
    pdf = render_pdf(render_html(evidence, "screening"), evidence.created)
    return pypdfium2.PdfDocument(pdf)


def page_texts(document):
    """The text of each page, having checked that all of it is within the side margins."""
    texts = []
    for page in document:
        text, margin = page.get_textpage(), (page.get_width() - 480) / 2 - 1
        boxes = np.array([text.get_rect(at) for at in range(text.count_rects())])
        assert margin <= boxes[:, 0].min() < boxes[:, 2].max() <= page.get_width() - margin
        assert 20 <= boxes[:, 1].min() < boxes[:, 3].max() <= page.get_height() - 20
        texts.append(text.get_text_range())
    return texts
