"""Results go to standard output, and progress to standard error."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def print_json(document: object) -> None:
    import msgspec

    typer.echo(msgspec.json.encode(document))


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Plain columns, never cut short: names are there to be copied."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())
