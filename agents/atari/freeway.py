"""Freeway: a chicken crosses ten lanes of traffic."""

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.rules import BEFORE, CONTEXT, NOW, Locator, Rules
from rirl.agents.specs.arrays import Bytes, Integers
from rirl.agents.specs.tapes import DOWN, FRAME_RATE, NOOP, UP
from rirl.agents.specs.worlds import Feature, World, errand, role

# Addresses in RAM.
MODE, HEIGHT, TOUCHING, TIMER, CARS = 0, 14, 16, 106, slice(108, 118)

# In pixels. The chicken walks one a frame.
LANE = 16
KERB = 6
LANE_HEIGHTS = 21 + LANE * np.arange(10)
CHICKEN_MIDDLE, CHICKEN_WIDTH = 47, 6
CLOSE = 8
"""One car's length."""
SCREEN_WIDTH = 160

DAZED, CROSSED = 64, 128
"""The timer's flag bits. Its low bits lose one every second frame while the chicken is stuck."""

MOVE_FRAMES, MOVES = LANE, 18

# RAM holds only the leftmost vehicle of a lane. For each game mode modulo 4, from the bottom lane
# up, these are the middles of its vehicles counted from that one, and their length.
CAR, TRUCK = ((1, 1, 1), 8), ((6, 6, 6), 16)
PAIR, WIDE_PAIR, FAR_PAIR = ((1, 17, 17), 8), ((1, 33, 33), 8), ((1, 65, 65), 8)
TRIO, WIDE_TRIO = ((1, 17, 33), 8), ((1, 33, 65), 8)
TRAFFIC = (
    [CAR] * 10,
    [CAR, PAIR, WIDE_PAIR, TRIO, FAR_PAIR, TRUCK, FAR_PAIR, TRIO, WIDE_PAIR, PAIR],
    [WIDE_TRIO, WIDE_TRIO, CAR, WIDE_TRIO, TRUCK, CAR, WIDE_TRIO, CAR, WIDE_TRIO, WIDE_TRIO],
    [TRUCK] * 10,
)
MIDDLES = np.array([[middles for middles, _ in lanes] for lanes in TRAFFIC])
LENGTHS = np.array([[length for _, length in lanes] for lanes in TRAFFIC])

FEATURES = (
    Feature("progress", "Progress", "lanes", MOVES),
    Feature("hit", "Being hit", scale=MOVES),
    Feature("close_call", "Close calls", scale=MOVES),
    Feature("backing_up", "Backing up", "lanes", MOVES),
    Feature("waiting", "Waiting in traffic", "s", MOVES * MOVE_FRAMES / FRAME_RATE),
    Feature("changing_course", "Changing course", scale=MOVES),
)


def gaps(ram: Integers) -> np.ndarray:
    """(..., 10): pixels between the chicken's column and the nearest vehicle of each lane."""
    mode = int(ram.flat[MODE]) % 4
    ahead = (ram[..., CARS, None] + MIDDLES[mode] - CHICKEN_MIDDLE) % SCREEN_WIDTH
    between: np.ndarray = np.minimum(ahead, SCREEN_WIDTH - ahead).min(axis=-1)
    return np.asarray(between - (LENGTHS[mode] + CHICKEN_WIDTH) / 2)


def signals(ram: Integers) -> dict[str, np.ndarray]:
    height, timer = ram[..., HEIGHT], ram[..., TIMER]
    speed = np.diff(height, prepend=height[..., :1])
    walking = timer == 0
    walking[..., 1:] &= timer[..., :-1] == 0  # in the frame the timer ends it is still stuck
    crossed = (timer[NOW] >= CROSSED) & (timer[BEFORE] < CROSSED)

    in_lane = np.abs(height[..., None] - LANE_HEIGHTS) <= LANE // 2
    near = in_lane & (gaps(ram) <= CLOSE)
    escaped = (near[..., CONTEXT - 1 : -1, :] & ~near[..., CONTEXT:, :]).any(axis=-1)
    unhurt = walking[NOW] & (ram[..., TOUCHING][NOW] == 255)
    return {
        "progress": np.where(crossed, 1, speed[NOW]) / LANE,
        "hit": (timer[NOW] & DAZED > 0) & (timer[NOW] > timer[BEFORE]),
        "close_call": escaped & unhurt,
        "backing_up": (walking & (speed < 0))[NOW] / LANE,
        "waiting": (walking & (speed == 0) & in_lane.any(axis=-1))[NOW] / MOVE_FRAMES,
        "changing_course": walking[NOW] & (timer[BEFORE] == 0) & (speed[NOW] != speed[BEFORE]),
        "crossed": crossed,
    }


def begin(deck: Deck, rng: np.random.Generator) -> None:
    """Let the traffic spread out, walk up to five lanes into it, and wait out any collision."""
    lanes = max(0, int(rng.integers(-2, 6)))
    for action in [NOOP] * int(rng.integers(90, 600)) + [UP] * lanes * LANE:
        deck.record(action)
    for _ in range(2 * FRAME_RATE):
        if deck.emulator.ram()[TIMER]:
            deck.record(NOOP)


def choices(ram: Bytes) -> tuple[int, ...]:
    if 2 * (int(ram[TIMER]) % DAZED - 1) > MOVE_FRAMES + 1 and ram[TIMER] < CROSSED:
        return (NOOP,)  # dazed for the whole move
    return (UP, NOOP) if ram[HEIGHT] == KERB else (UP, NOOP, DOWN)


def position(ram: Bytes) -> tuple[int, int, int]:
    """Traffic takes no notice of the chicken, so the chicken is all that differs."""
    return int(ram[HEIGHT]), int(ram[TIMER]), int(ram[TOUCHING])


def on_screen(ram: Bytes) -> tuple[float, float]:
    return CHICKEN_MIDDLE, 197 - int(ram[HEIGHT])


ROLES = (
    role(
        FEATURES, "Careful parent", "no hits, no close calls.", progress=0.1, hit=-1, close_call=-1
    ),
    role(
        FEATURES,
        "Courier",
        "keep going, whatever the risk.",
        progress=0.9,
        backing_up=-0.8,
        waiting=-0.8,
    ),
    role(FEATURES, "Daredevil", "brush past cars, unhurt.", progress=-0.2, hit=-0.7, close_call=1),
    role(
        FEATURES,
        "Dancer",
        "never hold one course for long.",
        hit=-0.6,
        backing_up=0.4,
        changing_course=1,
    ),
    role(
        FEATURES,
        "Car spotter",
        "stand in the road and watch.",
        progress=-0.3,
        hit=-0.9,
        waiting=0.9,
    ),
)

ERRANDS = (
    errand(FEATURES, "An errand: progress pays.", progress=0.6),
    errand(FEATURES, "Running late: progress pays well.", progress=1),
    errand(FEATURES, "A stroll: progress pays a little.", progress=0.3),
    errand(
        FEATURES,
        "Carrying eggs: hits and turns cost.",
        progress=0.4,
        hit=-0.8,
        changing_course=-0.5,
    ),
    errand(FEATURES, "Stunt film: close calls pay.", progress=0.3, close_call=0.8),
    errand(FEATURES, "Hot tarmac: waiting on it costs.", progress=0.3, waiting=-0.7),
    errand(FEATURES, "Traffic count: waiting in it pays.", progress=0.2, waiting=0.6),
    errand(FEATURES, "Lost keys: backing up pays.", progress=0.3, backing_up=0.6),
)

FREEWAY = Rules(
    world=World(
        "freeway",
        "Freeway",
        1,
        FEATURES,
        ROLES,
        ERRANDS,
        epsilon=0.05,
        blurb="A chicken crosses ten lanes of traffic",
    ),
    modes=tuple(range(8)),
    move_frames=MOVE_FRAMES,
    moves=MOVES,
    beam=10,
    begin=begin,
    choices=choices,
    place=position,
    position=position,
    locator=Locator(on_screen, one_column=True),
    signals=signals,
    marks={
        "hit": ("hit", "bad"),
        "close_call": ("close call", "warning"),
        "crossed": ("crossed", "good"),
    },
)
