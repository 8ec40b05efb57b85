"""Teaching tasks in any game: a start, four seconds of play, and an errand."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import cartridge, shared_emulator
from rirl.agents.atari.games import frame_rate
from rirl.agents.atari.moves import SPARE_CORES
from rirl.agents.atari.rules import CONTEXT
from rirl.agents.atari.starts import FRAME_SKIP
from rirl.agents.atari.traces import Trace, concatenated, standing, traced
from rirl.agents.atari.world import EmulatedWorld
from rirl.agents.irl.variety import most_diverse, nudged
from rirl.agents.play.features import FIRES, HABITS, FeatureReader, kind_of, plan_frames
from rirl.agents.play.planner import RollingPlanner
from rirl.agents.play.search import InputTree, mutated, random_inputs
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.plans import Mark, TapeOffer, TapePlan
from rirl.agents.specs.tapes import NOOP, Tape
from rirl.agents.specs.worlds import Errand, Search, World

MOVES = 5
FIRST_PLANS = 18
"""Played before any weights are known: random players of every habit."""
GENERATIONS, CHILDREN = 3, 12
STRIDE_SECONDS = 7
"""From one task's start in a recording to the next one's."""
WARM_UP_SECONDS = 2, 12
"""Of random play before a task, where there is no recording."""
MOST_MARKS = 6
"""Of one feature in one plan."""


class PlayTask:
    def __init__(self, source: "PlayWorld", seed: int, number: int) -> None:
        rng, errands = np.random.default_rng([seed, number]), source.world.errands
        self._source, self._seed, self._number = source, seed, number
        self._errand = errands[rng.integers(len(errands))]
        self._deck = deck = source.start(number, rng)
        self._flagged: list[bytes] = []
        if number < len(source.world.flagged):
            self._flagged = [bytes(deck.inputs[deck.position :])]
            self._errand = Errand("The play that you flagged.", (0.0,) * len(self._errand.reward))
        self._first_frame, self._actions = deck.position, deck.emulator.actions
        root = context(deck, deck.position), deck.emulator.snapshot()
        self.tree = InputTree(deck.emulator, root, source.frames // MOVES, SPARE_CORES.play)
        self._features: dict[bytes, Floats] = {}
        self._first_plans = [self._random_plan(n, rng) for n in range(FIRST_PLANS)]

    def errand(self, weights: Floats) -> Errand:
        return self._errand

    def pool(self) -> Floats:
        return self._tried(self._first_plans)

    def offer(self, weights: Floats, errand: Errand, search: Search) -> TapeOffer:
        """The same weights always give the same plans, whatever was searched before."""
        taste, plans = weights + errand.reward, list(self._first_plans)
        for generation in range(GENERATIONS * search.breadth):
            rng = np.random.default_rng([self._seed, self._number, generation])
            parents = np.argsort(-self._tried(plans) @ taste, kind="stable")[[0, 0, 0, 1]]
            steps = rng.integers(self._source.frames // FRAME_SKIP, size=CHILDREN).tolist()
            plans += [
                mutated(plans[parents[n % len(parents)]], at, self._actions, rng)
                for n, at in enumerate(steps)
            ]
        best = (nudged(taste) @ self._tried(plans).T).argmax(axis=1)
        plans = self._flagged + [plans[n] for n in best]
        picks = most_diverse(self._tried(plans), taste, search.alternatives)
        offered = (self._source.plan_of(self._deck, self._first_frame, plans[n]) for n in picks)
        return TapeOffer(self._number, errand, tuple(offered), self._first_frame)

    def _tried(self, plans: Sequence[bytes]) -> Floats:
        if new := [plan for plan in dict.fromkeys(plans) if plan not in self._features]:
            found = map(self._source.reader.plan_features, self.tree.traces(new))
            self._features.update(zip(new, found, strict=True))
        return np.array([self._features[plan] for plan in plans])

    def _random_plan(self, n: int, rng: np.random.Generator) -> bytes:
        """In turn: never firing, always firing and either; and still, calm and restless."""
        fitting = [x for x in self._actions if n % 3 == 2 or FIRES[x] == n % 3] or self._actions
        return random_inputs(fitting, self._source.frames, rng, (1e-3, 0.15, 1)[n // 3 % 3])


class PlayWorld(EmulatedWorld):
    def __init__(self, world: World) -> None:
        self.world, self.frames = world, plan_frames(world.key)
        self.reader = FeatureReader(world.key, world.features)
        self._tasks = lru_cache(maxsize=4)(lambda seed, number: PlayTask(self, seed, number))
        self._planners = lru_cache(maxsize=2)(self._planner)
        self._recorded: Deck | None = None

    def task(self, seed: int, number: int) -> PlayTask:
        return self._tasks(seed, number)

    def start(self, number: int, rng: np.random.Generator) -> Deck:
        """A deck that stands at the start of a task."""
        world, rate = self.world, frame_rate(self.world.key)
        if number < len(world.flagged):
            deck = Deck.holding(tape := world.flagged[number], shared_emulator(tape.cartridge))
            deck.seek(deck.length - self.frames)
            return deck
        if world.recording:
            span = world.recording.play.end - self.frames - rate
            ahead = number * STRIDE_SECONDS * rate + int(rng.integers(STRIDE_SECONDS * rate))
            return self._along(world.recording, rate + ahead % span)
        deck = Deck(shared_emulator(cartridge(world.key)))
        frames = int(rng.integers(*WARM_UP_SECONDS) * rate + rng.integers(rate))
        for action in random_inputs(deck.emulator.actions, frames, rng):
            deck.record(action)
            if deck.emulator.game_over:
                deck.seek(max(CONTEXT, deck.position - self.frames))
                break
        return deck

    def plan_of(self, deck: Deck, first_frame: int, inputs: bytes) -> TapePlan:
        before = context(deck, first_frame)
        trace = concatenated(before, traced(deck.emulator, inputs, deck.record))
        amounts, marks = self.reader.amounts(trace), []
        for feature, column in zip(self.world.features, amounts.T, strict=True):
            events = np.flatnonzero(column).tolist()
            if kind_of(feature) not in HABITS and len(events) <= MOST_MARKS:
                marks += [
                    mark(first_frame + at, feature.name, kind_of(feature), column[at])
                    for at in events
                ]
        features = amounts.sum(axis=0) / self.reader.scales
        return TapePlan(
            tuple(features.tolist()), deck.tape(), (*sorted(marks, key=lambda x: x.frame),)
        )

    def play_on(self, deck: Deck, weights: Floats) -> None:
        self._planners(tuple(weights)).play(deck, self.frames // 8)

    def _planner(self, weights: tuple[float, ...]) -> RollingPlanner:
        return RollingPlanner(self.reader, np.array(weights), np.random.default_rng(0))

    def _along(self, tape: Tape, frame: int) -> Deck:
        """One deck keeps the recording's snapshots for all the tasks."""
        emulator = shared_emulator(tape.cartridge)
        if not self._recorded or self._recorded.emulator is not emulator:
            self._recorded = Deck.holding(tape, emulator)
        self._recorded.seek(frame)
        deck = self._recorded.branch(Tape(tape.cartridge, tape.play.until(frame)))
        deck.seek(frame)
        return deck


def context(deck: Deck, frame: int) -> Trace:
    """Go to `frame`, and return the `CONTEXT` frames that end there."""
    frames = []
    for at in range(frame - CONTEXT + 1, frame + 1):
        deck.seek(at)
        frames.append(standing(deck.emulator, deck.inputs[at - 1] if at else NOOP))
    return concatenated(*frames)


def mark(frame: int, name: str, kind: str, amount: float) -> Mark:
    if kind == "score":
        return Mark(frame, f"{amount:+,.0f}", "good" if amount > 0 else "bad")
    return Mark(frame, "life lost", "bad") if kind == "lives" else Mark(frame, name.lower())
