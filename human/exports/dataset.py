"""People's play as a Minari dataset. Pictures are compressed without loss, as they are made."""

import json
import re
from itertools import chain, islice
from pathlib import Path

import h5py
import minari
import numpy as np
from gymnasium.spaces import Box, Discrete
from minari.dataset.minari_storage import MinariStorage

from rirl.agents.atari.emulator import VIEWS, Emulator, View, shared_emulator
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import JOYSTICK
from rirl.human.episodes import Episode, episodes_in
from rirl.human.exports import Request

CHUNK = 32
"""Frames that are compressed together."""


def write(request: Request, out: Path) -> None:
    played = ((path, x) for path in request.sessions for x in episodes_in(path) if not x.by_agent)
    if (first := next(played, None)) is None:
        raise InputError("these sessions hold no Atari play by a teacher or a player")
    emulator = shared_emulator(first[1].tape.cartridge)
    seen = Box(0, 255, VIEWS[request.view](emulator).shape, np.uint8)
    out.mkdir()
    MinariStorage.new(out / "data", seen, Discrete(len(emulator.actions)), jpeg_encoding=False)
    episodes = steps = 0
    with h5py.File(out / "data" / "main_data.hdf5", "w", track_order=True) as file:
        for path, episode in chain([first], played):
            if (game := episode.tape.cartridge.game) != emulator.cartridge.game:
                both = f"{emulator.cartridge.game} and {game}"
                raise InputError(f"a Minari dataset holds one game, and these sessions have {both}")
            group = file.create_group(f"episode_{episodes}")
            group.attrs.update(id=episodes, total_steps=len(episode.actions))
            group.attrs.update(session=path.stem, name=episode.name)
            fill(group, episode, request.view, shared_emulator(episode.tape.cartridge))
            episodes, steps = episodes + 1, steps + len(episode.actions)
    name = re.sub(r"-v\d+$", "", re.sub(r"[^\w-]", "_", request.name))
    facts = {
        "dataset_id": request.name if re.fullmatch(r"[\w-]+-v\d+", request.name) else f"{name}-v0",
        "minari_version": minari.__version__,
        "total_episodes": episodes,
        "total_steps": steps,
        "description": f"Play in {emulator.cartridge.game}, one step a frame, recorded by rirl.",
    }
    card = out / "data" / "metadata.json"
    card.write_bytes(json.dumps(json.loads(card.read_bytes()) | facts).encode())


def fill(group: h5py.Group, episode: Episode, view: View, emulator: Emulator) -> None:
    steps, shape = len(episode.actions), VIEWS[view](emulator).shape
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
    # ALE takes an input that a game does not tell apart as no input.
    known = emulator.actions
    indices = np.array([known.index(a) if a in known else 0 for a in range(len(JOYSTICK))])
    last = np.arange(steps) == steps - 1
    group["actions"], group["rewards"] = indices[episode.actions], episode.rewards.astype(float)
    group["terminations"] = last & emulator.game_over
    group["truncations"] = last & (not emulator.game_over)
