"""Plays the cells of an audit, for any policies. No torch is loaded here."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from rirl.agents.atari.games import game_id
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.remote.casting import own_objective, player_named, try_attack
from rirl.agents.remote.messages import PlayJob
from rirl.agents.remote.own_directions import directions_of
from rirl.agents.remote.pool import WorkerPool
from rirl.agents.robustness.calibration import Kappa, calibrated
from rirl.agents.robustness.cells import SECTIONS, Cell, calibrating, cells_at, fixed_cells
from rirl.agents.robustness.evaluation import Evaluation
from rirl.agents.robustness.findings import GameAudit, PolicyAudit
from rirl.agents.robustness.journal import Journal
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.players import PolicySpec

PAIRS = (("pong", ""), ("pong", "-plain"), ("seaquest", ""), ("beam_rider", ""), ("breakout", ""))
BUDGET = 4
"""By default, the cells that calibrate κ may grow to so many times their games."""


@dataclass(frozen=True)
class AuditConfig:
    groups: tuple[tuple[PolicySpec, ...], ...]
    """The policies of a group play one game, and are compared at one κ."""
    episodes: int = 10
    seed: int = 0
    extras: tuple[Attack, ...] = ()
    """More attacks. One of strength 0 is run at the group's κ, or with none at its usual one."""
    device: str = "auto"
    objective: Objective | None = None
    """Measured beside the score. By default, each policy's own if it has one."""
    sections: tuple[str, ...] = SECTIONS
    kappa: float | None = None
    """In place of the calibrated one."""
    budget: int | None = None
    """The most games in a cell that calibrates κ."""
    methods: tuple[tuple[str, str], ...] = ()
    """A policy's name, and the method that it is a seed of, where the user has said."""

    @property
    def most_games(self) -> int:
        return self.budget or min(1000, BUDGET * self.episodes)


def by_game(players: Sequence[PolicySpec]) -> tuple[tuple[PolicySpec, ...], ...]:
    games = dict.fromkeys(player.game for player in players)
    return tuple(tuple(dict.fromkeys(p for p in players if p.game == game)) for game in games)


def bundled_pairs(games: Sequence[str]) -> tuple[tuple[PolicySpec, ...], ...]:
    """DQN beside inverse Q on equal networks, in these games, or in all that have a pair."""
    wanted = [game_id(game) for game in games]
    if missing := set(wanted) - {game for game, _ in PAIRS}:
        raise InputError(f"no agents are bundled for {min(missing)}")
    return tuple(
        (player_named(f"{game}-dqn{ending}"), player_named(f"{game}-iq{ending}"))
        for game, ending in PAIRS
        if game in wanted or not wanted
    )


def run_audit(audit: AuditConfig, pool: WorkerPool, journal: Journal) -> list[GameAudit]:
    players = [player for group in audit.groups for player in group]
    # First, since it also shows at once if a policy cannot be loaded.
    own = dict(zip(players, directions_of(players, pool, audit.device), strict=True))
    for extra in audit.extras:  # one that cannot work should say so now
        try_attack(players, replace(extra, strength=extra.definition.usual), pool)
    groups = [[PolicyAudit(player, own[player]) for player in group] for group in audit.groups]
    auditor = Auditor(audit, journal, [*own.values()])
    auditor.measure([
        (found, cell)
        for group in groups
        for found in group
        for cell in fixed_cells(audit.sections, gradients=found.provenance.gradients)
    ])  # fmt: skip
    comparisons = [GameAudit(group, auditor.kappa_of(group)) for group in groups]
    for comparison in comparisons:
        for found in comparison.findings:
            found.kappa = comparison.kappa.value if comparison.kappa else None
    auditor.measure([
        (found, cell) for x in comparisons for cell in last_cells(audit, x) for found in x.findings
    ])  # fmt: skip
    return comparisons


def last_cells(audit: AuditConfig, comparison: GameAudit) -> list[Cell]:
    """Those that may depend on κ."""
    kappa, cells = comparison.kappa and comparison.kappa.value, list[Cell]()
    if kappa and "directions" in audit.sections:
        flipped = [found for found in comparison.findings if found.provenance.origins]
        own = [Attack("direction", 0, x.player.name, files=(x.directions,)) for x in flipped]
        cells += cells_at(kappa, own)
    strengths = (x.strength or kappa or x.definition.usual for x in audit.extras)
    pairs = zip(audit.extras, strengths, strict=True)
    return cells + [("extra", replace(attack, strength=strength)) for attack, strength in pairs]


@dataclass(frozen=True)
class Auditor:
    audit: AuditConfig
    journal: Journal
    weights: object
    """As `Journal.evaluate` takes them."""

    def measure(self, cells: Sequence[tuple[PolicyAudit, Cell]]) -> None:
        runs = self._play(cells, 0, self.audit.episodes)
        for (found, (part, _)), run in zip(cells, runs, strict=True):
            found.parts.setdefault(part, []).append(run)

    def kappa_of(self, group: Sequence[PolicyAudit]) -> Kappa | None:
        """Its games are doubled until it is precise, or the budget is spent."""
        audit, cells = self.audit, list(calibrating())
        if audit.kappa or "directions" not in audit.sections:
            return Kappa(audit.kappa) if audit.kappa else None
        while True:
            kappa = calibrated([found.noise_scores for found in group])
            if kappa.precise or kappa.games >= audit.most_games:
                return kappa
            more = [(found, cell) for found in group for cell in cells]
            runs = iter(self._play(more, kappa.games, min(2 * kappa.games, audit.most_games)))
            for found in group:
                found.calibration.append((kappa.games, [next(runs) for _ in cells]))

    def _play(
        self, cells: Sequence[tuple[PolicyAudit, Cell]], first: int, last: int
    ) -> list[Evaluation]:
        audit = self.audit
        begins = tuple(starts(Purpose.EVALUATION, audit.seed, last)[first:])
        jobs = [
            PlayJob(
                found.player, begins, attack,
                device=audit.device, objective=audit.objective or own_objective(found.player),
            )
            for found, (_, attack) in cells
        ]  # fmt: skip
        return self.journal.evaluate(jobs, self.weights)
