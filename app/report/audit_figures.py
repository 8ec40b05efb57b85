"""The figures of an audit: its methods, the sweep over κ, and the paper's Figure 1."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rirl.agents.robustness.aggregates import Aggregate
from rirl.agents.robustness.cells import DELTAS, KAPPAS
from rirl.agents.robustness.findings import GameAudit, PolicyAudit
from rirl.agents.robustness.metrics import Estimate, jackknife, pearson
from rirl.human.exports.page import COLOURS

TRUE, PREDICTED, LENGTH = COLOURS[0], COLOURS[1], "#777777"


def curve(
    axes: Axes, points: Sequence[Estimate], label: str, colour: str, dashes: str = "-"
) -> None:
    """The points stand evenly spaced, as the strengths grow by a steady factor."""
    values, errors = np.array([(point.value, point.sem) for point in points], float).T
    axes.errorbar(
        range(len(points)), values, errors, fmt=f"o{dashes}", ms=4, capsize=2, label=label, c=colour
    )


def methods_figure(aggregates: Sequence[Aggregate]) -> Figure:
    attacks = list(dict.fromkeys(each.attack for each in aggregates))
    methods = list(dict.fromkeys(each.method for each in aggregates))
    height = 1 + len(attacks) * (0.15 + 0.1 * len(methods))
    figure = Figure(figsize=(8, height), layout="constrained")
    axes = figure.subplots()
    for n, method in enumerate(methods):
        own = [(x.value, x.low, x.high) for x in aggregates if (x.method, x.minus) == (method, "")]
        (values, lows, highs), colour = np.array(own).T, COLOURS[n % len(COLOURS)]
        places = np.arange(len(attacks)) + 0.7 * ((n + 0.5) / len(methods) - 0.5)
        axes.hlines(places, lows, highs, colour)
        axes.plot(values, places, "o", ms=4, c=colour)
    axes.axvline(0, c=LENGTH, lw=0.5)
    axes.set_yticks(range(len(attacks)), attacks, fontsize=9)
    axes.set(xlabel="performance drop, with its 95% interval", ylim=(len(attacks) - 0.5, -0.5))
    figure.legend(axes.lines[:-1], methods, frameon=False, fontsize=9, loc="outside right upper")
    return figure


def kappa_figure(comparison: GameAudit) -> Figure:
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    axes = figure.subplots()
    for n, found in enumerate(comparison.findings):
        for part, dashes in (("direction", "-"), ("gaussian", ":")):
            drops = [found.drop(run) for run in found.parts[part]]
            curve(axes, drops, f"{part}, {found.player.name}", COLOURS[n % len(COLOURS)], dashes)
    axes.set_xticks(range(len(KAPPAS)), [f"{kappa:g}" for kappa in KAPPAS])
    axes.set(xlabel="κ", ylabel="performance drop")
    axes.legend(frameon=False, fontsize=9, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def deviation_figure(found: PolicyAudit) -> Figure:
    figure = Figure(figsize=(11.4, 5), layout="constrained")
    for kind, row in zip(("random", "worst"), figure.subplots(2, 4), strict=True):
        runs = [*found.parts["clean"], *found.parts[kind]]
        true, predicted, correlation, drop = row
        curve(true, [jackknife(np.mean, run.scores) for run in runs], "", TRUE)
        curve(predicted, [jackknife(np.mean, run.predicted) for run in runs], "", PREDICTED)
        curve(correlation, [pearson(x.predicted, x.scores) for x in runs], "prediction", PREDICTED)
        curve(correlation, [pearson(x.frames, x.scores) for x in runs], "length", LENGTH, ":")
        curve(drop, [found.drop(run) for run in runs], "true", TRUE)
        curve(drop, [found.drop(run, of="predicted") for run in runs], "predicted", PREDICTED)
        correlation.set_ylim(-1.1, 1.1)
        titles = "True return", "Predicted return", "Pearson with true return", "Performance drop"
        for axes, title in zip(row, titles, strict=True):
            axes.set_xticks(range(len(runs)), [f"{delta:g}" for delta in (0, *DELTAS)])
            axes.set_xlabel(f"δ of {kind} actions")
            axes.set_title(title, fontsize=10)
        for axes in (correlation, drop):
            axes.legend(frameon=False, fontsize=8)
    return figure
