"""Rectangles that cut into smaller ones. All layout is built from these."""

from dataclasses import dataclass

from rirl.app.ui.theme import GAP

Point = tuple[float, float]

PICTURE_SHAPE = 4 / 3
"""A television's, which is what Atari games were drawn for."""


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def at(self, across: float, down: float) -> Point:
        """The point that lies these shares of the way across and down."""
        return self.x + across * self.width, self.y + down * self.height

    def holds(self, point: Point) -> bool:
        return self.x <= point[0] < self.right and self.y <= point[1] < self.bottom

    def inset(self, sides: float, ends: float | None = None) -> "Box":
        ends = sides if ends is None else ends
        return Box(self.x + sides, self.y + ends, self.width - 2 * sides, self.height - 2 * ends)

    def cut_top(self, height: float, gap: float = GAP) -> tuple["Box", "Box"]:
        """The upper and the lower part."""
        rest = Box(self.x, self.y + height + gap, self.width, self.height - height - gap)
        return Box(self.x, self.y, self.width, height), rest

    def cut_bottom(self, height: float, gap: float = GAP) -> tuple["Box", "Box"]:
        return self.cut_top(self.height - height - gap, gap)

    def cut_left(self, width: float, gap: float = GAP) -> tuple["Box", "Box"]:
        """The left and the right part."""
        rest = Box(self.x + width + gap, self.y, self.width - width - gap, self.height)
        return Box(self.x, self.y, width, self.height), rest

    def cut_right(self, width: float, gap: float = GAP) -> tuple["Box", "Box"]:
        return self.cut_left(self.width - width - gap, gap)

    def columns(self, count: int, gap: float = GAP) -> list["Box"]:
        width = (self.width - gap * (count - 1)) / count
        return [Box(self.x + n * (width + gap), self.y, width, self.height) for n in range(count)]

    def rows(self, count: int, gap: float = GAP) -> list["Box"]:
        height = (self.height - gap * (count - 1)) / count
        return [Box(self.x, self.y + n * (height + gap), self.width, height) for n in range(count)]

    def centred(self, width: float, height: float) -> "Box":
        return self.inset((self.width - width) / 2, (self.height - height) / 2)

    def fitted(self, shape: float = PICTURE_SHAPE) -> "Box":
        """The largest centred box whose width is `shape` times its height."""
        width = min(self.width, self.height * shape)
        return self.centred(width, width / shape)
