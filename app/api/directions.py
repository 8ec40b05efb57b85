"""`rirl.directions`."""

from rirl.agents.play.policy import pixelless
from rirl.agents.policies.directions import check_found
from rirl.agents.remote.messages import Directions, DirectionsJob
from rirl.agents.remote.pool import results
from rirl.agents.specs.players import PipelineName
from rirl.agents.system.files import check_writable
from rirl.app.api.arguments import DEVICES, PathName, checked_seed, integer_in, one_of, path_of
from rirl.app.api.attacks import DirectionsResult
from rirl.app.api.policy import PolicyLike, load_policy
from rirl.app.api.pools import pool_for


def directions(
    policy: PolicyLike,
    *,
    count: int = 8,
    seed: int = 0,
    out: PathName | None = None,
    game: str | None = None,
    pipeline: PipelineName | None = None,
    device: str = "auto",
) -> DirectionsResult:
    """Find the shortest changes that flip a policy's action, at random states of its play.

    The result is an `attack` for `evaluate`, `audit` and `repair`.

    Args:
        count: One direction comes from each of so many games.
        out: A new safetensors file to keep them in.
    """
    count, seed = integer_in("count", count, 1, 1000), checked_seed(seed)
    loaded = load_policy(policy, game, pipeline)
    if loaded.spec.is_planner:
        raise pixelless(loaded.name)
    job = DirectionsJob(loaded.spec, count, seed, one_of("device", device, DEVICES))
    if out is not None:
        check_writable(path_of(out))
    with pool_for([loaded], 1) as pool:
        found = DirectionsResult(loaded.name, results(pool, [job], Directions)[0].file)
    check_found(found.file, loaded.name)
    if out is not None:
        found.save(out)
    return found
