"""From a screen to 84 by 84 grey pixels."""

import cv2
import numpy as np

from rirl.agents.specs.arrays import Bytes

SIDE = 84
Size = tuple[int, int]
"""Height and width."""
USUAL_SIZE = (SIDE, SIDE)

cv2.setNumThreads(0)  # its pool only slows pictures this small


def resized(picture: Bytes, size: Size = USUAL_SIZE) -> Bytes:
    return np.asarray(cv2.resize(picture, size[::-1], interpolation=cv2.INTER_AREA), np.uint8)


def greyed(picture: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
