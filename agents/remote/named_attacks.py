"""From the names that users type to the attacks that a worker takes."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from rirl import assets
from rirl.agents.atari.games import game_id
from rirl.agents.play.policy import pixelless
from rirl.agents.play.rewards import is_reward_file
from rirl.agents.policies.directions import check_found
from rirl.agents.policies.files import (
    CARD_KEY,
    DIRECTIONS_KEY,
    SUFFIX,
    container_of,
    metadata_of,
    named_policies,
    read_policy,
)
from rirl.agents.remote.casting import player_in, player_named
from rirl.agents.remote.messages import Directions, DirectionsJob
from rirl.agents.remote.pool import LocalPool, WorkerPool, results
from rirl.agents.specs.attack_names import (
    TypedAttack,
    checked_strength,
    parse_strength,
    typed_attacks,
)
from rirl.agents.specs.attacks import KINDS, NO_ATTACK, Attack, stack
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.specs.players import File, PolicySpec
from rirl.agents.specs.tables import look_up
from rirl.agents.system.files import data_folder, whole
from rirl.agents.system.plugins import Plugin, allow

EVERY_SOURCE = "others"
"""The directions of all the bundled source games, in turn."""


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
    return stack(
        [layer_of(first, strength, pool, game), *(layer_of(x, None, pool, game) for x in more)]
    )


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


def own_directions(
    player: PolicySpec, pool: WorkerPool | None, plugins: Sequence[str] = ()
) -> tuple[str, tuple[File, ...]]:
    with closing(LocalPool(1, plugins)) as spare:  # it starts no worker until it has a job
        (file,) = directions_of([player], pool or spare)
    check_found(file.content, player.name)
    return player.name, (file,)


def directions_of(
    players: Sequence[PolicySpec], pool: WorkerPool, device: str = "auto"
) -> list[File]:
    """Each player's own directions. Those of a policy file are kept for the next time."""
    for planner in (player for player in players if player.is_planner):
        raise pixelless(planner.name)
    paths = {p: data_folder("directions") / kept_name(p) for p in players}
    found = {p: path.read_bytes() for p, path in paths.items() if path.exists()}
    missing = [player for player in paths if player not in found]
    made = results(pool, [DirectionsJob(p, device=device) for p in missing], Directions)
    for player, directions in zip(missing, made, strict=True):
        found[player] = directions.file
        if not player.plugin:  # a function may load other weights tomorrow
            with whole(paths[player], replace=True) as draft:
                draft.write_bytes(directions.file)
    return [File(found[player]) for player in players]


def kept_name(player: PolicySpec) -> str:
    """Those that 0.3.0 kept may flip only the fire button, and lack this name's ending."""
    return (
        f"{player.game}-{player.pipeline}-{player.digest}-{'greedy' if player.greedy else 'moves'}"
    )
