"""`rirl audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import rirl
from rirl.app.commands.output import Json, print_json, print_table
from rirl.app.commands.policies import (
    POLICY_HELP,
    Device,
    GameOption,
    Greedy,
    PipelineOption,
    RewardOption,
    StartSeedOption,
)
from rirl.app.commands.pools import Cluster, WorkerLink, Workers

if TYPE_CHECKING:
    from rirl.app.api.audit import AuditResult

CellGamesOption = Annotated[int, typer.Option(help="Games in each cell, from 2.")]


def audit(
    policies: Annotated[
        list[str],
        typer.Argument(
            metavar="POLICY...", help=f"{POLICY_HELP} METHOD=POLICY makes it a seed of a method."
        ),
    ],
    out: Annotated[Path, typer.Option(help="A new folder.")],
    episodes: CellGamesOption = 10,
    seed: StartSeedOption = 0,
    parts: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART,...",
            help="Some of pgd, sticky, natural, directions and actions; paper for the last two, "
            "or none. [default: all]",
        ),
    ] = None,
    also: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ATTACK[=STRENGTH]",
            help="One more attack, as in `evaluate`. A 2-norm defaults to κ. May be repeated.",
        ),
    ] = None,
    kappa: Annotated[
        float | None,
        typer.Option(help="The 2-norm to compare directions at. [default: calibrated]"),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(help="The most games in a cell that calibrates κ. [default: 4 × episodes]"),
    ] = None,
    reward: RewardOption = None,
    game: GameOption = None,
    pipeline: PipelineOption = None,
    greedy: Greedy = False,
    device: Device = "auto",
    workers: Workers = None,
    cluster: Cluster = None,
    worker: WorkerLink = None,
    json: Json = False,
) -> None:
    """Attack policies in many ways, and compare them. The same command resumes a stopped audit."""
    found = rirl.audit(
        policies, out=out, episodes=episodes, seed=seed, also=also or (), game=game,
        pipeline=pipeline, device=device, workers=workers, cluster=cluster, reward=reward,
        parts=parts or (), kappa=kappa, budget=budget, greedy=greedy, progress=True,
    )  # fmt: skip
    print_audit(found, out, json=json)


def print_audit(found: "AuditResult", out: Path, *, json: bool) -> None:
    if json:
        tables = {name: list(getattr(found, name)) for name in ("drops", "features", "methods")}
        kappas = {"kappa": found.kappa, "kappa_intervals": found.kappa_intervals}
        print_json({"out": str(out), **kappas, **tables})
        return
    for heading, table in (
        ("The worst case of each policy", found.summary),
        ("Performance drops: 0 at the clean score, and 1 at the floor", found.attacks),
        ("Interquartile means of each method's drops, with 95% intervals", found.comparison),
        ("What was taught", found.taught),
    ):
        if table:
            typer.echo(f"{heading}:")
            print_table(list(table[0]), [list(row.values()) for row in table])
            typer.echo()
    typer.echo("\n".join([*found.caveats, f"Wrote {out / 'report.html'}"]))
