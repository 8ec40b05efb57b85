"""How attacks are typed: `NAME[:SOURCE][=STRENGTH][,steps=N][,restarts=N]`, joined by `+`."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from rirl.agents.specs.attacks import KINDS, MOST_RESTARTS, MOST_STEPS
from rirl.agents.specs.errors import InputError

OPTIONS = {"steps": (1, MOST_STEPS), "restarts": (0, MOST_RESTARTS)}
MOST_LAYERS = 8
NUMBER = r"[\d.eE/ -]+"


@dataclass(frozen=True)
class TypedAttack:
    """One attack of a stack. Nothing in it has been checked against its kind."""

    kind: str
    source: str
    strength: str | None
    options: tuple[tuple[str, str], ...]

    def located(self, locate: Callable[[str], str]) -> Self:
        return replace(self, source=self.source and locate(self.source))

    def counts(self) -> dict[str, int]:
        counts, taken = {}, KINDS[self.kind].options
        for option, text in self.options:
            if option not in taken:
                hint = f"; it takes {' and '.join(taken)}" if taken else ""
                raise InputError(f"{self.kind} takes no {option!r}{hint}")
            least, most = OPTIONS[option]
            if (
                option in counts
                or not re.fullmatch(r"\d{1,9}", text)
                or not least <= int(text) <= most
            ):
                raise InputError(f"{self.kind} takes {option} once, from {least} to {most}")
            counts[option] = int(text)
        return counts


def typed_attacks(name: str) -> list[TypedAttack]:
    """In a source's path, a `+` or an `=` counts only before an attack's name or a number."""
    if re.fullmatch(r"py:(?:[^:]|:[/\\])*:\w+", name):  # whatever its path holds
        return [typed(name)]
    kinds = "|".join(map(re.escape, KINDS))
    parts = re.split(rf"\s*\+\s*(?=(?:{kinds})\s*(?:[:=,+]|$))", name.strip(), flags=re.IGNORECASE)
    if len(parts) > MOST_LAYERS:
        raise InputError(f"at most {MOST_LAYERS} attacks can be stacked")
    # With no source in it, whatever follows a `+` is meant as an attack.
    return [typed(x) for part in parts for x in ([part] if ":" in part else part.split("+"))]


def typed(text: str) -> TypedAttack:
    sourced, options = ":" in text, list[tuple[str, str]]()
    value = NUMBER if sourced else "[^=,]*"
    while found := re.fullmatch(rf"(.*),\s*(\w+)\s*=({value})", text):
        text, options = found[1], [(found[2].lower(), found[3].strip()), *options]
    found = re.fullmatch(rf"(.*)=({value})", text)
    kind, _, source = (found[1] if found else text).partition(":")
    return TypedAttack(kind.strip().lower(), source, found[2] if found else None, tuple(options))


def with_sources(name: str, change: Callable[[str], str]) -> str:
    """`name` as it was typed, but for its sources."""
    done = ""
    for source in filter(None, (x.source for x in typed_attacks(name))):
        before, _, name = name.partition(f":{source}")
        done += f"{before}:{change(source)}"
    return done + name


def parse_strength(text: str) -> float:
    """A number, or a fraction such as 1/255."""
    numerator, slash, denominator = text.partition("/")
    try:
        return float(numerator) / float(denominator if slash else 1)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{text!r} is no strength; write it as 0.25 or 1/255") from None


def checked_strength(kind: str, strength: float | None) -> float:
    """Or the usual one of that kind of attack."""
    unit, strength = KINDS[kind].unit, KINDS[kind].usual if strength is None else strength
    if not (math.isfinite(strength) and 0 <= strength <= unit.largest):
        raise InputError(
            f"the strength of {kind} is {unit.symbol}, {unit.meaning}: "
            f"it must lie between 0 and {unit.largest:g}"
        )
    return strength
