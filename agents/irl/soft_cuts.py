"""A Gaussian belief under cuts that are blurred, and that may be plain wrong.

An answer is a set of cuts normal·θ ≥ threshold that stand or fall together. Its likelihood is

    prod_k Φ((normal_k·θ - threshold_k) / softness) + slip_odds,

so no single answer can rule anything out. Expectation propagation (Minka 2001) fits the Gaussian,
and goes over every cut again after each answer: one that later answers contradict loses its hold.
"""

import numpy as np
from scipy.special import expit, log_ndtr

from rirl.agents.specs.arrays import Floats

DAMPING = 0.5
MAX_SWEEPS = 40
TOLERANCE = 0.002
"""Sweeps stop once no weight moves by more than this many of its standard deviations."""
WALL_SOFTNESS = 0.02


class SoftCuts:
    """Starts as the Gaussian closest to a uniform belief over [-1, 1]^dim."""

    def __init__(self, dim: int) -> None:
        self.mean, self.covariance = np.zeros(dim), np.eye(dim)
        self._normals = np.empty((0, dim))
        self._thresholds, self._softness = np.empty(0), np.empty(0)
        self._answer = np.empty(0, dtype=np.int64)
        self._log_slip_odds = np.empty(0)
        # Each cut's share of the Gaussian, as natural parameters along its normal.
        self._precisions, self._shifts = np.empty(0), np.empty(0)
        walls = np.vstack([np.eye(dim), -np.eye(dim)])
        self.add(walls, -np.ones(2 * dim), WALL_SOFTNESS, log_slip_odds=-np.inf)

    def add(
        self, normals: Floats, thresholds: Floats, softness: float, log_slip_odds: float
    ) -> None:
        """Take in one answer, with (k, d) `normals`, and fit the belief again."""
        count = len(normals)
        self._normals = np.vstack([self._normals, normals])
        self._thresholds = np.append(self._thresholds, thresholds)
        self._softness = np.append(self._softness, np.full(count, softness))
        self._answer = np.append(self._answer, np.full(count, len(self._log_slip_odds)))
        self._log_slip_odds = np.append(self._log_slip_odds, log_slip_odds)
        self._precisions = np.append(self._precisions, np.zeros(count))
        self._shifts = np.append(self._shifts, np.zeros(count))
        for _ in range(MAX_SWEEPS):
            before = np.append(self.mean, np.sqrt(np.diag(self.covariance)))
            self._sweep()
            spread = np.sqrt(np.diag(self.covariance))
            if (abs(np.append(self.mean, spread) - before) < TOLERANCE * np.tile(spread, 2)).all():
                break

    def _sweep(self) -> None:
        """Refit every cut at once, each against the belief that all the others give."""
        normals = self._normals
        variance = np.einsum("kd,kd->k", normals @ self.covariance, normals)
        others_variance = variance / np.maximum(1 - variance * self._precisions, 1e-9)
        others_mean = others_variance * (normals @ self.mean / variance - self._shifts)

        scale = np.sqrt(others_variance + self._softness**2)
        z = (others_mean - self._thresholds) / scale
        log_fit = log_ndtr(z)
        answer_log_fit = np.bincount(self._answer, log_fit, len(self._log_slip_odds))
        trust = expit(answer_log_fit - self._log_slip_odds)[self._answer]
        pull = trust * np.exp(-(z**2) / 2 - log_fit) / np.sqrt(2 * np.pi)
        # A doubtful cut would widen the belief. Letting it only shift keeps the shape definite.
        narrowing = np.maximum(pull * (z + pull), 0) / scale**2

        precisions = narrowing / (1 - narrowing * others_variance)
        matched_mean = others_mean + others_variance * pull / scale
        self._precisions += DAMPING * (precisions - self._precisions)
        self._shifts += DAMPING * (precisions * matched_mean + pull / scale - self._shifts)
        precision = np.eye(len(self.mean)) + (normals.T * self._precisions) @ normals
        self.covariance = np.linalg.inv(precision)
        self.mean = self.covariance @ (normals.T @ self._shifts)
