"""The attacks that a person can choose from in a watch, and which of them is chosen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from rirl.agents.remote.casting import EVERY_SOURCE, attack_named, bundled_sources, check_attackable
from rirl.agents.specs.attacks import KINDS, Attack, AttackSpec, Unit, stack
from rirl.agents.specs.players import PolicySpec

MOST_FAMILIES = 10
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
    """The number keys and the strength are for the `chosen` attack. Any `kept` ones stay on."""

    def __init__(
        self,
        first: Attack,
        changed: Callable[[], None] = lambda: None,
        players: Sequence[PolicySpec] = (),
    ) -> None:
        self.families = families_of({x.name: x for x in (*ready_attacks(), *first.layers)}.values())
        self._changed, self._players = changed, players
        self._strengths: dict[Unit, float] = {}
        """One for each unit, so that noise and a direction are compared at equal norm."""
        self._take(first.layers[:-1], first.layers[-1])

    @property
    def level(self) -> int:
        """The index of the strength on its unit's ladder, or of the nearest there."""
        ladder = self.chosen.unit.ladder
        return min(range(len(ladder)), key=lambda n: abs(ladder[n] - self.chosen.strength))

    def find(self, setting: AttackSpec) -> Attack | None:
        """The attack that a log names, if all of it is at hand."""
        known = {x.stem: x for family in self.families for x in family.attacks}
        if any(layer.stem not in known for layer in setting.layers):
            return None
        return stack(
            replace(known[x.stem], strength=x.strength, steps=x.steps, restarts=x.restarts)
            for x in setting.layers
        )

    def choose(self, attack: Attack) -> None:
        """It replaces all that is on."""
        if attack != self.attack:
            self._change(attack.layers[:-1], attack.layers[-1])

    def pick_family(self, n: int) -> None:
        family = self.families[n]
        attack = family.attacks[(family.turn + (n == self.family)) % len(family.attacks)]
        shared = self._strengths if attack.definition.shares_strength else {}
        attack = replace(attack, strength=shared.get(attack.unit, attack.strength))
        attack = next((x for x in self.kept if x.name == attack.name), attack)
        self._change(self.kept if attack.definition.acts else (), attack)

    def next_family(self) -> None:
        self.pick_family((self.family + 1) % len(self.families))

    def is_kept(self, attack: Attack) -> bool:
        return any(x.name == attack.name for x in self.kept)

    def switch_kept(self) -> None:
        """Let the chosen attack stay on when another is chosen, or no longer."""
        others = [x for x in self.kept if x.name != self.chosen.name]
        keeps = self.chosen.strength and not self.is_kept(self.chosen)
        self._change([*others, self.chosen] if keeps else others, self.chosen)

    def set_level(self, level: int) -> None:
        ladder = self.chosen.unit.ladder
        if self.chosen.definition.acts:
            attack = replace(
                self.chosen, strength=float(ladder[max(0, min(level, len(ladder) - 1))])
            )
            self._change([attack if x.name == attack.name else x for x in self.kept], attack)

    def raise_level(self, by: int) -> None:
        self.set_level(self.level + by)

    def _change(self, kept: Sequence[Attack], chosen: Attack) -> None:
        for player in self._players:
            check_attackable(player, stack([*kept, chosen]))
        before = self.attack
        self._take(kept, chosen)
        if self.attack != before:
            self._changed()

    def _take(self, kept: Sequence[Attack], chosen: Attack) -> None:
        self.kept, self.chosen = tuple(kept), chosen
        self.attack = stack(kept if self.is_kept(chosen) else [*kept, chosen])
        for n, family in enumerate(self.families):
            if chosen.name in (names := [each.name for each in family.attacks]):
                self.family, family.turn = n, names.index(chosen.name)
        if chosen.definition.acts and chosen.definition.shares_strength:
            self._strengths[chosen.unit] = chosen.strength
