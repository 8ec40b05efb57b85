"""Lets the worker's threads take turns at a device that only one may use at a time."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Condition, get_ident

TURN_SECONDS = 0.05
"""Enough for a watch to gain several steps on its window."""


class Turns:
    """First come, first served. With a plain lock, a busy thread would win it back at once."""

    def __init__(self, settle: Callable[[], None], seconds: float = TURN_SECONDS) -> None:
        """`settle` waits until the device has done what it was given."""
        self._settle, self._seconds = settle, seconds
        self._queue, self._changed = deque[int](), Condition()
        self._began = 0.0

    @property
    def waiting(self) -> int:
        return max(0, len(self._queue) - 1)

    @contextmanager
    def taken(self) -> Iterator[None]:
        self._join()
        try:
            yield
        finally:
            self._leave()

    def give_way(self) -> None:
        """Within `taken`: once this turn is up, let those who wait go first."""
        if self.waiting and time.monotonic() - self._began >= self._seconds:
            try:
                self._leave()
            finally:
                self._join()

    def _join(self) -> None:
        with self._changed:
            self._queue.append(get_ident())
            self._changed.wait_for(lambda: self._queue[0] == get_ident())
            self._began = time.monotonic()

    def _leave(self) -> None:
        try:
            self._settle()
        finally:
            with self._changed:
                self._queue.popleft()
                self._changed.notify_all()
