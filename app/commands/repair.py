"""`rirl repair`."""

from typing import Annotated

import typer

from rirl.app.commands.output import Json
from rirl.app.commands.policies import AttackName, Device, Strength
from rirl.app.commands.pools import WorkerLink
from rirl.app.commands.training import Float32, Out, ScoredGamesOption, Threads, TrainSeedOption


def repair(
    context: typer.Context,
    policy: Annotated[str, typer.Argument(metavar="POLICY", help="An iq or bc policy of rirl's.")],
    out: Out,
    corrections: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SESSION_OR_POLICY",
            help="A session of takeovers, or a policy to be the simulated corrector. "
            "May be repeated.",
        ),
    ] = None,
    minutes: Annotated[
        float, typer.Option(min=0.05, max=240, help="That a simulated corrector plays.")
    ] = 5,
    attack: AttackName = None,
    strength: Strength = None,
    hardening: Annotated[
        float | None,
        typer.Option(help="The largest 2-norm trained under; 0 for none. [default: 6]"),
    ] = None,
    updates: Annotated[int | None, typer.Option(help="[default: 20000]")] = None,
    seed: TrainSeedOption = 0,
    episodes: ScoredGamesOption = 30,
    keep_worse: Annotated[
        bool, typer.Option("--keep-worse", help="Write it even if its clean score fell.")
    ] = False,
    device: Device = "auto",
    float32: Float32 = False,
    threads: Threads = None,
    worker: WorkerLink = None,
    json: Json = False,
) -> None:
    """Retrain an imitation policy on its demonstrations plus corrections, and harden it.

    A simulated corrector takes over where the policy fails under --attack, by default random
    actions. If the clean score falls by more than 5%, and by more than chance explains, nothing is
    written and it exits 1.
    """
    from rirl.app.batch.repair import carry_out

    carry_out(policy, out, context)
