"""`rirl audit`."""

from pathlib import Path
from typing import Annotated

import typer

from rirl.app.commands.output import Json
from rirl.app.commands.policies import (
    POLICY_HELP,
    Device,
    GameOption,
    PipelineOption,
    StartSeedOption,
)
from rirl.app.commands.pools import Cluster, WorkerLink, Workers, open_pool

CellGamesOption = Annotated[int, typer.Option(min=2, max=1000, help="Games in each cell.")]


def audit(
    policies: Annotated[list[str], typer.Argument(metavar="POLICY...", help=POLICY_HELP)],
    out: Annotated[Path, typer.Option(help="A new folder.")],
    episodes: CellGamesOption = 10,
    seed: StartSeedOption = 0,
    also: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ATTACK[=STRENGTH]",
            help="One more attack, as in `evaluate`. A 2-norm defaults to the calibrated κ. "
            "May be repeated.",
        ),
    ] = None,
    game: GameOption = None,
    pipeline: PipelineOption = None,
    device: Device = "auto",
    workers: Workers = None,
    cluster: Cluster = None,
    worker: WorkerLink = None,
    json: Json = False,
) -> None:
    """Run the robustness paper's study on policies. The same command resumes a stopped audit."""
    from contextlib import closing

    from rirl.agents.remote.casting import players_named
    from rirl.agents.robustness.audit import AuditConfig, by_game, extra_attack
    from rirl.agents.system.plugins import plugins_among
    from rirl.app.batch.audit import carry_out

    players = players_named(list(dict.fromkeys(policies)), game, pipeline)
    plugins = plugins_among([*policies, *(text.rsplit("=", 1)[0] for text in also or ())])
    with closing(open_pool(workers, cluster, plugins)) as pool:
        extras = tuple(extra_attack(text, pool, game) for text in also or ())
        carry_out(
            AuditConfig(by_game(players), episodes, seed, extras, device), pool, out, json=json
        )
