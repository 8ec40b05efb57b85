"""`rirl audit`."""

from pathlib import Path
from typing import Annotated

import typer

from rirl.app.commands.crews import Cluster, WorkerLink, Workers, open_crew
from rirl.app.commands.output import Json
from rirl.app.commands.policies import POLICY_HELP, Device, Pipeline, PlayedGame, Seed

Episodes = Annotated[int, typer.Option(min=2, max=1000, help="Games in each cell.")]


def audit(
    policies: Annotated[list[str], typer.Argument(metavar="POLICY...", help=POLICY_HELP)],
    out: Annotated[Path, typer.Option(help="A new folder.")],
    episodes: Episodes = 10,
    seed: Seed = 0,
    also: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ATTACK[=STRENGTH]",
            help="One more attack, as in `evaluate`. A 2-norm defaults to the calibrated κ. "
            "May be repeated.",
        ),
    ] = None,
    game: PlayedGame = None,
    pipeline: Pipeline = None,
    device: Device = "auto",
    workers: Workers = None,
    cluster: Cluster = None,
    worker: WorkerLink = None,
    json: Json = False,
) -> None:
    """Run the robustness paper's study on policies. The same command resumes a stopped audit."""
    from contextlib import closing

    from rirl.agents.remote.casting import players_named
    from rirl.agents.robustness.audit import Audit, by_game, extra_attack
    from rirl.agents.specs.plugins import plugins_among
    from rirl.app.batch.audit import carry_out

    players = players_named(list(dict.fromkeys(policies)), game, pipeline)
    plugins = plugins_among([*policies, *(text.rsplit("=", 1)[0] for text in also or ())])
    with closing(open_crew(workers, cluster, plugins)) as crew:
        extras = tuple(extra_attack(text, crew, game) for text in also or ())
        carry_out(Audit(by_game(players), episodes, seed, extras, device), crew, out, json=json)
