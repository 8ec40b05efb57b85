"""The cells of an audit: which attacks each of its sections plays, and at what strengths."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from rirl.agents.remote.casting import attack_named, bundled_sources
from rirl.agents.specs.attacks import KINDS, NO_ATTACK, Attack
from rirl.agents.specs.tables import look_up

KAPPAS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
DELTAS = (0.003, 0.01, 0.03, 0.1, 0.3)
EPSILONS = (1 / 255, 3 / 255, 5 / 255)
FLOOR = Attack("worst", 1.0)
SECTIONS = ("pgd", "sticky", "natural", "directions", "actions")
CHOICES = {name: (name,) for name in SECTIONS} | {"paper": SECTIONS[-2:], "none": ()}

Cell = tuple[str, Attack]
"""The part of the study that an attack belongs to, and the attack."""


def sections_named(names: Sequence[str]) -> tuple[str, ...]:
    """All of them if none is named."""
    words = [word.strip().lower() for name in names for word in name.split(",")]
    wanted = {section for word in words for section in look_up(CHOICES, word, "part")}
    return tuple(section for section in SECTIONS if section in wanted or not names)


def calibrating() -> Iterator[Cell]:
    yield from (("clean", NO_ATTACK), ("floor", FLOOR))
    yield from (("gaussian", Attack("gaussian", kappa)) for kappa in KAPPAS)


def fixed_cells(sections: Collection[str], *, gradients: bool) -> Iterator[Cell]:
    """Those that need no κ. A policy without `gradients` meets Square Attack in place of PGD."""
    yield from (x for x in calibrating() if x[0] != "gaussian" or "directions" in sections)
    if "pgd" in sections:
        yield from (("pgd", Attack("pgd" if gradients else "square", x)) for x in EPSILONS)
    for name, kind in KINDS.items():
        if (part := kind.family or name) in {"sticky", "natural"} & set(sections):
            yield part, Attack(name, kind.usual)
    if "directions" in sections:
        directions = attack_named("direction", None)
        yield from (("direction", replace(directions, strength=kappa)) for kappa in KAPPAS)
    if "actions" in sections:
        yield from ((kind, Attack(kind, delta)) for kind in ("worst", "random") for delta in DELTAS)


def cells_at(kappa: float, own: Sequence[Attack]) -> Iterator[Cell]:
    yield "control", Attack("gaussian", kappa)
    yield from (("other game", attack_named(f"direction:{x}", kappa)) for x in bundled_sources())
    yield from (("same game", replace(attack, strength=kappa)) for attack in own)
