"""Reads a CSV of one action a frame, as people and spreadsheets save it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import JOYSTICK, MAX_FRAMES

MAX_BYTES = 64 * 2**20
SEPARATORS = ",;\t|"
TITLE_LINES = 30
"""How far down the header may be."""


@dataclass
class ActionLog:
    inputs: bytearray = field(default_factory=bytearray)
    rewards: dict[int, frozenset[float]] = field(default_factory=dict)
    """By frame, what each stated reward other than 0 may mean."""
    has_rewards: bool = False


@lru_cache(maxsize=4096)
def readings(cell: str) -> frozenset[float]:
    """The whole numbers that `cell` may mean: `15,000` is 15 or 15000, by the writer's country."""
    text = re.sub(r"[\s'’_]", "", cell).replace("−", "-")
    text = re.sub(r"^\((.*)\)$|^(.+)-$", r"-\1\2", text)
    found = set()
    for point, group in (".,", ",."):
        grouped = rf"\d{{1,3}}(\{group}\d{{3}})+"
        if re.fullmatch(rf"[+-]?(\d+|{grouped})(\{point}\d*)?([eE][+-]?\d+)?", text):
            found.add(float(text.replace(group, "").replace(point, ".")))
    return frozenset(number for number in found if number.is_integer())


@lru_cache(maxsize=4096)
def action_number(cell: str) -> int | None:
    name = re.sub(r"^ACTION\.|^PLAYER_A|[\s_+'-]", "", cell.strip().upper())
    if name in JOYSTICK:
        return JOYSTICK.index(name)
    return next((int(number) for number in readings(cell) if 0 <= number < len(JOYSTICK)), None)


def table(path: Path, lines: Iterator[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """(line number, cells by column) for each row under the header that is not blank."""
    top = list(islice(lines, TITLE_LINES))
    above, separator, names = header(path, top)
    reader = csv.reader(chain(top[above:], lines), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells[len(names) :]):
            raise InputError(f"{path} line {above + reader.line_num}: more cells than columns")
        comment = "".join(cells[:1])[:2] in ("#", "##", "# ") and not any(cells[1:])
        if any(cells) and not comment and column_names(cells) != names:
            yield above + reader.line_num, dict(zip(names, cells, strict=False))


def column_names(cells: list[str]) -> list[str]:
    return [cell.strip().lower().removesuffix("s") for cell in cells]


def header(path: Path, top: list[str]) -> tuple[int, str, list[str]]:
    """How many lines lie above the data, the separator, and the columns' names."""
    for number, line in enumerate(top, 1):
        for separator in SEPARATORS:
            reader = csv.reader([line], delimiter=separator, skipinitialspace=True)
            names = column_names(next(reader, []))
            if names.count("action") > 1 or names.count("reward") > 1:
                raise InputError(f"{path} line {number}: two columns have the same name")
            if "action" in names:
                return number, separator, names
    filled = [line.strip().strip('"') for line in top if line.strip()]
    if filled and all(action_number(line) is not None and "," not in line for line in filled):
        return 0, ",", ["action"]
    raise InputError(f"{path} has no header with an `action` column; is it a CSV in UTF-8?")


def read_action_log(path: Path) -> ActionLog:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MB")
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return collect(path, table(path, file))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except csv.Error as error:
        raise InputError(f"{path} is no CSV file: {error}") from error


def collect(path: Path, rows: Iterator[tuple[int, dict[str, str]]]) -> ActionLog:
    log, first_frames = ActionLog(), None
    for line, cells in rows:
        frame, action, reward = len(log.inputs), cells.get("action", ""), cells.get("reward", "")
        if (number := action_number(action)) is None:
            raise InputError(
                f"{path} line {line}: {action[:40]!r} is no ALE action name or number (0 to 17)"
            )
        if reward and not readings(reward):
            raise InputError(f"{path} line {line}: the reward {reward[:40]!r} is no whole number")
        if cells.get("frame"):
            first = {stated - frame for stated in readings(cells["frame"])}
            if not (first_frames := first & (first_frames or first)):
                raise InputError(
                    f"{path} line {line}: frame {cells['frame'][:40]} is out of order; "
                    "rows must be one frame apart"
                )
        if frame == MAX_FRAMES:
            raise InputError(f"{path} is over the limit of {MAX_FRAMES:,} frames")
        log.inputs.append(number)
        log.has_rewards |= bool(reward)
        if any(readings(reward)):
            log.rewards[frame] = readings(reward)
    if not log.inputs:
        raise InputError(f"{path} has no rows under its header")
    return log
