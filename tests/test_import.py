import ale_py
import numpy as np
import pytest
from conftest import OUTSIDE_DATA

from rirl.agents.specs.errors import InputError
from rirl.human.record import action_log
from rirl.human.record.action_log import read_action_log, readings
from rirl.human.record.importing import import_actions
from rirl.human.sessions.episodes import episodes_in
from rirl.human.sessions.verify import verify
from rirl.human.store.folder import session_paths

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
        "Actions (Pong)\nFrame #,Action (ALE),Reward (points),Reward (total)\n"
        "7,0,0,0\n8,10,-1,-1\n9,4,0,-1",
        "step,action,reward,unclipped_reward\n0,0,0,0\n0,10,1,-1\n1,4,0,0",
        "frame_id,episode_id,score,duration(ms),unclipped_reward,action,gaze_positions,\n"
        "AB_3_9,null,null,50,0,0,8.5,1.5,8,2\nAB_3_10,0,0,49,-1,10,null\nAB_3_11,0,-1,51,0,4,1,2\n",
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
        ("frame_id,action\nAB_1_1,UP\nAB_1_3,UP\n", "line 3: frame_id AB_1_3 is out of order"),
        ("frame,Frame No.,action\n0,5,UP\n1,6,UP\n2,8,UP\n", "line 4: Frame No. 8 is out"),
        ("step,action\n0,UP\n1,UP\n3,UP\n", "step 3 is out of order"),
        ("action,reward,Reward (points)\nUP,0,0\n", "columns 2 and 3 have the same name"),
        ("Action,Reward (points)\nUP,3\n", "has reward 3 and the emulator gives 0"),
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


def gymnasium_log(game, steps, frame_skip=1, mode=None):
    """(index, reward) for each step in ALE's own environment, and the RAM before and after each."""
    env = ale_py.AtariEnv(game, mode, None, "ram", frame_skip, repeat_action_probability=0)
    ram, rows = [env.reset(seed=3)[0]], []
    for action in np.repeat(
        np.random.default_rng(0).integers(env.action_space.n, size=steps // 5), 5
    ):
        seen, reward, *_ = env.step(action)
        ram.append(seen)
        rows.append((action, reward))
    return rows, np.array(ram)


def stored_ram(imported):
    (episode,) = episodes_in(imported.path)
    return np.array(list(episode.observations("ram")))


@pytest.mark.parametrize(("game", "mode"), [("boxing", None), ("space_invaders", 2)])
def test_rewards_find_the_start_of_a_gymnasium_log(tmp_path, game, mode):
    rows, ram = gymnasium_log(game, 300, frame_skip=3, mode=mode)
    assert any(reward for _, reward in rows)
    lines = (f"{3 * n},{action},{reward}\n" for n, (action, reward) in enumerate(rows))
    path = saved(tmp_path, "frame,action,reward\n" + "".join(lines))
    imported = import_actions(path, game, mode, frame_skip=3, actions="minimal")
    assert imported.checked
    assert np.array_equal(stored_ram(imported)[::3], ram)
    assert verify(imported.path).problems == []


@pytest.mark.parametrize(
    ("game", "rewards"), [("freeway", ""), ("freeway", ",0"), ("elevator_action", "")]
)
def test_starts_that_no_reward_tells_apart_are_asked_for(tmp_path, game, rewards):
    rows, ram = gymnasium_log(game, 450)
    path = saved(tmp_path, "action,reward\n" + "".join(f"{x}{rewards}\n" for x, _ in rows))
    with pytest.raises(InputError, match="give --start rom or --start gymnasium"):
        import_actions(path, game, actions="minimal")
    assert not session_paths()
    for start, same in (("gymnasium", True), ("rom", False)):
        imported = import_actions(path, game, actions="minimal", start=start)
        assert np.array_equal(stored_ram(imported), ram) == same
        assert imported.checked == bool(rewards)


def test_the_command_says_whether_anything_was_checked(rirl, tmp_path):
    path = saved(tmp_path, "action\n1\n3\n")
    assert "Nothing was checked" in rirl("import", path, "--game", "pong").stdout
    options = "--frame-skip", 4, "--actions", "minimal", "--start", "gymnasium"
    found = rirl.json("import", path, "--game", "pong", *options)
    assert (found["frames"], found["checked"]) == (8, False)
    (episode,) = episodes_in(next(x for x in session_paths() if x.stem == found["session"]))
    assert episode.actions.tolist() == [1] * 4 + [4] * 4  # FIRE, then LEFT


def test_rows_of_several_frames_keep_one_pace_until_the_last(tmp_path):
    def read(*frames):
        text = "frame,action\n" + "".join(f"{frame},UP\n" for frame in frames)
        return read_action_log(saved(tmp_path, text), frame_skip=4)

    assert len(read(4, 8, 12, 14).inputs) == len(read(0, 1, 2, 3).inputs) == 4
    for frames in [(4, 8, 16), (4, 8, 10, 14), (0, 1, 5)]:
        with pytest.raises(InputError, match=f"line 4: frame {frames[2]} is out of order"):
            read(*frames)


def test_limits_follow_the_options(tmp_path):
    with pytest.raises(InputError, match=r"'3' is no .* minimal set \(0 to 2\)"):
        import_actions(saved(tmp_path, "action\n3\n"), "freeway", actions="minimal")
    with pytest.raises(InputError, match="over the limit of 2,592,000 frames"):
        import_actions(saved(tmp_path, "action\n0\n"), "pong", frame_skip=10**9)
