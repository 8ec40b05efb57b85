"""From a screen to 84 by 84 grey pixels."""

from collections.abc import Callable

import cv2
import numpy as np

from rirl.agents.specs.arrays import Bytes

SIDE = 84
USUAL_HEIGHT = 210
BANDS = 42
"""Each 5 rows of a screen of the usual height decide 2 rows of the result, and no others."""
Shrink = Callable[[Bytes, int], Bytes]
"""From a picture to so many rows of `SIDE` grey pixels."""

cv2.setNumThreads(0)  # its pool only slows pictures this small


def resized(picture: Bytes, rows: int) -> Bytes:
    return np.asarray(cv2.resize(picture, (SIDE, rows), interpolation=cv2.INTER_AREA), np.uint8)


def greyed(picture: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)


class Shrinker:
    """Shrinks only the bands that differ from the last screen. The pixels come out the same."""

    def __init__(self, shrink: Shrink) -> None:
        self._shrink = shrink
        self._bands = np.zeros((BANDS, 1), np.uint64)
        self._shrunk = np.zeros((BANDS, SIDE * SIDE // BANDS), np.uint8)

    def __call__(self, screen: Bytes) -> Bytes:
        if len(screen) != USUAL_HEIGHT:
            return self._shrink(screen, SIDE)
        bands = screen.reshape(BANDS, -1).view(np.uint64)
        (changed,) = (bands != self._bands).any(axis=1).nonzero()
        self._bands, self._shrunk = bands, self._shrunk.copy()
        if count := len(changed):
            strip = bands[changed].view(np.uint8).reshape(-1, *screen.shape[1:])
            self._shrunk[changed] = self._shrink(strip, count * SIDE // BANDS).reshape(count, -1)
        return self._shrunk.reshape(SIDE, SIDE)
