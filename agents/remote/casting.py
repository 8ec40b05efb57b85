"""From the names that users type to the players and attacks that a worker takes."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from rirl import assets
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
    named_policies,
    read_card,
    read_policy,
)
from rirl.agents.remote.messages import GamesPlayed, PlayJob
from rirl.agents.remote.own_directions import own_directions
from rirl.agents.remote.pool import WorkerPool, results
from rirl.agents.specs.attack_names import (
    TypedAttack,
    checked_strength,
    parse_strength,
    typed_attacks,
)
from rirl.agents.specs.attacks import KINDS, NO_ATTACK, Attack, stack
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.specs.methods import OUTSIDE, PLANNER
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.players import File, PipelineName, PolicySpec
from rirl.agents.specs.tables import look_up
from rirl.agents.system.plugins import Plugin, allow

EVERY_SOURCE = "others"
"""The directions of all the bundled source games, in turn."""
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
    try_attack([player for player in players if player.is_outside or borrows], attack, pool)


def try_attack(players: Sequence[PolicySpec], attack: Attack, pool: WorkerPool) -> None:
    """Raises what one step of each player under it does."""
    one_step = (Start(Purpose.PROBING, 0, 0),)
    results(pool, [PlayJob(player, one_step, attack, 1) for player in players], GamesPlayed)


def check_attackable(player: PolicySpec, attack: Attack) -> None:
    if player.is_planner and attack.changes_pixels:
        raise pixelless(player.name)


def outside_game(name: str, game: str | None) -> str:
    if game is None:
        raise NoGameError(f"{name} does not say which game it plays; add --game")
    return game_id(game)


def bundled_sources() -> dict[str, Path]:
    return {path.stem: path for path in sorted((assets.FOLDER / "directions").glob(f"*{SUFFIX}"))}


def attack_named(
    name: str | None,
    strength: float | None,
    pool: WorkerPool | None = None,
    game: str | None = None,
    locate: Callable[[str], str] = str,
) -> Attack:
    """`pool` finds the directions of a source that is a policy, of `game` if it names none.

    Without one, a worker is started for that. `locate` gives the path of a source.
    """
    if name is None:
        if strength:
            raise InputError("--strength needs an --attack")
        return NO_ATTACK
    first, *more = (x.located(locate) for x in typed_attacks(name))
    if first.strength is not None and strength is not None:
        raise InputError(f"the strength of {first.kind} is given twice")
    layers = [layer_of(first, strength, pool, game), *(layer_of(x, None, pool, game) for x in more)]
    if twice := [name for name, count in Counter(x.name for x in layers).items() if count > 1]:
        raise InputError(f"{twice[0]} is stacked twice")
    return stack(layers)


def layer_of(
    typed: TypedAttack, strength: float | None, pool: WorkerPool | None, game: str | None
) -> Attack:
    kind, source, definition = typed.kind, typed.source, look_up(KINDS, typed.kind, "attack")
    given = strength if typed.strength is None else parse_strength(typed.strength)
    attack = Attack(kind, checked_strength(kind, given) if definition.acts else 0)
    attack = replace(attack, **typed.counts())
    if definition.source == "function":
        plugin = Plugin.parse(named := f"py:{source}")
        allow([named])
        return replace(attack, source=plugin.name, plugin=plugin.digest)
    if definition.source == "directions":
        name, files = directions_named(source or EVERY_SOURCE, pool, game)
        return replace(attack, source=name, files=files)
    if definition.source == "policy":
        if not source:
            raise InputError(f"{kind} needs a policy to attack first, as in {kind}:pong-dqn")
        surrogate = player_named(source, game)
        return replace(attack, source=surrogate.name, surrogate=surrogate)
    if source:
        raise InputError(f"{kind} takes no source; write its strength as {kind}=NUMBER")
    return attack


def directions_named(
    source: str, pool: WorkerPool | None, game: str | None
) -> tuple[str, tuple[File, ...]]:
    bundled, policies = bundled_sources(), named_policies()
    if source.lower() == EVERY_SOURCE:
        return EVERY_SOURCE, tuple(File(path.read_bytes()) for path in bundled.values())
    if source.startswith("py:"):
        return own_directions(player_named(source, game), pool, [source])
    if not Path(source).is_file() and source not in policies:
        with suppress(InputError):
            source = game_id(source)
        if source in bundled:
            return source, (File(bundled[source].read_bytes()),)
        if f"{source}-dqn" not in policies:
            raise unknown("source of directions", source, [*bundled, *policies, EVERY_SOURCE])
        source = f"{source}-dqn"
    content, name = read_policy(source), Path(source).name.removesuffix(SUFFIX)
    if is_reward_file(content):
        raise pixelless(name)
    keys = metadata_of(content) if container_of(content, name) == "safetensors" else {}
    if DIRECTIONS_KEY in keys:
        return name, (File(content),)
    player = player_in(content, name, None if CARD_KEY in keys else game)
    return own_directions(player, pool)
