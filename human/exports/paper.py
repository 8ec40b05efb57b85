"""A page's tables as LaTeX and its figures as PDF, to go into a paper. Text stays text."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rirl.human.exports.page import Part

GREEK = {"β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "κ": "kappa"}
GREEK |= {"λ": "lambda", "σ": "sigma", "τ": "tau", "±": "pm"}
WORDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}
WORDS |= {"<": "textless", ">": "textgreater", "|": "textbar"}
ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"$\\{name}$" for sign, name in GREEK.items()}
    | {sign: f"\\{name}{{}}" for sign, name in WORDS.items()}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # which the row before would take as its options
    | dict.fromkeys("\r\n", " ")
)


def latex_table(table: Sequence[Sequence[object]]) -> str:
    """A `tabular` with booktabs' rules. The first row is the header."""
    header, *rows = (" & ".join(map(latex_text, row)) + r" \\" for row in table)
    columns = "l" + "r" * (len(table[0]) - 1)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def latex_text(cell: object) -> str:
    return re.sub(r"(?<![^\s(])-(?=\d)", "$-$", str(cell).translate(ESCAPES))


def write_for_paper(out: Path, parts: Iterable[Part]) -> None:
    """Files are numbered in the page's order, and named after their headings."""
    out.mkdir()
    for n, part in enumerate((x for x in parts if x.table or any(x.pictures)), 1):
        words = re.findall(r"[a-z0-9]+", part.heading.lower().replace("κ", "kappa"))
        stem = "-".join([f"{n:02}", *words[:6]])[:60]
        if part.table:
            (out / f"{stem}.tex").write_text(latex_table(part.table), encoding="utf-8")
        for k, picture in enumerate(part.pictures, 1):
            (out / f"{stem}{f'-{k}' * (k > 1)}.pdf").write_bytes(picture.pdf)
