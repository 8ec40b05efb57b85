"""People's play as a Minari dataset. Pictures are compressed without loss, as they are made."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import gymnasium
import h5py
import minari
import numpy as np
from gymnasium.envs.registration import EnvSpec
from minari.dataset.minari_storage import MinariStorage

from rirl.agents.atari.emulator import VIEWS, View, shared_emulator
from rirl.agents.atari.environment import ENV_ID
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import JOYSTICK
from rirl.human.exports import ExportRequest
from rirl.human.sessions.episodes import Episode, episodes_in

CHUNK = 32
"""Frames that are compressed together."""


def write(request: ExportRequest, out: Path) -> None:
    played = [(path, x) for path in request.sessions for x in episodes_in(path) if not x.by_agent]
    episodes = [episode for _, episode in played]
    game = only_game(episodes)
    minimal = all(replays_in_minimal_set(episode, request.view) for episode in episodes)
    out.mkdir()
    spec = env_spec(episodes, request.view, minimal=minimal)
    # Minari measures a folder only if its path is absolute.
    storage = MinariStorage.new(out.resolve() / "data", env_spec=spec, jpeg_encoding=False)
    with h5py.File(out / "data" / "main_data.hdf5", "w", track_order=True) as file:
        for number, (path, episode) in enumerate(played):
            # Tracking order also lifts HDF5's limit of 64 KB on an attribute.
            group = file.create_group(f"episode_{number}", track_order=True)
            group.attrs.update(id=number, total_steps=len(episode.actions))
            group.attrs.update(session=path.stem, name=episode.name)
            group.attrs.update({f"options/{k}": v for k, v in reset_options(episode).items()})
            group["actions"] = minimal_indices(episode) if minimal else episode.actions.astype(int)
            fill(group, episode, request.view)
    facts = {
        "dataset_id": dataset_id(request.out),
        "minari_version": minari.__version__,
        "total_episodes": len(episodes),
        "total_steps": sum(len(episode.actions) for episode in episodes),
        "dataset_size": storage.get_size(),
        "requirements": [f"ale-py=={episodes[0].tape.cartridge.ale}"],
        "description": f"Play in {game}, one step a frame, recorded by rirl.",
    }
    card = out / "data" / "metadata.json"
    card.write_bytes(json.dumps(json.loads(card.read_bytes()) | facts).encode())


def destination(out: Path) -> Path:
    """`out` under a name such as `mine-v0`. One folder with another makes `minari list` fail."""
    if out.name in ("", ".."):  # such a folder exists, and is refused as that
        return out
    name = re.sub(r"[^\w-]", "_", out.name)
    return out.parent / (name if re.fullmatch(r".+-v\d+", name) else f"{name}-v0")


def dataset_id(out: Path) -> str:
    """In Minari's own folder, it lists only a dataset whose id includes the folders above it."""
    store = Path(os.environ.get("MINARI_DATASETS_PATH", Path.home() / ".minari" / "datasets"))
    folder, store = out.resolve(), store.resolve()
    return folder.relative_to(store).as_posix() if store in folder.parents else out.name


def only_game(episodes: Sequence[Episode]) -> str:
    games = list(dict.fromkeys(episode.tape.cartridge.game for episode in episodes))
    if not games:
        raise InputError("these sessions hold no Atari play by a teacher or a player")
    if len(games) > 1:
        both = " and ".join(games)
        raise InputError(f"a Minari dataset holds one game, and these sessions have {both}")
    return games[0]


def env_spec(episodes: Sequence[Episode], view: View, *, minimal: bool) -> EnvSpec:
    """With the episodes' mode and start if they all agree, so that a plain reset suits them."""
    first, *others = {episode.tape.cartridge for episode in episodes}
    console = {"start": "rom"} if others else {"mode": first.mode, "start": first.boot}
    steps = {"view": view, "frame_skip": 1, "full_action_space": not minimal}
    return replace(gymnasium.spec(ENV_ID), kwargs={"game": first.game} | console | steps)


def reset_options(episode: Episode) -> dict[str, Any]:
    """What takes the recovered environment to the episode's first frame."""
    loaded = episode.tape.cartridge
    options: dict[str, Any] = {"start": loaded.boot}
    if loaded.mode is not None:
        options["mode"] = loaded.mode
    if episode.first_frame:
        options["opening"] = np.frombuffer(episode.tape.play.inputs, np.uint8, episode.first_frame)
    return options


def minimal_indices(episode: Episode) -> np.ndarray:
    """For each input, the action of the minimal set that is the most of it: UP for UPFIRE."""
    known = [JOYSTICK[action] for action in shared_emulator(episode.tape.cartridge).actions]

    def nearest(held: str) -> int:
        parts = [name for name in known if all(x in held for x in switches(name))]
        return known.index(max(parts, key=lambda name: len(switches(name)), default=known[0]))

    return np.array(list(map(nearest, JOYSTICK)))[episode.actions]


def switches(name: str) -> list[str]:
    return re.findall("UP|DOWN|LEFT|RIGHT|FIRE", name)


def replays_in_minimal_set(episode: Episode, view: View) -> bool:
    """Whether the nearest minimal actions give the very same observations and rewards."""
    emulator = shared_emulator(episode.tape.cartridge)
    nearest: Bytes = np.array(emulator.actions, np.uint8)[minimal_indices(episode)]
    if np.array_equal(nearest, episode.actions):
        return True
    emulator.restart()
    for action in episode.tape.play.inputs[: episode.first_frame]:
        emulator.act(action)
    frames = islice(episode.observations(view), 1, None)
    return all(
        emulator.act(action) == reward and np.array_equal(VIEWS[view](emulator), frame)
        for action, reward, frame in zip(nearest.tolist(), episode.rewards, frames, strict=True)
    )


def fill(group: h5py.Group, episode: Episode, view: View) -> None:
    emulator = shared_emulator(episode.tape.cartridge)
    steps, shape = len(episode.actions), emulator.first_views[view].shape
    pictures = group.create_dataset(
        "observations",
        (steps + 1, *shape),
        np.uint8,
        chunks=(min(CHUNK, steps), *shape),
        compression=1,
    )
    frames = episode.observations(view, emulator)
    for first in range(0, steps + 1, CHUNK):
        pictures[first : first + CHUNK] = np.stack(list(islice(frames, CHUNK)))
    last = np.arange(steps) == steps - 1
    group["rewards"] = episode.rewards.astype(float)
    group["terminations"] = last & emulator.game_over
    group["truncations"] = last & (not emulator.game_over)
