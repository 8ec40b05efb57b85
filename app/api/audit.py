"""`rirl.audit`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, get_args

from msgspec.structs import replace

from rirl.agents.remote.casting import told_apart
from rirl.agents.remote.pool import WorkerPool
from rirl.agents.robustness.audit import AuditConfig, by_game, run_audit
from rirl.agents.robustness.cells import sections_named
from rirl.agents.robustness.journal import Journal
from rirl.agents.specs.attack_names import typed_attacks
from rirl.agents.specs.attacks import NORM, Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import PipelineName
from rirl.agents.system.files import check_writable, whole
from rirl.app.api.arguments import (
    DEVICES,
    PathName,
    checked_seed,
    integer_in,
    listed,
    number_in,
    one_of,
    path_of,
)
from rirl.app.api.attacks import AttackLike, attack_of, strength_of
from rirl.app.api.objectives import RewardLike, objective_for
from rirl.app.api.policy import Policy, PolicyLike, load_policy
from rirl.app.api.pools import any_live, pool_for
from rirl.app.api.progress import RESUMABLE, ProgressBar
from rirl.app.api.results import Displayed, Table
from rirl.app.report.audit import AuditReport, attack_lines
from rirl.app.report.audit_sheets import SHEETS, rows
from rirl.app.report.taught import taught_table
from rirl.human.exports.page import Part
from rirl.human.store.versions import versions

Extra: TypeAlias = "AttackLike | tuple[AttackLike, float | str]"
Policies: TypeAlias = "PolicyLike | Iterable[PolicyLike]"
NO_STRENGTH = "an extra attack needs a strength above 0, as in pgd-l2=0.25"


@dataclass(frozen=True, repr=False)
class AuditResult(Displayed):
    out: Path | None
    kappa: dict[str, float]
    """For each policy, the 2-norm at which it was compared, if there was one."""
    kappa_intervals: dict[str, tuple[float, float]]
    """At 95%, where κ was calibrated."""
    drops: Table
    """One row for each policy, attack and strength, as in drops.csv."""
    games: Table
    """One row a game, as in games.csv."""
    methods: Table
    """One row for each method or pair of methods and each attack, as in methods.csv."""
    features: Table
    """Under a reward, one row for each cell and feature, as in features.csv."""
    summary: Table
    """One row a policy, with its worst case. This and the next three are text."""
    attacks: Table
    """One row for each main attack, with each policy's drop and flip rate."""
    comparison: Table
    """The same for methods, with intervals."""
    taught: Table
    """Under a reward, the main cells' scores, taught returns and feature totals."""
    caveats: tuple[str, ...]

    @classmethod
    def of(cls, report: AuditReport, out: Path | None) -> "AuditResult":
        tables = {name: Table() for name in SHEETS}
        for name, cells in rows(report.comparisons, report.aggregates):
            tables[name].append(dict(zip(SHEETS[name].split(), cells, strict=True)))
        kappas = {y.player.name: x.kappa for x in report.comparisons for y in x.findings if x.kappa}
        return cls(
            out,
            {name: kappa.value for name, kappa in kappas.items()},
            {name: kappa.interval for name, kappa in kappas.items() if kappa.interval},
            **tables,
            summary=headed(report.summary()),
            attacks=headed(attack_lines(report.findings)),
            comparison=headed(report.method_lines()),
            taught=headed(taught_table(report.findings)),
            caveats=tuple(report.caveats()),
        )

    def __str__(self) -> str:
        names = ", ".join(row["Policy"] for row in self.summary)
        return " ".join([f"Performance drops of {names}.", *self.caveats])

    def _shown(self) -> Table:
        return self.summary


def headed(lines: Sequence[Sequence[str]]) -> Table:
    """The first line names the columns."""
    return Table(dict(zip(lines[0], line, strict=True)) for line in lines[1:])


def audit(
    policies: "Policies | Mapping[str, Policies]",
    *,
    out: PathName | None = None,
    episodes: int = 10,
    seed: int = 0,
    parts: str | Iterable[str] = (),
    also: "AttackLike | Iterable[Extra]" = (),
    kappa: float | None = None,
    budget: int | None = None,
    reward: "RewardLike | None" = None,
    game: str | None = None,
    pipeline: PipelineName | None = None,
    greedy: bool = False,
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> AuditResult:
    """Attack policies in many ways, and compare them. The same call resumes a stopped audit.

    An audit that has a live module or function in it starts afresh, since that may have changed.

    Args:
        policies: One or more of what `load_policy` takes. To say which are seeds of one method,
            give a mapping from methods to policies, or names as `"METHOD=POLICY"`.
        out: A new folder for the report and its tables.
        episodes: The games in each cell.
        parts: Some of `pgd`, `sticky`, `natural`, `directions` and `actions`; `paper` for the last
            two, or `none`. By default all.
        also: More attacks, each as in `evaluate`, as `"NAME=STRENGTH"` or as a pair of an attack
            and its strength. Without a strength, a 2-norm attack takes κ.
        kappa: The 2-norm to compare directions at, in place of the calibrated one.
        budget: The most games in a cell that calibrates κ. By default four times `episodes`.

    The other arguments are those of `evaluate`.
    """
    if pipeline is not None:
        one_of("pipeline", pipeline, get_args(PipelineName))
    episodes, seed = checked_episodes(episodes), checked_seed(seed)
    one_of("device", device, DEVICES)
    sections, extra = sections_named([str(part) for part in listed(parts)]), listed(also)
    if not sections and not extra:
        raise InputError("with no part and no extra attack there is nothing to audit")
    kappa = None if kappa is None else number_in("kappa", kappa, 1e-6, NORM.largest)
    budget = None if budget is None else integer_in("budget", budget, episodes, 1000)
    methods = methods_of(policies, game)
    loaded = list(methods)
    players = told_apart(
        [replace(x.spec, greedy=greedy or x.spec.greedy) for x in loaded], pipeline
    )
    named = zip((player.name for player in players), methods.values(), strict=True)
    groups = by_game(players)
    if reward is not None and len(groups) > 1:
        raise InputError("a reward is for one game, and these policies play several")
    objective = objective_for(loaded[0].game, reward, progress=progress)
    pairs = [with_strength(each) for each in extra]
    used = [*loaded, *(attack for attack, _ in pairs)]
    with pool_for(used, workers, cluster) as pool:
        typed = (extra_attack(attack, strength, pool, loaded[0].game) for attack, strength in pairs)
        extras = numbered(list(dict.fromkeys(typed)))
        if len(groups) > 1 and any(layer.surrogate for x in extras for layer in x.layers):
            raise InputError("a transfer attack is for one game, and these policies play several")
        config = AuditConfig(
            groups, episodes, seed, extras, device, objective, sections, kappa, budget, (*named,)
        )
        return carry_out(config, pool, out, progress=progress, resumable=not any_live(used))


def methods_of(given: "Policies | Mapping[str, Policies]", game: str | None) -> dict[Policy, str]:
    """Each policy, with the method that the user gave it or an empty name."""
    methods: dict[Policy, str] = {}
    for method, policies in given.items() if isinstance(given, Mapping) else [("", given)]:
        for policy in listed(policies):
            typed = isinstance(policy, str) and not Path(policy).is_file()
            named = re.fullmatch(r"([^=:/\\]+)=(.+)", str(policy)) if typed else None
            its_method, source = named.groups() if named else (str(method), policy)
            if methods.setdefault(loaded := load_policy(source, game), its_method) != its_method:
                raise InputError(f"{loaded.name} is given for two methods")
    if not methods:
        raise InputError("an audit needs at least one policy")
    return methods


def checked_episodes(episodes: int) -> int:
    return integer_in("episodes", episodes, 2, 1000)


def with_strength(extra: Extra) -> "tuple[AttackLike, float | None]":
    if not isinstance(extra, tuple):
        return extra, None
    if len(extra) != 2 or not (strength := strength_of(extra[1])):
        raise InputError(NO_STRENGTH)
    return extra[0], strength


def extra_attack(
    given: AttackLike, strength: float | None, pool: WorkerPool, game: str | None
) -> Attack:
    """A strength of 0 stands for κ."""
    attack = attack_of(given, strength, pool, game)
    if not attack.strength:
        raise InputError(NO_STRENGTH)
    typed = isinstance(given, str) and typed_attacks(given)[0].strength is not None
    at_kappa = strength is None and not typed and attack.unit is NORM
    return replace(attack, strength=0.0) if at_kappa else attack


def numbered(extras: Sequence[Attack]) -> tuple[Attack, ...]:
    """Those whose sources have one name get a number, so that tables tell them apart."""
    settings = [extra.setting for extra in extras]
    return tuple(
        replace(extra, source=f"{extra.source} ({n})")
        if settings.count(extra.setting) > 1
        else extra
        for n, extra in enumerate(extras, 1)
    )


def carry_out(
    config: AuditConfig,
    pool: WorkerPool,
    out: PathName | None,
    *,
    progress: bool,
    resumable: bool = True,
    last: Sequence[Part] = (),
) -> AuditResult:
    folder = None if out is None else path_of(out)
    if folder:
        check_writable(folder)
    with ProgressBar(progress) as bar, bar.if_stopped(RESUMABLE if resumable else "Stopped."):
        task = bar.add_task("Finding directions", total=None)

        def tell(done: int, asked: int) -> None:
            bar.update(task, description="Playing", completed=done, total=asked)

        journal = Journal((config, versions()), pool, tell)
        if journal.resumed:
            bar.say("Going on from where this audit stopped.")
        try:
            comparisons = run_audit(config, pool, journal)
        finally:
            if not resumable:
                journal.forget()
    report = AuditReport(config, comparisons)
    if folder:
        with whole(folder) as draft:
            report.write(draft, last)
    journal.forget()
    return AuditResult.of(report, folder)
