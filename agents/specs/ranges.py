"""Checks what users type against the ranges that structs declare."""

from typing import TypeVar

import msgspec

from rirl.agents.specs.errors import InputError

T = TypeVar("T")


def validated(kind: type[T], /, **fields: object) -> T:
    """Build a struct, and name the field that is out of its range."""
    try:
        return msgspec.convert(fields, kind, from_attributes=True)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        expected, _, field = str(error).replace("`", "").partition(" - at $.")
        raise InputError(f"bad value for {field}: {expected[:1].lower()}{expected[1:]}") from error
