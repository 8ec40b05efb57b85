"""Reads a study file as people save it, and names what is wrong in it."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

import msgspec

from rirl import assets
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.system.files import read_text
from rirl.human.studies import design
from rirl.human.studies.design import Block, Design

MAX_BYTES = 256 * 1024
DEEPEST = 20
EXAMPLE = assets.FOLDER / "studies" / "example.toml"
BLOCKS: dict[str, type[Block]] = {
    design.block_kind(kind.__name__): kind for kind in get_args(Block)
}
NESTED: dict[str, type[msgspec.Struct]] = {
    "condition": design.Condition,
    "question": design.Question,
}
KEYWORDS = ("kind", "compare", "learner")
"""Keys whose values are ours, so that their case does not matter."""


def read_design(path: Path) -> tuple[Design, Path]:
    """Also the file that it came from: `example` stands for the bundled one."""
    path, written = toml_in(path)
    with located(path.name):
        try:
            found = msgspec.convert(tidied(written, Design), Design, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(counted_from_one(str(error))) from error
        check_design(found)
    return found, path


def toml_in(path: Path) -> tuple[Path, dict[str, Any]]:
    path = EXAMPLE if str(path) == "example" and not path.is_file() else path
    text = read_text(path, MAX_BYTES)
    try:
        written = tomllib.loads(text)
    except RecursionError as error:
        raise too_deep(path) from error
    except ValueError as error:
        if re.search(r"hex|Unescaped", str(error)):
            cure = "; a path with \\ needs single quotes"
        else:
            cure = "; text needs straight quotes" if re.search(r"=\s*[“”„]", text) else ""
        raise InputError(f"{path.name}: {error}{cure}") from error
    level: list[Any] = [written]
    for _ in range(DEEPEST):  # dotted keys nest without the parser's noticing
        tables = (x.values() if isinstance(x, dict) else x for x in level)
        level = [inner for x in tables for inner in x if isinstance(inner, dict | list)]
    if level:
        raise too_deep(path)
    return path, written


def too_deep(path: Path) -> InputError:
    return InputError(f"{path.name} is nested too deeply for a study file")


def name_in(path: Path) -> str:
    """A study's name, however unfit the rest of its file is."""
    names = [str(value) for key, value in toml_in(path)[1].items() if key.lower() == "name"]
    if not names:
        raise InputError(f"{path.name} has no name")
    return names[0]


@contextmanager
def located(where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def counted_from_one(message: str) -> str:
    cause, _, path = message.replace("`", "").partition(" - at $.")
    place = re.sub(r"\[(\d+)\]\.?", lambda found: f" {int(found[1]) + 1}, ", path).strip(", ")
    cause = cause.replace("Object missing required field", "one key is missing:")
    cause = cause[:1].lower() + cause[1:]
    return f"{place}: {cause}" if place else cause


def tidied(table: dict[str, Any], kind: type[msgspec.Struct] | None) -> dict[str, Any]:
    """`table` with its keys as `kind` spells them. A block's `kind` is None until it is read."""
    tidy = {re.sub(r"[ -]", "_", key.strip().lower()): value for key, value in table.items()}
    if len(tidy) < len(table):
        raise InputError("a key is given twice, in different spellings")
    tidy |= {
        key: str(tidy[key]).strip().lower()
        for key in KEYWORDS
        if key in tidy and ":" not in str(tidy[key])
    }
    known = [*(kind.__struct_fields__ if kind else ["kind"])]
    if kind is None:
        if "kind" in tidy and tidy["kind"] not in BLOCKS:
            raise unknown("kind", tidy["kind"], BLOCKS)
        possible = [BLOCKS[tidy["kind"]]] if "kind" in tidy else BLOCKS.values()
        known += [key for block in possible for key in block.__struct_fields__]
    for key, value in tidy.items():
        if key not in known:
            if kind is not Design and key in Design.__struct_fields__:
                raise InputError(f"{key} belongs at the top of the file, before any [[...]]")
            if owners := [name for name, x in BLOCKS.items() if key in x.__struct_fields__]:
                raise InputError(f"{key} belongs in a {' or '.join(owners)} block")
            (nearest,) = get_close_matches(key, known, n=1, cutoff=0)
            raise InputError(f"unknown key {key!r}; did you mean {nearest!r}?")
        if key in ("block", *NESTED):
            tidy[key] = list(tidied_tables(key, value if isinstance(value, list) else [value]))
        elif key == "policies" and isinstance(value, str):
            tidy[key] = [value]
        elif key == "choices" and isinstance(value, list):
            tidy[key] = [str(choice) for choice in value]
    return tidy


def tidied_tables(key: str, tables: list[Any]) -> Iterator[Any]:
    for number, table in enumerate(tables, 1):
        with located(f"{key} {number}"):
            yield tidied(table, NESTED.get(key)) if isinstance(table, dict) else table


def check_design(found: Design) -> None:
    repeated = [block for block in found.block if block.each_condition]
    if bool(repeated) != bool(found.condition):
        raise InputError("conditions and blocks with each_condition = true need each other")
    if len({condition.name for condition in found.condition}) < len(found.condition):
        raise InputError("two conditions have the same name")
    for condition in found.condition:
        for key, value in list(msgspec.structs.asdict(condition).items())[1:]:
            if value is not None and not any(key in block.__struct_fields__ for block in repeated):
                raise InputError(f"condition {condition.name} sets {key}, which no block of it has")
    for question in (x for block in found.block for x in getattr(block, "question", ())):
        if question.choices and question.scale:
            raise InputError(f"{question.text!r} has both choices and a scale")
        if (question.low or question.high) and not question.scale:
            raise InputError(f"{question.text!r} has low or high, but no scale")
