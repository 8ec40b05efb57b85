"""From the names that users type to the players that a worker takes."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from rirl.agents.atari.games import game_id
from rirl.agents.atari.starts import Purpose, Start
from rirl.agents.play.objectives import objective_of
from rirl.agents.play.policy import PlannerPolicy, pixelless
from rirl.agents.play.rewards import Reward, is_reward_file
from rirl.agents.policies.files import (
    CARD_KEY,
    DIRECTIONS_KEY,
    SUFFIX,
    container_of,
    metadata_of,
    read_card,
    read_policy,
)
from rirl.agents.remote.messages import GamesPlayed, PlayJob
from rirl.agents.remote.pool import WorkerPool, results
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.methods import OUTSIDE, PLANNER
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.players import File, PipelineName, PolicySpec
from rirl.agents.system.plugins import Plugin, allow

USUAL_PIPELINES: dict[str, PipelineName] = {"sb3": "sb3", "torch": "cleanrl", "safetensors": "ale"}


class NoGameError(InputError):
    """Only a policy from elsewhere does not name its game."""


def player_named(
    name: str, game: str | None = None, pipeline: PipelineName | None = None
) -> PolicySpec:
    """`name` is a bundled policy, a file, or `py:FILE.py:FUNCTION`."""
    if name.startswith("py:"):
        plugin = Plugin.parse(name)
        played = outside_game(plugin.name, game)
        allow([name])
        return PolicySpec(plugin.name, played, pipeline or "ale", OUTSIDE, plugin=plugin.digest)
    return player_in(read_policy(name), Path(name).name.removesuffix(SUFFIX), game, pipeline)


def players_named(
    names: Sequence[str],
    game: str | None = None,
    pipeline: PipelineName | None = None,
    *,
    greedy: bool = False,
) -> list[PolicySpec]:
    return told_apart([replace(player_named(x, game), greedy=greedy) for x in names], pipeline)


def told_apart(players: Sequence[PolicySpec], pipeline: PipelineName | None) -> list[PolicySpec]:
    """Different policies of one name are numbered, so that tables tell them apart.

    If any are from elsewhere, `pipeline` is for those alone.
    """
    meant = [player for player in players if player.is_outside] or players
    players = [replace(p, pipeline=pipeline) if pipeline and p in meant else p for p in players]
    return [
        replace(player, name=f"{player.name} ({n})")
        if any(other.name == player.name and other != player for other in players)
        else player
        for n, player in enumerate(players, 1)
    ]


def player_in(
    content: bytes, name: str, game: str | None = None, pipeline: PipelineName | None = None
) -> PolicySpec:
    files = (File(content),)
    if is_reward_file(content):
        reward = Reward.parse(content, name)
        PlannerPolicy(reward)  # refuses now one that cannot be played
        check_game(name, reward.world, game)
        return PolicySpec(name, reward.world, "ale", PLANNER, files)
    container = container_of(content, name)
    keys = metadata_of(content) if container == "safetensors" else {}
    if DIRECTIONS_KEY in keys:
        raise InputError(f"{name} holds directions, not a policy; try --attack direction:FILE")
    if CARD_KEY not in keys:
        usual = USUAL_PIPELINES[container]
        return PolicySpec(name, outside_game(name, game), pipeline or usual, OUTSIDE, files)
    card = read_card(content, name)
    check_game(name, card.game, game)
    return PolicySpec(name, card.game, pipeline or card.pipeline, card.recipe.method, files)


def own_objective(player: PolicySpec) -> Objective | None:
    """The reward that it plays by, or that it was trained on."""
    if player.is_planner:
        return objective_of(Reward.parse(player.files[0].content, player.name))
    return read_card(player.files[0].content, player.name).reward if player.has_card else None


def check_game(name: str, played: str, wanted: str | None) -> None:
    if wanted is not None and game_id(wanted) != played:
        raise InputError(f"{name} plays {played}, not {game_id(wanted)}")


def check_watchable(players: Sequence[PolicySpec], attack: Attack, pool: WorkerPool) -> None:
    """Refuse now what would fail in the window. rirl's own policies and attacks need no trial."""
    if len(players) > 2:
        raise InputError("at most two policies can be watched at once")
    if players[0].game != players[-1].game:
        raise InputError(f"{players[0].name} and {players[-1].name} play different games")
    for player in players:
        check_attackable(player, attack)
    borrows = any(layer.plugin or layer.surrogate for layer in attack.layers)
    doubtful = [player for player in players if player.is_outside or borrows]
    one_step = (Start(Purpose.PROBING, 0, 0),)
    results(pool, [PlayJob(player, one_step, attack, 1) for player in doubtful], GamesPlayed)


def check_attackable(player: PolicySpec, attack: Attack) -> None:
    if player.is_planner and attack.changes_pixels:
        raise pixelless(player.name)


def outside_game(name: str, game: str | None) -> str:
    if game is None:
        raise NoGameError(f"{name} does not say which game it plays; add --game")
    return game_id(game)
