"""Results go to standard output, and progress to standard error."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def print_json(document: object) -> None:
    import msgspec

    typer.echo(msgspec.json.encode(document))


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Plain columns, never cut short: names are there to be copied."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def progress_bar() -> "Progress":
    from rirl.app.api.progress import ProgressBar

    return ProgressBar(shown=True)
