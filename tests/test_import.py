import pytest
from conftest import OUTSIDE_DATA

from rirl.agents.specs.errors import InputError
from rirl.human import action_log
from rirl.human.action_log import read_action_log, readings
from rirl.human.importing import import_actions
from rirl.human.sessions import session_paths

outside = pytest.mark.skipif(not OUTSIDE_DATA.exists(), reason="needs the recorded human games")


def saved(tmp_path, text):
    path = tmp_path / "log.csv"
    path.write_bytes(text.encode())
    return path


@outside
@pytest.mark.parametrize(
    ("game", "frames", "score"), [("pong", 22_869, 5), ("private_eye", 8_749, 100_400)]
)
def test_human_games_replay_reward_for_reward(rirl, game, frames, score):
    found = rirl.json("import", OUTSIDE_DATA / f"human_{game}.csv", "--game", game)
    assert (found["frames"], found["score"]) == (frames, score)
    assert rirl.json("verify", found["session"])["ok"]


@outside
def test_a_game_that_diverges_is_refused_at_its_frame(rirl):
    assert "at frame 2264" in rirl.refusal(
        "import", OUTSIDE_DATA / "human_gravitar.csv", "--game", "gravitar"
    )
    assert not session_paths()


@pytest.mark.parametrize(
    "text",
    [
        "action,reward\nNOOP,0\nUPFIRE,-1\nLEFT,0\n",
        "\ufeffMy game; 2\r\n\r\n Action ;Reward\r\nnoop;0,0\r\n;\r\nUp Fire;−1,0\r\nleft;\r\n",
        'sep=,\n"reward","frame","action",\n"0",1,"0",\n(1),2,10.0,\n0,3,4,\n\n',
        "# notes\naction\treward\nPLAYER_A_NOOP\t0\naction\treward\nAction.UPFIRE\t-1.0\nLEFT\t0",
    ],
)
def test_logs_as_people_save_them(tmp_path, text):
    log = read_action_log(saved(tmp_path, text))
    assert (list(log.inputs), log.rewards, log.has_rewards) == ([0, 10, 4], {1: {-1}}, True)


def test_a_bare_column_needs_no_header(tmp_path):
    assert list(read_action_log(saved(tmp_path, "fire\n\n3\n")).inputs) == [1, 3]


def test_a_grouped_number_is_left_for_the_emulator_to_settle():
    assert readings("15,000") == {15, 15_000}
    assert readings("1.000,0") == readings("1 000") == {1000}
    assert not readings("0.5")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("action\n", "no rows"),
        ("action\nNOOP\nJUMP\n", "line 3: 'JUMP'"),
        ("action\n18\n", "line 2: '18'"),
        ("action,reward\n,1\n", "line 2: ''"),
        ("action,reward\nUP,lots\n", "reward 'lots'"),
        ("action,reward\nUP,1,000\n", "more cells than columns"),
        ("frame,action\n0,UP\n4,UP\n", "frame 4 is out of order"),
        (
            "action,reward\n" + "0,0\n" * 300,
            "at frame 255 it has reward 0 and the emulator gives -1",
        ),
        ("action\n" + "0\n" * 4000, "goes on after the game of pong ends"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_log_is_named_and_stores_nothing(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        import_actions(saved(tmp_path, text), "pong")
    assert not session_paths()


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(action_log.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MB"):
        read_action_log(tmp_path / "big.csv")
