"""The forms in which the library takes an attack."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from rirl.agents.policies.directions import provenance_of
from rirl.agents.remote.casting import attack_named
from rirl.agents.remote.pool import WorkerPool
from rirl.agents.specs.attack_names import checked_strength, parse_strength
from rirl.agents.specs.attacks import KINDS, NORM, PEAK, Attack, Unit
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import File
from rirl.agents.system.files import whole
from rirl.agents.system.plugins import register
from rirl.app.api.arguments import PathName, path_of, plain
from rirl.app.api.results import Displayed, Table
from rirl.human.words import counted

if TYPE_CHECKING:
    from torch import Tensor

AttackFunction: TypeAlias = "Callable[[Any, Tensor, float], Tensor]"
"""From the policy, its observations and the strength, to the change to add."""


@dataclass(frozen=True)
class MaxNorm:
    """An attack function whose strength is ε, a max-norm. A bare function's is κ, a 2-norm."""

    function: AttackFunction


@dataclass(frozen=True, repr=False)
class DirectionsResult(Displayed):
    """A policy's adversarial directions. As an `attack`, each game takes the next of them."""

    policy: str
    file: bytes
    """In safetensors format."""

    @property
    def origins(self) -> Table:
        """Where each was found, and the 2-norm that flipped the action there."""
        found = provenance_of(self.file).origins
        return Table({key: getattr(x, key) for key in x.__struct_fields__} for x in found)

    def save(self, out: PathName) -> None:
        with whole(path_of(out)) as draft:
            draft.write_bytes(self.file)

    def __str__(self) -> str:
        return f"{counted(len(self.origins), 'direction')} of {self.policy}"

    def _shown(self) -> Table:
        return self.origins


AttackLike: TypeAlias = "str | AttackFunction | MaxNorm | DirectionsResult"


def is_live_attack(attack: object) -> bool:
    return isinstance(attack, MaxNorm) or callable(attack)


def strength_of(given: float | str | None) -> float | None:
    if isinstance(given, str):
        return parse_strength(given)
    if given is not None and type(plain(given)) not in (int, float):
        raise InputError(f"{given!r} is no strength; write it as 0.25 or 1/255")
    return None if given is None else float(given)


def attack_of(
    attack: "AttackLike | None", strength: float | str | None, pool: WorkerPool, game: str | None
) -> Attack:
    """The attack as a job takes it. `pool` finds the directions of a policy that it names."""
    strength = strength_of(strength)
    if attack is None or isinstance(attack, str):
        return attack_named(attack, strength, pool, game)
    if isinstance(attack, DirectionsResult):
        kind = kind_taking("directions", NORM)
        return Attack(
            kind, checked_strength(kind, strength), attack.policy, files=(File(attack.file),)
        )
    function, unit = (attack.function, PEAK) if isinstance(attack, MaxNorm) else (attack, NORM)
    if not callable(function):
        raise InputError(f"an attack is a name or a function, not {type(function).__name__}")
    kind, name = kind_taking("function", unit), name_of(attack)
    return Attack(kind, checked_strength(kind, strength), name, plugin=register(function, name))


def name_of(attack: object) -> str:
    function = attack.function if isinstance(attack, MaxNorm) else attack
    return str(getattr(function, "__name__", type(function).__name__))


def kind_taking(source: str, unit: Unit) -> str:
    return next(name for name, kind in KINDS.items() if (kind.source, kind.unit) == (source, unit))
