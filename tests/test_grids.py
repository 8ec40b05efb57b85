from contextlib import closing

import gymnasium
import numpy as np
import pytest

from rirl import assets
from rirl.agents.atari.environment import AtariEnv
from rirl.agents.catalog import GARDEN
from rirl.agents.play.rewards import Reward
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import RIGHT
from rirl.agents.specs.worlds import Board
from rirl.agents.worlds.map_files import read_boards
from rirl.agents.worlds.terrain import Terrain
from rirl.human.rewards import LearnedReward
from rirl.human.sessions.rewards import load_reward
from rirl.human.teach.advice import learned_enough
from rirl.human.teach.rewards import learned_in
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.simulated import simulate, true_mistakes
from rirl.human.teach.writer import TeachWriter

YARD = Board(("s.f#", ".wfg"), 0.1)


def taught(**settings):
    teaching = TeachWriter.begin(TeachSettings(simulated=True, **settings))
    with closing(teaching.log):
        list(simulate(teaching))
    return teaching


def test_a_walks_features_worked_by_hand():
    terrain = Terrain(Board(("sfmg",)), luck=0)  # γ = 1 - 1/5
    plan = terrain.walked(bytes([RIGHT] * 3))
    assert plan.features == pytest.approx([0.64, 0, 0.2, 0, 0.16, 0])
    assert terrain.unpaid.best([1, 0, 0, 0, 0, 0]) == pytest.approx(plan.features)
    assert [mark.label for mark in plan.marks] == ["flowers", "mud", "goal"]


def test_slippery_walks_average_to_the_exact_occupancy():
    board, weights = Board(("wwwww", "siiig", "mmmmm")), [1, 0, 0, 0, 0, 0]
    policy = Terrain(board, 0).unpaid.solve(weights).policy
    terrains = [Terrain(board, luck) for luck in range(300)]
    walks = [terrain.walked(terrain.follow(policy)).features for terrain in terrains]
    assert len(set(walks)) > 3
    assert np.mean(walks, axis=0) == pytest.approx(terrains[0].unpaid.plan(policy), abs=0.01)


@pytest.mark.parametrize(
    "text",
    [
        "slip: 0.1\ns.f#\n.wfg",
        "\ufeffMy back yard\r\n\r\nSlip = 10%\r\n  S . F #\r\n\r\n  . W F G  // the shed\r\n",
        'name: yard;;;\nslip: 0,1;;;\n;;;\n"s";;f;#\n;w;f;g\n;;;\n',
        "slip,0.1,,,\ns,.,f,#,\n,,,,\n.,w,f,g,\n",
        *(f"{slip}\ns.f#\n.wfg" for slip in ("slip 0.1", "Slip chance: 10 %", 'slip,"0,1"')),
        *(
            f"{title}\nslip: 0.1\ns.f#\n.wfg"
            for title in ("Title: my pond", "Lawns", "Map AB", "Map 2", "Swill", "## Yard", "Yard")
        ),
        "My maps\n---\nSlippery slope\nslip: 0.1\ns.f#\n.wfg",
        "---\nslip:.1\ns\t.\tf\t#\n.\tw\tf\tg\n---\n",
    ],
)
def test_maps_as_people_save_them(tmp_path, text):
    (tmp_path / "yard.txt").write_bytes(text.encode())
    assert read_boards(tmp_path / "yard.txt") == (YARD,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no map"),
        ("s.x\n..g", "line 1: 'x' is no tile"),
        ("s..\n.g", "line 2: this row has 2 tiles"),
        ("s#g", "hedges part"),
        ("###", "needs a start"),
        ("slip: 2\nsg", "slip must be from 0 to 1"),
        ("slipp: 0.1\nsg", "unknown setting 'slipp'"),
        ("discount 0.9\nsg", "unknown setting 'discount'"),
        ("slip is 0.1 here\ns..g", "line 1: write the slip on a line of its own"),
        ("slip: 0.1\n---\nsg", "line 1: this slip stands above no map"),
        ("slip: 0.1\nsg\nslip: 0.2\nsg", "line 3: this map has a slip already"),
        ("Sx.Tb..g\n........", "line 1: 'x' is no tile"),
        ("Sx.Tb...g\n........", "line 1: 'x' is no tile"),
        ("xxxx\ns..g", "line 1: 'x' is no tile"),
        ("s,,ff,g\nl,l,l,l", "line 1: 'ff' is no tile"),
        ("s,,\n,,\n,,g", "line 2: this row is empty"),
        ("s.g\n...\n\nswg\n...", "line 4: a second map .* put ---"),
        ("." * 201, "at most 200 by 200"),
    ],
    ids=lambda value: value[:12],
)
def test_a_malformed_map_is_named(tmp_path, text, cause):
    (tmp_path / "yard.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_boards(tmp_path / "yard.txt")


@pytest.mark.parametrize(
    ("text", "rows"), [("s,f,g,\nl,f,l,", ("sfg.", "lfl.")), ("s,\n,g", ("s.", ".g"))]
)
def test_a_spreadsheets_empty_cells_are_path_at_its_edge_too(tmp_path, text, rows):
    (tmp_path / "yard.csv").write_text(text)
    assert read_boards(tmp_path / "yard.csv") == (Board(rows),)


def test_trampling_flowers_is_a_mistake_on_a_large_map_too(tmp_path):
    rows = ["." * 70] * 20 + ["s" + "." * 30 + "ff" + "." * 36 + "g"] + ["." * 70] * 29
    (tmp_path / "park.txt").write_text("\n".join(rows))
    settings = {"world": str(tmp_path / "park.txt"), "role": "gardener", "seed": 0, "tasks": 2}
    lesson = taught(learner="none", **settings).state
    assert lesson.setup.epsilon == 0.0035  # 0.02 · 21 / 120
    trampled = [done.attempt.offer.proposal.totals[2] > 0 for done in lesson.rounds]
    assert any(trampled)
    assert true_mistakes(lesson) == trampled


def test_a_reward_file_of_another_format_is_refused(tmp_path):
    learned_in(taught(world="bandit", tasks=1).state).save(path := tmp_path / "r.json")
    text = path.read_text()
    for edited, cause in (
        (text.replace('"format": 2', '"format": 99'), "reward format 99; it needs a newer rirl"),
        ('{"format": 99}', "needs a newer rirl"),
        (text.replace('"format": 2', '"format": 0'), "no reward file"),
        ('{"more": ' + "[" * 100_000, "no reward file"),
    ):
        path.write_text(edited)
        with pytest.raises(InputError, match=cause):
            load_reward(path)


def test_a_session_on_a_users_map_outlives_the_file(rirl, tmp_path):
    (tmp_path / "yard.txt").write_text("s.ff.\n.wff.\n.m..g")
    session = rirl.json("simulate", tmp_path / "yard.txt", "--tasks", 5)["session"]
    (tmp_path / "yard.txt").unlink()
    assert rirl.json("verify", session)["ok"]


def test_in_the_garden_one_role_errs_untaught_and_soon_does_not():
    untaught = taught(world="garden", role="gardener", seed=0, tasks=5, learner="none").state
    lesson = taught(world="garden", role="gardener", seed=0, tasks=5).state
    assert all(true_mistakes(untaught))
    assert 1 <= lesson.corrections <= 3
    assert untaught.rounds[-1].attempt.offer.proposal.totals[2] > 0
    assert lesson.rounds[-1].attempt.offer.proposal.totals[2] == 0


def test_it_says_enough_only_after_it_has_learned():
    assert not learned_enough(taught(world="bandit", seed=0, tasks=8).state)
    assert learned_enough(taught(world="bandit", seed=0, tasks=120, asks=True).state)


def test_a_saved_reward_starts_a_later_session(rirl, tmp_path):
    first = taught(world="grid", role="cat", seed=0, tasks=15)
    saved = rirl.json("reward", first.log.path, "--out", tmp_path / "cat.json")
    assert list(saved["weights"].values()) == list(first.state.belief.centre)
    later = (
        TeachSettings(world="garden", start_from=load_reward(tmp_path / "cat.json")).setup().prior
    )
    assert later.centre == pytest.approx(first.state.belief.centre, abs=0.12)
    assert later.ellipsoid.half_widths == pytest.approx(
        first.state.belief.ellipsoid.half_widths, abs=0.15
    )
    assert "other features" in rirl.refusal(
        "simulate", "freeway", "--start-from", tmp_path / "cat.json"
    )


@pytest.mark.parametrize(
    ("make", "frames"),
    [
        (lambda: AtariEnv("freeway", start=None), 4),
        (lambda: gymnasium.make("ALE/Freeway-v5", frameskip=1, repeat_action_probability=0), 1),
    ],
)
def test_the_wrapper_pays_the_learned_weights(make, frames):
    keys = ("progress", "hit", "close_call", "backing_up", "waiting", "changing_course")
    weights = dict(zip(keys, (0.5, 0, 0, -1, 0, 0), strict=True))
    reward = Reward(world="freeway", world_version=1, weights=weights, factor=((1.0,),) * 6)
    env = LearnedReward(make(), reward)
    env.reset(seed=0)
    actions = [1] * (32 // frames) + [2] * (16 // frames)  # two lanes up, one down
    assert sum(env.step(action)[1] for action in actions) == pytest.approx(0.5 * 1 - 1)
    with pytest.raises(InputError, match="learned in freeway, and this is pong"):
        LearnedReward(AtariEnv("pong"), reward)


def test_the_bundled_map_passes_the_checks_that_it_is_spared():
    assert read_boards(assets.FOLDER / "maps" / "garden.txt") == GARDEN.maps
