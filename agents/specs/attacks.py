"""The kinds of attack, their units, and an attack as a worker takes it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, cast

from msgspec import Meta, Struct
from msgspec.structs import replace

from rirl.agents.specs.players import File, PolicySpec
from rirl.agents.specs.tables import look_up

PIXELS = 4 * 84 * 84
MOST_STEPS, MOST_RESTARTS = 1000, 100


@dataclass(frozen=True)
class Unit:
    symbol: str
    meaning: str
    largest: float
    ladder: tuple[float, ...]
    """The strengths that the window steps through."""
    plain: tuple[float, str] = (100, "")
    """The factor from a strength to an everyday amount, and its name: none for a percentage."""

    def words(self, strength: float) -> str:
        factor, name = self.plain
        amount = f"{float(f'{strength * factor:.2g}'):g}"
        seen = f"{amount} {name}{'s' * (amount != '1')}" if name else f"{strength * factor:g}%"
        return f"{self.symbol} = {strength:.3g} ({seen})"


NORM = Unit(
    "κ",
    "the 2-norm of the change to a stack of four frames, with pixels in [0, 1]",
    PIXELS**0.5,
    (0, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16),
    (255 / PIXELS**0.5, "grey level"),
)
PEAK = Unit(
    "ε",
    "the largest change to a pixel in [0, 1]",
    1,
    tuple(levels / 255 for levels in (0, 0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 3, 5, 8)),
    (255, "grey level"),
)
SHARE = Unit("δ", "a probability", 1, (0, 0.003, 0.01, 0.03, 0.05, 0.1, 0.15, 0.25, 0.5, 1))
LIGHT = Unit(
    "β",
    "what is added to every pixel in [0, 1]",
    1,
    tuple(levels / 255 for levels in (0, 1, 2, 5, 10, 20, 40, 80)),
    (255, "grey level"),
)
LOSS = Unit(
    "λ", "the share of contrast or JPEG quality lost", 1, (0, 0.05, 0.1, 0.2, 0.5, 0.75, 0.9)
)
SPAN = Unit("σ", "a distance in pixels", 20, (0, 0.25, 0.5, 0.75, 1, 2, 3, 4), (1, "pixel"))


@dataclass(frozen=True)
class AttackKind:
    title: str
    unit: Unit
    usual: float
    """The strength when none is given."""
    perturbation: str = ""
    """The import path of its `Perturbation`, if it changes what the policy sees."""
    override: str = ""
    """The import path of its `ActionOverride`, if it changes what the policy does."""
    source: Literal["directions", "function", "policy"] | None = None
    """What follows the colon in its name."""
    family: str = ""
    """Kinds of one family share a key in the window."""
    shares_strength: bool = True
    """Whether the window gives it the strength last chosen in its unit."""
    practised_as: str = ""
    """A cheaper kind of the same unit, which stands in for it while a policy trains."""
    options: tuple[str, ...] = ()
    """Which of `steps` and `restarts` it takes."""

    @property
    def acts(self) -> bool:
        return bool(self.perturbation or self.override)


PIXEL = "rirl.agents.robustness.attacks"
AIMED = "rirl.agents.robustness.aimed_attacks"
ACTION = "rirl.agents.robustness.action_attacks"


def search(title: str, unit: Unit, function: str, **more: Any) -> AttackKind:
    """An attack of many steps."""
    usual, cheaper = (1 / 255, "fgsm") if unit is PEAK else (0.25, "fgsm-l2")
    more = {"family": "pgd", "practised_as": cheaper, "options": ("steps", "restarts")} | more
    return AttackKind(title, unit, usual, f"{AIMED}:{function}", **more)


def natural(title: str, unit: Unit, usual: float, function: str) -> AttackKind:
    path = f"rirl.agents.robustness.natural_shifts:{function}"
    return AttackKind(title, unit, usual, path, family="natural", shares_strength=False)


KINDS = {
    "none": AttackKind("None", SHARE, 0, shares_strength=False),
    "gaussian": AttackKind("Gaussian noise", NORM, 1, f"{PIXEL}:gaussian"),
    "direction": AttackKind(
        "Adversarial direction", NORM, 1, f"{PIXEL}:direction", source="directions"
    ),
    "fgsm-l2": AttackKind("FGSM, 2-norm", NORM, 0.25, f"{AIMED}:fgsm", family="fgsm"),
    "fgsm": AttackKind("FGSM, max-norm", PEAK, 1 / 255, f"{AIMED}:fgsm", family="fgsm"),
    "pgd-l2": search("PGD, 2-norm", NORM, "pgd"),
    "pgd": search("PGD, max-norm", PEAK, "pgd"),
    "square": search("Square Attack", PEAK, "square", options=("steps",)),
    "transfer": search("Transferred PGD", PEAK, "transfer", source="policy"),
    "worst": AttackKind("Forced worst action", SHARE, 0.05, override=f"{ACTION}:worst"),
    "random": AttackKind("Forced random action", SHARE, 0.05, override=f"{ACTION}:random"),
    "sticky": AttackKind(
        "Sticky actions", SHARE, 0.25, override=f"{ACTION}:sticky", shares_strength=False
    ),
    "brightness": natural("Brightness", LIGHT, 20 / 255, "brightness"),
    "contrast": natural("Lower contrast", LOSS, 0.2, "contrast"),
    "blur": natural("Blur", SPAN, 0.5, "blur"),
    "shift": natural("Shift", SPAN, 1, "shift"),
    "jpeg": natural("JPEG compression", LOSS, 0.5, "jpeg"),
    "py": AttackKind("Your attack, 2-norm", NORM, 1, f"{PIXEL}:plugged_in", source="function"),
    "py-max": AttackKind(
        "Your attack, max-norm", PEAK, 1 / 255, f"{PIXEL}:plugged_in", source="function"
    ),
}


class AttackSpec(Struct, frozen=True):
    """An attack as logs and tables name it."""

    kind: str = "none"
    strength: Annotated[float, Meta(ge=0, le=NORM.largest)] = 0.0
    source: str = ""
    """Where its directions come from, or the name of its function or its surrogate policy."""
    steps: Annotated[int, Meta(ge=0, le=MOST_STEPS)] = 0
    """0 for its kind's usual number."""
    restarts: Annotated[int, Meta(ge=0, le=MOST_RESTARTS)] = 0
    stacked: tuple["AttackSpec", ...] = ()
    """More attacks, which act after it in turn."""

    @property
    def definition(self) -> AttackKind:
        return look_up(KINDS, self.kind, "attack")

    @property
    def unit(self) -> Unit:
        return self.definition.unit

    @property
    def layers(self) -> tuple[Self, ...]:
        """Each attack of a stack, alone."""
        more = cast("tuple[Self, ...]", self.stacked)
        return (replace(self, stacked=()), *more) if more else (self,)

    @property
    def changes_pixels(self) -> bool:
        return any(x.definition.perturbation and x.strength for x in self.layers)

    @property
    def changes_actions(self) -> bool:
        return any(x.definition.override and x.strength for x in self.layers)

    @property
    def stem(self) -> str:
        """Its kind and source."""
        return f"{self.kind}:{self.source}" if self.source else self.kind

    @property
    def name(self) -> str:
        """As it is typed, but for the first strength."""
        more = (f"{x.stem}={x.strength:g}{x._options}" for x in self.stacked)
        return "+".join([self.stem + self._options, *more])

    @property
    def _options(self) -> str:
        counts = {"steps": self.steps, "restarts": self.restarts}
        return "".join(f",{option}={count}" for option, count in counts.items() if count)

    def __str__(self) -> str:
        words = (f"{x.name}, {x.unit.words(x.strength)}" for x in self.layers if x.strength)
        return " and ".join(words) or "no attack"


class Attack(AttackSpec, frozen=True):
    """A setting, with all that a worker needs to carry it out."""

    stacked: tuple["Attack", ...] = ()
    files: tuple[File, ...] = ()
    """Of directions. A game takes one from each file in turn."""
    plugin: str = ""
    surrogate: PolicySpec | None = None
    """The policy whose gradients it follows, in place of the victim's."""

    @property
    def setting(self) -> AttackSpec:
        more = tuple(layer.setting for layer in self.stacked)
        return AttackSpec(self.kind, self.strength, self.source, self.steps, self.restarts, more)


NO_ATTACK = Attack()


def stack(attacks: Iterable[Attack]) -> Attack:
    """All at once, in this order. One of strength 0 is left out, unless it is the last left."""
    layers = [layer for attack in attacks for layer in attack.layers]
    first, *more = [layer for layer in layers if layer.strength] or layers[-1:]
    return replace(first, stacked=tuple(more))


def practised(attack: Attack) -> Attack:
    """What a policy trains under, in place of `attack`."""
    return stack(
        Attack(x.definition.practised_as, x.strength) if x.definition.practised_as else x
        for x in attack.layers
    )
