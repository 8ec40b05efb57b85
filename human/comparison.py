"""The difference between two plans, in words."""

from collections.abc import Sequence

from rirl.agents.specs.worlds import Feature, Plan

NOTICEABLE = 0.1
"""In a feature's own unit. Less than this cannot be seen, so it cannot be what a person means."""


def differences(features: Sequence[Feature], old: Plan, new: Plan) -> list[tuple[str, str]]:
    """(name, change) for each feature that differs, such as ("Close calls", "2 fewer")."""
    amounts = zip(features, old.totals or old.features, new.totals or new.features, strict=True)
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
