"""The paper's κ, where Gaussian noise costs the policies of a game 0.05, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rirl.agents.robustness import metrics
from rirl.agents.robustness.cells import KAPPAS
from rirl.agents.specs.arrays import Floats, Integers

PRECISE = 2.0
"""κ is known well enough once the high end of its interval is at most this times the low end."""


@dataclass(frozen=True)
class Kappa:
    value: float
    interval: tuple[float, float] | None = None
    """None if it was given, or if no policy has drops."""
    games: int = 0
    """In each cell that it was read from."""
    reached: bool = True
    """False if no noise that was tried cost enough. The value is then the largest tried."""

    @property
    def precise(self) -> bool:
        low, high = self.interval or (self.value, self.value)
        return low == high or (high <= PRECISE * low and high < KAPPAS[-1])

    @property
    def interval_words(self) -> str:
        """Nothing is known beyond the largest noise that was tried."""
        ends = (f"over {x:g}" if x == KAPPAS[-1] else f"{x:.2g}" for x in self.interval or ())
        return " to ".join(dict.fromkeys(ends))

    def __str__(self) -> str:
        return f"{self.value:g} ({self.interval_words})" if self.interval else f"{self.value:g}"


def calibrated(scores: Sequence[Sequence[Sequence[int]]]) -> Kappa:
    """`scores` are by policy, cell and start. The cells are clean, floor, and noise at `KAPPAS`."""
    table: Floats = np.array([x for x in scores if np.mean(x[0]) > np.mean(x[1])], float)
    if not len(table):
        return Kappa(KAPPAS[-1], reached=False)

    def crossing(starts: Integers) -> float | None:
        drops = np.nan_to_num(metrics.drops_of(table[..., starts].mean(-1))).mean(0)
        return metrics.crossing(KAPPAS, drops.tolist(), metrics.INSIGNIFICANT)

    games = table.shape[-1]
    found = crossing(np.arange(games))
    low, high = metrics.interval(metrics.resampled(lambda x: crossing(x) or KAPPAS[-1], [games]))
    return Kappa(float(f"{found or KAPPAS[-1]:.2g}"), (float(low), float(high)), games, bool(found))
