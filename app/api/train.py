"""`rirl.train`."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypedDict, Unpack, overload

from msgspec.structs import replace

from rirl.agents.atari.games import game_id
from rirl.agents.play.objectives import check_trainable
from rirl.agents.policies.practice import TIMED_CHOICES, TIMED_SCORING_GAMES
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.methods import METHODS, training_method
from rirl.agents.specs.policies import UNLIMITED, recipe_for
from rirl.agents.system.files import check_writable
from rirl.app.api.arguments import (
    PathName,
    checked_seed,
    integer_in,
    listed,
    number_in,
    path_of,
    plain,
)
from rirl.app.api.demonstrations import SourceLike, source_of, with_demonstrations
from rirl.app.api.objectives import RewardLike, TaskLike, objective_for, task_words
from rirl.app.api.pools import MOST_RUNS, checked_workers
from rirl.app.api.progress import ProgressBar
from rirl.app.api.remaking import remaking_command
from rirl.app.api.results import ResultList
from rirl.app.api.runs import train_config, train_one, train_several
from rirl.app.api.trained import TrainingResult

USUAL_STEPS, USUAL_UPDATES = 300_000, 20_000
USUAL_EPISODES = 30
MOST_MINUTES = 100_000
START_UP_SECONDS = 3
"""About what a worker takes to load torch."""


class TrainOptions(TypedDict, total=False):
    """The keywords of `train`, for type checkers."""

    demos: "SourceLike | Iterable[SourceLike]"
    reward: "RewardLike | None"
    task: TaskLike | None
    minutes: float | None
    vanilla: bool
    steps: int | None
    updates: int | None
    games: int
    online: bool
    seed: int
    network: str | None
    replay: int | None
    environments: int | None
    batch_size: int | None
    learning_rate: float | None
    validate_every: int | None
    stop_at: float | None
    episodes: int | None
    device: str
    float32: bool
    threads: int | None
    keep_checkpoint: bool
    workers: int | None
    cluster: str | None
    progress: bool


@overload
def train(
    method: str, game: str, *, out: PathName, runs: None = None, **options: Unpack[TrainOptions]
) -> TrainingResult: ...
@overload
def train(
    method: str, game: str, *, out: PathName, runs: int, **options: Unpack[TrainOptions]
) -> ResultList[TrainingResult]: ...
def train(
    method: str,
    game: str,
    *,
    out: PathName,
    demos: "SourceLike | Iterable[SourceLike]" = (),
    reward: "RewardLike | None" = None,
    task: TaskLike | None = None,
    minutes: float | None = None,
    vanilla: bool = False,
    steps: int | None = None,
    updates: int | None = None,
    games: int = 20,
    online: bool = False,
    seed: int = 0,
    network: str | None = None,
    replay: int | None = None,
    environments: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    validate_every: int | None = None,
    stop_at: float | None = None,
    episodes: int | None = None,
    device: str = "auto",
    float32: bool = False,
    threads: int | None = None,
    keep_checkpoint: bool = False,
    runs: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> TrainingResult | ResultList[TrainingResult]:
    """Train a policy, and write it to the new file `out`. The same call resumes a stopped run.

    Args:
        method: `dqn`, `iq`, `bc`, or any other in `rirl.agents.specs.methods.METHODS`.
        demos: One or more sessions or policies, live modules too. A method that imitates needs
            them. DQN starts from their play and their states.
        reward: What DQN is paid for, in place of the game's score: a reward or its file, a
            session, or a policy that was trained on one.
        task: Weights that are added to the reward's, as `{"score": 0.5}` or `"score=0.5"`.
        minutes: Wall time for each run. It alone ends the run, unless a length is given.
        vanilla: Train the robustness paper's plain double DQN.
        steps: Agent steps of play, for a method that learns from reward. By default 300,000.
        updates: Batches to learn from, for a method that imitates. By default 20,000.
        games: The games that each policy in `demos` plays.
        online: Take the method's variant that learns from its own play too.
        stop_at: Stop at this validation score. With a reward, that is the taught return.
        episodes: The games that the finished policy is scored on: 30, or 10 with `minutes`.
        runs: Train so many seeds from `seed` on, and return a list. Several write `OUT-SEED`,
            and skip a seed whose file exists.

    The others are the options of `rirl train` of the same names. None takes the method's own.
    """
    began, name, game = time.monotonic(), method_named(method, online=online), game_id(game)
    sources = [source_of(each, game) for each in listed(demos)]
    paid = reward is not None or task is not None or vanilla
    check_options(name, updates, demonstrated=bool(sources), paid=paid)
    seconds = None if minutes is None else 60 * number_in("minutes", minutes, 0.01, MOST_MINUTES)
    length, lengths = length_of(name, steps, updates, timed=seconds is not None)
    usual_episodes = TIMED_SCORING_GAMES if seconds else USUAL_EPISODES
    games, workers = integer_in("games", games, 1, 1000), checked_workers(workers)
    count = 1 if runs is None else integer_in("runs", runs, 1, MOST_RUNS)
    choices: dict[str, object]
    choices = {"network": network, "replay": replay, "environments": environments}
    choices |= {"batch_size": batch_size, "learning_rate": learning_rate}
    choices |= {"validate_every": validate_every}
    chosen = {key: plain(value) for key, value in choices.items() if value is not None}
    chosen = TIMED_CHOICES | chosen if seconds else chosen
    configs, due = {}, list(files_due(path_of(out), checked_seed(seed), count, progress=progress))
    for _, path in due:
        check_writable(path)
    if objective := objective_for(game, reward, task, progress=progress):
        check_trainable(objective, game)
    for its_seed, path in due:
        command = remaking_command(
            train, [method, game], reward=reward, task=task_words(task), demos=sources, out=path,
            minutes=minutes and f"{minutes:g}", **lengths, games=games, online=online,
            vanilla=vanilla, seed=its_seed, **choices, stop_at=stop_at,
            episodes=None if episodes == usual_episodes else episodes, float32=float32,
        )  # fmt: skip
        config = train_config(
            recipe_for(name, game, length, seed=its_seed, vanilla=vanilla, **chosen), length,
            command, episodes=usual_episodes if episodes is None else episodes, device=device,
            stop_at=stop_at, float32=float32, threads=threads,
        )  # fmt: skip
        configs[path] = with_demonstrations(
            config, sources, games, workers, cluster, progress=progress
        )
    left = seconds and max(seconds / 2, seconds - (time.monotonic() - began) - START_UP_SECONDS)
    configs = {path: replace(x, objective=objective, seconds=left) for path, x in configs.items()}
    with ProgressBar(progress) as bar, bar.if_stopped():
        if count > 1 or cluster:
            found = train_several(configs, workers, cluster, bar, keep_checkpoint=keep_checkpoint)
        else:
            found = [train_one(configs[path], path, bar, keep_checkpoint=keep_checkpoint)]
    return found[0] if runs is None else ResultList(found, TrainingResult.row)


def method_named(method: str, *, online: bool) -> str:
    """The online variant of a method is the entry `METHOD-online`."""
    if training_method(method).online or not online:
        return method
    if (variant := f"{method}-online") not in METHODS:
        raise InputError(f"{method} never plays, so it takes no --online")
    return variant


def check_options(method: str, updates: int | None, *, demonstrated: bool, paid: bool) -> None:
    imitates = training_method(method).imitates
    if imitates and not demonstrated:
        raise InputError(f"{method} learns from demonstrations; give --demos")
    if imitates and paid:
        raise InputError(f"{method} imitates, and takes no --reward, --task or --vanilla")
    if not imitates and updates is not None:
        raise InputError(f"{method} learns from reward, and takes --steps, not --updates")


def length_of(
    method: str, steps: int | None, updates: int | None, *, timed: bool
) -> tuple[int, dict[str, int]]:
    """The run's length, and the option that gives it if it is not the usual one."""
    imitates = training_method(method).imitates
    if steps is not None and updates is not None:
        raise InputError("--updates or --steps is given twice; it takes one value")
    option, usual = ("updates", USUAL_UPDATES) if imitates else ("steps", USUAL_STEPS)
    usual = UNLIMITED if timed else usual
    given = steps if updates is None else updates
    length = usual if given is None else integer_in(option, given, 1, UNLIMITED)
    return length, {} if length == usual else {option: length}


def files_due(out: Path, first: int, runs: int, *, progress: bool) -> Iterator[tuple[int, Path]]:
    """Among several seeds, one whose file exists is done."""
    for seed in range(first, first + runs):
        path = out.with_stem(f"{out.stem}-{seed}") if runs > 1 else out
        if runs > 1 and path.exists():
            ProgressBar(progress).say(f"{path} exists already, and is left as it is")
        else:
            yield seed, path
