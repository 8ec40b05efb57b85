"""Methods compared over seeds and games, as rliable does it (Agarwal et al. 2021)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.stats import trim_mean

from rirl.agents.policies.files import read_card
from rirl.agents.robustness import metrics
from rirl.agents.robustness.findings import PolicyAudit
from rirl.agents.specs.arrays import Floats, Integers
from rirl.agents.specs.players import PolicySpec

WORST_CASE = "worst case"

Runs = dict[str, dict[str, Floats]]
"""By method and game, scores as (seeds, cells, starts). The first cells are clean and floor."""


@dataclass(frozen=True)
class Aggregate:
    """The interquartile mean of a method's drops, or the difference between two methods'."""

    method: str
    minus: str
    """Empty unless it is a difference."""
    attack: str
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        value, low, high = (round(x, 2) + 0 for x in (self.value, self.low, self.high))
        return f"{value:.2f} ({low:.2f} to {high:.2f})"


def method_of(player: PolicySpec) -> str:
    """Its name, without a leading game, and without the seed that `--runs` ends it with."""
    name = player.name.removeprefix(f"{player.game}-")
    if player.has_card:
        name = name.removesuffix(f"-{read_card(player.files[0].content, name).recipe.seed}")
    return name


def by_method(
    findings: Sequence[PolicyAudit], given: Mapping[str, str]
) -> dict[str, list[PolicyAudit]]:
    """Policies without drops are left out. `given` has methods by their policies' names."""
    methods: dict[str, list[PolicyAudit]] = {}
    for found in (found for found in findings if found.above_floor):
        methods.setdefault(given.get(found.player.name) or method_of(found.player), []).append(
            found
        )
    return methods


def compared(methods: Mapping[str, Sequence[PolicyAudit]]) -> list[Aggregate]:
    """Under each attack that all of them met."""
    met = [found.shared_conditions for seeds in methods.values() for found in seeds]
    attacks = [name for name in met[0] if all(name in each for each in met)] if met else []
    runs: Runs = {}
    for method, seeds in methods.items():
        for game in dict.fromkeys(found.player.game for found in seeds):
            tables = [scores_of(found, attacks) for found in seeds if found.player.game == game]
            runs.setdefault(method, {})[game] = np.array(tables)
    return aggregates(runs, attacks) if attacks else []


def scores_of(found: PolicyAudit, attacks: Sequence[str]) -> Floats:
    conditions = found.shared_conditions
    cells = [[found.clean], [found.floor], *(conditions[name] for name in attacks)]
    return np.array([np.mean([run.scores for run in runs], axis=0) for runs in cells])


def aggregates(runs: Runs, attacks: Sequence[str]) -> list[Aggregate]:
    """The bootstrap draws each game's starts, once for all methods, and each method's seeds in it.

    So differences are paired by start. Only methods that played the same games have one.
    """
    strata = [(method, game) for method in runs for game in runs[method]]
    games = {game: runs[method][game].shape[-1] for method, game in strata}
    sizes = [*games.values(), *(len(runs[method][game]) for method, game in strata)]

    def statistic(*drawn: Integers) -> Floats:
        starts, drops = dict(zip(games, drawn, strict=False)), {x: list[Floats]() for x in runs}
        for (method, game), seeds in zip(strata, drawn[len(games) :], strict=True):
            found = metrics.drops_of(runs[method][game][seeds][..., starts[game]].mean(-1))
            drops[method] += [np.column_stack([found.max(1), found])]
        return np.concatenate([trim_mean(np.concatenate(x), 0.25) for x in drops.values()])

    names = [WORST_CASE, *attacks]
    values = np.column_stack(
        [statistic(*map(np.arange, sizes)), metrics.resampled(statistic, sizes)]
    )
    series = dict(zip(((x, "") for x in runs), np.split(values, len(runs)), strict=True))
    for one, other in combinations(runs, 2):
        if runs[one].keys() == runs[other].keys():
            series[other, one] = series[other, ""] - series[one, ""]
    return [
        Aggregate(*methods, name, float(row[0]), *metrics.interval(row[1:]).tolist())
        for methods, rows in series.items()
        for name, row in zip(names, rows, strict=True)
    ]
