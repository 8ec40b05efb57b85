"""Policies playing for a person who watches: each step, with what the policy saw and thought."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import torch
from msgspec.structs import replace
from torch import Tensor

from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import Start
from rirl.agents.deep.agent import Agent, as_floats, load_agent
from rirl.agents.deep.shrinking import resized
from rirl.agents.remote.messages import Pane
from rirl.agents.robustness.rollout import Game, advance
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.steps import LiveStep

CONTRAST = 48
"""Grey levels for each RMS of an amplified change."""


@lru_cache(maxsize=4)
def running_game(pane: int, agent: Agent, start: Start) -> Game:
    """Kept between jobs, so that each does not replay the game so far."""
    return Game(agent, Emulator(cartridge(agent.game)), start)


def live_steps(
    panes: Sequence[Pane], start: Start, until: int, device: torch.device
) -> Iterator[LiveStep]:
    """Play each pane on from its inputs to frame `until`. The pane that is behind goes first."""
    agents = {pane.number: load_agent(pane.player, device) for pane in panes}
    games = {number: running_game(number, agent, start) for number, agent in agents.items()}
    sent = {pane.number: len(pane.inputs) for pane in panes}
    for pane in panes:
        episode = games[pane.number].episode
        if episode.deck.inputs != pane.inputs:
            episode.go_to(pane.inputs)
    while due := [p for p in panes if sent[p.number] < until and not games[p.number].episode.over]:
        pane = min(due, key=lambda pane: sent[pane.number])
        game = games[pane.number]
        yield live_step(pane.number, agents[pane.number], pane.attack, game, sent[pane.number])
        sent[pane.number] = game.frame


def live_step(pane: int, agent: Agent, attack: Attack, game: Game, frame: int) -> LiveStep:
    step = advance(agent, attack, [game])
    seen, change, exact = as_floats(step.seen)[0, -1], b"", step.record(0)
    if attack.changes_pixels:
        added = seen - as_floats(step.observations)[0, -1]
        change = picture(128 + CONTRAST * added / added.square().mean().sqrt().clamp(min=1e-12))
    scores = tuple(float(f"{score:.5g}") for score in exact.scores)
    record = replace(exact, frame=frame, scores=scores, norm=round(exact.norm, 5))
    stretch = game.episode.deck.stretch(frame)
    return LiveStep(pane, record, stretch, game.episode.over, picture(255 * seen), change)


def picture(levels: Tensor) -> bytes:
    return resized(levels.round().clamp(0, 255).byte().cpu().contiguous().numpy()).tobytes()
