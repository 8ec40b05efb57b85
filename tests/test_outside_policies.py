"""Files saved by the real Stable-Baselines3, and networks laid out as CleanRL's are."""

import zipfile
from importlib import import_module

import ale_py
import cv2
import gymnasium
import numpy as np
import pytest
import torch
from agents_at_hand import agent, states_of
from conftest import OUTSIDE_DATA
from gymnasium import wrappers
from sb3_contrib import QRDQN
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common import atari_wrappers
from stable_baselines3.common.policies import ActorCriticCnnPolicy
from stable_baselines3.common.torch_layers import NatureCNN
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack
from torch import nn

from rirl import load_policy
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.pipeline import PixelEnv
from rirl.agents.remote.casting import attack_named
from rirl.agents.robustness.rollout import rollout
from rirl.agents.specs.errors import InputError
from rirl.agents.system import plugins

gymnasium.register_envs(ale_py)

OWN_POLICY = """
import torch

class Upwards(torch.nn.Module):
    def forward(self, x):
        assert x.dtype == torch.float32 and x.max() <= 1 and x.view(len(x), -1).shape[1] == 28224
        return torch.eye(6)[2].expand(len(x), 6)

def make():
    print("chatter")
    return Upwards()

def broken():
    raise ValueError("no weights")

def nothing():
    return 3
"""


def sb3_env(game="Breakout"):
    def make():
        return atari_wrappers.AtariWrapper(gymnasium.make(f"{game}NoFrameskip-v4"), noop_max=0)

    return VecFrameStack(DummyVecEnv([make]), 4)


def cleanrl_env():
    env = atari_wrappers.MaxAndSkipEnv(gymnasium.make("BreakoutNoFrameskip-v4"))
    env = atari_wrappers.FireResetEnv(atari_wrappers.EpisodicLifeEnv(env))
    grey = wrappers.TransformObservation(
        wrappers.ResizeObservation(env, (84, 84)),
        lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY),  # as the Gym that CleanRL's runs used
        gymnasium.spaces.Box(0, 255, (84, 84), np.uint8),
    )
    return wrappers.FrameStackObservation(grey, 4)


def breakout_episode(pipeline):
    emulator = Emulator(cartridge("breakout"))
    emulator._ale.reset_game()  # as theirs does
    emulator._loaded = emulator.snapshot()
    return PixelEnv(emulator, [], pipeline=pipeline)


def nature(outputs):
    convolutions = nn.Conv2d(4, 32, 8, 4), nn.Conv2d(32, 64, 4, 2), nn.Conv2d(64, 64, 3)
    layers = [layer for convolution in convolutions for layer in (convolution, nn.ReLU())]
    head = nn.Flatten(), nn.Linear(3136, 512), nn.ReLU(), nn.Linear(512, outputs)
    return nn.ModuleDict({"network": nn.Sequential(*layers, *head)})


def test_observations_equal_stable_baselines_through_lost_lives():
    theirs, ours, lives = sb3_env(), breakout_episode("sb3"), 0
    stack = theirs.reset()
    for action in np.random.default_rng(0).integers(4, size=400):
        assert (np.stack(ours.frames, -1) == stack[0]).all()
        stack, *_ = theirs.step([action])
        ours.step(action)
        if (lives := lives + ours.life_lost) == 4:
            break
    assert lives == 4


def test_observations_equal_cleanrls_through_lost_lives():
    theirs, ours, lives = cleanrl_env(), breakout_episode("cleanrl"), 0
    stack, _ = theirs.reset()
    for action in np.random.default_rng(0).integers(4, size=400):
        assert (np.stack(ours.frames) == stack).all()
        stack, _, ended, *_ = theirs.step(action)
        stack = theirs.reset()[0] if ended else stack
        ours.step(action)
        if (lives := lives + ended) == 4:
            break
    assert lives == 4


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        (DQN, {"buffer_size": 10}),
        (QRDQN, {"buffer_size": 10, "policy_kwargs": {"n_quantiles": 12}}),
        (PPO, {"n_steps": 64, "policy_kwargs": {"share_features_extractor": False}}),
        (A2C, {"policy_kwargs": {"features_extractor_kwargs": {"features_dim": 128}}}),
    ],
)
def test_actions_match_stable_baselines(algorithm, options, tmp_path):
    model = algorithm("CnnPolicy", sb3_env(), seed=0, device="cpu", **options)
    for name, weights in model.policy.named_parameters():  # so that the action varies
        weights.data = weights.data - weights.data.mean() if "weight" in name else 0 * weights.data
    model.save(tmp_path / "model.zip")
    blocks = np.random.default_rng(0).integers(256, size=(64, 4, 7, 7), dtype=np.uint8)
    pixels = (blocks // 200 * 255).repeat(12, 2).repeat(12, 3)
    expected, ours = (
        model.predict(pixels, deterministic=True)[0],
        agent(tmp_path / "model.zip", game="Breakout"),
    )
    assert len(set(expected)) > 1
    assert ours.scorer(torch.from_numpy(pixels)).argmax(1).tolist() == expected.tolist()
    assert (ours.pipeline, ours.state_value == "max") == ("sb3", algorithm in (DQN, QRDQN))
    assert ours.samples == (algorithm in (PPO, A2C))
    with pytest.raises(InputError, match="is not for pong"):
        agent(tmp_path / "model.zip", game="pong")


def test_cleanrl_files_give_their_networks_values(tmp_path):
    dqn, c51, atoms, states = (
        nature(6),
        nature(6 * 51),
        torch.linspace(-10, 10, 51),
        states_of("pong-iq"),
    )
    torch.save(dqn.state_dict(), tmp_path / "dqn.cleanrl_model")
    saved = {"model_weights": c51.state_dict() | {"atoms": atoms}}
    torch.save(saved | {"args": {"env_id": "PongNoFrameskip-v4"}}, tmp_path / "c51.cleanrl_model")
    expectations = (c51.network(states).view(-1, 6, 51).softmax(2) * atoms).sum(2)
    for name, expected in (("dqn", dqn.network(states)), ("c51", expectations)):
        ours = agent(tmp_path / f"{name}.cleanrl_model", game="pong")
        assert torch.allclose(ours.scorer(states), expected, atol=1e-5)
        assert ours.pipeline == "cleanrl"
    with pytest.raises(InputError, match="plays pong, not qbert"):
        agent(tmp_path / "c51.cleanrl_model", game="qbert")


@pytest.mark.skipif(not OUTSIDE_DATA.exists(), reason="the outside data is absent")
def test_a_strangers_ppo_wins_at_pong(rirl):
    options = ["--game", "pong", "--episodes", 2, "--starts", "noop", "--greedy"]
    assert (
        rirl.json("evaluate", OUTSIDE_DATA / "outside_ppo_pong.safetensors", *options)["mean"] == 21
    )


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("kind", ["torch", "legacy", "sb3"])
def test_a_file_that_needs_unpickling_is_refused_and_not_run(kind, tmp_path):
    file, sprung = tmp_path / "model", tmp_path / "sprung"
    torch.save(
        {"network.0.weight": Trap(sprung)}, file, _use_new_zipfile_serialization=kind != "legacy"
    )
    if kind == "sb3":
        inner = file.read_bytes()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("policy.pth", inner)
            archive.writestr("data", "{}")
    with pytest.raises(InputError, match="would need unpickling"):
        agent(file, game="pong")
    assert not sprung.exists()


@pytest.mark.parametrize("options", [{"net_arch": [32]}, {"normalize_images": False}])
def test_an_unknown_architecture_is_refused(options, tmp_path):
    A2C("CnnPolicy", sb3_env(), policy_kwargs=options).save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="a network that rirl does not know"):
        agent(tmp_path / "model.zip", game="breakout")


class TanhNatureCNN(NatureCNN):
    def __init__(self, space):
        super().__init__(space)
        self.linear[1] = nn.Tanh()


class TanhPolicy(ActorCriticCnnPolicy):
    def __init__(self, *spaces, **options):
        super().__init__(*spaces, features_extractor_class=TanhNatureCNN, **options)


@pytest.mark.parametrize(
    ("policy", "options"),
    [("CnnPolicy", {"features_extractor_class": TanhNatureCNN}), (TanhPolicy, {})],
)
def test_a_subclass_with_the_same_tensors_is_not_run_with_relu(policy, options, tmp_path):
    A2C(policy, sb3_env(), policy_kwargs=options).save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="a network that rirl does not know"):
        agent(tmp_path / "model.zip", game="breakout")


def test_a_python_function_is_a_policy(rirl, tmp_path):
    (tmp_path / "own.py").write_text(OWN_POLICY)
    own = f"py:{tmp_path / 'own.py'}"
    found = rirl.json("evaluate", f"{own}:make", "--game", "pong", "--episodes", 1)
    assert (found["scores"], found["predicted"]) == ([-21], [None])
    assert "add --game" in rirl.refusal("evaluate", f"{own}:make")
    for function, cause in (("broken", "raised ValueError: no weights"), ("nothing", "not int")):
        assert cause in rirl.refusal(
            "evaluate", f"{own}:{function}", "--game", "pong", "--episodes", 1
        )


@pytest.mark.parametrize("pipeline", ["ale", "sb3", "cleanrl"])
def test_a_rewound_episode_is_as_it_was_at_every_step(pipeline):
    played, rewound = (
        PixelEnv(Emulator(cartridge("breakout")), [0] * 9, pipeline=pipeline) for _ in "ab"
    )
    history = []
    for _ in range(100):
        history.append((bytes(played.deck.inputs), np.stack(played.frames)))
        played.step(2)
    assert played.deck.emulator.lives < 5
    for inputs, stack in [*history[::-1], (bytes(9), history[0][1])]:
        rewound.go_to(inputs)
        assert (np.stack(rewound.frames) == stack).all()


def test_a_lasting_worker_sees_an_edit_to_a_functions_neighbour(tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text("from neighbour import SCALE\ndef f(): return SCALE")
    plugins.allow([name := f"py:{tmp_path / 'own.py'}:f"])
    (tmp_path / "earlier.py").touch()  # as rirl is, when its clone lies beside the file
    monkeypatch.syspath_prepend(tmp_path)
    earlier = import_module("earlier")
    for scale in (1, 200):
        (tmp_path / "neighbour.py").write_text(f"SCALE = {scale}")
        plugins.welcome(object())
        assert plugins.function_of(plugins.Plugin.parse(name).digest, name)() == scale
    assert import_module("earlier") is earlier


class Fixed(nn.Module):
    """The same scores on any screen."""

    def __init__(self, scores, frame_size=(84, 84), samples=False):
        super().__init__()
        self.scores, self.frame_size, self.samples = torch.tensor(scores), frame_size, samples

    def forward(self, pixels):
        assert pixels.shape[1:] == (4, *self.frame_size)
        return self.scores + 0 * pixels.mean((1, 2, 3))[:, None]


def steps_of(policy, attack="none", seed=0):
    begins = starts(Purpose.EVALUATION, seed, 2)
    return list(rollout(policy.agent(), begins, attack_named(attack, None), max_frames=1000))


def test_an_actor_samples_by_its_start_unless_it_is_greedy():
    chances = np.array([0.5, 0.3, 0.2, 0, 0, 0])
    module = Fixed(np.log(chances + 1e-9).tolist(), samples=True)

    def actions(attack="none", seed=0, **options):
        steps = steps_of(load_policy(module, "pong", **options), attack, seed)
        return [action for step in steps for action in step.actions]

    drawn = actions()
    assert np.bincount(drawn, minlength=6) / len(drawn) == pytest.approx(chances, abs=0.08)
    assert drawn == actions("brightness") != actions(seed=1)
    assert set(actions(greedy=True)) == {0}


@pytest.mark.parametrize(("head", "samples"), [("actor", True), ("action_advantage", False)])
def test_a_dueling_network_is_not_taken_for_an_actor(head, samples, tmp_path):
    *trunk, last = nature(6).network
    layers = {"trunk": nn.Sequential(*trunk), head: last, "value": nn.Linear(512, 1)}
    torch.save(nn.ModuleDict(layers).state_dict(), tmp_path / "model.pt")
    assert agent(tmp_path / "model.pt", game="pong").samples == samples


def test_a_policy_may_score_all_eighteen_actions_and_see_another_size():
    policy = load_policy(Fixed(np.eye(18)[6].tolist(), frame_size=(64, 48)), "pong")
    step = steps_of(policy, "direction+gaussian+shift+jpeg")[20]
    deck = step.games[0].episode.deck
    assert set(deck.inputs[step.games[0].episode.opening_frames :]) == {6}  # not in Pong's own set
    assert step.seen.shape[1:] == (4, 64, 48)
    with pytest.raises(InputError, match="frame_size of Fixed"):
        load_policy(Fixed([0.0] * 6, frame_size=64), "pong").agent()
