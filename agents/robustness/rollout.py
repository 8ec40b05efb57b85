"""The one loop in which policies play."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import MAX_GAME_FRAMES, Start
from rirl.agents.deep.network import QNetwork, observe
from rirl.agents.deep.pipeline import Episode
from rirl.agents.specs.policies import Demonstration, Score

WIDTH = 16
"""Games played at once, so that one forward pass serves them all."""


@dataclass(frozen=True)
class Step:
    """One step of every game in play. Each field has one entry a game."""

    numbers: list[int]
    """Which of the starts each game is."""
    episodes: list[Episode]
    """The games, after the step."""
    observations: Tensor
    scores: Tensor
    actions: list[int]
    rewards: list[int]


def rollout(
    network: QNetwork, game: str, starts: Sequence[Start], max_frames: int = MAX_GAME_FRAMES
) -> Iterator[Step]:
    """Play one game from each start, greedily."""
    device = network.mean_frame.device
    waiting = list(enumerate(starts))
    idle = [Emulator(cartridge(game)) for _ in starts[:WIDTH]]
    playing: dict[int, Episode] = {}
    while waiting or playing:
        while waiting and idle:
            number, start = waiting.pop(0)
            emulator = idle.pop()
            playing[number] = Episode(emulator, start.opening(emulator), max_frames)
        episodes = list(playing.values())
        observations = observe((episode.frames for episode in episodes), device)
        with torch.no_grad():
            scores = network(observations)
        actions = scores.argmax(1).tolist()
        rewards = [episode.step(action) for episode, action in zip(episodes, actions, strict=True)]
        yield Step(list(playing), episodes, observations, scores, actions, rewards)
        for number in [number for number, episode in playing.items() if episode.over]:
            idle.append(playing.pop(number).deck.emulator)


def play_games(
    network: QNetwork,
    game: str,
    starts: Sequence[Start],
    max_frames: int = MAX_GAME_FRAMES,
    watch: Callable[[int], None] = lambda finished: None,
) -> list[Demonstration]:
    """The tape of one game from each start. `watch` is called at every step, and may raise."""
    finished: dict[int, Demonstration] = {}
    for step in rollout(network, game, starts, max_frames):
        for number, episode in zip(step.numbers, step.episodes, strict=True):
            if episode.over:
                finished[number] = Demonstration(episode.deck.tape(), episode.opening_frames)
        watch(len(finished))
    return [finished[number] for number in range(len(starts))]


def score_of(games: Sequence[Demonstration]) -> Score:
    scores = tuple(game.tape.play.score for game in games)
    sem = float(np.std(scores, ddof=1) / np.sqrt(len(scores))) if len(scores) > 1 else None
    return Score(float(np.mean(scores)), sem, scores)
