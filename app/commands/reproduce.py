"""`rirl reproduce`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rirl.app.commands.audit import CellGamesOption, print_audit
from rirl.app.commands.output import Json, print_json, print_table
from rirl.app.commands.policies import Device
from rirl.app.commands.pools import Cluster, Workers

if TYPE_CHECKING:
    from rirl.agents.worlds.experiments import Measurement


def reproduce(
    what: Annotated[Literal["repeated-irl", "robustness"], typer.Argument(help="The paper.")],
    out: Annotated[
        Path | None, typer.Option(help="A new folder. [default: the paper's name]")
    ] = None,
    seeds: Annotated[int, typer.Option(help="For repeated-irl.")] = 10,
    episodes: CellGamesOption = 10,
    games: Annotated[
        list[str] | None, typer.Option("--game", help="For robustness. [default: all four]")
    ] = None,
    device: Device = "auto",
    workers: Workers = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Measure a paper's claims, and write its tables and figures."""
    from rirl.app.api.reproduce import repeated_irl, robustness

    folder = out or Path(what)
    if what == "repeated-irl":
        print_measurements(repeated_irl(folder, seeds, progress=True), folder, json=json)
        return
    found = robustness(
        folder, games or (), episodes, device=device, workers=workers, cluster=cluster,
        progress=True,
    )  # fmt: skip
    print_audit(found, folder, json=json)


def print_measurements(points: "list[Measurement]", folder: Path, *, json: bool) -> None:
    from rirl.agents.worlds.experiments import DIMS

    if json:
        print_json({"out": str(folder), "points": points})
        return
    by_dim = [point for point in points if point.figure == "mistakes by d"]
    rows = [
        [series, *(f"{point.mean:,.1f}" for point in by_dim if point.series == series)]
        for series in dict.fromkeys(point.series for point in by_dim)
    ]
    print_table(["Mistakes", *(f"d = {dim}" for dim in DIMS)], rows)
    typer.echo(f"\nWrote {folder / 'repeated-irl.png'} and {folder / 'results.csv'}")
