"""Networks as people save them, and files that are mistaken for policies."""

import json
import zipfile
from functools import cache

import pytest
import torch
from agents_at_hand import agent
from safetensors.torch import save_file
from torch import nn

from rirl.agents.remote.casting import bundled_sources
from rirl.agents.remote.links import read_link
from rirl.agents.specs.errors import InputError

CLEANRL = [f"network.{n}" for n in (0, 2, 4, 7, 9)]
STATES = torch.rand(3, 4, 84, 84, generator=torch.Generator().manual_seed(0))


@cache
def network(seed=0, frames=4, outputs=6):
    torch.manual_seed(seed)
    return nn.Sequential(
        *(nn.Conv2d(frames, 8, 8, 4), nn.ReLU(), nn.Conv2d(8, 8, 4, 2), nn.ReLU()),
        *(nn.Conv2d(8, 4, 3), nn.ReLU(), nn.Flatten()),
        *(nn.Linear(196, 16), nn.ReLU(), nn.Linear(16, outputs)),
    )


def named(names=CLEANRL, prefix="", **options):
    keys = [f"{prefix}{name}.{part}" for name in names for part in ("weight", "bias")]
    return dict(zip(keys, network(**options).state_dict().values(), strict=True))


def head(name, outputs):
    return {f"{name}.weight": torch.ones(outputs, 16), f"{name}.bias": torch.ones(outputs)}


OPTIMISER = {"state": {0: {"exp_avg": torch.ones(8, 4, 8, 8)}}, "param_groups": [{"lr": 0.1}]}
ORDINARY = {
    "wrapped": ({"model": named(), "optimizer": OPTIMISER, "loss": torch.ones(())}, "max"),
    "parallel and compiled": (named(prefix="module._orig_mod."), "max"),
    "with its target": ({"target_net": named(seed=1), "policy_net": named()}, "max"),
    "other names": (named(["z", "y", "x", "fc.0", "fc.2"]), None),
    "a head called value": (
        named([*"abcd", "q_value"]) | named(prefix="target.", seed=1),
        None,
    ),
    "actor and critic": (named([*CLEANRL[:4], "actor"]) | head("critic", 1), None),
    "an unnamed critic": (head("v", 1) | named(), None),
    "a critic of its own": (named(prefix="critic.", seed=1) | named(prefix="actor."), None),
}


@pytest.mark.parametrize("form", ["zip", "old"])
@pytest.mark.parametrize("case", ORDINARY)
def test_a_nature_network_is_known_by_its_shapes(case, form, tmp_path):
    saved, state_value = ORDINARY[case]
    torch.save(saved, tmp_path / "file", _use_new_zipfile_serialization=form == "zip")
    ours = agent(tmp_path / "file", game="pong")
    assert torch.allclose(ours.scorer(STATES), network()(STATES), atol=1e-6)
    assert ours.state_value == state_value


def test_the_order_of_the_layers_comes_from_their_shapes(tmp_path):
    save_file(named("edcba"), tmp_path / "file")  # which sorts them by name
    ours = agent(tmp_path / "file", game="pong")
    assert torch.allclose(ours.scorer(STATES), network()(STATES), atol=1e-6)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ({"model": named(), "ema": named(seed=1)}, "2 networks, at 'model/network.0' and 'ema/"),
        (named() | head("other", 6), "2 heads, at 'network.9' and 'other'"),
        (named() | {"norm.weight": torch.ones(16), "norm.bias": torch.ones(16)}, "does not know"),
        (named() | {"prelu.weight": torch.ones(1)}, "does not know"),
        (named("abcde", outputs=12) | {"atoms": torch.ones(2)}, "does not know"),
        (named() | head("deeper", 16), "does not know"),
        (named(frames=1), "sees one frame at a time"),
        (named(outputs=17), "it scores 17 actions, and that game has 6"),
        ({"step": 5}, "holds no network's weights"),
    ],
)
def test_a_doubtful_network_is_refused_for_its_true_reason(saved, cause, tmp_path):
    torch.save(saved, tmp_path / "file")
    with pytest.raises(InputError, match=cause):
        agent(tmp_path / "file", game="pong")


def with_header(text):
    return len(text).to_bytes(8, "little") + text.encode()


NESTED = "[" * 2000 + "]" * 2000
OTHER_FILES = {
    "a Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    "is no reward file": b'{"format": 1, "world": "freeway", "weights": {"crossing": 1.0}}',
    "holds directions": bundled_sources()["road_runner"].read_bytes(),
    "is no policy": with_header(f'{{"x": {NESTED}}}'),
    "cut short": with_header(f'{{"x": {NESTED}}}')[:-9],
    "is no rirl policy": with_header(
        json.dumps({"__metadata__": {"rirl_policy": f'{{"x": {NESTED}}}'}})
    ),
}


@pytest.mark.parametrize("cause", OTHER_FILES)
def test_another_kind_of_file_is_named(cause, tmp_path):
    (tmp_path / "file").write_bytes(OTHER_FILES[cause])
    with pytest.raises(InputError, match=cause):
        agent(tmp_path / "file", game="pong")


def test_deeply_nested_json_in_a_zip_or_a_link_is_named(tmp_path):
    torch.save(named(), tmp_path / "weights")
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.write(tmp_path / "weights", "policy.pth")
        archive.writestr("data", f'{{"policy_kwargs": {NESTED}}}')
    with pytest.raises(InputError, match="is damaged"):
        agent(tmp_path / "model.zip", game="pong")
    (tmp_path / "link.json").write_text(f'{{"x": {NESTED}}}')
    with pytest.raises(InputError, match="is no link file"):
        read_link(tmp_path / "link.json")
