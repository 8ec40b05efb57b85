"""An audit's folder: one HTML page, its numbers as CSV, and its tables and figures for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from statistics import fmean

from rirl.agents.atari.emulator import cartridge
from rirl.agents.atari.games import title
from rirl.agents.policies.directions import FLIPLESS
from rirl.agents.remote.casting import bundled_sources
from rirl.agents.robustness.aggregates import Aggregate, by_method, compared
from rirl.agents.robustness.audit import AuditConfig
from rirl.agents.robustness.findings import GameAudit, PolicyAudit
from rirl.agents.specs.attacks import NORM
from rirl.agents.specs.players import File
from rirl.app.report.audit_figures import methods_figure
from rirl.app.report.audit_sheets import SHEETS, rows
from rirl.app.report.robustness_paper import paper_parts
from rirl.app.report.taught import taught_parts
from rirl.human.exports.page import Part, Picture, write_page
from rirl.human.exports.paper import write_for_paper
from rirl.human.exports.sheets import write_sheets
from rirl.human.store.versions import versions
from rirl.human.words import counted

METHOD = (
    "The worst case is the main attack under which a policy scored least; an attack that was not "
    "tried may do more harm. The performance drop is 0 at a policy's clean score, and 1 at its "
    "floor, where it always takes its worst action. Every cell plays the same {episodes} starts, "
    "and ± is a jackknife standard error over them."
)
ATTACKS = (
    "Performance drops, each with the share of moves that were flipped: changed to another "
    f"movement, and not just in the fire button. κ is {NORM.meaning}; a κ of 1 is 1.5 grey levels "
    "RMS. Each game takes the next of its source's directions."
)
METHODS = (
    "Interquartile means of the drops over each method's policies, with 95% intervals from a "
    "stratified bootstrap of starts and seeds. Differences are paired by start. Each policy's "
    "worst case is taken over the attacks in this table."
)

Lines = list[list[str]]
"""A table as text. The first line is its header."""


@dataclass(frozen=True)
class AuditReport:
    audit: AuditConfig
    comparisons: Sequence[GameAudit]

    @cached_property
    def findings(self) -> list[PolicyAudit]:
        return [found for comparison in self.comparisons for found in comparison.findings]

    @cached_property
    def methods(self) -> dict[str, list[PolicyAudit]]:
        return by_method(self.findings, dict(self.audit.methods))

    @cached_property
    def aggregates(self) -> list[Aggregate]:
        return compared(self.methods) if len(self.findings) > 1 else []

    def summary(self) -> Lines:
        lines = [["Policy", "Worst case", "Score there", "Drop", "Clean", "Floor", "κ (95%)"]]
        for kappa, found in ((x.kappa, found) for x in self.comparisons for found in x.findings):
            run, ends = found.worst_case, (f"{x.mean:,.1f}" for x in (found.clean, found.floor))
            worst = [str(run.attack), f"{run.mean:,.1f}", str(found.drop(run))] if run else [""] * 3
            lines.append([found.player.name, *worst, *ends, str(kappa or "")])
        return lines if any(x.kappa for x in self.comparisons) else [line[:-1] for line in lines]

    def method_lines(self) -> Lines:
        columns = dict[str, list[str]]()
        for each in self.aggregates:
            name = f"{each.method} minus {each.minus}" if each.minus else each.method
            columns.setdefault(name, []).append(str(each))
        attacks = dict.fromkeys(each.attack for each in self.aggregates)
        return [["Attack", *columns], *map(list, zip(attacks, *columns.values(), strict=True))]

    def caveats(self) -> Iterator[str]:
        for found in self.findings:
            name, provenance = found.player.name, found.provenance
            if not found.above_floor:
                yield f"{name} is no better than its worst actions, so its drops are undefined."
            if not provenance.origins and "control" in found.parts:
                yield f"{name} has no directions of its own: {FLIPLESS}."
            if not provenance.gradients and "pgd" in found.parts:
                yield f"{name} gives no gradients, so it met the weaker Square Attack, not PGD."
        for comparison in self.comparisons:
            if (kappa := comparison.kappa) and not kappa.precise:
                names = ", ".join(found.player.name for found in comparison.findings)
                yield (
                    f"The κ of {names} is still rough after {kappa.games} games a cell: {kappa}. "
                    "Raise --budget, or fix it with --kappa."
                )
        met = [set(found.shared_conditions) for found in self.findings]
        if partial := sorted(set.union(*met) - set.intersection(*met)):
            yield f"Left out of the methods, as only some met them: {'; '.join(partial)}."
        games = {name: [x.player.game for x in seeds] for name, seeds in self.methods.items()}
        lone = [name for name, played in games.items() if min(map(played.count, played)) == 1]
        if lone and self.aggregates:
            yield (
                f"With one seed in a game, the intervals of {', '.join(lone)} leave out how much "
                "training varies there."
            )

    def write(self, folder: Path, last: Sequence[Part] = ()) -> None:
        write_sheets(folder, SHEETS, rows(self.comparisons, self.aggregates))
        parts = [
            Part("Summary", METHOD.format(episodes=self.audit.episodes), self.summary(), level=2),
            *(Part(text=caveat) for caveat in self.caveats()),
            *self._method_parts(),
            *(part for comparison in self.comparisons for part in game_parts(comparison)),
            *last,
        ]
        write_for_paper(folder / "paper", parts)
        parts.append(provenance(self.audit, self.findings))
        write_page(folder / "report.html", "Robustness audit", parts)

    def _method_parts(self) -> Iterator[Part]:
        if self.aggregates:
            members = (
                f"{name} is {', '.join(found.player.name for found in seeds)}."
                for name, seeds in self.methods.items()
            )
            caption = f"Interquartile means of {counted(len(self.methods), 'method')}."
            picture = Picture.of(methods_figure(self.aggregates), caption, with_pdf=True)
            text = " ".join([METHODS, *members])
            yield Part("Methods", text, self.method_lines(), [picture], level=2)


def attack_lines(findings: Sequence[PolicyAudit]) -> Lines:
    """A line for each main attack, and a column for each policy."""
    met = [found.conditions for found in findings]
    lines = [["Attack", *(found.player.name for found in findings)]]
    for attack in dict.fromkeys(name for conditions in met for name in conditions):
        cells = [
            f"{found.drop(*runs)}, {fmean(run.flip_share for run in runs):.0%} flipped"
            if runs
            else ""
            for found, runs in zip(findings, (x.get(attack) for x in met), strict=True)
        ]
        lines.append([attack, *cells])
    return lines


def game_parts(comparison: GameAudit) -> Iterator[Part]:
    findings = comparison.findings
    heading = f"{title(findings[0].player.game)}: {', '.join(x.player.name for x in findings)}"
    yield Part(heading, ATTACKS, attack_lines(findings), level=2)
    yield from taught_parts(findings)
    yield from paper_parts(comparison)


def identity(found: PolicyAudit) -> tuple[str, str]:
    player, weights = found.player, found.provenance.weights
    of = " of its module's tensors" if weights else ""
    manner = f"{player.pipeline} pipeline, {'sampled' if found.clean.sampled else 'greedy'}"
    return f"{player.name} ({manner}), SHA-256{of}", weights or player.digest


def provenance(audit: AuditConfig, findings: Sequence[PolicyAudit]) -> Part:
    games = dict.fromkeys(found.player.game for found in findings)
    facts = [
        ("seed", audit.seed),
        ("device", audit.device),
        *(versions() | {"torch": version("torch")}).items(),
        *map(identity, findings),
        *((f"{g} ROM, MD5", cartridge(g).rom_md5) for g in games),
        *(
            (f"{source} directions, SHA-256", File(path.read_bytes()).digest)
            for source, path in bundled_sources().items()
        ),
    ]
    return Part("Provenance", table=[("Of", "Value"), *facts], level=2)
