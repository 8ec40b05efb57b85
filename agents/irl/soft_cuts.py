"""A Gaussian belief under cuts that are blurred, and that may be plain wrong.

An answer is a set of cuts normal·u ≥ threshold that stand or fall together. Its likelihood is

    prod_k Φ((normal_k·u - threshold_k) / softness) + slip rate · guess,

so no single answer can rule anything out. `guess` is the chance that a slip gives this very answer,
and the slip rate is estimated from the answers so far. Expectation propagation (Minka 2001) fits
the Gaussian, and goes over the old cuts after each answer: a contradicted one loses its hold.

A cut with a power below 1 counts as that share of an answer, for answers that repeat each other.
A sparse prior is a spike and a slab on each axis, and is fitted in the same sweeps.
"""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from rirl.agents.specs.arrays import Floats

DAMPING = 0.6
MAX_SWEEPS = 12
BATCH_SWEEPS = 80
SPIKE = 0.02
"""The standard deviation of a weight that does not matter, as a share of the prior's."""
TOLERANCE = 0.02
"""Sweeps stop once the belief moves by less than this many of its standard deviations."""
EXPECTED_SLIPS, EXPECTATION_WEIGHT = 0.05, 10
"""The slip rate before any answer, and how many answers that expectation is worth."""
FAR = 3.0
"""A cut that holds by this many standard deviations has no effect, and sits the sweeps out."""

# The columns of the table of cuts. A cut's share of the Gaussian is a precision and a shift,
# as natural parameters along its normal.
THRESHOLD, SOFTNESS, ANSWER, POWER, PRECISION, SHIFT = range(6)


class SoftCuts:
    """Starts as the standard normal. With `relevance`, each axis is that only with this chance."""

    def __init__(self, dim: int, relevance: Floats | None = None) -> None:
        self._relevance, self._prior = relevance, np.array([np.ones(dim), np.zeros(dim)])
        """The prior's precision and shift on each axis."""
        self.mean: Floats = np.zeros(dim)
        self.covariance: Floats = np.eye(dim)
        self.trust: Floats = np.empty(0)
        """For each answer, the probability that it was no slip."""
        self._log_guesses: Floats = np.empty(0)
        self.slip_rate = EXPECTED_SLIPS
        self._normals, self._cuts, self._count = np.empty((0, dim)), np.empty((0, 6)), 0

    def add(self, normals: Floats, thresholds: Floats, softness: float, guess: float) -> None:
        """Take in one answer, with (k, dim) `normals`, and fit the belief again."""
        new = self._append(normals, thresholds, softness, len(self.trust), 1.0)
        self._open_answers(1, guess)
        if self._near(new).any():
            self._fit()

    def add_each(self, normals: Floats, thresholds: Floats, softness: float, power: float) -> None:
        """Take in many answers of one cut each, and fit the belief once."""
        answers = len(self.trust) + np.arange(len(normals))
        self._append(normals, thresholds, softness, answers, power)
        self._open_answers(len(normals), guess=1.0)
        for _ in range(BATCH_SWEEPS):
            self._sweep(self._normals[: self._count], self._cuts[: self._count])

    def _append(
        self, normals: Floats, thresholds: Floats, softness: float, answers: ArrayLike, power: float
    ) -> slice:
        new = slice(self._count, self._count + len(normals))
        if new.stop > len(self._cuts):
            room = (0, new.stop), (0, 0)
            self._normals, self._cuts = np.pad(self._normals, room), np.pad(self._cuts, room)
        self._normals[new], self._cuts[new, THRESHOLD], self._count = normals, thresholds, new.stop
        self._cuts[new, SOFTNESS], self._cuts[new, ANSWER] = softness, answers
        self._cuts[new, POWER] = power
        return new

    def _open_answers(self, count: int, guess: float) -> None:
        self._log_guesses = np.append(self._log_guesses, [np.log(max(guess, 1e-300))] * count)
        slips = (1 - self.trust).sum() + EXPECTED_SLIPS * EXPECTATION_WEIGHT
        self.slip_rate = slips / (len(self.trust) + EXPECTATION_WEIGHT)
        self.trust = np.append(self.trust, [1 / (1 + self.slip_rate * guess)] * count)

    def _near(self, rows: slice) -> np.ndarray:
        normals, cuts = self._normals[rows], self._cuts[rows]
        slack = normals @ self.mean - cuts[:, THRESHOLD]
        # The widest spread bounds every other, and rules out most cuts without a matrix product.
        widest = np.linalg.eigvalsh(self.covariance)[-1] * np.einsum("kd,kd->k", normals, normals)
        near: np.ndarray = slack < FAR * np.sqrt(widest + cuts[:, SOFTNESS] ** 2)
        variance = np.einsum("kd,kd->k", normals[near] @ self.covariance, normals[near])
        near[near] = slack[near] < FAR * np.sqrt(variance + cuts[near, SOFTNESS] ** 2)
        return near

    def _fit(self) -> None:
        near = self._near(slice(self._count))
        self._cuts[: self._count][~near, PRECISION:] = 0
        rows = np.flatnonzero(near)
        normals, cuts = self._normals[rows], self._cuts[rows]
        for _ in range(MAX_SWEEPS):
            before = np.stack([self.mean, np.sqrt(np.diag(self.covariance))])
            self._sweep(normals, cuts)
            after = np.stack([self.mean, np.sqrt(np.diag(self.covariance))])
            if (abs(after - before) < TOLERANCE * after[1]).all():
                break
        self._cuts[rows] = cuts

    def _sweep(self, normals: Floats, cuts: Floats) -> None:
        """Refit `cuts` all at once, each against the belief that the others give."""
        answers = cuts[:, ANSWER].astype(np.int64)
        variance = np.einsum("kd,kd->k", normals @ self.covariance, normals).clip(1e-300)
        others_variance = variance / np.maximum(1 - variance * cuts[:, PRECISION], 1e-9)
        others_mean = others_variance * (normals @ self.mean / variance - cuts[:, SHIFT])

        scale = np.sqrt(others_variance + cuts[:, SOFTNESS] ** 2)
        z = (others_mean - cuts[:, THRESHOLD]) / scale
        log_fit = scipy.special.log_ndtr(z)
        log_slip = np.log(self.slip_rate) + self._log_guesses
        self.trust = scipy.special.expit(np.bincount(answers, log_fit, len(self.trust)) - log_slip)
        pull = self.trust[answers] * np.exp(-(z**2) / 2 - log_fit) / np.sqrt(2 * np.pi)
        # A doubtful cut would widen the belief. Letting it only shift keeps the shape definite.
        narrowing = np.clip(pull * (z + pull), 0, 1) / scale**2

        precisions = narrowing / (1 - narrowing * others_variance).clip(1e-12)
        shifts = precisions * (others_mean + others_variance * pull / scale) + pull / scale
        cuts[:, PRECISION] += DAMPING * (cuts[:, POWER] * precisions - cuts[:, PRECISION])
        cuts[:, SHIFT] += DAMPING * (cuts[:, POWER] * shifts - cuts[:, SHIFT])

        precision, shift = (normals.T * cuts[:, PRECISION]) @ normals, normals.T @ cuts[:, SHIFT]
        self._combine(precision, shift)
        if self._relevance is not None:
            self._refit_prior(self._relevance)
            self._combine(precision, shift)

    def _combine(self, precision: Floats, shift: Floats) -> None:
        self.covariance = np.asarray(np.linalg.inv(np.diag(self._prior[0]) + precision), np.float64)
        self.mean = self.covariance @ (shift + self._prior[1])

    def _refit_prior(self, relevance: Floats) -> None:
        """Match each axis's moments under its spike and slab, given what the cuts say of it."""
        variance, widths = np.diag(self.covariance), np.array([[1.0], [SPIKE**2]])
        precision = np.maximum(1 / variance - self._prior[0], 1e-9)
        shift = self.mean / variance - self._prior[1]
        variances = 1 / (precision + 1 / widths)
        means = variances * shift
        slab, spike = (np.log(variances / widths) + means * shift) / 2
        matters = scipy.special.expit(slab - spike + scipy.special.logit(relevance))
        shares = np.array([matters, 1 - matters])
        mean = (shares * means).sum(0)
        spread = (shares * (variances + (means - mean) ** 2)).sum(0)
        # No wider than the slab, which keeps the shape definite.
        fitted = np.maximum(1 / spread - precision, 1)
        goal = np.array([fitted, mean * (precision + fitted) - shift])
        self._prior += DAMPING / 2 * (goal - self._prior)
