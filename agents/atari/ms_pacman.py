"""Ms. Pac-Man: dots, power pills and ghosts in a maze."""

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.rules import BEFORE, NOW, Locator, Rules, score_gains, wander
from rirl.agents.specs.arrays import Bytes, Integers
from rirl.agents.specs.tapes import DOWN, FRAME_RATE, LEFT, NOOP, RIGHT, UP
from rirl.agents.specs.worlds import Feature, World, errand, role

# Addresses in RAM.
X, Y, HEADING, SCENE, POWER, SCORE = 10, 16, 56, 39, 116, (120, 121, 122)
GHOST_X, GHOST_Y, GHOST_STATES = slice(6, 10), slice(12, 16), slice(1, 5)

PLAYING, DYING = 255, (72, 83)
"""Values of SCENE: free play, and the first and last of the death scene."""
BLUE = 128
DOT, PILL, GHOSTS = 10, 50, (200, 400, 800, 1600)
NEAR = 36
"""Pixels, across plus down."""
INTRO_FRAMES = 266

MOVE_FRAMES, MOVES = 24, 10

FEATURES = (
    Feature("dots", "Dots eaten", scale=2 * MOVES),
    Feature("pills", "Power pills", scale=MOVES),
    Feature("ghosts", "Ghosts eaten", scale=MOVES),
    Feature("caught", "Being caught", scale=MOVES),
    Feature("near", "Near ghosts", "s", MOVES * MOVE_FRAMES / FRAME_RATE),
    Feature("turning_back", "Turning back", scale=2 * MOVES),
)


def ghost_near(ram: Integers) -> np.ndarray:
    """Whether a ghost that can do harm is near, walls or no walls."""
    across, down = ram[..., GHOST_X] - ram[..., X, None], ram[..., GHOST_Y] - ram[..., Y, None]
    apart = np.abs(across) + np.abs(down)
    return np.asarray(((apart <= NEAR) & (ram[..., GHOST_STATES] < BLUE)).any(axis=-1))


def signals(ram: Integers) -> dict[str, np.ndarray]:
    gains, scene, heading = score_gains(ram, SCORE), ram[..., SCENE], ram[..., HEADING]
    dying, playing = (DYING[0] <= scene) & (scene <= DYING[1]), (scene == PLAYING)[NOW]
    return {
        "dots": (gains % 100 == DOT) / 2,
        "pills": gains % 100 == PILL,
        "ghosts": np.isin(gains - gains % 100, GHOSTS) & (ram[..., POWER][NOW] % 64 > 0),
        "caught": dying[NOW] & ~dying[BEFORE],
        "near": (playing & ghost_near(ram)[NOW]) / MOVE_FRAMES,
        "turning_back": (playing & ((heading[NOW] ^ heading[BEFORE]) % 4 == 2)) / 2,
    }


def begin(deck: Deck, rng: np.random.Generator) -> None:
    """Sit out the tune, and roam for up to 20 s."""
    for _ in range(INTRO_FRAMES + int(rng.integers(16))):
        deck.record(NOOP)
    wander(deck, rng, MS_PACMAN, int(rng.integers(6, 50)), dying)


def dying(ram: Bytes) -> bool:
    return bool(DYING[0] <= ram[SCENE] <= DYING[1])


def choices(ram: Bytes) -> tuple[int, ...]:
    return (NOOP,) if dying(ram) else (UP, RIGHT, DOWN, LEFT)


def place(ram: Bytes) -> tuple[int, ...]:
    return int(ram[X]) // 6, int(ram[Y]) // 6, int(ram[HEADING]) % 4, dying(ram)


def on_screen(ram: Bytes) -> tuple[float, float]:
    return int(ram[X]) - 9, int(ram[Y]) + 6


ROLES = (
    role(FEATURES, "Timid", "keep away from ghosts.", dots=-0.2, caught=-1, near=-1),
    role(FEATURES, "Greedy", "eat, whatever the risk.", dots=1, pills=0.6, turning_back=-0.3),
    role(
        FEATURES,
        "Ghost hunter",
        "take a pill, give chase.",
        dots=-0.2,
        pills=0.9,
        ghosts=1,
        caught=-0.6,
    ),
    role(FEATURES, "Tease", "stay near ghosts, uncaught.", pills=-0.8, caught=-1, near=1),
)

ERRANDS = (
    errand(FEATURES, "A plain round: dots pay.", dots=0.5, caught=-0.5),
    errand(FEATURES, "Hungry: dots pay well.", dots=1),
    errand(FEATURES, "Bounty: pills and ghosts pay.", pills=0.5, ghosts=1),
    errand(FEATURES, "Last life: being caught costs.", dots=0.3, caught=-1),
    errand(FEATURES, "On a diet: dots cost.", dots=-0.4),
    errand(FEATURES, "A show: nearing ghosts pays.", dots=0.2, near=0.6),
    errand(FEATURES, "One-way streets: U-turns cost.", dots=0.3, turning_back=-0.8),
)

MS_PACMAN = Rules(
    world=World(
        "ms_pacman",
        "Ms. Pac-Man",
        1,
        FEATURES,
        ROLES,
        ERRANDS,
        epsilon=0.05,
        blurb="Dots, power pills and ghosts in a maze",
    ),
    modes=(None,),
    move_frames=MOVE_FRAMES,
    moves=MOVES,
    beam=12,
    begin=begin,
    choices=choices,
    place=place,
    locator=Locator(on_screen),
    signals=signals,
    marks={"pills": ("pill", "warning"), "ghosts": ("ghost", "good"), "caught": ("caught", "bad")},
)
