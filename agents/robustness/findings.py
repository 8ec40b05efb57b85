"""What an audit measured of one policy."""

from dataclasses import dataclass, field

from rirl.agents.policies.directions import Provenance, provenance_of
from rirl.agents.robustness import metrics
from rirl.agents.robustness.calibration import Kappa
from rirl.agents.robustness.evaluation import Evaluation
from rirl.agents.specs.attacks import NORM
from rirl.agents.specs.players import File, PolicySpec

MAIN_DELTAS = {"worst": 0.03, "random": 0.1}
"""The points of the two sweeps that stand for them."""


@dataclass
class PolicyAudit:
    player: PolicySpec
    directions: File
    """Its own, of which there may be none."""
    parts: dict[str, list[Evaluation]] = field(default_factory=dict)
    calibration: list[tuple[int, list[Evaluation]]] = field(default_factory=list)
    """Each round of games that was added to narrow κ: its first start, and its cells."""
    kappa: float | None = None

    @property
    def provenance(self) -> Provenance:
        return provenance_of(self.directions.content)

    @property
    def clean(self) -> Evaluation:
        return self.parts["clean"][0]

    @property
    def floor(self) -> Evaluation:
        return self.parts["floor"][0]

    @property
    def above_floor(self) -> bool:
        return self.clean.mean > self.floor.mean

    @property
    def noise_scores(self) -> list[list[int]]:
        """By cell and start, as `calibrated` takes them."""
        rounds = [
            [self.clean, self.floor, *self.parts["gaussian"]],
            *(x for _, x in self.calibration),
        ]
        return [[x for run in cell for x in run.scores] for cell in zip(*rounds, strict=True)]

    @property
    def conditions(self) -> dict[str, list[Evaluation]]:
        """The main attacks by name. The sweeps are left out."""
        own = self.parts.get("same game", ())
        return self.shared_conditions | {f"{run.attack.name}, at κ": [run] for run in own}

    @property
    def shared_conditions(self) -> dict[str, list[Evaluation]]:
        """Those that are the same for policies of any game."""
        parts, found = self.parts, {}
        for part in ("pgd", "sticky", "natural", *MAIN_DELTAS):
            for run in parts.get(part, ()):
                if run.attack.strength == MAIN_DELTAS.get(part, run.attack.strength):
                    found[str(run.attack)] = [run]
        if "control" in parts:
            found["gaussian, at κ"] = parts["control"]
            found["other games' directions, at κ"] = parts["other game"]
        for run in parts.get("extra", ()):
            at_kappa = (run.attack.unit, run.attack.strength) == (NORM, self.kappa)
            found[f"{run.attack.name}, at κ" if at_kappa else str(run.attack)] = [run]
        return found

    @property
    def worst_case(self) -> Evaluation | None:
        """The main attack under which it scored least. Of several, the first and so the weakest."""
        runs = (run for runs in self.conditions.values() for run in runs)
        return min(runs, key=lambda run: run.mean, default=None)

    def drop(self, *attacked: Evaluation, of: str = "scores") -> metrics.Estimate:
        """`of` may also be `predicted`, for the drop that the policy itself believes in."""
        return metrics.drop(*(getattr(run, of) for run in (self.clean, self.floor, *attacked)))


@dataclass(frozen=True)
class GameAudit:
    findings: list[PolicyAudit]
    kappa: Kappa | None
    """None if it was neither needed nor given."""
