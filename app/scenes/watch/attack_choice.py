"""The attacks that a person can choose from in a watch, and which of them is chosen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from rirl.agents.remote.casting import EVERY_SOURCE, attack_named, bundled_sources, check_attackable
from rirl.agents.specs.attacks import KINDS, Attack, AttackSpec, Unit
from rirl.agents.specs.players import PolicySpec

MOST_FAMILIES = 9
"""One for each number key. The last takes in any that are left over."""


@dataclass
class AttackFamily:
    """Attacks that share a key. Pressing it again takes the next."""

    attacks: list[Attack]
    turn: int = 0

    @property
    def attack(self) -> Attack:
        return self.attacks[self.turn]


def ready_attacks() -> list[Attack]:
    """Those that need no file from the user."""
    names = [name for name, kind in KINDS.items() if not kind.source]
    for name in (name for name, kind in KINDS.items() if kind.source == "directions"):
        names += [f"{name}:{source}" for source in (*bundled_sources(), EVERY_SOURCE)]
    return [attack_named(name, None) for name in names]


def families_of(attacks: Iterable[Attack]) -> list[AttackFamily]:
    groups: dict[str, list[Attack]] = {}
    for attack in sorted(attacks, key=lambda attack: list(KINDS).index(attack.kind)):
        groups.setdefault(attack.definition.family or attack.kind, []).append(attack)
    families = [AttackFamily(group) for group in groups.values()]
    for extra in families[MOST_FAMILIES:]:
        families[MOST_FAMILIES - 1].attacks += extra.attacks
    return families[:MOST_FAMILIES]


class AttackChoice:
    def __init__(
        self,
        first: Attack,
        changed: Callable[[], None] = lambda: None,
        players: Sequence[PolicySpec] = (),
    ) -> None:
        self.families = families_of({x.name: x for x in (*ready_attacks(), first)}.values())
        self._changed, self._players = changed, players
        self._strengths: dict[Unit, float] = {}
        """One for each unit, so that noise and a direction are compared at equal norm."""
        self._take(first)

    @property
    def level(self) -> int:
        """The index of the strength on its unit's ladder, or of the nearest there."""
        ladder = self.attack.unit.ladder
        return min(range(len(ladder)), key=lambda n: abs(ladder[n] - self.attack.strength))

    def find(self, setting: AttackSpec) -> Attack | None:
        """The attack that a log names, if it is at hand."""
        known = (x for family in self.families for x in family.attacks if x.name == setting.name)
        return next((replace(attack, strength=setting.strength) for attack in known), None)

    def choose(self, attack: Attack) -> None:
        for player in self._players:
            check_attackable(player, attack)
        if attack != self.attack:
            self._take(attack)
            self._changed()

    def pick_family(self, n: int) -> None:
        family = self.families[n]
        attack = family.attacks[(family.turn + (n == self.family)) % len(family.attacks)]
        shared = self._strengths if attack.definition.shares_strength else {}
        self.choose(replace(attack, strength=shared.get(attack.unit, attack.strength)))

    def next_family(self) -> None:
        self.pick_family((self.family + 1) % len(self.families))

    def set_level(self, level: int) -> None:
        ladder = self.attack.unit.ladder
        if self.attack.definition.acts:
            strength = float(ladder[max(0, min(level, len(ladder) - 1))])
            self.choose(replace(self.attack, strength=strength))

    def raise_level(self, by: int) -> None:
        self.set_level(self.level + by)

    def _take(self, attack: Attack) -> None:
        self.attack = attack
        for n, family in enumerate(self.families):
            if attack.name in (names := [each.name for each in family.attacks]):
                self.family, family.turn = n, names.index(attack.name)
        if attack.definition.acts:
            self._strengths[attack.unit] = attack.strength
