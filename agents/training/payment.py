"""What a step of play pays: the sign of the game's points, or a taught reward."""

from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np

from rirl.agents.deep.pipeline import PixelEnv
from rirl.agents.play.features import FeatureReader, kind_of
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.worlds import Feature, Vector
from rirl.agents.training.probing import probe


class Prices(msgspec.Struct, frozen=True):
    features: tuple[Feature, ...]
    each: Vector
    """What one unit of each feature pays."""

    @classmethod
    def of(cls, objective: Objective, game: str) -> Self:
        """All scaled by one factor, so that the weightiest feature pays about 1 in a step.

        A feature's usual amount is its median over the steps of random play in which it counts.
        """
        amounts = np.abs(FeatureReader(game, objective.features).totals(probe(game).traces))
        usual = [
            np.median(seen[seen > 0]) if seen.any() else unseen_amount(feature)
            for feature, seen in zip(objective.features, amounts.T, strict=True)
        ]
        prices = np.array(objective.prices)
        return cls(objective.features, tuple((prices / np.abs(prices * usual).max()).tolist()))


def unseen_amount(feature: Feature) -> float:
    """Points may come by the hundred, and a feature's scale holds a few such prizes."""
    return max(1, feature.scale / 4) if kind_of(feature) == "score" else 1


class Payment:
    def __init__(self, game: str, prices: Prices | None) -> None:
        self._reader = FeatureReader(game, prices.features) if prices else None
        self._each = np.array(prices.each if prices else ())
        self.traced = prices is not None
        """Whether it needs the games' traces."""

    def rewards(self, episodes: Sequence[PixelEnv], points: Sequence[int]) -> list[float]:
        """For the step that each game has just made, in which it won so many `points`."""
        if not self._reader or not episodes:
            return [max(-1, min(won, 1)) for won in points]
        totals = self._reader.totals([episode.take_trace() for episode in episodes])
        paid: list[float] = (totals * self._each).sum(axis=1).tolist()
        return paid

    def ends_return(self, episode: PixelEnv) -> bool:
        """Under a taught reward, a lost life costs only what that reward says."""
        return episode.deck.emulator.game_over or (episode.life_lost and not self.traced)


POINTS = Payment("", None)
"""The sign of the points, in any game."""
