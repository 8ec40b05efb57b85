"""A Gaussian belief under cuts that are blurred, and that may be plain wrong.

An answer makes one or more claims. A claim is a set of cuts normal·u ≥ threshold that stand or fall
together, and its likelihood is

    prod_k Φ((normal_k·u + waver · loading_k·z - threshold_k) / softness) + slip rate · guess,

so no single answer can rule anything out. z is the teacher's wavering, which is drawn afresh for
each answer, and `guess` is the chance that a slip makes this very claim. Expectation propagation
(Minka 2001) fits the Gaussian, and goes over the old cuts after each answer: a contradicted one
loses its hold. The waver, the slip rate and the prior's sparsity are inferred in the same sweeps.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rirl.agents.irl.sites import ANSWER, CLAIM, PADDING, PRECISION, SOFTNESS, THRESHOLD, Sites
from rirl.agents.irl.sparsity import SparsePrior
from rirl.agents.specs.arrays import Floats, Integers

MAX_SWEEPS = 12
BATCH_SWEEPS = 80
TOLERANCE = 0.02
"""Sweeps stop once the belief moves by less than this many of its standard deviations."""
EXPECTED_SLIPS, EXPECTATION_WEIGHT = 0.05, 10
"""The slip rate before any answer, and how many claims that expectation is worth."""
WAVER, WAVER_DOUBT, WAVER_RANGE = 0.3, 1.0, (1e-4, 1.0)
"""The waver before any answer, the standard deviation of its logarithm, and its limits."""
FAR = 3.0
"""A cut that holds by this many standard deviations has no effect, and sits the sweeps out."""
MOST_CUTS = 16
"""Of one answer in a sweep: the nearest."""
RECENT, GROWTH = 64, 1.1
"""With more answers than this in the sweeps, the older ones are refitted only when their number
has grown by that factor. So the mean time of an update does not grow with their number."""


@dataclass(frozen=True)
class Claim:
    normals: Floats
    """(k, d)"""
    loadings: Floats
    """(k, m)"""
    thresholds: Floats
    guess: float


class SoftCuts:
    """Starts as the standard normal, or as a sparse `prior`. z has `wavering` entries."""

    def __init__(self, dim: int, prior: SparsePrior | None = None, wavering: int = 0) -> None:
        self.prior = prior
        self.mean: Floats = np.zeros(dim)
        self.covariance: Floats = np.eye(dim)
        self.slip_rate, self.waver, self.expected_waver = EXPECTED_SLIPS, WAVER, WAVER
        # Claim 0 and cut 0 are padding.
        self._misses: Floats = np.zeros(1)
        """For each claim, the probability that it is false, by all the others."""
        self.chances: Floats = np.ones(1)
        """For each claim, the probability of its least likely cut, by the other answers alone."""
        self._log_guesses, self._fallible = np.zeros(1), 0
        self._normals, self._loadings = np.zeros((1, dim)), np.zeros((1, wavering))
        self._cuts, self._count, self._answers = PADDING[None].copy(), 1, 0
        self._steady: Sites | None = None
        self._first, self._due = 1, 0.0
        """Cuts before the first are left as they are, until so many answers are in."""
        self._settled: tuple[Floats | float, ...] = 0.0, 0.0, 0.0
        """What those give: a precision, a shift, and evidence of wavering."""

    def add(self, claims: Sequence[Claim], softness: float) -> None:
        """Take in one answer, and fit the belief again."""
        first, self._answers = self._count, self._answers + 1
        for claim in claims:
            cuts = table(claim.thresholds, softness, 1.0, self._answers, self.claims)
            self._append(claim, cuts)
            self._open_claims(1, claim.guess)
        if self._slack(first).min(initial=FAR) < FAR:
            self._fit(MAX_SWEEPS, TOLERANCE)

    def add_steady(
        self, normals: Floats, thresholds: Floats, softness: float, guess: float, power: float = 1
    ) -> None:
        """Take in many claims of one cut each that do not waver, and fit the belief once.

        Each counts as `power` of an independent one.
        """
        cuts = table(thresholds, softness, power, 0, self.claims + np.arange(len(normals)))
        dim = len(self.mean)
        before = self._steady or Sites(
            np.zeros((0, 1, dim)), np.zeros((0, 1, 0)), np.zeros((0, 1, 7))
        )
        self._steady = before.extended(normals[:, None], cuts[:, None])
        self._open_claims(len(normals), guess)
        self.fit_closely()

    def fit_closely(self) -> None:
        self._fit(BATCH_SWEEPS, TOLERANCE / 100)

    @property
    def claims(self) -> int:
        """The number that the next claim will have."""
        return len(self._misses)

    @property
    def trust(self) -> Floats:
        """For each claim, the probability that it was no slip."""
        fits = (1 - self._misses).clip(1e-300)
        trust: Floats = fits / (fits + np.exp(self._log_slips))
        return trust

    @property
    def _log_slips(self) -> Floats:
        """For each claim, the log of the chance that a slip makes it."""
        log_slips: Floats = np.log(self.slip_rate) + self._log_guesses
        return log_slips

    def _append(self, claim: Claim, cuts: Floats) -> None:
        new = slice(self._count, self._count + len(cuts))
        if new.stop > len(self._cuts):
            room = (0, new.stop), (0, 0)
            self._normals, self._loadings, self._cuts = (
                np.pad(rows, room) for rows in (self._normals, self._loadings, self._cuts)
            )
        self._normals[new], self._loadings[new] = claim.normals, claim.loadings
        self._cuts[new], self._count = cuts, new.stop

    def _open_claims(self, count: int, guess: float) -> None:
        # Only a false claim is a sign of a slip. About as many slips again are right by luck.
        slips = 2 * self._misses @ (1 - self.trust) + EXPECTED_SLIPS * EXPECTATION_WEIGHT
        self.slip_rate = min(1.0, float(slips) / (self._fallible + EXPECTATION_WEIGHT))
        self._fallible += count * (guess > 0)
        self._log_guesses = np.append(self._log_guesses, [np.log(max(guess, 1e-300))] * count)
        self._misses = np.append(self._misses, np.zeros(count))
        self.chances = np.append(self.chances, np.ones(count))

    def _slack(self, first: int) -> Floats:
        """By how many standard deviations each cut from `first` on holds, or at least `FAR`."""
        rows = slice(first, self._count)
        normals, loadings, cuts = self._normals[rows], self._loadings[rows], self._cuts[rows]
        margins = normals @ self.mean - cuts[:, THRESHOLD]
        blur = cuts[:, SOFTNESS] ** 2 + self.waver**2 * np.einsum("km,km->k", loadings, loadings)
        # The widest spread bounds every other, and rules out most cuts without a matrix product.
        variance = np.linalg.eigvalsh(self.covariance)[-1] * np.einsum("kd,kd->k", normals, normals)
        near = margins < FAR * np.sqrt(variance + blur)
        variance[near] = np.einsum("kd,kd->k", normals[near] @ self.covariance, normals[near])
        slack: Floats = margins / np.sqrt(variance + blur)
        return slack

    def _near(self) -> Integers:
        """(answers, cuts): the rows of the cuts that take part, with 0 for padding."""
        slack = self._slack(self._first)
        rows = np.flatnonzero(slack < FAR)
        answers = self._cuts[self._first + rows, ANSWER]
        order = np.lexsort((slack[rows], answers))
        _, starts, lines = np.unique(answers[order], return_index=True, return_inverse=True)
        places = np.arange(len(rows)) - starts[lines]
        near = np.zeros((len(starts), places.max(initial=0) + 1), np.int64)
        near[lines, places] = self._first + rows[order]
        return near[:, :MOST_CUTS]

    def _sites(self, rows: Integers) -> Sites:
        return Sites(self._normals[rows], self._loadings[rows], self._cuts[rows])

    def _fit(self, sweeps: int, tolerance: float) -> None:
        if self._answers >= self._due:
            self._first, self._settled = 1, (0.0, 0.0, 0.0)
        sites = self._sites(rows := self._near())
        self._misses[self._cuts[self._first : self._count, CLAIM].astype(np.int64)] = 0
        self._combine(sites)
        for _ in range(sweeps):
            before = np.stack([self.mean, np.sqrt(np.diag(self.covariance))])
            self._sweep(sites)
            after = np.stack([self.mean, np.sqrt(np.diag(self.covariance))])
            if (abs(after - before) < tolerance * after[1]).all():
                break
        self._cuts[self._first : self._count, PRECISION:] = 0
        self._cuts[rows] = sites.cuts
        self.chances[self._cuts[self._first : self._count, CLAIM].astype(np.int64)] = 1
        claims = sites.cuts[..., CLAIM].astype(np.int64)
        np.minimum.at(self.chances, claims, sites.chances(self.mean, self.covariance))
        if self._first == 1 and len(rows) > RECENT:
            self._settle(rows[: -RECENT // 2])

    def _settle(self, rows: Integers) -> None:
        old = self._sites(rows)
        parameters = old.natural_parameters(self.waver)
        old.refit(self.mean, self.covariance, self._log_slips)
        self._settled = *parameters, old.evidence_of_waver
        self._first, self._due = int(rows.max()) + 1, GROWTH * self._answers

    def _sweep(self, sites: Sites) -> None:
        for each in filter(None, (self._steady, sites)):
            claims, log_fits = each.refit(self.mean, self.covariance, self._log_slips)
            self._misses[claims] = -np.expm1(log_fits)
        if self.prior:
            self.prior.refit(self.mean, np.diag(self.covariance))
        self._refit_waver(*(sites.evidence_of_waver + self._settled[2]))
        self._combine(sites)

    def _refit_waver(self, shown: float, predicted: float) -> None:
        """A step towards its likeliest value, under a log-normal prior."""
        slope = shown - predicted + np.log(self.expected_waver / self.waver) / WAVER_DOUBT**2
        step = slope / (2 * max(shown, predicted) + 1 / WAVER_DOUBT**2)
        self.waver = float(np.clip(self.waver * np.exp(np.clip(step, -0.5, 0.5)), *WAVER_RANGE))

    def _combine(self, sites: Sites) -> None:
        precision, shift = sites.natural_parameters(self.waver)
        steady = self._steady.natural_parameters(0.0) if self._steady else (0.0, 0.0)
        for more in (steady, self._settled[:2]):
            precision, shift = precision + more[0], shift + more[1]
        precision += np.diag(self.prior.precision) if self.prior else np.eye(len(shift))
        shift += self.prior.shift if self.prior else 0
        self.covariance = np.asarray(np.linalg.inv(precision), np.float64)
        self.mean = self.covariance @ shift


def table(
    thresholds: Floats, softness: float, power: float, answer: int, claims: int | Integers
) -> Floats:
    """New cuts, whose sites have no effect yet."""
    return np.column_stack(np.broadcast_arrays(thresholds, softness, power, answer, claims, 0, 0))
