"""Comparisons as numbers, and whether they tell anything at all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from msgspec.structs import replace

from rirl.agents.atari.games import frame_rate
from rirl.agents.play import features as generic
from rirl.agents.play.comparisons import OVERLAP, RIVALS, Comparison
from rirl.agents.play.features import HABITS, PLAN_SECONDS, FeatureReader, kind_of
from rirl.agents.play.tallies import find_tallies, without_twins
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.worlds import Feature

SPREAD = 0.25
"""Features are scaled so that this is the usual difference between two plays, in each."""
UNSEEN_SCALE = 400.0
"""Of the score, in a game where nobody has scored yet."""
FEWEST_SECONDS = 30
SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Evidence:
    """Comparisons as numbers. Gains are the player's totals less a rival's, in each one's unit."""

    features: list[Feature]
    gains: Floats
    """(comparisons, `RIVALS`, d)"""
    fire_gains: Floats
    """(k, d), against the rivals with the fire button the other way."""

    @property
    def pairs(self) -> Floats:
        """(n, d): the gains against every rival."""
        return np.vstack([*self.gains, self.fire_gains])


def evidence_in(game: str, comparisons: Sequence[Comparison], *, hide_score: bool) -> Evidence:
    named = [generic.SCORE, generic.LIVES, generic.FIRING, generic.JOYSTICK_CHANGES]
    features = [] if hide_score else named + generic.written_features(game)
    count = len(features)
    if traces := [trace for x in comparisons for trace in (x.own, *x.rivals)]:
        features += find_tallies(traces, frame_rate(game))
    if not features or not comparisons:
        return Evidence(features, np.zeros((0, RIVALS, count)), np.zeros((0, count)))
    reader, gains, fire_gains = FeatureReader(game, features), [], []
    for each in comparisons:
        own = reader.amounts(each.own).sum(axis=0)
        gains.append([own - reader.amounts(rival).sum(axis=0) for rival in each.rivals])
        if each.other_fire is not None:
            fire_gains.append(own - reader.amounts(each.other_fire).sum(axis=0))
    timed, fired = np.array(gains), np.reshape(fire_gains, (-1, len(features)))
    pairs = np.vstack([*timed, fired])
    kept = [
        n for n in without_twins(pairs, count) if pairs[:, n].any() or features[n] is generic.SCORE
    ]
    scaled = [replace(features[n], scale=scale_of(pairs[:, n])) for n in kept]
    return Evidence(scaled, timed[..., kept], fired[:, kept])


def scale_of(gains: Floats) -> float:
    """One that gives them a spread of `SPREAD`, unless that would make a rare event huge."""
    if not gains.any():
        return UNSEEN_SCALE
    spread, event = np.sqrt(np.mean(gains**2)), np.median(np.abs(gains[gains != 0]))
    return float(f"{max(spread, event / 2) / SPREAD:.3g}")


def shortcoming(evidence: Evidence) -> str:
    """Why the play tells nothing, or empty if it does."""
    gains = evidence.gains
    if (seconds := len(gains) * PLAN_SECONDS // OVERLAP) < FEWEST_SECONDS:
        return f"This is too short to learn from: {seconds} s, where {FEWEST_SECONDS} s are needed."
    timed = [kind_of(feature) not in HABITS for feature in evidence.features]
    if np.mean(gains.any(axis=(1, 2))) < 0.05:
        return "This play is idle: it hardly ever mattered when the joystick was moved."
    # A sign test on each feature, by runs of stretches so that their overlap does not count twice.
    wins = np.sign(gains[..., timed]).sum(axis=1)
    runs = np.add.reduceat(wins, np.arange(0, len(wins), OVERLAP))
    z = np.abs(runs.sum(axis=0)) / np.sqrt((runs**2).sum(axis=0)).clip(1)
    if z.max(initial=0) < scipy.special.ndtri(1 - SIGNIFICANCE / 2 / max(1, len(z))):
        return "This play is no better than chance: the same moves at other times did as well."
    return ""
