"""The one loop in which policies play: evaluation, audits, demonstrations and the live view."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np
import torch
from torch import Tensor

from rirl.agents.atari.emulator import Emulator, borrowed_emulators, minimal_actions
from rirl.agents.atari.starts import MAX_GAME_FRAMES, Start
from rirl.agents.deep.agent import STATE_VALUES, Agent
from rirl.agents.deep.network import observe
from rirl.agents.deep.pipeline import PixelEnv
from rirl.agents.deep.seeding import reproducibly
from rirl.agents.play.features import FeatureReader
from rirl.agents.play.policy import pixelless
from rirl.agents.robustness.action_attacks import overridden
from rirl.agents.robustness.attacks import AttackBatch, direction_name, l2_norms, perturb
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.joystick import moves_differ
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.policies import Demonstration, PlayedGame
from rirl.agents.specs.steps import GameStats, Press, StepRecord

WIDTH = 16
"""Games played at once, so that one forward pass serves them all."""
COUNT_EVERY = 64
"""Steps between readings of the features, which cost less in bulk."""
ATTACK_STREAM, POLICY_STREAM, PROBE_STREAM, CHOICE_STREAM = 1, 2, 3, 4
"""Of random numbers: the attack's, the policy's, the policy's when an attack queries it, and
those that sample its action."""


class Game:
    def __init__(
        self,
        agent: Agent,
        emulator: Emulator,
        start: Start,
        max_frames: int = MAX_GAME_FRAMES,
        *,
        traced: bool = False,
    ) -> None:
        self.start, self.tally, opening = (
            start,
            GameStats(sampled=agent.samples),
            start.opening(emulator),
        )
        self.episode = PixelEnv(
            emulator, opening, max_frames, agent.pipeline,
            traced=traced, actions=agent.actions, size=agent.size,
        )  # fmt: skip
        self.steps: list[StepRecord] = []
        """Only if they are recorded."""

    def rng(self, stream: int = ATTACK_STREAM) -> np.random.Generator:
        """The same for every policy and strength at this frame, and again after a rewind."""
        start = self.start
        return np.random.default_rng([start.purpose, start.seed, start.number, self.frame, stream])

    @property
    def frame(self) -> int:
        return self.episode.deck.length

    def finished(self) -> PlayedGame:
        tape, tally = self.episode.deck.tape(), self.tally
        tally.score, tally.frames = tape.play.score, tape.play.end
        return PlayedGame(Demonstration(tape, self.episode.opening_frames), tally, (*self.steps,))


@dataclass
class BatchStep:
    """One step of several games. Each field has one entry a game."""

    games: Sequence[Game]
    observations: Tensor
    """The true ones, as uint8."""
    seen: Tensor
    """As floats if they were attacked."""
    scores: Floats
    norms: list[float]
    frames: list[int]
    """At which the step began."""
    meant: list[int]
    """The action that it would have taken with no attack."""
    actions: list[int] = field(default_factory=list)
    rewards: list[int] = field(default_factory=list)
    predicted_rewards: list[float | None] = field(default_factory=list)

    def record(self, n: int) -> StepRecord:
        chose = self.meant[n], self.actions[n], self.predicted_rewards[n]
        return StepRecord(self.frames[n], tuple(self.scores[n].tolist()), *chose, self.norms[n])


def for_games(
    agent: Agent, games: Sequence[Game], stream: int, compute: Callable[[slice], Tensor]
) -> Tensor:
    """One row for each game. What the agent draws meanwhile depends on the start and the frame."""

    def seeds() -> list[int]:
        return [int(game.rng(stream).integers(2**63)) for game in games]

    return reproducibly(compute, seeds, agent.device) if agent.may_draw else compute(slice(None))


def attacked(agent: Agent, attack: Attack, games: Sequence[Game], states: Tensor) -> Tensor:
    def seen_in(rows: slice) -> Tensor:
        numbers, rng = [g.start.number for g in games[rows]], [g.rng() for g in games[rows]]
        return perturb(
            attack, AttackBatch(agent.scorer, states[rows], numbers, rng, agent.movements)
        )

    if agent.planner:
        raise pixelless("this policy")
    return for_games(agent, games, PROBE_STREAM, seen_in)


@torch.no_grad()
def scores_of(agent: Agent, games: Sequence[Game], seen: Tensor) -> Tensor:
    if planner := agent.planner:
        seeds = ((x.start.purpose, x.start.seed, x.start.number) for x in games)
        choices = [planner.choice(x.episode.deck, s) for x, s in zip(games, seeds, strict=True)]
        return torch.eye(len(agent.actions))[choices]
    return for_games(agent, games, POLICY_STREAM, lambda rows: agent.scorer(seen[rows]))


def choices(agent: Agent, games: Sequence[Game], scores: Floats) -> list[int]:
    """A sampled action meets the same random numbers with an attack as without it."""
    if agent.samples:
        scores = scores + [game.rng(CHOICE_STREAM).gumbel(size=scores.shape[1]) for game in games]
    return list(map(int, scores.argmax(1)))


def flipped(agent: Agent, game: Game, meant: int, move: Press) -> bool:
    """Whether it will move another way than it `meant` to, if only while the joystick sticks."""
    (action, delay), actions = move, agent.actions
    stuck = game.episode.deck.inputs[-1:] if delay else b""
    played = actions[meant], actions[action], *stuck
    return move != (meant, 0) and moves_differ(played, minimal_actions(agent.game))


@torch.no_grad()
def advance(agent: Agent, attack: Attack, games: Sequence[Game]) -> BatchStep:
    """Let the attack act, and the agent take a step in each game."""
    seen = observations = observe((game.episode.frames for game in games), agent.device)
    norms = peaks = [0.0] * len(games)
    clean = scores = scores_of(agent, games, observations).float().cpu()
    if on_pixels := attack.changes_pixels:
        states = observations / 255
        seen = attacked(agent, attack, games, states)
        changes = seen - states
        norms, peaks = l2_norms(changes).flatten().tolist(), changes.abs_().amax((1, 2, 3)).tolist()
        scores = scores_of(agent, games, seen).float().cpu()
    if not (scores.isfinite().all() and np.isfinite(norms).all()):
        raise InputError("the policy gave scores or gradients that are not finite")
    values = STATE_VALUES[agent.state_value](scores).tolist() if agent.state_value else []
    frames, meant = [game.frame for game in games], choices(agent, games, clean.numpy())
    step = BatchStep(games, observations, seen, scores.numpy(), norms, frames, meant)
    chosen, on_actions = (
        choices(agent, games, step.scores) if on_pixels else meant,
        attack.changes_actions,
    )
    for n, game in enumerate(games):
        tally, own, predicted = game.tally, step.scores[n], None
        move: Press = chosen[n], 0
        if on_actions:
            move = overridden(attack, chosen[n], own, game.rng())
        if values:
            # The recovered reward is Q(s, a) - γV(s'). Each V is charged in its own step.
            fresh = game.episode.life_lost or game.frame == game.episode.opening_frames
            predicted = float(own[move[0]]) - (0 if fresh else agent.discount * values[n])
            tally.predicted = (tally.predicted or 0) + predicted
        tally.steps, tally.forced = tally.steps + 1, tally.forced + (move != (chosen[n], 0))
        tally.flips += flipped(agent, game, meant[n], move)
        tally.norm += (norms[n] - tally.norm) / tally.steps
        tally.peak = max(tally.peak, peaks[n])
        step.actions.append(move[0])
        step.predicted_rewards.append(predicted)
        step.rewards.append(game.episode.step(*move))
    return step


def count_features(objective: Objective, game: str, games: Sequence[Game]) -> None:
    """Add the play since the last call to each game's feature totals and taught return."""
    traces = [one.episode.take_trace() for one in games]
    totals = FeatureReader(game, objective.features).totals(traces)
    for one, amounts in zip(games, totals, strict=True):
        tally = one.tally
        tally.taught = (tally.taught or 0) + float(amounts @ objective.prices)
        for feature, amount in zip(objective.features, amounts.tolist(), strict=True):
            tally.features[feature.key] = tally.features.get(feature.key, 0) + amount


def rollout(
    agent: Agent,
    starts: Sequence[Start],
    attack: Attack = NO_ATTACK,
    max_frames: int = MAX_GAME_FRAMES,
    objective: Objective | None = None,
) -> Iterator[BatchStep]:
    """Play one game from each start. Between steps, the caller may move a game elsewhere."""
    waiting, playing, steps = list(reversed(starts)), list[Game](), count(1)
    begin = partial(Game, agent, max_frames=max_frames, traced=objective is not None)
    with borrowed_emulators(agent.game, min(WIDTH, len(starts))) as idle:
        while waiting or playing:
            while waiting and idle:
                playing.append(game := begin(idle.pop(), waiting.pop()))
                game.tally.direction = direction_name(attack, game.start.number)
            step, due = advance(agent, attack, playing), next(steps) % COUNT_EVERY == 0
            if objective and (due or any(game.episode.over for game in playing)):
                count_features(objective, agent.game, playing)
            yield step
            idle += [game.episode.deck.emulator for game in playing if game.episode.over]
            playing = [game for game in playing if not game.episode.over]


def play_games(
    agent: Agent,
    starts: Sequence[Start],
    attack: Attack = NO_ATTACK,
    max_frames: int = MAX_GAME_FRAMES,
    watch: Callable[[int], None] = lambda finished: None,
    objective: Objective | None = None,
    *,
    recorded: bool = False,
) -> list[PlayedGame]:
    """One game from each start. `watch` is called at every step, and may raise."""
    finished: dict[Start, PlayedGame] = {}
    for step in rollout(agent, starts, attack, max_frames, objective):
        for n, game in enumerate(step.games if recorded else ()):
            game.steps.append(step.record(n))
        finished |= {game.start: game.finished() for game in step.games if game.episode.over}
        watch(len(finished))
    return [finished[start] for start in starts]
