"""The side panel of a watch, which shows the choice of attack and takes its keys."""

from functools import partial

from rirl.agents.atari.games import title
from rirl.agents.specs.attacks import AttackSpec
from rirl.app.scenes.watch.attack_choice import AttackChoice
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import RIGHT, Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Command, Target

ROW = 27


def label(attack: AttackSpec) -> str:
    if attack.definition.source == "directions":
        return f"Direction: {title(attack.source).replace('Others', 'each in turn')}"
    if attack.definition.source == "policy":
        return f"PGD on {attack.source}"
    return attack.source or attack.definition.title + attack.name.removeprefix(attack.stem)


def key_of(n: int) -> str:
    return str((n + 1) % 10)


class AttackPanel:
    def __init__(self, choice: AttackChoice) -> None:
        self._choice = choice

    def commands(self) -> list[Command]:
        choice = self._choice
        kept = choice.is_kept(choice.chosen)
        keep = "No longer keep this attack on" if kept else "Keep this attack on, to stack another"
        keys = [
            Command((key_of(n),), label(family.attack), partial(choice.pick_family, n), False)
            for n, family in enumerate(choice.families)
        ]
        return [
            Command(("pad rb",), "Attack", choice.next_family, shown="1-9"),
            *keys,
            Command(("s",), keep, choice.switch_kept, False),
            Command(("+", "=", "pad up"), "Stronger", partial(choice.raise_level, 1), repeats=True),
            Command(("-", "pad down"), "Weaker", partial(choice.raise_level, -1), False, True),
        ]

    def targets(self, side: Box) -> list[Target]:
        rows, slider, _ = self.layout(side)
        picks = [Target(row, partial(self._click, n)) for n, row in enumerate(rows)]
        return [*picks, Target(slider, partial(self._slide, slider), drags=True)]

    def layout(self, side: Box) -> tuple[list[Box], Box, Box]:
        """The rows, the strength, and the room below."""
        count = len(self._choice.families)
        rows, rest = widgets.card_layout(side)[1].cut_top(ROW * count, gap=8)
        return rows.rows(count, gap=0), *rest.cut_top(48, gap=4)

    def draw(self, canvas: Canvas, side: Box) -> Box:
        """Returns the room that is left."""
        widgets.card(canvas, side, "Perturbation")
        (rows, slider, rest), attack = self.layout(side), self._choice.chosen
        for n, (family, row) in enumerate(zip(self._choice.families, rows, strict=True)):
            chosen, style = n == self._choice.family, theme.Style(15, theme.MUTED)
            if chosen:
                canvas.panel(row.inset(-6, 0), theme.AGENT_DIM, radius=6)
                style = style.coloured(theme.TEXT)
            key, name = row.cut_left(14, gap=4)
            canvas.text(key_of(n), key, theme.LABEL)
            if len(family.attacks) > 1:
                name, turn = name.cut_right(26, gap=0)
                canvas.text(f"{family.turn + 1}/{len(family.attacks)}", turn, theme.SMALL, RIGHT)
            if any(map(self._choice.is_kept, family.attacks)):
                name, mark = name.cut_right(34, gap=0)
                canvas.text("kept", mark, theme.SMALL.coloured(theme.BAD), RIGHT)
                style = style.coloured(theme.TEXT)
            canvas.text(label(family.attack), name, style)
        words, bar = slider.cut_top(24, gap=0)
        canvas.text("Strength", words, theme.Style(15))
        if attack.definition.acts:
            strength = attack.unit.words(attack.strength)
            canvas.text(strength, words.cut_left(60)[1], theme.SMALL, RIGHT)
        bar = bar.centred(bar.width - 16, 6)
        share = self._choice.level / (len(attack.unit.ladder) - 1)
        widgets.progress_bar(canvas, bar, share)
        canvas.dot(bar.at(share, 0.5), 9, theme.TEXT if attack.definition.acts else theme.RAISED)
        return rest

    def _click(self, n: int, _: Point) -> None:
        self._choice.pick_family(n)

    def _slide(self, slider: Box, point: Point) -> None:
        share = (point[0] - slider.x - 8) / (slider.width - 16)
        self._choice.set_level(round(share * (len(self._choice.chosen.unit.ladder) - 1)))
