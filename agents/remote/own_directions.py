"""A policy's own adversarial directions: found by a worker, and kept in the data folder."""

from collections.abc import Sequence
from contextlib import closing

from rirl.agents.play.policy import pixelless
from rirl.agents.policies.directions import check_found
from rirl.agents.remote.messages import Directions, DirectionsJob
from rirl.agents.remote.pool import LocalPool, WorkerPool, results
from rirl.agents.specs.players import File, PolicySpec
from rirl.agents.system.files import data_folder, whole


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
