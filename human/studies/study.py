"""A study: its design, and the sessions that its blocks stand for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec

from rirl.agents.atari.games import game_id
from rirl.agents.remote.casting import attack_named, check_watchable, players_named
from rirl.agents.remote.crew import Crew
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import Player
from rirl.agents.specs.plugins import plugins_among
from rirl.human.settings import Settings
from rirl.human.studies import design
from rirl.human.studies.design import Design, Step
from rirl.human.studies.file import NESTED, located, read_design

WORDING = ("consent", "debrief", "title", "text", "low", "high")
FILE_KEYS = ("world", "policies", "attack")


@dataclass(frozen=True)
class Study:
    design: Design
    path: Path
    """Maps and policies that the file names are looked for beside it first."""

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(*read_design(path))

    def change_since(self, record: dict[str, Any]) -> str:
        """The first setting that differs from a logged design, wording aside. Empty if none."""
        today = msgspec.json.decode(msgspec.json.encode(self.record))
        now, then = dict(settings_in(today)), dict(settings_in(record))
        return next((key for key in then if now.get(key) != then[key]), "")

    def try_blocks(self, crew: Crew) -> None:
        """Under every condition, so that no participant meets a mistake in the file."""
        for step in dict.fromkeys(self.design.steps(list(self.design.condition))):
            under = f" under {step.condition}" if step.condition else ""
            with located(f"the {step.block.kind} block{under}"):
                match step.block:
                    case design.Teach():
                        if not self.teaching(step).setup().world.roles:
                            raise InputError(f"{step.block.world} has nothing to look at")
                    case design.Play(game=game):
                        game_id(game)
                    case design.Watch():
                        check_watchable(*self.watching(step, crew), crew)

    def teaching(self, step: Step, *, simulated: bool = False) -> Settings:
        block = step.block
        assert isinstance(block, design.Teach)
        return Settings(
            world=self._nearby(block.world),
            tasks=block.tasks,
            seed=step.seed,
            learner=block.learner,
            epsilon=block.epsilon,
            role=None if str(block.role).lower() == "yourself" else block.role,
            asks=block.ask,
            simulated=simulated,
        )

    def watching(self, step: Step, crew: Crew) -> tuple[list[Player], Attack]:
        block = step.block
        assert isinstance(block, design.Watch)
        if any(plugins_among([name.lower()]) for name in (*block.policies, block.attack or "")):
            raise InputError("a study file cannot name code to run")
        players = players_named([self._nearby(name) for name in block.policies], block.game)
        if block.attack is None and block.strength:
            raise InputError("a strength needs an attack")
        kind, colon, source = (block.attack or "none").partition(":")
        name = f"{kind}{colon}{source and self._nearby(source)}"
        return players, attack_named(name, block.strength, crew, players[0].game)

    @property
    def record(self) -> dict[str, Any]:
        """The design for the log, without the folders of files: they may name the user."""
        stored: dict[str, Any] = msgspec.to_builtins(self.design)
        for table in (*stored["block"], *stored["condition"]):
            for key in filter(table.get, FILE_KEYS):
                many = not isinstance(table[key], str)
                table[key] = [*map(folderless, table[key])] if many else folderless(table[key])
        return stored

    def _nearby(self, name: str) -> str:
        return str(beside) if (beside := self.path.parent / name).is_file() else name


def settings_in(table: dict[str, Any], place: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if key in ("block", "choices", *NESTED):
            yield f"{place}the number of {key.removesuffix('s')}s", len(value)
            for number, inner in enumerate(value if key != "choices" else (), 1):
                yield from settings_in(inner, f"{place}{key} {number}, ")
        elif key not in WORDING and (place, key) != ("", "name"):
            yield f"{place}{key}", value


def folderless(name: str) -> str:
    return re.sub(r"^(direction:)?.*[/\\]", r"\1", name)
