"""Two worlds of your own: Pong with two features, and Freeway with a seventh.

python examples/own_game.py
rirl teach py:examples/own_game.py:PONG
"""

import rirl
from rirl.agents.atari.freeway import FREEWAY, HEIGHT, KERB
from rirl.agents.atari.rules import BEFORE, NOW, Rules
from rirl.agents.specs.tapes import LEFT, NOOP, RIGHT
from rirl.agents.specs.worlds import Feature, World, errand, role

PADDLE, THEIR_SCORE = 51, 13  # addresses in RAM
MOVE_FRAMES, MOVES = 12, 16

FEATURES = (
    Feature("missed", "Balls missed", scale=MOVES),
    Feature("moving", "Moving", "s", MOVES * MOVE_FRAMES / 60),
)


def signals(ram):
    return {
        "missed": ram[..., THEIR_SCORE][NOW] > ram[..., THEIR_SCORE][BEFORE],
        "moving": (ram[..., PADDLE][NOW] != ram[..., PADDLE][BEFORE]) / MOVE_FRAMES,
    }


def begin(deck, rng):
    for _ in range(rng.integers(100, 200)):
        deck.record(NOOP)


PONG = Rules(
    world=World(
        key="pong",
        title="Pong",
        version=1,
        features=FEATURES,
        roles=(role(FEATURES, "Dancer", "keep the paddle moving.", moving=1),),
        errands=(errand(FEATURES, "A match: misses cost.", missed=-1),),
        epsilon=0.05,
    ),
    modes=(None,),
    move_frames=MOVE_FRAMES,
    moves=MOVES,
    beam=6,
    begin=begin,
    choices=lambda ram: (NOOP, RIGHT, LEFT),
    place=lambda ram: int(ram[PADDLE]) // 8,
    signals=signals,
    marks={"missed": ("missed", "bad")},
)

KERB_TIME = Feature("kerb", "Time on the kerb", "s", FREEWAY.frames / 60)

SHY_FREEWAY = FREEWAY.with_features(
    [KERB_TIME],
    lambda ram: {"kerb": (ram[..., HEIGHT][NOW] == KERB) / FREEWAY.move_frames},
    roles=[role([*FREEWAY.world.features, KERB_TIME], "Shy", "stay on the kerb.", kerb=1)],
)

if __name__ == "__main__":
    for learner in ("none", "default"):
        lesson = rirl.simulate(PONG, role="dancer", tasks=4, learner=learner)
        print(f"{learner}: {lesson.mistakes} mistakes in 4 tasks, with a simulated teacher")
