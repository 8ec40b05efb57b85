"""A recording as evidence: each stretch beats the same player's moves, made at the wrong time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rirl.agents.atari.emulator import Emulator, Snapshot, shared_emulator
from rirl.agents.atari.moves import SPARE_CORES
from rirl.agents.atari.rules import CONTEXT
from rirl.agents.atari.traces import Trace, concatenated, traced
from rirl.agents.play.features import plan_frames
from rirl.agents.play.world import check_restores
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.joystick import CLOSED
from rirl.agents.specs.policies import Demonstration, Progress, Reporter
from rirl.agents.specs.tapes import Cartridge

RIVALS = 2
OVERLAP = 2
"""Each frame lies in so many stretches."""
MOST_STRETCHES = 300
"""Ten minutes' worth. Of more play, stretches are taken evenly."""
AT_ONCE = 6
OTHER_FIRE = bytes(CLOSED.index(switches ^ {"fire"}) for switches in CLOSED).ljust(256)
"""Translates each action into the same one with the fire button the other way."""


@dataclass(frozen=True)
class Comparison:
    """Several plays from one state. Each trace begins with the `CONTEXT` frames before it."""

    cartridge: Cartridge
    snapshot: Snapshot
    own: Trace
    rivals: tuple[Trace, ...]
    """Other stretches of the player's inputs: the same habits, with no regard to the screen."""
    other_fire: Trace | None
    """One more, with the fire button the other way. It alone shows a habit of never firing."""


def compare(games: Sequence[Demonstration], report: Reporter, *, firing: bool) -> list[Comparison]:
    """With `firing`, every second comparison has an `other_fire`."""
    title, *strays = dict.fromkeys(game.tape.cartridge.game for game in games)
    if strays:
        raise InputError(f"a reward is for one game, and this is play of {title} and {strays[0]}")
    check_restores(title)
    length = plan_frames(title)
    inputs = [game.tape.play.inputs for game in games]
    places = [
        (n, first)
        for n, game in enumerate(games)
        for first in range(
            max(CONTEXT, game.first_frame), len(inputs[n]) - length // 2 + 1, length // OVERLAP
        )
    ]
    count = min(len(places), MOST_STRETCHES)
    places = [places[k * len(places) // count] for k in range(count)]
    habits = b"".join(x[game.first_frame :] for x, game in zip(inputs, games, strict=True))
    rng, made = np.random.default_rng(0), list[Comparison]()
    for n, game in enumerate(games):
        if not (firsts := [first for number, first in places if number == n]):
            continue
        emulator = shared_emulator(game.tape.cartridge)
        stretches = stretches_of(emulator, game, firsts, length, report)
        for chunk in (list(islice(stretches, AT_ONCE)) for _ in range(0, len(firsts), AT_ONCE)):
            moves = []
            for k, (snapshot, own) in enumerate(chunk, len(made)):
                frames, extra = len(own) - CONTEXT, firing and k % 2 == 0
                at = rng.integers(len(habits) - frames + 1, size=RIVALS + 1)
                others = [habits[first : first + frames] for first in at]
                others[-1:] = [others[-1].translate(OTHER_FIRE)] * extra
                moves.append([(snapshot, other) for other in others])
            played = iter(SPARE_CORES.play(emulator, [move for each in moves for move in each]))
            for (snapshot, own), each in zip(chunk, moves, strict=True):
                rivals = [after(own, trace) for trace, _ in islice(played, len(each))]
                other_fire = rivals.pop() if len(rivals) > RIVALS else None
                made.append(Comparison(emulator.cartridge, snapshot, own, (*rivals,), other_fire))
            report(Progress("comparing", len(made), count))
    return made


def stretches_of(
    emulator: Emulator, game: Demonstration, firsts: Sequence[int], length: int, report: Reporter
) -> Iterator[tuple[Snapshot, Trace]]:
    """The state at each of `firsts`, and the play from it. Between two, the console is free."""
    inputs, rewards = game.tape.play.inputs, dict(game.tape.play.rewards)
    emulator.restart()
    states, position, tail = {0: emulator.snapshot()}, 0, traced(emulator, b"")
    cuts = {*range(length, len(inputs), length), *firsts, len(inputs)}
    stops = iter(sorted(cuts | {min(first + length, len(inputs)) for first in firsts}))
    for first in firsts:
        emulator.restore(states[position])
        while position < min(first + length, len(inputs)):
            trace = traced(emulator, inputs[position : (stop := next(stops))])
            if trace["reward"].tolist() != [rewards.get(at, 0) for at in range(position, stop)]:
                raise InputError("a recording does not replay as it was made; try `rirl verify`")
            tail, position = concatenated(tail[-length - CONTEXT :], trace), stop
            states = {at: state for at, state in states.items() if at >= first}
            states[position] = emulator.snapshot()
            report(None)
        yield states[first], tail[first - CONTEXT - position :]


def after(own: Trace, rival: Trace) -> Trace:
    """`rival` behind the frames that led to both. Swapping players is no move of the joystick."""
    context = own[:CONTEXT].copy()
    if own["action"][CONTEXT] == context["action"][-1]:
        context["action"] = rival["action"][0]
    return concatenated(context, rival)
