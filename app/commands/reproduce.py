"""`rirl reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rirl.app.commands.audit import CellGamesOption
from rirl.app.commands.output import Json, print_json, print_table, progress_bar
from rirl.app.commands.policies import Device
from rirl.app.commands.pools import Cluster, Workers, open_pool


def reproduce(
    what: Annotated[Literal["repeated-irl", "robustness"], typer.Argument(help="The paper.")],
    out: Annotated[
        Path | None, typer.Option(help="A new folder. [default: the paper's name]")
    ] = None,
    seeds: Annotated[int, typer.Option(min=2, max=1000, help="For repeated-irl.")] = 10,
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
    if what == "repeated-irl":
        repeated_irl(out or Path(what), seeds, json=json)
        return
    from contextlib import closing

    from rirl.agents.robustness.audit import AuditConfig, bundled_pairs
    from rirl.app.batch.audit import carry_out, linear_part

    audit = AuditConfig(bundled_pairs(games or ()), episodes, device=device)
    with closing(open_pool(workers, cluster)) as pool:
        carry_out(audit, pool, out or Path(what), json=json, last=[linear_part()])


def repeated_irl(folder: Path, seeds: int, *, json: bool) -> None:
    from itertools import chain

    from rirl.agents.system.files import whole
    from rirl.agents.worlds import experiments
    from rirl.app.report.repeated_irl import write_report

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
