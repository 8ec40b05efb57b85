"""Where a policy goes wrong, and a simulated person who rewinds and takes over there."""

from collections.abc import Callable, Iterator, Sequence

from rirl.agents.atari.starts import FRAME_SKIP, Purpose, Start
from rirl.agents.deep.agent import Agent
from rirl.agents.policies.repairs import lead_frames
from rirl.agents.robustness.rollout import BatchStep, Game, advance, rollout
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policies import Demonstration, Failure, Progress, Reporter

GAME_FRAMES = 6_000
"""Many short games meet more kinds of trouble than a few long ones."""
GAMES_AT_ONCE = 8
PATIENCE = 4
"""Rounds of games without a failure, after which the search ends."""
FOLLOW_THROUGH = 32
"""Frames that a corrector plays past the moment of the failure."""


def failing(step: BatchStep) -> Iterator[Game]:
    """The games that have just lost a life or a point."""
    for game, reward in zip(step.games, step.rewards, strict=True):
        if reward < 0 or game.episode.life_lost:
            yield game


def moment_before(game: Game, earliest: int = 0) -> int:
    """The frame from which the failure that has just happened could still be averted."""
    lead = lead_frames(game.episode.deck.emulator.cartridge.game)
    return max(game.frame - lead, game.episode.opening_frames, earliest)


def failures(
    agent: Agent, attack: Attack, starts: Sequence[Start], most: int, watch: Callable[[], None]
) -> list[Failure]:
    """The soonest come first, since a game's later failures often follow from its first.

    Failures from the same state of the console count once.
    """
    found: dict[bytes, Failure] = {}
    for step in rollout(agent, starts, attack, GAME_FRAMES):
        for game in failing(step):
            deck = game.episode.deck
            failure = Failure(game.start.number, Demonstration(deck.tape(), moment_before(game)))
            found.setdefault(deck.emulator.ram().tobytes(), failure)
        if len(found) >= most:
            break
        watch()
    return list(found.values())[:most]


def simulated_corrections(
    agent: Agent,
    corrector: Agent,
    attack: Attack,
    seed: int,
    frames: int,
    report: Reporter,
) -> list[Demonstration]:
    """Takeovers by `corrector`, who sees the true screen, until it has played `frames` frames."""
    if len({(x.pipeline, x.size, x.actions) for x in (corrector, agent)}) > 1:
        raise InputError(
            f"a simulated corrector must see as the policy does, by the {agent.pipeline} pipeline, "
            "and have its actions"
        )
    made: list[Demonstration] = []
    turn = last_failure = played = 0
    while turn < last_failure + PATIENCE:
        numbers = range(turn * GAMES_AT_ONCE, (turn + 1) * GAMES_AT_ONCE)
        starts = [Start(Purpose.CORRECTION, seed, number) for number in numbers]
        handed_back: dict[Start, int] = {}
        for step in rollout(agent, starts, attack, GAME_FRAMES):
            for game in failing(step):
                first = moment_before(game, handed_back.get(game.start, 0))
                made.append(take_over(corrector, game, first, frames - played))
                handed_back[game.start], played = game.frame, played + game.frame - first
                last_failure = turn + 1
                if frames - played < FRAME_SKIP:
                    return made
                report(Progress("correcting", played, frames))
            report(None)
        turn += 1
    if not made:
        raise InputError(f"the policy never fails under {attack}; try a stronger attack")
    return made


def take_over(corrector: Agent, game: Game, first: int, most_frames: int) -> Demonstration:
    last = min(game.frame + FOLLOW_THROUGH, first + most_frames)
    game.episode.go_to(bytes(game.episode.deck.inputs[:first]))
    while game.frame + FRAME_SKIP <= last and not game.episode.over:
        advance(corrector, NO_ATTACK, [game])
    return Demonstration(game.episode.deck.tape(), first)
