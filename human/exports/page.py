"""A self-contained HTML page of headings, tables and pictures. All text in it is escaped."""

import warnings
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self

from jinja2 import Environment, FileSystemLoader
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.text import Text

from rirl import assets

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
"""Okabe and Ito's, which colour-blind readers can tell apart."""


@dataclass(frozen=True)
class Picture:
    png: bytes
    caption: str
    frame: bool = False
    """Whether it is a game's screen."""
    pdf: bytes = b""

    @classmethod
    def of(cls, figure: Figure, caption: str, *, with_pdf: bool = False) -> Self:
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
        for text in figure.findobj(Text):
            text.set_parse_math(False)  # names may hold dollar signs
        with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
            figure.savefig(file := BytesIO(), format="png", dpi=100)
            pdf = BytesIO()
            if with_pdf:
                with rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3 fonts
                    figure.savefig(pdf, format="pdf")
        return cls(file.getvalue(), caption, pdf=pdf.getvalue())

    @property
    def encoded(self) -> str:
        return b64encode(self.png).decode()


@dataclass(frozen=True)
class Part:
    heading: str = ""
    text: str = ""
    table: Sequence[Sequence[object]] = ()
    """Its first row is the header."""
    pictures: Iterable[Picture] = ()
    level: int = 3


def write_page(out: Path, title: str, parts: Iterable[Part]) -> None:
    loader = FileSystemLoader(assets.FOLDER / "templates")
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = templates.get_template("report.html").stream(title=title, parts=parts)
    page.dump(str(out), encoding="utf-8")
