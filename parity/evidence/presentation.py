"""How the reports of a run are dressed."""

from typing import Literal

from pydantic import Field

from parity.evidence.values import Record


class Presentation(Record):
    """The `[report]` section of parity.toml."""

    title: str = Field("", description="The reports' title; empty for the data file's name.")
    author: str = Field("", description="Printed on the first page.")
    organisation: str = Field("", description="Printed on the first page.")
    logo: str = Field("", description="A PNG, JPEG or SVG file for the first page.")
    paper: Literal["A4", "Letter"] = Field("A4", description="The paper size.")
    language: str = Field("en", description="The reports' language: en or zh.")
    templates: str = Field("", description="A folder of your own templates, which override ours.")
