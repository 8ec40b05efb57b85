"""`rirl watch`."""

from typing import Annotated

import typer

from rirl.app.commands.policies import (
    AttackName,
    GameOption,
    Greedy,
    PipelineOption,
    RewardOption,
    Strength,
)
from rirl.app.commands.pools import WorkerLink


def watch(
    policies: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[POLICY...]",
            help="Two to compare, or one to see clean beside attacked. [default: pong-dqn pong-iq]",
        ),
    ] = None,
    attack: AttackName = None,
    strength: Strength = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="Decides the starts. [default: random]")
    ] = None,
    reward: RewardOption = None,
    game: GameOption = None,
    pipeline: PipelineOption = None,
    greedy: Greedy = False,
    worker: WorkerLink = None,
) -> None:
    """Watch agents play while you attack them, flag their failures and take over."""
    from contextlib import closing

    from rirl.agents.atari.games import game_id
    from rirl.agents.remote.casting import attack_named, check_watchable, players_named
    from rirl.agents.remote.pool import LocalPool
    from rirl.agents.system.plugins import plugins_among
    from rirl.app.api.objectives import objective_for
    from rirl.app.commands.windows import run_window
    from rirl.app.scenes.watch import scene

    names = policies or [f"{game_id(game or 'pong')}-{method}" for method in ("dqn", "iq")]
    players = players_named(names, game, pipeline, greedy=greedy)
    plugins = plugins_among([*names, attack])
    with closing(LocalPool(1, plugins)) as pool:
        aimed = attack_named(attack, strength, pool, players[0].game)
        check_watchable(players, aimed, pool)
    objective = objective_for(players[0].game, reward, progress=True)
    run_window(lambda window: scene.watch(window, players, aimed, seed, (), objective), plugins)
