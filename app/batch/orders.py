"""From a training command's options to the order that a worker takes."""

import shlex
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import typer
from msgspec.structs import replace

from rirl.agents.atari.games import game_id
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.policies.demonstrations import check_demonstrations
from rirl.agents.policies.files import named_policies
from rirl.agents.remote.casting import player_named
from rirl.agents.remote.messages import PlayJob
from rirl.agents.remote.pool import WorkerPool, shared_out
from rirl.agents.specs.policies import Demonstration, Method, TrainConfig, recipe_for
from rirl.agents.specs.ranges import validated
from rirl.agents.system.plugins import plugins_among
from rirl.app.commands.output import progress_bar
from rirl.app.commands.pools import open_pool
from rirl.human.sessions.demonstrations import demonstrations_in
from rirl.human.store.folder import find_session
from rirl.human.store.log import is_sqlite

RECIPE_OPTIONS = (
    "seed", "network", "replay", "environments", "batch_size", "learning_rate", "validate_every",
)  # fmt: skip
ORDER_OPTIONS = ("stop_at", "device", "float32", "threads")
NOT_IN_CARD = (
    "runs", "workers", "cluster", "worker", "game", "policy", "json", "keep_checkpoint", "device",
    "threads",
)  # fmt: skip
DEMONSTRATIONS_A_JOB = 5
"""Fixed, since rounding depends on it, and a run resumes only on the very same games."""


def ordered(method: Method, length: int, context: typer.Context) -> TrainConfig:
    """As yet without its demonstrations."""
    options = context.params
    game = game_id(options["game"])
    recipe = recipe_for(method, game, length, **{k: options.get(k) for k in RECIPE_OPTIONS})
    fields = {name: options[name] for name in ORDER_OPTIONS} | {
        "recipe": recipe,
        "length": length,
        "evaluation_games": options["episodes"],
        "command": remaking_command(context, "train", str(context.info_name), game),
    }
    return validated(TrainConfig, **fields)


def with_demonstrations(order: TrainConfig, options: dict[str, Any]) -> TrainConfig:
    sources = options.get("demos", ())
    if not sources:
        return order
    with closing(open_pool(options["workers"], options["cluster"], plugins_among(sources))) as pool:
        pool.size = min(pool.size, order.threads or pool.size)
        shown = [x for name in sources for x in demonstrations(name, order, options["games"], pool)]
    check_demonstrations(shown, order.recipe.game)
    return replace(order, demonstrations=tuple(shown))


def names_a_policy(source: str) -> bool:
    """As opposed to a session."""
    path = Path(source)
    if path.is_file():
        return not is_sqlite(path)
    return source in named_policies() or source.startswith("py:")


def remaking_command(context: typer.Context, *beginning: str) -> str:
    """The options that differ from their defaults. Folders are left out: they name the user."""
    words = ["rirl", *beginning]
    for option in context.command.params:
        value = context.params[str(option.name)]
        if option.name in NOT_IN_CARD or value == option.default:
            continue
        for each in value if isinstance(value, list | tuple) else [value]:
            words += [option.opts[0]] if each is True else [option.opts[0], Path(str(each)).name]
    return shlex.join(words)


def demonstrations(
    source: str, order: TrainConfig, games: int, pool: WorkerPool
) -> list[Demonstration]:
    if not names_a_policy(source):
        return demonstrations_in(find_session(source))
    begins = tuple(starts(Purpose.DEMONSTRATION, order.recipe.seed, games))
    job = PlayJob(player_named(source, order.recipe.game), begins, device=order.device)
    with progress_bar() as bar:
        task = bar.add_task("Demonstrating", total=games)
        played = shared_out(job, DEMONSTRATIONS_A_JOB, pool, partial(bar.advance, task))
    return [game.shown for game in played]
