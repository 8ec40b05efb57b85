"""How results show: a line as text, and tables in a notebook. All text in HTML is escaped."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any, Generic, TypeVar

T = TypeVar("T")

SHOWN_ROWS = 40


class Table(list[dict[str, Any]]):
    """A list of rows, each a dict, as `pandas.DataFrame` takes them."""

    @classmethod
    def of(cls, columns: Mapping[str, Iterable[object]]) -> "Table":
        rows = zip(*columns.values(), strict=True)
        return cls(dict(zip(columns, row, strict=True)) for row in rows)

    def _repr_html_(self) -> str:
        if not self:
            return "<p>No rows.</p>"
        rows = [html_row("th", self[0]), *(html_row("td", x.values()) for x in self[:SHOWN_ROWS])]
        more = f"<p>{SHOWN_ROWS} of {len(self):,} rows.</p>" if len(self) > SHOWN_ROWS else ""
        return f"<table>{''.join(rows)}</table>{more}"


def html_row(tag: str, cells: Iterable[object]) -> str:
    texts = (f"{x:,.6g}" if isinstance(x, float) else "" if x is None else str(x) for x in cells)
    return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in texts)}</tr>"


class Displayed:
    """A result that says what it is in `__str__`, and has a table to show beneath that."""

    __slots__ = ()

    def __str__(self) -> str:
        raise NotImplementedError

    def _shown(self) -> Table:
        return Table()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}>"

    def _repr_html_(self) -> str:
        table = self._shown()
        return f"<p>{escape(str(self))}</p>{table._repr_html_() if table else ''}"


class ResultList(list[T], Generic[T]):
    """Several results, with a `table` of one row each."""

    def __init__(self, results: Iterable[T], row: Callable[[T], dict[str, Any]]) -> None:
        super().__init__(results)
        self._row = row

    @property
    def table(self) -> Table:
        return Table(map(self._row, self))

    def _repr_html_(self) -> str:
        return self.table._repr_html_()
