"""Ellipsoids, and the smallest one around a part of another."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rirl.agents.specs.arrays import Floats


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """The points `centre + factor @ u` with |u| ≤ 1.

    Keeping a factor, not the shape matrix itself, keeps the shape positive definite
    over thousands of cuts. A flat ellipsoid's factor has fewer columns than rows.
    """

    centre: Floats
    factor: Floats

    @property
    def shape(self) -> Floats:
        return self.factor @ self.factor.T

    @property
    def half_widths(self) -> Floats:
        """How far it reaches from its centre along each axis."""
        widths: Floats = np.linalg.norm(self.factor, axis=1)
        return widths

    @property
    def log_volume(self) -> float:
        """Relative to the unit ball."""
        return float(np.log(np.linalg.svd(self.factor, compute_uv=False)).sum())

    def contains(self, point: Floats) -> bool:
        offset = point - self.centre
        unit = np.linalg.lstsq(self.factor, offset)[0]
        return bool(np.linalg.norm(unit) <= 1 + 1e-9) and np.allclose(self.factor @ unit, offset)

    def cut(self, normal: Floats, offset: float = 0.0) -> Self:
        """The smallest ellipsoid around the part where normal·(θ - centre) ≥ `offset`.

        An offset of 0 is the central cut of the paper's Lemma 1.
        """
        dim = self.factor.shape[1]
        stretched = self.factor.T @ normal
        reach = float(np.linalg.norm(stretched))
        if offset > reach:
            raise ValueError("the cut leaves nothing of the ellipsoid")
        if offset <= -reach / dim or reach < 1e-150:
            return self  # so shallow that no smaller ellipsoid holds the rest
        depth, direction = offset / reach, stretched / reach
        along = dim * (1 - depth) / (dim + 1)
        # An interval has no width across the cut, and the usual formula divides by zero there.
        across = dim * np.sqrt((1 - depth**2) / (dim**2 - 1)) if dim > 1 else 0.0
        step = self.factor @ direction
        return type(self)(
            self.centre + (1 + dim * depth) / (dim + 1) * step,
            across * self.factor + (along - across) * np.outer(step, direction),
        )

    def outline(self, first: int, second: int, points: int = 64) -> Floats:
        """(points, 2) on the edge of its shadow on the plane of two axes."""
        axes = [first, second]
        directions, radii, _ = np.linalg.svd(self.factor[axes], full_matrices=False)
        angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
        circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        edge: Floats = self.centre[axes] + (circle * radii) @ directions.T
        return edge
