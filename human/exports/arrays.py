"""NumPy arrays in one compressed file, written a frame at a time."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike

from rirl.agents.atari.emulator import View, shared_emulator
from rirl.human.exports import ExportRequest
from rirl.human.sessions.episodes import Episode, episodes_in
from rirl.human.sessions.kinds import finished_parts
from rirl.human.teach.state import TeachState


def write(request: ExportRequest, out: Path) -> None:
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path in request.sessions:
            for name, values in teaching_arrays(path):
                add(archive, f"{path.stem}/{name}", values)
            for episode in episodes_in(path):
                name = f"{path.stem}/{episode.name}"
                add(archive, f"{name}/actions", episode.actions)
                add(archive, f"{name}/rewards", episode.rewards)
                add_observations(archive, f"{name}/observations", episode, request.view)


def add(archive: ZipFile, name: str, values: ArrayLike) -> None:
    with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
        npy.write_array(file, np.asarray(values), allow_pickle=False)


def add_observations(archive: ZipFile, name: str, episode: Episode, view: View) -> None:
    frames = episode.observations(view, shared_emulator(episode.tape.cartridge))
    first = next(frames)
    shape = len(episode.actions) + 1, *first.shape
    with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
        npy.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
        for frame in chain([first], frames):
            file.write(frame.tobytes())


def teaching_arrays(path: Path) -> Iterator[tuple[str, ArrayLike]]:
    """One row for each verdict that stands. Beliefs have one more, for the start."""
    _, lesson = next(finished_parts(path))
    if not isinstance(lesson, TeachState):
        return
    attempts, missing = [x.attempt for x in lesson.rounds], (np.nan,) * len(lesson.belief.centre)
    beliefs = lesson.beliefs
    yield "features", [feature.key for feature in lesson.setup.world.features]
    yield "truth", lesson.truth or missing
    yield "tasks", [x.offer.number + 1 for x in attempts]
    yield "verdicts", [done.judged.verdict for done in lesson.rounds]
    yield "task_rewards", [x.offer.errand.reward for x in attempts]
    yield "proposals", [x.rival for x in attempts]
    yield "corrections", [x.shown.plan.features if x.shown else missing for x in attempts]
    yield "centres", [belief.centre for belief in beliefs]
    yield "factors", [belief.factor for belief in beliefs]
