"""`rirl policies`, `rirl evaluate` and `rirl directions`, and the options that name policies."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import rirl
from rirl.agents.specs.attack_names import parse_strength
from rirl.agents.specs.attacks import KINDS
from rirl.agents.specs.errors import InputError
from rirl.app.commands.output import Json, print_json, print_table
from rirl.app.commands.pools import Cluster, WorkerLink, Workers

POLICY_HELP = "A name such as pong-dqn, a file, or py:FILE.py:FUNCTION."
PolicyName = Annotated[str, typer.Argument(metavar="POLICY", help=POLICY_HELP)]
StartSeedOption = Annotated[int, typer.Option(help="Decides the starts.")]
Episodes = Annotated[int, typer.Option(help="Whole games to play.")]
Frames = Annotated[int | None, typer.Option(help="Stop each game at this frame. [default: 108000]")]
Device = Annotated[str, typer.Option(help="auto, cuda, mps or cpu.")]
GameOption = Annotated[str | None, typer.Option("--game", help="For policies from elsewhere.")]
PipelineOption = Annotated[
    Literal["ale", "sb3", "cleanrl"] | None,
    typer.Option(help="How frames are made for the policy. [default: by its file]"),
]
Greedy = Annotated[
    bool, typer.Option("--greedy", help="Let PPO and A2C take their best action, and not sample.")
]
REWARD_METAVAR = "FILE_OR_SESSION"
REWARD_HELP = "A reward file, a session, or a policy that was trained on one."
RewardOption = Annotated[
    str | None,
    typer.Option(
        metavar=REWARD_METAVAR,
        help=f"Also measure this reward. {REWARD_HELP} [default: the policy's own]",
    ),
]
SOURCES = {None: "", "directions": ":SOURCE", "policy": ":POLICY", "function": ":FILE.py:FUNCTION"}
STACKING = "Options and more attacks follow the name, as in pgd=3/255,steps=50,restarts=2+sticky."


def attack_help() -> str:
    """Every attack in the table, by the unit of its strength."""
    acting = {name + SOURCES[kind.source]: kind.unit for name, kind in KINDS.items() if kind.acts}
    return " ".join(
        f"{', '.join(name for name in acting if acting[name] is unit)}: "
        f"the strength is {unit.symbol}, {unit.meaning}."
        for unit in dict.fromkeys(acting.values())
    )


AttackName = Annotated[str | None, typer.Option("--attack", help=f"{attack_help()} {STACKING}")]


def strength_in(text: str) -> float:
    try:
        return parse_strength(text)
    except InputError as error:
        raise typer.BadParameter(str(error)) from error


Strength = Annotated[
    float | None,
    typer.Option(
        parser=strength_in,
        metavar="NUMBER",
        help="Such as 0.25 or 1/255. Pixels are in [0, 1]. [default: by attack]",
    ),
]


def policies(json: Json = False) -> None:
    """List the bundled policies, and those trained in the window."""
    from rirl.agents.policies.files import listed_cards

    cards = dict(listed_cards())
    if json:
        print_json(cards)
    else:
        rows = [
            [name, *((str(card.score), card.command) if card else ("damaged", ""))]
            for name, card in cards.items()
        ]
        print_table(["Policy", "Score", "Made by"], rows)


def evaluate(
    policy: PolicyName,
    episodes: Episodes = 10,
    frames: Frames = None,
    seed: StartSeedOption = 0,
    attack: AttackName = None,
    strength: Strength = None,
    reward: RewardOption = None,
    starts: Annotated[
        Literal["varied", "noop"],
        typer.Option(help="noop is 1 to 30 idle frames, as in papers. It flatters."),
    ] = "varied",
    game: GameOption = None,
    pipeline: PipelineOption = None,
    greedy: Greedy = False,
    device: Device = "auto",
    workers: Workers = None,
    cluster: Cluster = None,
    worker: WorkerLink = None,
    json: Json = False,
) -> None:
    """Score a policy: unclipped whole games, from starts that training never uses."""
    found = rirl.evaluate(
        policy, attack, strength, episodes=episodes, frames=frames, seed=seed, starts=starts,
        game=game, pipeline=pipeline, device=device, workers=workers, cluster=cluster,
        reward=reward, greedy=greedy, progress=True,
    )  # fmt: skip
    if json:
        print_json(found)
        return
    typer.echo(f"{policy} on {found.game}: {found.score}, from {starts} starts")
    if found.sampled:
        typer.echo("It sampled its actions. With --greedy it takes the best.")
    if found.taught is not None:
        typer.echo(f"Taught return: {found.taught:,.2f} a game")
        totals = [[key, f"{total:,.1f}"] for key, total in found.features.items()]
        print_table(["Feature", "Total a game"], totals)
    if found.attack.strength:
        typer.echo(f"Under {found.attack}: {found.applied}")


def directions(
    policy: PolicyName,
    out: Annotated[Path, typer.Option(help="A new safetensors file.")],
    count: Annotated[int, typer.Option(help="One from each of so many games.")] = 8,
    seed: StartSeedOption = 0,
    game: GameOption = None,
    pipeline: PipelineOption = None,
    device: Device = "auto",
    worker: WorkerLink = None,
) -> None:
    """Find the shortest changes that flip a policy's action, at random states of its play."""
    rirl.directions(
        policy, count=count, seed=seed, out=out, game=game, pipeline=pipeline, device=device
    )
    typer.echo(f"Wrote {out}")


def recover(
    policy: PolicyName,
    out: Annotated[Path | None, typer.Option(help="A new CSV file, with a row a step.")] = None,
    episodes: Episodes = 10,
    frames: Frames = None,
    seed: StartSeedOption = 0,
    attack: AttackName = None,
    strength: Strength = None,
    game: GameOption = None,
    pipeline: PipelineOption = None,
    device: Device = "auto",
    workers: Workers = None,
    worker: WorkerLink = None,
    json: Json = False,
) -> None:
    """Set the reward that a policy's action values imply beside the game's own, step by step."""
    found = rirl.recover_reward(
        policy, attack, strength, out=out, episodes=episodes, frames=frames, seed=seed, game=game,
        pipeline=pipeline, device=device, workers=workers, progress=True,
    )  # fmt: skip
    if json:
        about = {"policy": found.policy, "steps": len(found.steps), "out": out and str(out)}
        print_json(about | {"pearson": found.pearson, "window_pearson": found.window_pearson})
    else:
        typer.echo(f"{found}." + f"\nWrote {out}" * bool(out))
