"""Find each game's features for assets/features.json, then print the table in docs/games.md.

.venv/bin/python benchmarks/survey_teaching.py features [WORKERS]
.venv/bin/python benchmarks/survey_teaching.py table [WORKERS]
"""

import sys
import time
from statistics import fmean

import msgspec
from players import cached, each, played, random_games, score_planner

from rirl import assets
from rirl.agents.atari.emulator import cartridge, shared_emulator
from rirl.agents.atari.games import frame_rate, known_games, title
from rirl.agents.atari.starts import Purpose, Start
from rirl.agents.catalog import find_world, plan
from rirl.agents.play import features
from rirl.agents.play.comparisons import compare
from rirl.agents.play.evidence import evidence_in
from rirl.agents.specs.policies import Demonstration
from rirl.agents.specs.worlds import Feature, Query

SECONDS, RANDOM_GAMES = 30, 5
TALLIES = 3
"""In a lesson that starts from no reward: those that tell the most plays apart."""
GAMES = [game for game, traits in known_games().items() if traits.restores]


@cached(tuple[Demonstration, float])
def planners_game(game):
    """And how many times faster than real time it was played, by the processor's time."""
    player, began = score_planner(game), time.process_time()
    shown = played(game, Start(Purpose.EVALUATION, 0, 0), SECONDS, player)
    return shown, shown.frames / frame_rate(game) / (time.process_time() - began)


@cached(tuple[list[Feature], list[int]])
def surveyed(game):
    """The features in the planner's game and two random ones, and the scores of random play."""
    chance = random_games(game, RANDOM_GAMES, SECONDS)
    comparisons = compare([planners_game(game)[0], *chance[:2]], lambda _: None, firing=True)
    found = evidence_in(game, comparisons, hide_score=False).features
    console = shared_emulator(cartridge(game))
    console.restart()
    if console.lives and all(feature.key != "lives" for feature in found):
        found.insert(1, msgspec.structs.replace(features.LIVES, scale=2.0))
    return found, [one.tape.play.score for one in chance]


def for_lessons(found):
    kinds = [features.kind_of(feature) for feature in found]
    return found[: len(found) - kinds.count("tally") + TALLIES]


@cached(tuple[int, float])
def first_proposal(game):
    """The number of plans in a first task, and the processor's seconds for them."""
    world, began = find_world(game), time.process_time()
    offer = plan(Query(world, 0, 0, (0.0,) * len(world.features)))
    return len(offer.plans), time.process_time() - began


def print_table(workers):
    surveys, proposals = each(surveyed, GAMES, workers), each(first_proposal, GAMES, workers)
    print("| Game | Teaching starts | Features found | Planner | Random play | Times real time |")
    print("|---|---|---|---|---|---|")
    for game, (found, chance) in surveys.items():
        (shown, pace), (plans, seconds) = planners_game(game), proposals[game]
        starts = f"In {seconds:.1f} s" if plans else "No"
        cells = (
            title(game),
            starts,
            len(found),
            f"{shown.tape.play.score:,}",
            f"{round(fmean(chance)):,}",
        )
        print("|", *(f"{cell} |" for cell in (*cells, f"{pace:.1f}")))
    leads = [planners_game(x)[0].tape.play.score - fmean(surveys[x][1]) for x in GAMES]
    print(f"\nAhead in {sum(x > 0 for x in leads)}, level in {leads.count(0)}, of {len(GAMES)}.")


def write_features(workers):
    lines = [
        b'"%s": %s' % (game.encode(), msgspec.json.encode(for_lessons(found)))
        for game, (found, _) in each(surveyed, GAMES, workers).items()
    ]
    (assets.FOLDER / "features.json").write_bytes(b"{\n" + b",\n".join(lines) + b"\n}\n")


if __name__ == "__main__":
    work = {"features": write_features, "table": print_table}[sys.argv[1]]
    work(int(sys.argv[2]) if sys.argv[2:] else None)
