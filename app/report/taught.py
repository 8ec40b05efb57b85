"""What attacks do to a taught reward, in an audit."""

from collections.abc import Iterator, Sequence

from rirl.agents.robustness.evaluation import Evaluation
from rirl.agents.robustness.findings import PolicyAudit
from rirl.human.exports.page import Part


def main_cells(found: PolicyAudit) -> list[Evaluation]:
    return [found.clean, *(run for runs in found.conditions.values() for run in runs)]


def taught_table(findings: Sequence[PolicyAudit]) -> list[list[str]]:
    """A header, and a line for each main cell of each policy that has a reward."""
    cells = [(x.player.name, run) for x in findings for run in main_cells(x) if run.features]
    keys = list(dict.fromkeys(key for _, run in cells for key in run.features))
    lines = [["Policy", "Attack", "Score", "Taught return", *keys]]
    for name, run in cells:
        totals = [f"{run.features[key]:,.1f}" if key in run.features else "" for key in keys]
        lines.append([name, str(run.attack), f"{run.mean:,.1f}", f"{run.taught:,.2f}", *totals])
    return lines


def taught_parts(findings: Sequence[PolicyAudit]) -> Iterator[Part]:
    if len(table := taught_table(findings)) > 1:
        text = "Means a game. The last columns are the totals of the reward's features."
        yield Part("What was taught, under attack", text, table)
