"""`rirl train`: the options of each method."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rirl.app.commands.output import Json
from rirl.app.commands.policies import Device
from rirl.app.commands.pools import Cluster, RunsOption, WorkerLink, Workers
from rirl.app.commands.recording import GameArgument

if TYPE_CHECKING:
    from rirl.agents.specs.policies import Method

train = typer.Typer(help="Train a policy. The same command resumes a run that was stopped.")

Out = Annotated[Path, typer.Option(help="A new policy file.")]
TrainSeedOption = Annotated[
    int, typer.Option(help="Decides the first weights, the starts and the batches.")
]
Network = Annotated[
    Literal["centred", "plain"], typer.Option(help="plain is Nature's DQN network.")
]
BatchSize = Annotated[int | None, typer.Option(help="Steps in a batch. [default: by method]")]
LearningRate = Annotated[float | None, typer.Option(help="Adam's. [default: by method]")]
StopAt = Annotated[float | None, typer.Option(help="Stop at this validation score.")]
ValidateEvery = Annotated[
    int | None, typer.Option(help="Between validations. [default: 100000 steps or 4000 updates]")
]
ScoredGamesOption = Annotated[
    int, typer.Option(help="Games that the finished policy is scored on.")
]
Float32 = Annotated[bool, typer.Option("--float32", help="Do not use bfloat16.")]
Threads = Annotated[int | None, typer.Option(help="CPU cores to use. [default: all]")]
Keep = Annotated[
    bool, typer.Option("--keep-checkpoint", help="So that a longer run can go on from it.")
]


def carry_out(method: "Method", length: int, out: Path, context: typer.Context) -> None:
    from rirl.app.batch.orders import ordered
    from rirl.app.batch.seeds import train_seeds
    from rirl.app.batch.train import train_one

    several = context.params["runs"] > 1 or context.params["cluster"]
    (train_seeds if several else train_one)(ordered(method, length, context), out, context)


@train.command()
def dqn(
    context: typer.Context,
    game: GameArgument,
    out: Out,
    steps: Annotated[int, typer.Option(help="Agent steps of four frames.")] = 300_000,
    seed: TrainSeedOption = 0,
    network: Network = "centred",
    replay: Annotated[
        int | None, typer.Option(help="Steps kept, 7 KB each. [default: 200000]")
    ] = None,
    environments: Annotated[
        int | None, typer.Option(help="Steps for each update. [default: 16]")
    ] = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    validate_every: ValidateEvery = None,
    stop_at: StopAt = None,
    episodes: ScoredGamesOption = 30,
    device: Device = "auto",
    float32: Float32 = False,
    threads: Threads = None,
    keep_checkpoint: Keep = False,
    runs: RunsOption = 1,
    workers: Workers = None,
    cluster: Cluster = None,
    worker: WorkerLink = None,
    json: Json = False,
) -> None:
    """Dueling double DQN, from the game's reward."""
    carry_out("dqn", steps, out, context)


def imitate(
    context: typer.Context,
    game: GameArgument,
    demos: Annotated[
        list[str],
        typer.Option(
            metavar="SESSION_OR_POLICY", help="Whose play to learn from. May be repeated."
        ),
    ],
    out: Out,
    updates: Annotated[
        int, typer.Option("--updates", "--steps", help="Batches to learn from.")
    ] = 20_000,
    games: Annotated[
        int, typer.Option(min=1, max=1000, help="Games that a policy demonstrates.")
    ] = 20,
    online: Annotated[
        bool, typer.Option("--online", help="iq only: learn from its own play too.")
    ] = False,
    seed: TrainSeedOption = 0,
    network: Network = "centred",
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    validate_every: ValidateEvery = None,
    stop_at: StopAt = None,
    episodes: ScoredGamesOption = 30,
    device: Device = "auto",
    float32: Float32 = False,
    threads: Threads = None,
    keep_checkpoint: Keep = False,
    runs: RunsOption = 1,
    workers: Workers = None,
    cluster: Cluster = None,
    worker: WorkerLink = None,
    json: Json = False,
) -> None:
    if context.info_name == "iq":
        carry_out("iq-online" if online else "iq", updates, out, context)
    elif online:
        raise typer.BadParameter("cloning never plays", param_hint="--online")
    else:
        carry_out("bc", updates, out, context)


train.command("iq", help="Inverse soft-Q learning, from demonstrations.")(imitate)
train.command("bc", help="Behaviour cloning, the baseline for iq.")(imitate)
