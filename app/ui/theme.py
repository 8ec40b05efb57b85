"""Colours, type and spacing. Sizes are in the units of a 1280 by 800 window."""

from dataclasses import dataclass

Colour = tuple[int, int, int]

BACKGROUND = (16, 18, 24)
PANEL = (27, 31, 41)
RAISED = (54, 61, 77)
TEXT = (232, 236, 244)
MUTED = (152, 161, 180)
BLACK = (0, 0, 0)

# From Okabe and Ito's colour-blind-safe set. Words or shapes always repeat what they say.
AGENT = (86, 180, 233)
AGENT_DIM = (44, 86, 117)
TEACHER = (230, 159, 0)
GOOD = (0, 178, 130)
WARNING = (240, 228, 66)
BAD = (232, 108, 60)
MORE, LESS = WARNING, (214, 140, 190)
"""Of a feature. Either may be the better."""

DESIGN_SIZE = (1280, 800)
SMALLEST_SIZE = (800, 500)
MARGIN = 24
GAP = 12
PADDING = 16
RADIUS = 10


@dataclass(frozen=True)
class Style:
    size: int
    colour: Colour = TEXT
    face: str = "NotoSans-Regular"

    @property
    def line(self) -> float:
        return self.size * 1.45

    def coloured(self, colour: Colour) -> "Style":
        return Style(self.size, colour, self.face)


BOLD = "NotoSans-Bold"
HUGE = Style(52, face=BOLD)
FIGURE = Style(34, face=BOLD)
TITLE = Style(24, face=BOLD)
HEADING = Style(17, face=BOLD)
LARGE = Style(19)
BODY = Style(16)
QUIET = Style(16, MUTED)
SMALL = Style(13, MUTED)
LABEL = Style(12, MUTED, BOLD)
KEY = Style(14, face=BOLD)
ARROWS = Style(17, face="FiraCode-Regular")
