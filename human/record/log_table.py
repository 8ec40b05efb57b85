"""Finds the table in an action log, as people and spreadsheets save it, and its columns."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, product
from pathlib import Path

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import JOYSTICK

SEPARATORS = ",;\t|"
TITLE_LINES = 30
"""How far down the header may be."""

ACTION = ("action", r"(ale|player)?action(id|idx|index|name|number|taken)?")
REWARD = ("(unclipped|raw)reward|reward(unclipped|raw)", "reward", r"(step|game|env|ale)reward")
COUNTER = (
    r"(ale|episode|game|global|total)?(frame|step|timestep)"
    r"(id|idx|index|n[or]|num|number|count(er)?)?"
)
"""Column names, as `plain` writes them. Of several patterns, the first that fits is taken."""

MISSING = frozenset(["null", "none", "nan", "na", "n/a", "#n/a"])


@dataclass(frozen=True)
class LogRow:
    line: int
    action: str
    reward: str
    counters: dict[str, str]
    """The cells of the columns that count frames or steps, by heading."""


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
def named_action(cell: str) -> int | None:
    name = re.sub(r"^ACTION\.|^PLAYER_A|[\s_+'-]", "", cell.strip().upper())
    return JOYSTICK.index(name) if name in JOYSTICK else None


def rows(path: Path, lines: Iterator[str]) -> Iterator[LogRow]:
    """Each row under the header that is neither blank nor a comment."""
    top = list(islice(lines, TITLE_LINES))
    above, separator, headings = header(path, top)
    names, where = list(map(plain, headings)), f"{path} line {above}"
    action, reward = column(names, ACTION, where), column(names, REWARD, where)
    counters = [n for n, name in enumerate(names) if re.fullmatch(COUNTER, name)]
    # Atari-HEAD's last column is a list of any length, with commas and without quotes.
    ragged = next(filter(None, reversed(names))) == "gazeposition"
    reader = csv.reader(chain(top[above:], lines), delimiter=separator, skipinitialspace=True)
    for row in reader:
        line, cells = above + reader.line_num, [cell.strip() for cell in row]
        if any(cells[len(names) :]) and not ragged:
            raise InputError(f"{path} line {line}: more cells than columns")
        comment = "".join(cells[:1])[:2] in ("#", "##", "# ") and not any(cells[1:])
        if any(cells) and not comment and list(map(plain, cells)) != names:
            counted = {headings[n].strip(): stated(cells, n) for n in counters}
            yield LogRow(line, cell_at(cells, action), stated(cells, reward), counted)


def cell_at(cells: list[str], place: int | None) -> str:
    return cells[place] if place is not None and place < len(cells) else ""


def stated(cells: list[str], place: int | None) -> str:
    cell = cell_at(cells, place)
    return "" if cell.lower() in MISSING else cell


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """`reward` for `Rewards (points)`. A bracket that changes the meaning stays."""
    unit = r"[(\[](?![^)\]]*(total|cumul|sum|clip|episode|mean|norm|ms\b|sec|\bs\b))[^()\[\]]*[)\]]"
    return re.sub(r"[\W_]", "", re.sub(unit, "", heading[:80].lower())).removesuffix("s")


def column(names: list[str], patterns: tuple[str, ...], where: str) -> int | None:
    for pattern in patterns:
        found = [n for n, name in enumerate(names) if re.fullmatch(pattern, name)]
        if len(found) > 1:
            first, second = found[:2]
            raise InputError(
                f"{where}: columns {first + 1} and {second + 1} have the same name or meaning; "
                "rename one"
            )
        if found:
            return found[0]
    return None


def header(path: Path, top: list[str]) -> tuple[int, str, list[str]]:
    """How many lines lie above the data, the separator, and the columns' headings."""
    found = []
    for (number, line), separator in product(enumerate(top, 1), SEPARATORS):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        if any(re.fullmatch("|".join(ACTION), plain(cell)) for cell in cells):
            found.append((number, separator, cells))
    if found:
        # A title such as `Actions (Pong)` can pass for a header, but has no more columns than it.
        return max(found, key=lambda it: (sum(map(bool, it[2])), "action" in it[2]))
    filled = [line.strip().strip('"') for line in top if line.strip()]
    if filled and all(map(is_bare_action, filled)):
        return 0, ",", ["action"]
    raise InputError(f"{path} has no header with an `action` column; is it a CSV in UTF-8?")


def is_bare_action(line: str) -> bool:
    numbered = any(0 <= number < len(JOYSTICK) for number in readings(line))
    return "," not in line and (numbered or named_action(line) is not None)
