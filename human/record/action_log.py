"""Reads a log of joystick actions, with one row for each frame or for each few."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import JOYSTICK, MAX_FRAMES
from rirl.human.record.log_table import LogRow, named_action, readings, rows

MAX_BYTES = 64 * 2**20
ALE_NUMBERS = range(len(JOYSTICK))


@dataclass
class ActionLog:
    frame_skip: int = 1
    inputs: bytearray = field(default_factory=bytearray)
    """ALE's action for each row."""
    rewards: dict[int, frozenset[float]] = field(default_factory=dict)
    """By row, what each stated reward other than 0 may mean."""
    has_rewards: bool = False


class Numbering:
    """Follows a column that counts either rows or frames, to find a gap in it."""

    def __init__(self, heading: str, first_cell: str, frame_skip: int) -> None:
        self._frame_skip, self._first_cell = frame_skip, first_cell
        self._may_repeat = bool(re.search("step|count|total", heading.lower()))
        self._ignored = False
        self._courses: set[tuple[float, int]] = set()
        """Each (value in row 0, rise a row) that fits the rows so far."""

    def follows(self, row: int, cell: str, *, last: bool) -> bool:
        # An agent's step that spans several rows, or a total in every row, numbers no rows.
        self._ignored |= self._may_repeat and row == 1 and cell == self._first_cell
        if self._ignored:
            return True
        # An id such as Atari-HEAD's `RZ_2394668_17` ends in its number.
        numbers = readings(cell) or readings("".join(re.findall(r"\d+", cell)[-1:]))
        fitting = {(n - row * rise, rise) for n in numbers for rise in (1, self._frame_skip)}
        if last:  # a game can end within its last row
            fitting |= {
                (x, r) for x, r in self._courses for n in numbers if 0 < x + row * r - n < r
            }
        self._courses = fitting & (self._courses or fitting)
        return bool(self._courses)


def read_action_log(
    path: Path, frame_skip: int = 1, actions: Sequence[int] = ALE_NUMBERS
) -> ActionLog:
    """`actions` is what the file's numbers index. A name always means itself."""
    if frame_skip < 1:
        raise InputError(f"the frame skip must be 1 or more, not {frame_skip}")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MB")
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return collect(path, rows(path, file), frame_skip, actions)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except csv.Error as error:
        raise InputError(f"{path} is no CSV file: {error}") from error


def collect(
    path: Path, found: Iterator[LogRow], frame_skip: int, actions: Sequence[int]
) -> ActionLog:
    log = ActionLog(frame_skip)
    columns: dict[str, Numbering] = {}
    if (following := next(found, None)) is None:
        raise InputError(f"{path} has no rows under its header")
    while row := following:
        number, following = len(log.inputs), next(found, None)
        if (number + 1) * frame_skip > MAX_FRAMES:
            raise InputError(f"{path} is over the limit of {MAX_FRAMES:,} frames")
        log.inputs.append(action_in(path, row, actions))
        if row.reward and not readings(row.reward):
            raise fault(path, row, f"the reward {row.reward[:40]!r} is no whole number")
        for heading, cell in row.counters.items():
            if cell and heading not in columns:
                columns[heading] = Numbering(heading, cell, frame_skip)
            if cell and not columns[heading].follows(number, cell, last=following is None):
                cause = f"a row is missing or misplaced, or --frame-skip is not {frame_skip}"
                raise fault(path, row, f"{heading} {cell[:40]} is out of order: {cause}")
        log.has_rewards |= bool(row.reward)
        if any(readings(row.reward)):
            log.rewards[number] = readings(row.reward)
    return log


def action_in(path: Path, row: LogRow, actions: Sequence[int]) -> int:
    if (named := named_action(row.action)) is not None:
        return named
    for number in readings(row.action):
        if 0 <= number < len(actions):
            return actions[int(number)]
    numbers = "number" if actions == ALE_NUMBERS else "index into this game's minimal set"
    cause = f"{row.action[:40]!r} is no ALE action name or {numbers} (0 to {len(actions) - 1})"
    raise fault(path, row, cause)


def fault(path: Path, row: LogRow, cause: str) -> InputError:
    return InputError(f"{path} line {row.line}: {cause}")
