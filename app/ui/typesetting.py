"""Lines of text in any mix of scripts and directions: their order, breaks, widths and images."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Self
from unicodedata import bidirectional, category, east_asian_width

import pygame

from rirl.app.ui.fonts import HANGUL, INVISIBLE, font, typefaces
from rirl.app.ui.theme import Colour

NOT_PLAIN = re.compile("[^\n -\u052f\u2010-\u2027]")
"""Text without these runs from left to right in the theme's own font, so SDL can set it alone."""
TURNING = {"R", "AL", "AN", "RLE", "RLO", "RLI"}
"""The bidirectional classes without which all of a text runs from left to right."""
NEVER_FIRST = "ーぁぃぅぇぉっゃゅょァィゥェォッャュョ々"
"""Like closing punctuation, these begin no line of Japanese."""


@dataclass(frozen=True)
class TextRun:
    """Characters of a line that are shaped together."""

    start: int
    text: str
    level: int
    font: pygame.Font

    def width(self, count: int | None = None) -> int:
        return self.font.size(self.text[:count])[0]


@dataclass(frozen=True)
class TextLine:
    text: str
    """In reading order."""
    face: str
    rtl: bool
    """Whether its paragraph runs from right to left."""
    levels: tuple[int, ...]
    """Each character's embedding level. Odd ones run from right to left."""
    typefaces: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, text: str, face: str) -> Self:
        """A whole paragraph on one line."""
        text = re.sub(r"[\x00-\x1f\x85\u2028\u2029\ud800-\udfff]", " ", text)
        return cls(text, face, *embedding_levels(text), tuple(typefaces(text, face)))

    def __getitem__(self, part: slice) -> "TextLine":
        return TextLine(
            self.text[part], self.face, self.rtl, self.levels[part], self.typefaces[part]
        )

    def stripped(self) -> "TextLine":
        return self[: len(self.text.rstrip(" "))]

    def runs(self, pixels: int) -> list[TextRun]:
        """From left to right, by rule L2 of Unicode's bidirectional algorithm."""
        runs, start = [], 0
        for (level, (face, script)), same in groupby(zip(self.levels, self.typefaces, strict=True)):
            text = self.text[start : start + len(list(same))]
            runs.append(TextRun(start, text, level, font(face, pixels, script, level % 2 == 1)))
            start += len(text)
        for level in range(max(self.levels, default=0), 0, -1):
            groups = groupby(runs, lambda run: run.level >= level)  # noqa: B023
            runs = [run for deep, group in groups for run in list(group)[:: -1 if deep else 1]]
        return runs

    def width(self, pixels: int) -> int:
        return sum(run.width() for run in self.runs(pixels))

    def edges(self, pixels: int) -> list[tuple[int, int]]:
        """How far from the left each character begins and ends, in reading order."""
        edges, left = [(0, 0)] * len(self.text), 0
        for run in self.runs(pixels):
            widths = [run.width(count) for count in range(len(run.text) + 1)]
            places = [left + (widths[-1] - x if run.level % 2 else x) for x in widths]
            for n in range(len(run.text)):
                edges[run.start + n] = places[n], places[n + 1]
            left += widths[-1]
        return edges

    def render(self, pixels: int, colour: Colour) -> pygame.Surface:
        """With a margin above and below, as some scripts are taller than the theme's font."""
        own, margin, left = font(self.face, pixels), pixels // 2, 0
        size = self.width(pixels), own.get_height() + 2 * margin
        image = pygame.Surface(size, pygame.SRCALPHA)
        for run in self.runs(pixels):
            if width := run.width():
                top = margin + own.get_ascent() - run.font.get_ascent()
                image.blit(run.font.render(run.text, True, colour), (left, top))
                left += width
        return image

    def wrap(self, pixels: int, room: int) -> Iterator["TextLine"]:
        """Lines that hold every character, and fit in `room` but for spaces at their ends."""
        rest, longest = self, 8 * room // pixels + 1
        while (count := rest[:longest]._first_break(pixels, room)) < len(rest.text):
            yield rest[:count]
            rest = rest[count:]
        yield rest

    def _first_break(self, pixels: int, room: int) -> int:
        text, ends = self.text, range(1, len(self.text) + 1)
        fits = bisect_right(ends, room, key=lambda end: self[:end].stripped().width(pixels))
        if fits == len(text):
            return fits
        for allowed in (may_break, may_split):
            for end in range(fits, 0, -1):
                if allowed(text[end - 1], text[end]):
                    return end
        return max(1, fits)


def embedding_levels(text: str) -> tuple[bool, tuple[int, ...]]:
    """Whether a paragraph runs from right to left, and each character's level (UAX #9)."""
    if TURNING.isdisjoint(map(bidirectional, text)):
        return False, (0,) * len(text)
    import bidi  # type: ignore[import-untyped]

    # The library gives levels only in this report: one for each byte, then the paragraph's.
    report = bidi.get_display(text, debug=True).partition("\n    levels:")[2]
    levels = [int(level) for level in re.findall(r"Level\(\s*(\d+)", report)]
    starts = accumulate((len(character.encode()) for character in text[:-1]), initial=0)
    return levels[-1] == 1, tuple(levels[start] for start in starts)


def unspaced(character: str) -> bool:
    """Whether it is of Chinese or Japanese, which put no spaces between words."""
    return east_asian_width(character) in "WF" and not HANGUL.match(character)


def may_split(before: str, after: str) -> bool:
    """Whether a word that is longer than a line may be cut here."""
    return category(after)[0] != "M" and not INVISIBLE.match(after)


def may_break(before: str, after: str) -> bool:
    if before in " \u200b" or (before == "-" and after.isalpha()):
        return after != " "
    closes = category(after) in ("Pe", "Pf", "Po") or after in NEVER_FIRST
    held = closes or category(before) in ("Ps", "Pi") or not may_split(before, after)
    return (unspaced(before) or unspaced(after)) and not held
