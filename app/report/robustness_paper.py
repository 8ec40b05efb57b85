"""The robustness paper's tables and figure in an audit, beside the numbers that it printed."""

import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from rirl import assets
from rirl.agents.robustness.calibration import Kappa
from rirl.agents.robustness.evaluation import Evaluation
from rirl.agents.robustness.findings import GameAudit, PolicyAudit
from rirl.agents.robustness.metrics import Estimate
from rirl.agents.specs.attacks import NORM
from rirl.app.report.audit_figures import deviation_figure, kappa_figure
from rirl.app.report.audit_sheets import correlations
from rirl.human.exports.page import Part, Picture

Paper = dict[str, Any]


def paper_figures() -> Paper:
    return tomllib.loads((assets.FOLDER / "robustness-paper.toml").read_text(encoding="utf-8"))


def kappa_words(kappa: Kappa) -> str:
    words = NORM.words(kappa.value)
    if not kappa.interval:
        untold = "That is the largest tried: with no drops, none could be calibrated"
        return f"{words}, as given." if kappa.reached else f"{words}. {untold}."
    rule = (
        "Gaussian noise of that norm costs these policies 0.05 on average, by isotonic regression"
    )
    rule = rule if kappa.reached else "That is the largest tried: no noise up to it cost 0.05"
    ends = f"Its 95% interval is {kappa.interval_words}, from {kappa.games} games a cell"
    return f"{words}. {rule}. {ends}."


def paper_parts(comparison: GameAudit) -> Iterator[Part]:
    findings, paper = comparison.findings, paper_figures()
    game, parts = findings[0].player.game, findings[0].parts
    if comparison.kappa and "control" in parts:
        caption = "The other games' directions in turn, and noise."
        yield Part(
            "Drops at κ (the paper's Tables 1 and 2)",
            f"{kappa_words(comparison.kappa)} The other games' directions come from DQNs. "
            "A policy's name stands for its own.",
            list(drop_table(findings, paper["drops"].get(game, {}))),
            [Picture.of(kappa_figure(comparison), caption, with_pdf=True)],
        )
    for found in findings if "worst" in parts else ():
        if found.clean.predicted[0] is None:
            yield Part(
                found.player.name, "Its scores are not action values, so it predicts nothing."
            )
            continue
        printed = paper["correlations"].get(game, {}) if found.player.method == "iq" else {}
        yield Part(
            f"The return that {found.player.name} predicts (Table 3 and Figure 1)",
            "Correlations with the true return, across games. A prediction says little unless it "
            "beats the game's mere length. With a constant score they are undefined.",
            list(correlation_table(found, printed)),
            [Picture.of(deviation_figure(found), "Sweeps over δ.", with_pdf=True)],
        )


def drop_table(findings: Sequence[PolicyAudit], printed: Paper) -> Iterator[list[object]]:
    def runs(found: PolicyAudit) -> list[Evaluation]:
        parts = "other game", "control", "same game"
        return [run for part in parts for run in found.parts.get(part, ())]

    attacks = [run.attack for run in runs(findings[0])]
    methods = list(dict.fromkeys(x.player.method for x in findings if x.player.method in printed))
    yield [
        "Attack",
        *(x.player.name for x in findings),
        *(f"Paper, {m}" for m in methods),
        "Applied",
    ]
    for attack, *row in zip(attacks, *map(runs, findings), strict=True):
        ours = [found.drop(run) for found, run in zip(findings, row, strict=True)]
        theirs = [printed[method].get(attack.source or attack.kind) for method in methods]
        applied = f"2-norm {row[0].applied_norm:.3g}" if row[0].applied_norm else ""
        yield [attack, *ours, *(Estimate(*x) if x else "" for x in theirs), applied]


def correlation_table(found: PolicyAudit, printed: Paper) -> Iterator[list[object]]:
    runs = [found.parts[part][0] for part in ("clean", "worst", "random")]
    others = found.parts.get("other game", [])
    columns = [*map(correlations, runs), *[correlations(*others)] * bool(others)]
    yield ["", *(run.attack for run in runs), *["other games' directions"] * bool(others)]
    for name, label in (("pearson", "Pearson"), ("spearman", "Spearman"), ("length", "Length")):
        yield [label, *(column[name] for column in columns)]
        if name in printed:
            yield [
                f"{label} in the paper",
                *(Estimate(*pair) for pair in printed[name][: len(columns)]),
            ]
