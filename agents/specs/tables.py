"""Reads the tables of methods, networks and attacks."""

from collections.abc import Mapping
from typing import TypeVar

from rirl.agents.specs.errors import InputError

T = TypeVar("T")


def look_up(table: Mapping[str, T], name: str, noun: str) -> T:
    if name not in table:
        raise InputError(f"there is no {noun} {name!r}; choose from {', '.join(table)}")
    return table[name]
