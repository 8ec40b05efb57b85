"""The console's sound, where there is a sound card."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pygame

from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.tapes import FRAME_RATE

SAMPLES_A_FRAME = 512
CHUNK_FRAMES = 3
"""The mixer queues one chunk at a time, so a chunk must outlast a late frame."""
VOLUME = 48


class Speaker:
    def __init__(self) -> None:
        self.trouble: str | None = None
        """Why there is no sound."""
        self._waiting: deque[Bytes] = deque(maxlen=3 * CHUNK_FRAMES)
        try:
            with quiet_libraries():
                pygame.mixer.init(SAMPLES_A_FRAME * FRAME_RATE, -16, 1, 512, allowedchanges=0)
        except pygame.error as error:
            self.trouble = str(error)

    def play(self, samples: Bytes, speed: float) -> None:
        """Queue one frame's sound, at a share of 60 frames a second. Faster play is silent."""
        if self.trouble or speed > 1:
            return
        length = round(len(samples) / speed)
        self._waiting.append(samples[np.arange(length) * len(samples) // length])
        channel = pygame.mixer.Channel(0)
        if len(self._waiting) >= CHUNK_FRAMES * speed and channel.get_queue() is None:
            wave = np.concatenate(self._waiting).astype(np.float32)
            self._waiting.clear()
            channel.queue(pygame.mixer.Sound(((wave - wave.mean()) * VOLUME).astype(np.int16).data))

    def hush(self) -> None:
        for _ in range(0 if self.trouble else 2):  # stopping one sound starts the one in the queue
            pygame.mixer.stop()


@contextmanager
def quiet_libraries() -> Iterator[None]:
    """ALSA prints a screenful straight to the terminal when there is no card."""
    terminal, void = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(void, 2)
    try:
        yield
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)
        os.close(void)
