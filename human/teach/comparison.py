"""Differences: between two plans in words, and between an estimate and the truth."""

from collections.abc import Sequence

import numpy as np

from rirl.agents.specs.plans import Plan
from rirl.agents.specs.worlds import Feature, Vector

NOTICEABLE = 0.1
"""In a feature's own unit. Less than this cannot be seen, so it cannot be what a person means."""


def differences(features: Sequence[Feature], old: Plan, new: Plan) -> list[tuple[str, str]]:
    """(name, change) for each feature that differs, such as ("Close calls", "2 fewer")."""
    amounts = zip(features, old.amounts, new.amounts, strict=True)
    changes = [
        (after - before, feature)
        for feature, before, after in amounts
        if abs(after - before) * feature.scale >= NOTICEABLE
    ]
    changes.sort(key=lambda change: -abs(change[0]))
    return [(feature.name, in_words(feature, change)) for change, feature in changes]


def in_words(feature: Feature, change: float) -> str:
    amount = f"{round(abs(change) * feature.scale, 1):g}"
    if not feature.unit:
        return f"{amount} {'more' if change > 0 else 'fewer'}"
    unit = feature.unit.removesuffix("s") if amount == "1" and feature.unit != "s" else feature.unit
    return f"{amount} {unit} {'more' if change > 0 else 'fewer' if unit == 'steps' else 'less'}"


def mean_error(estimate: Vector, truth: Vector) -> float:
    return float(np.abs(np.subtract(estimate, truth)).mean())
