"""Reads the tables of methods, networks and attacks.

A line names its code as `module:name`, so the window can read it without importing torch.
"""

from collections.abc import Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any, TypeVar

from rirl.agents.specs.errors import unknown

T = TypeVar("T")


def look_up(table: Mapping[str, T], name: str, noun: str) -> T:
    if name not in table:
        raise unknown(noun, name, table)
    return table[name]


@cache
def implementation(path: str) -> Any:
    return resolve_name(path)
