"""Refuses an option that is given twice, where the parser would silently keep the last."""

from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

from rirl.agents.specs.errors import InputError


class StrictGroup(TyperGroup):
    """As the outermost group, it covers every command."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        refuse_repeats(ctx, args, set())
        return super().parse_args(ctx, args)


def refuse_repeats(context: typer.Context, words: list[str], given: set[str]) -> None:
    command = context.command
    _, rest, parameters = command.make_parser(context).parse_args(list(words))
    for option in parameters:
        if isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
            if (name := option.opts[0]) in given:
                raise InputError(f"{' or '.join(option.opts)} is given twice; it takes one value")
            given.add(name)
    if isinstance(command, TyperGroup) and rest and rest[0] in command.commands:
        refuse_repeats(typer.Context(command.commands[rest[0]], context), rest[1:], given)
