"""`rirl reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rirl.app.commands.output import Json, print_json, print_table, progress_bar


def reproduce(
    what: Annotated[Literal["repeated-irl"], typer.Argument(help="The paper.")],
    out: Annotated[
        Path | None, typer.Option(help="A new folder. [default: the paper's name]")
    ] = None,
    seeds: Annotated[int, typer.Option(min=2, max=1000)] = 10,
    json: Json = False,
) -> None:
    """Measure a paper's claims, and write a figure and a table."""
    from itertools import chain

    from rirl.agents.specs.files import whole
    from rirl.agents.worlds import experiments
    from rirl.app.report.repeated_irl import write_report

    folder = out or Path(what)
    with whole(folder) as draft, progress_bar() as bar:
        work = chain(experiments.mistake_points(seeds), experiments.identification_points(seeds))
        points = list(bar.track(work, description="Measuring"))
        write_report(points, seeds, draft)
    if json:
        print_json({"out": str(folder), "points": points})
        return
    by_dim = [point for point in points if point.figure == "mistakes by d"]
    rows = [
        [series, *(f"{point.mean:,.1f}" for point in by_dim if point.series == series)]
        for series in dict.fromkeys(point.series for point in by_dim)
    ]
    print_table(["Mistakes", *(f"d = {dim}" for dim in experiments.DIMS)], rows)
    typer.echo(f"\nWrote {folder / 'repeated-irl.png'} and {folder / 'results.csv'}")
