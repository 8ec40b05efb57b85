"""Seaquest: a submarine picks up divers among sharks, on a limited supply of oxygen."""

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.rules import BEFORE, NOW, Locator, Rules, score_gains, wander
from rirl.agents.specs.arrays import Bytes, Integers
from rirl.agents.specs.tapes import DOWN, FRAME_RATE, JOYSTICK, LEFT, NOOP, RIGHT, UP
from rirl.agents.specs.worlds import Errand, Feature, World, errand, role

# Addresses in RAM.
X, Y, OXYGEN, DIVERS, DYING, SCORE = 70, 97, 102, 62, 105, (58, 57, 56)
ENEMY_X, ENEMY_SLOTS, DIVER_X = slice(30, 34), slice(36, 40), slice(71, 75)
ENEMY_KINDS, SUBMARINES = slice(89, 93), 4
"""In a lane whose kind has this bit, what is at `DIVER_X` is a torpedo."""

# In pixels. The submarine moves one a frame.
SURFACE, FLOOR, LANE = 13, 108, 24
LANE_DEPTHS = FLOOR + 1 - LANE * np.arange(4)
SLOT_BITS, SLOT_OFFSETS = np.array([4, 2, 1]), np.array([0, 16, 32])
"""A lane holds up to three enemies in a row."""
NEAR = 32
LOW_OXYGEN = 24
"""Of 64."""

MOVE_FRAMES, MOVES = LANE, 9
SECONDS = MOVES * MOVE_FRAMES / FRAME_RATE
SHOOTING = JOYSTICK.index("LEFTFIRE"), JOYSTICK.index("RIGHTFIRE")

FEATURES = (
    Feature("divers", "Divers picked up", scale=MOVES),
    Feature("kills", "Enemies shot", scale=2 * MOVES),
    Feature("sunk", "Being sunk", scale=MOVES),
    Feature("near", "Near enemies", "s", SECONDS),
    Feature("depth", "Depth", "lanes", (FLOOR - SURFACE) / LANE),
    Feature("low_oxygen", "Low on oxygen", "s", SECONDS),
)


def enemy_near(ram: Integers) -> np.ndarray:
    lefts = (ram[..., ENEMY_X, None] + SLOT_OFFSETS) % 256
    present = (ram[..., ENEMY_SLOTS, None] & SLOT_BITS > 0) & (lefts < 160)
    beside = np.abs(lefts - 4 - ram[..., X, None, None]) <= NEAR
    level = np.abs(ram[..., Y, None] - LANE_DEPTHS) <= LANE // 2
    return np.asarray(((present & beside).any(axis=-1) & level).any(axis=-1))


def signals(ram: Integers) -> dict[str, np.ndarray]:
    depth, dying = ram[..., Y], ram[..., DYING] > 0
    diving = ((depth > SURFACE) & ~dying)[NOW]
    return {
        "divers": ram[..., DIVERS][NOW] > ram[..., DIVERS][BEFORE],
        "kills": (diving & (score_gains(ram, SCORE) > 0)) / 2,
        "sunk": dying[NOW] & ~dying[BEFORE],
        "near": (diving & enemy_near(ram)[NOW]) / MOVE_FRAMES,
        "depth": diving * (depth[NOW] - SURFACE) / (FLOOR - SURFACE) / MOVE_FRAMES,
        "low_oxygen": (diving & (ram[..., OXYGEN][NOW] < LOW_OXYGEN)) / MOVE_FRAMES,
    }


def begin(deck: Deck, rng: np.random.Generator) -> None:
    """Fill up with oxygen, dive, roam for up to 25 s, and then until a diver may be in sight."""
    for action in [NOOP] * int(rng.integers(130, 190)) + [DOWN] * LANE:
        deck.record(action)
    wander(deck, rng, SEAQUEST, int(rng.integers(8, 64)), harmed)
    for _ in range(6):
        if not swimming(deck.emulator.ram()).any():
            wander(deck, rng, SEAQUEST, 3, harmed)


def swimming(ram: Bytes) -> np.ndarray:
    """For each lane, whether a diver or a torpedo is well within the picture."""
    return (ram[DIVER_X] > 15) & (ram[DIVER_X] < 145)


def diver_in_sight(ram: Bytes) -> bool:
    return bool((swimming(ram) & (ram[ENEMY_KINDS] & SUBMARINES == 0)).any())


def suits(task: Errand, ram: Bytes) -> bool:
    return task.brief != RESCUE.brief or diver_in_sight(ram)


def harmed(ram: Bytes) -> bool:
    """Surfacing without a diver costs a life too."""
    return bool(ram[DYING] or ram[Y] == SURFACE)


def choices(ram: Bytes) -> tuple[int, ...]:
    return (NOOP,) if ram[DYING] else (*SHOOTING, DOWN, UP, LEFT, RIGHT)


def place(ram: Bytes) -> tuple[int, ...]:
    return int(ram[X]) // 12, int(ram[Y]) // 12, int(ram[DIVERS]), int(ram[DYING] > 0)


def on_screen(ram: Bytes) -> tuple[float, float]:
    return int(ram[X]) + 8, int(ram[Y]) + 38


ROLES = (
    role(FEATURES, "Rescuer", "save divers, harm nothing.", divers=1, kills=-0.6, sunk=-1),
    role(FEATURES, "Hunter", "shoot all that moves.", divers=-0.5, kills=1, sunk=-0.8),
    role(FEATURES, "Nervous novice", "shallow, far from sharks.", sunk=-1, near=-1, depth=-0.5),
    role(FEATURES, "Shark watcher", "get close, hold fire.", kills=-1, sunk=-0.9, near=0.9),
)

RESCUE = errand(FEATURES, "Rescue: divers pay well.", divers=1)
ERRANDS = (
    errand(FEATURES, "Patrol: divers and kills pay.", divers=0.4, kills=0.4, sunk=-0.4),
    RESCUE,
    errand(FEATURES, "Bounty: kills pay well.", kills=1),
    errand(FEATURES, "Sea floor survey: depth pays.", depth=0.5),
    errand(FEATURES, "A leaky hull: depth costs.", depth=-0.4, sunk=-0.8),
    errand(FEATURES, "Filming: nearing enemies pays.", near=0.6),
    errand(FEATURES, "A sick crew: low oxygen costs.", divers=0.4, low_oxygen=-0.8),
)

SEAQUEST = Rules(
    world=World(
        "seaquest",
        "Seaquest",
        1,
        FEATURES,
        ROLES,
        ERRANDS,
        epsilon=0.05,
        blurb="A submarine among divers and sharks",
    ),
    modes=(None,),
    move_frames=MOVE_FRAMES,
    moves=MOVES,
    beam=12,
    begin=begin,
    choices=choices,
    place=place,
    locator=Locator(on_screen),
    suits=suits,
    signals=signals,
    marks={"divers": ("diver", "good"), "kills": ("shot", "warning"), "sunk": ("sunk", "bad")},
)
