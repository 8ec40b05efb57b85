"""`rirl train`: the options of each method."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict

import rirl
from rirl.agents.specs.methods import METHODS, NETWORKS
from rirl.app.commands.output import Json, print_json
from rirl.app.commands.policies import REWARD_HELP, REWARD_METAVAR, Device
from rirl.app.commands.pools import Cluster, RunsOption, WorkerLink, Workers
from rirl.app.commands.recording import GameArgument

if TYPE_CHECKING:
    from rirl.app.api.trained import TrainingResult

train = typer.Typer(help="Train a policy. The same command resumes a run that was stopped.")

Out = Annotated[Path, typer.Option(help="A new policy file.")]
TrainSeedOption = Annotated[
    int, typer.Option(help="Decides the first weights, the starts and the batches.")
]
Network = Annotated[
    str | None,
    typer.Option(help=f"One of {', '.join(NETWORKS)}. [default: motion for DQN, else centred]"),
]
BatchSize = Annotated[int | None, typer.Option(help="Steps in a batch. [default: by method]")]
LearningRate = Annotated[float | None, typer.Option(help="Adam's. [default: by method]")]
StopAt = Annotated[float | None, typer.Option(help="Stop at this validation score.")]
ValidateEvery = Annotated[
    int | None, typer.Option(help="Between validations. [default: 100000 steps or 4000 updates]")
]
ScoredGamesOption = Annotated[
    int | None,
    typer.Option(help="Games that the policy is scored on. [default: 30, or 10 with --minutes]"),
]
MinutesOption = Annotated[
    float | None, typer.Option(help="Wall time. It alone ends the run, unless a length is given.")
]
DEMOS_METAVAR = "SESSION_OR_POLICY"
DemonstratedGames = Annotated[int, typer.Option(help="Games that a policy demonstrates.")]
Float32 = Annotated[bool, typer.Option("--float32", help="Do not use bfloat16.")]
Threads = Annotated[int | None, typer.Option(help="CPU cores to use. [default: all]")]
Keep = Annotated[
    bool, typer.Option("--keep-checkpoint", help="So that a longer run can go on from it.")
]


def training_json(run: "TrainingResult") -> dict[str, object]:
    card = run.card
    about = {"out": run.out and str(run.out), "batch_size": card.recipe.batch_size}
    outcome: dict[str, object]
    outcome = {"diverged": run.diverged, "curve": card.curve, "score": card.score}
    if card.taught:
        outcome |= {"taught": card.taught.mean, "features": card.taught.features}
    return about | asdict(card.budget) | outcome


def print_trained(run: "TrainingResult", *, json: bool) -> None:
    if run.diverged:
        typer.echo("Training diverged, and stopped. The best policy before that is kept.", err=True)
    if not json:
        typer.echo(f"Wrote {run}")


def print_runs(runs: Sequence["TrainingResult"], *, json: bool, as_list: bool) -> None:
    for run in runs:
        print_trained(run, json=json)
    if json:
        print_json([training_json(run) for run in runs] if as_list else training_json(runs[0]))


def from_reward(
    context: typer.Context,
    game: GameArgument,
    out: Out,
    reward: Annotated[
        str | None,
        typer.Option(
            metavar=REWARD_METAVAR, help=f"What to pay, in place of the score. {REWARD_HELP}"
        ),
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(metavar="FEATURE=WEIGHT,...", help="A task reward, added to --reward."),
    ] = None,
    demos: Annotated[
        list[str] | None,
        typer.Option(
            metavar=DEMOS_METAVAR, help="Whose play and states to start from. May be repeated."
        ),
    ] = None,
    minutes: MinutesOption = None,
    steps: Annotated[
        int | None, typer.Option(help="Agent steps of four frames. [default: 300000]")
    ] = None,
    games: DemonstratedGames = 20,
    vanilla: Annotated[
        bool, typer.Option("--vanilla", help="The robustness paper's plain double DQN.")
    ] = False,
    seed: TrainSeedOption = 0,
    network: Network = None,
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
    episodes: ScoredGamesOption = None,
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
    found = rirl.train(
        context.command.name or "", game, out=out, steps=steps, replay=replay,
        environments=environments, reward=reward, task=task, demos=demos or (), games=games,
        minutes=minutes, vanilla=vanilla,
        seed=seed, network=network, batch_size=batch_size, learning_rate=learning_rate,
        validate_every=validate_every, stop_at=stop_at, episodes=episodes, device=device,
        float32=float32, threads=threads, keep_checkpoint=keep_checkpoint, runs=runs,
        workers=workers, cluster=cluster, progress=True,
    )  # fmt: skip
    print_runs(found, json=json, as_list=runs > 1 or cluster is not None)


def from_demonstrations(
    context: typer.Context,
    game: GameArgument,
    demos: Annotated[
        list[str],
        typer.Option(metavar=DEMOS_METAVAR, help="Whose play to learn from. May be repeated."),
    ],
    out: Out,
    updates: Annotated[
        int | None,
        typer.Option("--updates", "--steps", help="Batches to learn from. [default: 20000]"),
    ] = None,
    minutes: MinutesOption = None,
    games: DemonstratedGames = 20,
    online: Annotated[
        bool, typer.Option("--online", help="Learn from its own play too, as iq can.")
    ] = False,
    seed: TrainSeedOption = 0,
    network: Network = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    validate_every: ValidateEvery = None,
    stop_at: StopAt = None,
    episodes: ScoredGamesOption = None,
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
    found = rirl.train(
        context.command.name or "", game, out=out, demos=demos, updates=updates, games=games,
        online=online, minutes=minutes,
        seed=seed, network=network, batch_size=batch_size, learning_rate=learning_rate,
        validate_every=validate_every, stop_at=stop_at, episodes=episodes, device=device,
        float32=float32, threads=threads, keep_checkpoint=keep_checkpoint, runs=runs,
        workers=workers, cluster=cluster, progress=True,
    )  # fmt: skip
    print_runs(found, json=json, as_list=runs > 1 or cluster is not None)


for name, method in METHODS.items():
    options = from_demonstrations if method.imitates else from_reward
    train.command(name, help=method.description)(options)
