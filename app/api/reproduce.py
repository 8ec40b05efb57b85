"""The measurements of `rirl reproduce`: each paper's claims, with its tables and figures."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from rirl.agents.robustness.audit import AuditConfig, bundled_pairs
from rirl.agents.robustness.cells import CHOICES
from rirl.agents.robustness.linear import section_3
from rirl.agents.system.files import whole
from rirl.agents.worlds import experiments
from rirl.app.api.arguments import integer_in
from rirl.app.api.audit import AuditResult, carry_out, checked_episodes
from rirl.app.api.pools import pool_for
from rirl.app.api.progress import ProgressBar
from rirl.app.report.repeated_irl import write_report
from rirl.human.exports.page import Part


def repeated_irl(out: Path, seeds: int, *, progress: bool = False) -> list[experiments.Measurement]:
    seeds = integer_in("seeds", seeds, 2, 1000)
    with whole(out) as draft, ProgressBar(progress) as bar:
        work = chain(experiments.mistake_points(seeds), experiments.identification_points(seeds))
        points = list(bar.track(work, description="Measuring"))
        write_report(points, seeds, draft)
    return points


def robustness(
    out: Path,
    games: Sequence[str],
    episodes: int,
    *,
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> AuditResult:
    groups, episodes = bundled_pairs(games), checked_episodes(episodes)
    config = AuditConfig(groups, episodes, device=device, sections=CHOICES["paper"])
    with pool_for([], workers, cluster) as pool:
        return carry_out(config, pool, out, progress=progress, last=[linear_part()])


def linear_part() -> Part:
    table = [
        (x.claim, x.measure, f"{x.value:.2g}", x.control, f"{x.control_value:.2g}")
        for x in section_3()
    ]
    return Part(
        "Section 3, in a linear world",
        "Each measure should be near 0. Its control shows that it need not have been.",
        [("Claim", "Measure", "Found", "Control", "Found"), *table],
        level=2,
    )
