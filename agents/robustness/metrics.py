"""The paper's measures, with their errors. Entry n of every series is from start n."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from scipy.optimize import isotonic_regression
from scipy.stats import bootstrap, rankdata

from rirl.agents.robustness.recovery import correlation
from rirl.agents.specs.arrays import Floats

INSIGNIFICANT = 0.05
"""The drop that Gaussian noise causes at the paper's κ."""
RESAMPLES, CONFIDENCE = 2000, 0.95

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


def resampled(statistic: Callable[..., float | Floats], sizes: Sequence[int]) -> Floats:
    """A stratified bootstrap's values of `statistic`, along the last axis.

    `statistic` takes an array of indices for each stratum, and the strata have these `sizes`.
    """
    drawn = [size for size in sizes if size > 1]  # SciPy refuses a stratum of one

    def of_samples(*samples: Floats) -> float | Floats:
        indices = (sample.astype(int) for sample in samples)
        return statistic(*(next(indices) if size > 1 else np.zeros(1, int) for size in sizes))

    with warnings.catch_warnings(action="ignore"):  # of its own interval, where values repeat
        found = bootstrap(
            [np.arange(size) for size in drawn], of_samples,
            n_resamples=RESAMPLES, vectorized=False, method="percentile", rng=0,
        )  # fmt: skip
    return np.asarray(found.bootstrap_distribution, float)


def interval(values: Floats) -> Floats:
    """The percentile interval of `resampled` values, as (2, ...). Undefined ones are left out."""
    with warnings.catch_warnings(action="ignore"):
        return np.nanquantile(values, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=-1)


def drops_of(means: Floats) -> Floats:
    """The performance drop: 0 at the clean score, and 1 at that of the worst actions.

    Along the last axis, `means` are those two scores and then the attacked ones.
    """
    best, worst, found = means[..., :1], means[..., 1:2], means[..., 2:]
    return (best - found) / np.where(best > worst, best - worst, np.nan)


def drop(clean: Series, floor: Series, *attacked: Series) -> Estimate:
    """The mean of the drops."""
    return jackknife(lambda table: float(drops_of(table.mean(1)).mean()), clean, floor, *attacked)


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
