"""Regret: how much of the true reward a plan gives up, against the best plan that is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from rirl.agents.specs.worlds import Vector
from rirl.human.events import Summarised


@dataclass(frozen=True)
class Regret:
    """Of the agent's plans before and after teaching. Neither is ever negative."""

    before: float
    after: float

    @property
    def gain(self) -> float:
        return self.before - self.after


def regret_on(trial: Summarised, truth: Vector) -> Regret:
    """A search can miss a plan, so the agent's own two also count among those known."""
    plans = [trial.before.proposal, trial.after.proposal, *filter(None, [trial.best])]
    worths = np.array([plan.features for plan in plans]) @ np.add(truth, trial.after.errand.reward)
    return Regret(*(worths.max() - worths[:2]).tolist())


def mean_regret(regrets: Sequence[Regret]) -> Regret:
    return Regret(fmean(x.before for x in regrets), fmean(x.after for x in regrets))
