"""The paper's measures, with standard errors. Entry n of every series is from start n."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from scipy.optimize import isotonic_regression
from scipy.stats import rankdata

from rirl.agents.specs.arrays import Floats

INSIGNIFICANT = 0.05
"""The drop that Gaussian noise causes at the paper's κ."""

Series = Sequence[float | None]


class Estimate(Struct, frozen=True):
    value: float | None = None
    """None where the measure is undefined."""
    sem: float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return "undefined"
        value = f"{round(self.value, 2) + 0:.2f}"
        return value if self.sem is None else f"{value} ± {self.sem:.2f}"


def jackknife(measure: Callable[[Floats], float], *series: Series) -> Estimate:
    """`measure` takes (series, starts). Whole starts are left out, so pairing is respected."""
    table = np.array(series, float)
    count = table.shape[1]
    with np.errstate(all="ignore"):
        value = float(measure(table))
        others = [measure(np.delete(table, n, axis=1)) for n in range(count) if count > 1]
    sem = float(np.std(others) * np.sqrt(count - 1)) if others else np.nan
    if not np.isfinite(value):
        return Estimate()
    return Estimate(value, sem if np.isfinite(sem) else None)


def drop(clean: Series, floor: Series, *attacked: Series) -> Estimate:
    """The mean performance drop: 0 at the clean score, and 1 at that of the worst actions."""

    def measure(table: Floats) -> float:
        best, worst, *found = table.mean(1)
        return float((best - np.mean(found)) / (best - worst)) if best > worst else np.nan

    return jackknife(measure, clean, floor, *attacked)


def correlation(table: Floats) -> float:
    constant = np.ptp(table, axis=1).min() == 0
    return np.nan if constant or table.shape[1] < 3 else float(np.ravel(np.corrcoef(table))[1])


def rank_correlation(table: Floats) -> float:
    return correlation(rankdata(table, axis=1))


def pearson(one: Series, other: Series) -> Estimate:
    return jackknife(correlation, one, other)


def mean_over(
    measure: Callable[[Floats], float], pairs: Sequence[tuple[Series, Series]]
) -> Estimate:
    """The mean of `measure` over those pairs that have one. Its error is over starts too."""
    defined = [pair for pair in pairs if np.isfinite(measure(np.array(pair, float)))]
    if not defined:
        return Estimate()

    def mean(table: Floats) -> float:
        return float(np.mean([measure(pair) for pair in np.split(table, len(defined))]))

    return jackknife(mean, *(series for pair in defined for series in pair))


def crossing(strengths: Sequence[float], drops: Sequence[float], level: float) -> float | None:
    """Where a rising curve, fitted from the origin through the drops, reaches `level`."""
    xs, ys = np.array([0, *strengths]), np.array([0, *isotonic_regression(drops).x])
    if not (reached := np.flatnonzero(ys >= level)).size:
        return None
    around = slice(reached[0] - 1, reached[0] + 1)
    return float(np.interp(level, ys[around], xs[around]))
