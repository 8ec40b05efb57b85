"""The attacks that a person can choose from, and the panel that shows the choice."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from rirl.agents.atari.games import title
from rirl.agents.remote.casting import EVERY_SOURCE, attack_named, bundled_sources
from rirl.agents.specs.attacks import KINDS, NO_ATTACK, SHARE, Attack, AttackSpec
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import RIGHT, Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Command, Target

ROW = 27
FAMILIES = (
    ("none",), ("gaussian",), ("direction",), ("fgsm-l2", "fgsm"), ("pgd-l2", "pgd"), ("worst",),
    ("random",), ("sticky",), ("py", "py-max"),
)  # fmt: skip


@dataclass
class Family:
    """Attacks that share a key. Pressing it again takes the next."""

    attacks: list[Attack]
    turn: int = 0


def label(attack: AttackSpec) -> str:
    if attack.kind == "direction":
        return f"Direction: {title(attack.source).replace('Others', 'each in turn')}"
    return attack.source or KINDS[attack.kind].title


class Arsenal:
    def __init__(self, first: Attack, changed: Callable[[], None] = lambda: None) -> None:
        names = [f"direction:{source}" for source in (*bundled_sources(), EVERY_SOURCE)]
        names += [kind for kind in KINDS if kind not in ("direction", "py", "py-max")]
        attacks = {name: attack_named(name, None) for name in names} | {first.name: first}
        grouped = (
            [x for k in kinds for x in attacks.values() if x.kind == k] for kinds in FAMILIES
        )
        self._families = [Family(group) for group in grouped if group]
        self._changed, self.attack = changed, NO_ATTACK
        self._strengths = {first.unit: first.strength} if first.kind != "none" else {}
        """One for each unit, so that noise and a direction are compared at equal norm."""
        self._take(first)

    def find(self, setting: AttackSpec) -> Attack | None:
        """The attack that a log names, if it is at hand."""
        known = (x for family in self._families for x in family.attacks if x.name == setting.name)
        return next((replace(attack, strength=setting.strength) for attack in known), None)

    def choose(self, attack: Attack) -> None:
        if attack != self.attack:
            self._take(attack)
            self._changed()

    def commands(self) -> list[Command]:
        count = len(self._families)
        keys = [
            Command(
                (str(n + 1),), label(family.attacks[family.turn]), partial(self._pick, n), False
            )
            for n, family in enumerate(self._families)
        ]
        return [
            Command(("pad rb",), "Attack", self._next_family, shown=f"1-{count}"),
            *keys,
            Command(("+", "=", "pad up"), "Stronger", partial(self._turn_up, 1), repeats=True),
            Command(("-", "pad down"), "Weaker", partial(self._turn_up, -1), False, True),
        ]

    def targets(self, side: Box) -> list[Target]:
        rows, slider, _ = self.layout(side)
        picks = [Target(row, partial(self._click, n)) for n, row in enumerate(rows)]
        return [*picks, Target(slider, partial(self._slide, slider), drags=True)]

    def layout(self, side: Box) -> tuple[list[Box], Box, Box]:
        """The rows, the strength, and the room below."""
        count = len(self._families)
        rows, rest = widgets.card_layout(side)[1].cut_top(ROW * count, gap=8)
        return rows.rows(count, gap=0), *rest.cut_top(48, gap=4)

    def draw(self, canvas: Canvas, side: Box) -> Box:
        """Returns the room that is left."""
        widgets.card(canvas, side, "Perturbation")
        (rows, slider, rest), attack = self.layout(side), self.attack
        for n, (family, row) in enumerate(zip(self._families, rows, strict=True)):
            chosen, style = n == self._chosen, theme.Style(15, theme.MUTED)
            if chosen:
                canvas.panel(row.inset(-6, 0), theme.AGENT_DIM, radius=6)
                style = style.coloured(theme.TEXT)
            key, name = row.cut_left(14, gap=4)
            canvas.text(str(n + 1), key, theme.LABEL)
            if len(family.attacks) > 1:
                name, turn = name.cut_right(26, gap=0)
                canvas.text(f"{family.turn + 1}/{len(family.attacks)}", turn, theme.SMALL, RIGHT)
            canvas.text(label(family.attacks[family.turn]), name, style)
        words, bar = slider.cut_top(24, gap=0)
        canvas.text("Strength", words, theme.Style(15))
        if attack.kind != "none":
            strength = attack.unit.words(attack.strength)
            canvas.text(strength, words.cut_left(60)[1], theme.SMALL, RIGHT)
        bar, share = bar.centred(bar.width - 16, 6), self._rung / (len(attack.unit.ladder) - 1)
        widgets.progress_bar(canvas, bar, share)
        canvas.dot(bar.at(share, 0.5), 9, theme.TEXT if attack.kind != "none" else theme.RAISED)
        return rest

    @property
    def _rung(self) -> int:
        ladder = self.attack.unit.ladder
        return min(range(len(ladder)), key=lambda n: abs(ladder[n] - self.attack.strength))

    def _take(self, attack: Attack) -> None:
        self.attack = attack
        for n, family in enumerate(self._families):
            if attack.name in (names := [each.name for each in family.attacks]):
                self._chosen, family.turn = n, names.index(attack.name)
        if attack.kind != "none":
            self._strengths[attack.unit] = attack.strength

    def _pick(self, n: int) -> None:
        family = self._families[n]
        attack = family.attacks[(family.turn + (n == self._chosen)) % len(family.attacks)]
        usual = attack.unit is SHARE and attack.kind in ("none", "sticky")
        strength = attack.strength if usual else self._strengths.get(attack.unit, attack.strength)
        self.choose(replace(attack, strength=strength))

    def _next_family(self) -> None:
        self._pick((self._chosen + 1) % len(self._families))

    def _click(self, n: int, _: Point) -> None:
        self._pick(n)

    def _turn_up(self, rungs: int) -> None:
        self._climb_to(self._rung + rungs)

    def _slide(self, slider: Box, point: Point) -> None:
        share = (point[0] - slider.x - 8) / (slider.width - 16)
        self._climb_to(round(share * (len(self.attack.unit.ladder) - 1)))

    def _climb_to(self, rung: int) -> None:
        ladder = self.attack.unit.ladder
        if self.attack.kind != "none":
            strength = float(ladder[max(0, min(rung, len(ladder) - 1))])
            self.choose(replace(self.attack, strength=strength))
