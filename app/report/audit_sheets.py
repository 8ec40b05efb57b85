"""An audit's numbers, as the rows of its CSV tables."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple

from rirl.agents.robustness.aggregates import Aggregate
from rirl.agents.robustness.evaluation import Evaluation
from rirl.agents.robustness.findings import GameAudit, PolicyAudit
from rirl.agents.robustness.metrics import Estimate, mean_over, rank_correlation
from rirl.agents.robustness.recovery import correlation
from rirl.human.exports.sheets import Row

SHEETS = {
    "drops": "policy game part attack strength mean sem drop drop_sem applied_norm applied_peak "
    "forced_share pearson pearson_sem spearman spearman_sem length_pearson length_pearson_sem "
    "taught flip_share",
    "games": "policy game part attack strength start score frames predicted taught direction",
    "features": "policy game part attack strength feature mean",
    "methods": "method minus attack iqm_drop low high",
}


def rows(comparisons: Sequence[GameAudit], aggregates: Sequence[Aggregate]) -> Iterator[Row]:
    for found in (found for comparison in comparisons for found in comparison.findings):
        for part, runs in found.parts.items():
            for run in runs:
                yield from cell_rows(found, part, run)
                yield from game_rows(found, part, run)
        for first, runs in found.calibration:
            for run in runs:
                yield from game_rows(found, "calibration", run, first)
    yield from (("methods", astuple(aggregate)) for aggregate in aggregates)


def cell_of(found: PolicyAudit, part: str, run: Evaluation) -> tuple[object, ...]:
    return found.player.name, found.player.game, part, run.attack.name, run.attack.strength


def cell_rows(found: PolicyAudit, part: str, run: Evaluation) -> Iterator[Row]:
    cell, drop = cell_of(found, part, run), found.drop(run)
    scores = run.mean, run.sem, drop.value, drop.sem
    applied = run.applied_norm, run.applied_peak, run.forced_share
    related = [x for each in correlations(run).values() for x in (each.value, each.sem)]
    yield "drops", (*cell, *scores, *applied, *related, run.taught, run.flip_share)
    yield from (("features", (*cell, *total)) for total in run.features.items())


def game_rows(found: PolicyAudit, part: str, run: Evaluation, first: int = 0) -> Iterator[Row]:
    columns = run.scores, run.frames, run.predicted, run.taught_returns, run.directions
    for start, game in enumerate(zip(*columns, strict=True), first):
        yield "games", (*cell_of(found, part, run), start, *game)


def correlations(*runs: Evaluation) -> dict[str, Estimate]:
    """Each is the mean of those of `runs`."""
    predictions = [(run.predicted, run.scores) for run in runs]
    return {
        "pearson": mean_over(correlation, predictions),
        "spearman": mean_over(rank_correlation, predictions),
        "length": mean_over(correlation, [(run.frames, run.scores) for run in runs]),
    }
