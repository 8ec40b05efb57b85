"""`rirl.evaluate`."""

from functools import partial
from importlib.metadata import version
from typing import get_args

from msgspec.structs import asdict

from rirl.agents.atari import starts as openings
from rirl.agents.remote.casting import check_attackable, own_objective
from rirl.agents.robustness.evaluation import Evaluation
from rirl.agents.specs.objectives import Taught
from rirl.agents.specs.players import PipelineName
from rirl.app.api.arguments import DEVICES, checked_seed, integer_in, one_of
from rirl.app.api.attacks import AttackLike, attack_of
from rirl.app.api.objectives import RewardLike, objective_for
from rirl.app.api.policy import PolicyLike, load_policy
from rirl.app.api.pools import pool_for
from rirl.app.api.progress import ProgressBar
from rirl.app.api.results import Displayed, Table


class EvaluationResult(Displayed, Evaluation, frozen=True):
    """A policy's unclipped scores: `mean`, its standard error `sem`, and `scores`.

    Under a reward, `taught` is the mean taught return, and `features` the mean totals.
    """

    policy: str
    game: str
    seed: int
    version: str
    """Of rirl."""

    @property
    def games(self) -> Table:
        """One row a game."""
        columns = {"score": self.scores, "frames": self.frames, "predicted": self.predicted}
        taught = {} if self.taught is None else {"taught": self.taught_returns}
        aimed = {"direction": self.directions} if any(self.directions) else {}
        return Table.of({"start": range(len(self.scores)), **columns, **taught, **aimed})

    def __str__(self) -> str:
        under = f", under {self.attack}" if self.attack.strength else ""
        taught = "" if self.taught is None else f"; {Taught(self.taught, self.features)}"
        return f"{self.policy} on {self.game}: {self.score}{under}{taught}"

    def _shown(self) -> Table:
        return self.games


def evaluate(
    policy: PolicyLike,
    attack: "AttackLike | None" = None,
    strength: float | str | None = None,
    *,
    reward: "RewardLike | None" = None,
    episodes: int = 10,
    frames: int | None = None,
    seed: int = 0,
    starts: openings.OpeningKind = "varied",
    game: str | None = None,
    pipeline: PipelineName | None = None,
    greedy: bool = False,
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> EvaluationResult:
    """Score a policy on whole games, from starts that training never uses.

    Args:
        policy: Anything that `load_policy` takes, with `game`, `pipeline` and `greedy` as there.
        attack: A name such as `pgd`, `direction:pong-dqn` or `pgd=3/255,steps=50+sticky`, a
            function, or the result of `directions`.
        strength: In the attack's own unit, with pixels in [0, 1]. By default, its usual one.
        reward: A reward or its file, a session, or a policy that was trained on one. Its return
            and feature totals are measured too. By default, the policy's own if it has one.
        episodes: The games to play.
        frames: Stop each game at this frame, counting its random opening.
        seed: Decides the starts.
        starts: `varied`, or `noop` for 1 to 30 idle frames, as in papers.
        workers: Processes to share the games among. By default one a core, up to eight.
        cluster: The address of a Dask scheduler, in place of processes.
        progress: Whether to show progress on standard error.
    """
    episodes, frames = integer_in("episodes", episodes, 1, 10_000), checked_frames(frames)
    one_of("kind of start", starts, get_args(openings.OpeningKind))
    one_of("device", device, DEVICES)
    seed = checked_seed(seed)
    begins = openings.starts(openings.Purpose.EVALUATION, seed, episodes, starts)
    loaded = load_policy(policy, game, pipeline, greedy=greedy)
    objective = objective_for(loaded.game, reward, progress=progress) or own_objective(loaded.spec)
    with pool_for([loaded, attack], workers, cluster) as pool, ProgressBar(progress) as bar:
        advance = partial(bar.advance, bar.add_task("Playing", total=episodes))
        aimed = attack_of(attack, strength, pool, loaded.game)
        check_attackable(loaded.spec, aimed)
        found = Evaluation.of(loaded.spec, aimed, begins, pool, device, advance, frames, objective)
    return EvaluationResult(
        **asdict(found), policy=loaded.name, game=loaded.game, seed=seed, version=version("rirl")
    )


def checked_frames(frames: int | None) -> int:
    longest = openings.MAX_GAME_FRAMES
    return longest if frames is None else integer_in("frames", frames, 1, longest)
