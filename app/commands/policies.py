"""`rirl policies`, `rirl evaluate` and `rirl directions`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rirl.app.commands.output import Json, print_json, print_table, progress_bar

PolicyName = Annotated[
    str, typer.Argument(metavar="POLICY", help="A name such as pong-dqn, or a file.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="Decides the starts.")]
Device = Annotated[str, typer.Option(help="auto, cuda, mps or cpu.")]


def policies(json: Json = False) -> None:
    """List the bundled policies, and those trained in the window."""
    from rirl.agents.specs.policy_files import listed_cards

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
    seed: Seed = 0,
    starts: Annotated[
        Literal["varied", "noop"],
        typer.Option(help="noop is 1 to 30 idle frames, as in papers. It flatters."),
    ] = "varied",
    game: Annotated[str | None, typer.Option(help="Refuse a policy for another game.")] = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Score a policy: unclipped whole games, from starts that training never uses."""
    from rirl.agents.atari import starts as openings
    from rirl.agents.specs.policy_files import read_card, read_policy

    file = read_policy(policy)
    card = read_card(file, policy)
    if game is not None:
        check_game(policy, card.game, game)

    from rirl.agents.deep.devices import pick_device
    from rirl.agents.deep.policy import Policy
    from rirl.agents.robustness.rollout import play_games, score_of

    network = Policy.from_bytes(file, policy).network.to(pick_device(device))
    begins = openings.starts(openings.Purpose.EVALUATION, seed, episodes, starts)
    with progress_bar() as bar:
        task = bar.add_task("Playing", total=episodes)
        games = play_games(
            network, card.game, begins, watch=lambda n: bar.update(task, completed=n)
        )
    score = score_of(games)
    if json:
        frames = [played.tape.play.end for played in games]
        print_json({"mean": score.mean, "sem": score.sem, "scores": score.scores, "frames": frames})
    else:
        typer.echo(f"{policy} on {card.game}: {score}, from {starts} starts")


def check_game(policy: str, plays: str, wanted: str) -> None:
    from rirl.agents.atari.games import game_id
    from rirl.agents.specs.errors import InputError

    if game_id(wanted) != plays:
        raise InputError(f"{policy} plays {plays}, not {game_id(wanted)}")


def directions(
    policy: PolicyName,
    out: Annotated[Path, typer.Option(help="A new safetensors file.")],
    count: Annotated[
        int, typer.Option(min=1, max=1000, help="One from each of so many games.")
    ] = 8,
    seed: Seed = 0,
) -> None:
    """Find the shortest changes that flip a policy's action, at random states of its play."""
    from rirl.agents.deep.policy import Policy
    from rirl.agents.robustness.directions import directions_file
    from rirl.agents.specs.files import whole

    with whole(out) as draft:
        draft.write_bytes(directions_file(Policy.load(policy), count, seed))
    typer.echo(f"Wrote {out}")
