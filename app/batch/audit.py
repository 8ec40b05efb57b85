"""Carries out an audit for the command line, and writes its folder."""

from collections.abc import Sequence
from pathlib import Path

import typer

from rirl.agents.remote.pool import WorkerPool
from rirl.agents.robustness.audit import AuditConfig, run_audit
from rirl.agents.robustness.journal import Journal
from rirl.agents.robustness.linear import section_3
from rirl.agents.system.files import check_writable, whole
from rirl.app.commands.output import print_json, print_table, progress_bar
from rirl.app.report.audit import SHEETS, caveats, rows, summary, write_audit
from rirl.human.exports.page import Part
from rirl.human.store.versions import versions


def carry_out(
    audit: AuditConfig, pool: WorkerPool, out: Path, *, json: bool, last: Sequence[Part] = ()
) -> None:
    check_writable(out)
    with progress_bar() as bar:
        task = bar.add_task("Finding directions", total=None)

        def tell(done: int, asked: int) -> None:
            bar.update(task, description="Playing", completed=done, total=asked)

        journal = Journal((audit, versions()), pool, tell)
        if journal.resumed:
            typer.echo("Going on from where this audit stopped.", err=True)
        try:
            comparisons = run_audit(audit, pool, journal)
        except KeyboardInterrupt:
            typer.echo("Stopped. The same command goes on from here.", err=True)
            raise
    with whole(out) as draft:
        write_audit(audit, comparisons, draft, last)
    journal.forget()
    if json:
        findings = [found for comparison in comparisons for found in comparison.findings]
        cells = [cells for found in findings for table, cells in rows(found) if table == "drops"]
        drops = [dict(zip(SHEETS["drops"].split(), row, strict=True)) for row in cells]
        kappas = {y.player.name: x.kappa for x in comparisons for y in x.findings}
        print_json({"out": str(out), "kappa": kappas, "drops": drops})
    else:
        header, *lines = summary(comparisons)
        print_table(header, lines)
        notes = *caveats(comparisons), "The last three columns are performance drops."
        typer.echo("\n".join(["", *notes]))
        typer.echo(f"Wrote {out / 'report.html'}")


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
