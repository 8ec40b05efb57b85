"""`rirl.recover_reward`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from rirl.agents.atari.emulator import minimal_actions
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.remote.messages import PlayJob
from rirl.agents.remote.pool import equal_share, shared_out
from rirl.agents.robustness.metrics import Estimate
from rirl.agents.robustness.recovery import correlation, in_windows, step_rewards
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.joystick import scored_actions
from rirl.agents.specs.players import PipelineName
from rirl.agents.specs.policies import PlayedGame
from rirl.agents.specs.tapes import JOYSTICK
from rirl.agents.system.files import check_writable, whole
from rirl.app.api.arguments import DEVICES, PathName, checked_seed, integer_in, one_of, path_of
from rirl.app.api.attacks import AttackLike, attack_of
from rirl.app.api.evaluate import checked_frames
from rirl.app.api.policy import PolicyLike, load_policy
from rirl.app.api.pools import pool_for
from rirl.app.api.progress import ProgressBar
from rirl.app.api.results import Displayed, Table
from rirl.human.exports.sheets import sheet

COLUMNS = ("start", "step", "frame", "action", "reward", "recovered")
MOST_GAMES, GAMES_A_JOB = 100, 4
"""So that the longest games' steps fit in memory, and in a message."""


@dataclass(frozen=True, repr=False)
class RecoveryResult(Displayed):
    """The reward that a policy's values imply, r = Q(s, a) - γV(s'), beside the game's points."""

    policy: str
    steps: Table
    """One row a step."""
    pearson: float | None
    """Between the two, over steps. None where one of them is constant."""
    window_pearson: float | None
    """The same over windows of 30 steps."""
    out: Path | None

    def __str__(self) -> str:
        return (
            f"Over {len(self.steps):,} steps, the Pearson correlation of {self.policy}'s recovered "
            f"reward with the true one is {Estimate(self.pearson)} by step, "
            f"and {Estimate(self.window_pearson)} by windows of 30 steps"
        )

    def _shown(self) -> Table:
        return self.steps


def recover_reward(
    policy: PolicyLike,
    attack: "AttackLike | None" = None,
    strength: float | str | None = None,
    *,
    out: PathName | None = None,
    episodes: int = 10,
    frames: int | None = None,
    seed: int = 0,
    game: str | None = None,
    pipeline: PipelineName | None = None,
    device: str = "auto",
    workers: int | None = None,
    progress: bool = False,
) -> RecoveryResult:
    """Give the reward that a policy's action values imply for each step, beside the true one.

    Args:
        out: A new CSV file for the steps.

    The other arguments are those of `evaluate`, which plays the same games.
    """
    episodes, last = integer_in("episodes", episodes, 1, MOST_GAMES), checked_frames(frames)
    begins = tuple(starts(Purpose.EVALUATION, checked_seed(seed), episodes))
    loaded, path = load_policy(policy, game, pipeline), None if out is None else path_of(out)
    valueless = InputError(f"the scores of {loaded.name} are no action values, so imply no reward")
    if not (loaded.spec.is_outside or loaded.spec.method_spec.state_value):
        raise valueless
    if path:
        check_writable(path)
    with pool_for([loaded, attack], workers) as pool, ProgressBar(progress) as bar:
        aimed, chosen = (
            attack_of(attack, strength, pool, loaded.game),
            one_of("device", device, DEVICES),
        )
        advance = partial(bar.advance, bar.add_task("Playing", total=episodes))
        job = PlayJob(loaded.spec, begins, aimed, last, chosen, recorded=True)
        games = shared_out(job, min(GAMES_A_JOB, equal_share(episodes, pool)), pool, advance)
    if games[0].tally.predicted is None:
        raise valueless
    tables = [
        step_rewards(x.steps, x.shown.tape.play.rewards, over=x.tally.frames < last) for x in games
    ]
    steps = Table(
        row for n, each in enumerate(zip(games, tables, strict=True)) for row in rows(n, *each)
    )
    if path:
        with whole(path) as draft, sheet(draft, COLUMNS) as add:
            for row in steps:
                add(list(row.values()))
    found = (correlation(np.hstack(x)) for x in (tables, [in_windows(table) for table in tables]))
    by_step, by_window = (x if np.isfinite(x) else None for x in found)
    return RecoveryResult(loaded.name, steps, by_step, by_window, path)


def rows(start: int, game: PlayedGame, table: Floats) -> Table:
    count, known = table.shape[1], minimal_actions(game.shown.tape.cartridge.game)
    steps = game.steps[:count]
    names = (JOYSTICK[scored_actions(len(x.scores), known)[x.taken]] for x in steps)
    columns = [start] * count, range(count), (x.frame for x in steps), names
    rewards = table[1].astype(int).tolist(), table[0].tolist()
    return Table.of(dict(zip(COLUMNS, (*columns, *rewards), strict=True)))
