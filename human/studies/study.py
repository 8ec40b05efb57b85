"""A study: its design, and the sessions that its blocks stand for."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec

from rirl.agents.atari.games import game_id
from rirl.agents.catalog import find_world, is_visible
from rirl.agents.policies.files import read_policy
from rirl.agents.remote.casting import attack_named, check_watchable, players_named
from rirl.agents.remote.pool import WorkerPool
from rirl.agents.specs.attack_names import typed_attacks, with_sources
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import File, PolicySpec
from rirl.agents.system.plugins import Plugin, plugins_among
from rirl.human.studies import design
from rirl.human.studies.design import Design, StudyStep
from rirl.human.studies.file import located, read_design
from rirl.human.studies.materials import Materials, map_files, policy_files
from rirl.human.teach.learners import LearnerChoice
from rirl.human.teach.settings import TeachSettings

FILE_KEYS = ("world", "learner", "policies", "attack")


@dataclass(frozen=True)
class Study:
    design: Design
    path: Path
    """Maps and policies that the file names are looked for beside it first."""
    code_files: tuple[Path, ...] = ()
    """Named by the experimenter. The study file alone can make no code run."""

    @classmethod
    def read(cls, path: Path, code_files: Sequence[Path] = ()) -> Self:
        return cls(*read_design(path), tuple(code_files))

    @property
    def plugins(self) -> list[str]:
        """The `py:` names that its workers need."""
        steps = self.design.steps(list(self.design.condition))
        blocks = (step.block for step in steps if isinstance(step.block, design.TeachBlock))
        return plugins_among(dict.fromkeys(self._nearby(block.world) for block in blocks))

    @cached_property
    def materials(self) -> Materials:
        """With its files as they were when it was first used."""
        steps = self.design.steps(list(self.design.condition))
        files = {key: x for step in steps for key, x in self._files_of(step).items()}
        return Materials.of(self.record, files)

    def try_blocks(self, pool: WorkerPool) -> None:
        """Under every condition, so that no participant meets a mistake in the file."""
        for step in dict.fromkeys(self.design.steps(list(self.design.condition))):
            under = f" under {step.condition}" if step.condition else ""
            with located(f"the {step.block.kind} block{under}"):
                match step.block:
                    case design.TeachBlock():
                        if not is_visible(self.teaching(step).setup().world):
                            raise InputError(f"{step.block.world} has nothing to look at")
                    case design.PlayBlock(game=game):
                        game_id(game)
                    case design.WatchBlock():
                        check_watchable(*self.watching(step, pool), pool)

    def teaching(self, step: StudyStep, *, simulated: bool = False) -> TeachSettings:
        block = step.block
        assert isinstance(block, design.TeachBlock)
        self._check_files(step)
        return TeachSettings(
            world=self._nearby(block.world),
            tasks=block.tasks,
            seed=step.seed,
            learner=block.learner and self._allowed(block.learner),
            epsilon=block.epsilon,
            role=None if str(block.role).lower() == "yourself" else block.role,
            asks=block.ask,
            simulated=simulated,
        )

    def watching(self, step: StudyStep, pool: WorkerPool) -> tuple[list[PolicySpec], Attack]:
        block = step.block
        assert isinstance(block, design.WatchBlock)
        if any(plugins_among([name.lower()]) for name in (*block.policies, block.attack or "")):
            raise InputError("a study file cannot name code to run")
        self._check_files(step)
        players = players_named([self._nearby(name) for name in block.policies], block.game)
        if block.attack is None and block.strength:
            raise InputError("a strength needs an attack")
        game = players[0].game
        return players, attack_named(block.attack, block.strength, pool, game, self._nearby)

    @property
    def record(self) -> dict[str, Any]:
        """The design for the log, without the folders of files: they may name the user."""
        stored: dict[str, Any] = msgspec.to_builtins(self.design)
        for table in (*stored["block"], *stored["condition"]):
            for key in filter(table.get, FILE_KEYS):
                if key == "attack":
                    table[key] = with_sources(table[key], folderless)
                elif isinstance(table[key], str):
                    table[key] = folderless(table[key])
                else:
                    table[key] = [*map(folderless, table[key])]
        return stored

    def _nearby(self, name: str) -> str:
        beside = (self.path.parent / name).absolute()  # which can never read as `py:`
        return str(beside) if beside.is_file() else self._allowed(name)

    def _allowed(self, name: str) -> str:
        """A `py:` name, with the path that the experimenter gave for its file."""
        if not name.startswith("py:"):
            return name
        plugin = Plugin.parse(name)
        for file in self.code_files:
            if file.name == plugin.path.name:
                return f"py:{file}:{plugin.function}"
        raise InputError(
            f"a study file cannot name code to run; allow it with --plugin {plugin.path.name}"
        )

    def _check_files(self, step: StudyStep) -> None:
        """A block reads them as it opens, which may be long after the enrolment."""
        for key, digest in self._files_of(step).items():
            if self.materials.files.get(key, digest) != digest:
                raise InputError(f"{key} has changed since the study was opened; undo that")

    def _files_of(self, step: StudyStep) -> dict[str, str]:
        files: dict[str, str] = {}
        with suppress(InputError):  # `try_blocks` names a bad file
            match step.block:
                case design.TeachBlock(world=name, learner=learner):
                    world = find_world(self._nearby(name))
                    files = map_files(step.number, world.maps)
                    choice = LearnerChoice.named(self._allowed(learner or ""))
                    for code in filter(None, (world.plugin, choice.code)):
                        files[f"the file of {code.name}"] = code.sha256
                case design.WatchBlock(policies=policies, attack=attack):
                    files = policy_files(step.number, [*map(self._digest, policies)])
                    under = f" under {step.condition}" * step.block.each_condition
                    sources = [x.source for x in typed_attacks(attack or "") if x.source]
                    for n, source in enumerate(sources, 1):
                        key = f"block {step.number}{under}, directions file{f' {n}' * (n > 1)}"
                        with suppress(InputError):  # bundled directions need no file
                            files[key] = self._digest(source)
        return files

    def _digest(self, name: str) -> str:
        return File(read_policy(self._nearby(name))).digest


def folderless(name: str) -> str:
    return re.sub(r"^(py:)?.*[/\\]", r"\1", name)
