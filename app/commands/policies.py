"""`rirl policies`, `rirl evaluate` and `rirl directions`, and the options that name policies."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rirl.agents.specs.errors import InputError
from rirl.app.commands.output import Json, print_json, print_table, progress_bar
from rirl.app.commands.pools import Cluster, WorkerLink, Workers, open_pool

POLICY_HELP = "A name such as pong-dqn, a file, or py:FILE.py:FUNCTION."
PolicyName = Annotated[str, typer.Argument(metavar="POLICY", help=POLICY_HELP)]
StartSeedOption = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="Decides the starts.")]
Device = Annotated[str, typer.Option(help="auto, cuda, mps or cpu.")]
GameOption = Annotated[str | None, typer.Option("--game", help="For policies from elsewhere.")]
PipelineOption = Annotated[
    Literal["ale", "sb3", "cleanrl"] | None,
    typer.Option(help="How frames are made for the policy. [default: by its file]"),
]
AttackName = Annotated[
    str | None,
    typer.Option(
        "--attack",
        help="gaussian, direction:SOURCE, fgsm-l2, pgd-l2 or py:FILE.py:FUNCTION (strength κ, a "
        "2-norm); fgsm or pgd (ε, a max-norm); worst, random or sticky (δ, a probability).",
    ),
]


def strength_in(text: str) -> float:
    from rirl.agents.specs.attacks import parse_strength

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
    episodes: Annotated[int, typer.Option(min=1, max=10_000, help="Whole games to play.")] = 10,
    seed: StartSeedOption = 0,
    attack: AttackName = None,
    strength: Strength = None,
    starts: Annotated[
        Literal["varied", "noop"],
        typer.Option(help="noop is 1 to 30 idle frames, as in papers. It flatters."),
    ] = "varied",
    game: GameOption = None,
    pipeline: PipelineOption = None,
    device: Device = "auto",
    workers: Workers = None,
    cluster: Cluster = None,
    worker: WorkerLink = None,
    json: Json = False,
) -> None:
    """Score a policy: unclipped whole games, from starts that training never uses."""
    from contextlib import closing

    from rirl.agents.atari import starts as openings
    from rirl.agents.remote.casting import attack_named, player_named
    from rirl.agents.robustness.evaluation import Evaluation
    from rirl.agents.system.plugins import plugins_among

    player = player_named(policy, game, pipeline)
    begins = openings.starts(openings.Purpose.EVALUATION, seed, episodes, starts)
    pool = open_pool(workers, cluster, plugins_among([policy, attack]))
    with closing(pool), progress_bar() as bar:
        task = bar.add_task("Playing", total=episodes)
        aimed = attack_named(attack, strength, pool, player.game)
        found = Evaluation.of(player, aimed, begins, pool, device, lambda n: bar.advance(task, n))
    if json:
        print_json(found)
        return
    typer.echo(f"{policy} on {player.game}: {found.score}, from {starts} starts")
    if found.attack.strength:
        typer.echo(f"Under {found.attack}: {found.applied}")


def directions(
    policy: PolicyName,
    out: Annotated[Path, typer.Option(help="A new safetensors file.")],
    count: Annotated[
        int, typer.Option(min=1, max=1000, help="One from each of so many games.")
    ] = 8,
    seed: StartSeedOption = 0,
    game: GameOption = None,
    pipeline: PipelineOption = None,
    device: Device = "auto",
    worker: WorkerLink = None,
) -> None:
    """Find the shortest changes that flip a policy's action, at random states of its play."""
    from contextlib import closing

    from rirl.agents.policies.directions import check_found
    from rirl.agents.remote.casting import player_named
    from rirl.agents.remote.messages import Directions, DirectionsJob
    from rirl.agents.remote.pool import LocalPool, results
    from rirl.agents.system.files import whole
    from rirl.agents.system.plugins import plugins_among

    job = DirectionsJob(player_named(policy, game, pipeline), count, seed, device)
    with whole(out) as draft, closing(LocalPool(1, plugins_among([policy]))) as pool:
        file = results(pool, [job], Directions)[0].file
        check_found(file, job.player.name)
        draft.write_bytes(file)
    typer.echo(f"Wrote {out}")
