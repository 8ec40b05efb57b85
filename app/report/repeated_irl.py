"""The figure and the table of `rirl reproduce repeated-irl`."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from rirl.agents.worlds.experiments import RANDOM_TASKS, USUAL_DIM, USUAL_EPSILON, Measurement
from rirl.human.exports.sheets import write_sheets

PANELS = {
    "mistakes by d": (f"Mistakes at ε = {USUAL_EPSILON}", "features d", "mistakes"),
    "mistakes by epsilon": (f"Mistakes at d = {USUAL_DIM}", "tolerance ε", "mistakes"),
    "error by task": (
        f"Identification at d = {USUAL_DIM}, ε = {USUAL_EPSILON}",
        "tasks",
        "largest error in a weight",
    ),
}
COLOURS = {
    "ellipsoid": "#E69F00",
    "default": "#0072B2",
    "Theorem 1": "#009E73",
    "Theorem 4": "#CC79A7",
}


def style(series: str) -> dict[str, str]:
    colour = next((c for start, c in COLOURS.items() if series.startswith(start)), "#555555")
    dashes = "--" if "random" in series or "upper" in series else ":" if "lower" in series else "-"
    return {"color": colour, "linestyle": dashes}


def write_report(points: Sequence[Measurement], seeds: int, folder: Path) -> None:
    columns = {"results": " ".join(field.name for field in fields(Measurement))}
    write_sheets(folder, columns, (("results", astuple(point)) for point in points))
    figure = Figure(figsize=(14, 5.2), layout="constrained")
    for axes, name in zip(figure.subplots(1, 3), PANELS, strict=True):
        title, across, up = PANELS[name]
        own = [point for point in points if point.figure == name]
        for series in dict.fromkeys(point.series for point in own):
            x, mean, sem = np.transpose([(p.x, p.mean, p.sem) for p in own if p.series == series])
            axes.plot(x, mean, label=series, **style(series))
            colour = style(series)["color"]
            axes.fill_between(x, mean - sem, mean + sem, color=colour, alpha=0.15, lw=0)
        axes.set(title=title, xlabel=across, ylabel=up, xscale="log", yscale="log")
        axes.set_xticks(x if len(x) < 10 else [1, 10, 100, 1000])
        axes.xaxis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=NullFormatter())
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(
            frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2, fontsize=9
        )
    figure.suptitle(
        f"Simulated exact teacher; mean and standard error over {seeds} seeds; "
        f"runs of {RANDOM_TASKS} random tasks",
        fontsize=10,
    )
    figure.savefig(folder / "repeated-irl.png", dpi=110)
