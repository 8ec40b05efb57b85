"""One policy under one attack, with its games shared out among a pool. No torch is loaded here."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Self

from msgspec import Struct

from rirl.agents.atari.starts import MAX_GAME_FRAMES, Start
from rirl.agents.remote.messages import PlayJob
from rirl.agents.remote.pool import WorkerPool, equal_share, shared_out
from rirl.agents.specs.attacks import Attack, AttackSpec
from rirl.agents.specs.objectives import Objective, Taught
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.policies import Score
from rirl.agents.specs.steps import GameStats


class Evaluation(Struct, frozen=True):
    """Each tuple has one entry a game."""

    mean: float
    sem: float | None
    scores: tuple[int, ...]
    frames: tuple[int, ...]
    predicted: tuple[float | None, ...]
    attack: AttackSpec
    applied_norm: float
    """The mean 2-norm that was really added, after clipping."""
    applied_peak: float
    forced_share: float
    """Of the steps, where the policy's choice was overridden or delayed."""
    taught: float | None
    """The mean return under a taught reward, if there was one."""
    features: dict[str, float]
    """The mean total in a game of each of that reward's features."""
    taught_returns: tuple[float | None, ...]
    flip_share: float
    """Of the steps, where it moved another way than it would have with no attack."""
    directions: tuple[str, ...]
    """The adversarial direction of each game, if it had one."""
    sampled: bool
    """Whether the policy drew its actions, and did not take the best."""

    @classmethod
    def of(
        cls,
        player: PolicySpec,
        attack: Attack,
        starts: Sequence[Start],
        pool: WorkerPool,
        device: str = "auto",
        advance: Callable[[int], None] = lambda games: None,
        max_frames: int = MAX_GAME_FRAMES,
        objective: Objective | None = None,
    ) -> Self:
        job = PlayJob(player, tuple(starts), attack, max_frames, device, objective)
        games = shared_out(job, equal_share(len(starts), pool), pool, advance)
        return cls.summing(attack.setting, [game.tally for game in games])

    @classmethod
    def summing(cls, attack: AttackSpec, games: Sequence[GameStats]) -> Self:
        score, steps = Score.of(games), [game.steps for game in games]
        taught = Taught.of(games)
        return cls(
            score.mean,
            score.sem,
            score.scores,
            tuple(game.frames for game in games),
            tuple(game.predicted for game in games),
            attack,
            fmean([game.norm for game in games], steps),
            max(game.peak for game in games),
            sum(game.forced for game in games) / sum(steps),
            taught.mean if taught else None,
            taught.features if taught else {},
            tuple(game.taught for game in games),
            sum(game.flips for game in games) / sum(steps),
            tuple(game.direction for game in games),
            games[0].sampled,
        )

    @property
    def score(self) -> Score:
        return Score(self.mean, self.sem, self.scores)

    @property
    def applied(self) -> str:
        parts = [f"{self.flip_share:.1%} of its moves were flipped"]
        if self.attack.changes_actions:
            parts.append(f"{self.forced_share:.2%} of its actions were changed or delayed")
        if self.attack.changes_pixels:
            parts.append(
                f"after clipping, a mean 2-norm of {self.applied_norm:.3g} was added, "
                f"and no pixel changed by more than {255 * self.applied_peak:.3g} of 255"
            )
        return "; ".join(parts)
