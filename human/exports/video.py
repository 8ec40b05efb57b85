"""MP4 or GIF: each game in turn, with two panes or two plans side by side."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice, repeat
from pathlib import Path

import imageio_ffmpeg
import numpy as np

from rirl.agents.atari.games import frame_rate
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.errors import InputError, StorageError
from rirl.human.exports import ExportRequest
from rirl.human.sessions.episodes import Episode, episodes_in

HEIGHT, WIDTH = 210, 160
ENCODINGS = {
    ".mp4": "-vf scale=iw*3.5:420:flags=neighbor -pix_fmt yuv420p -preset veryfast -f mp4",
    # A GIF shows at most 50 pictures a second, and blending keeps flickering sprites in sight.
    ".gif": "-vf tblend=lighten,fps=30,scale=iw*1.75:210:flags=neighbor,split[a][b];"
    "[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none -f gif",
}


def write(request: ExportRequest, out: Path) -> None:
    if (encoding := ENCODINGS.get(Path(request.name).suffix.lower())) is None:
        raise InputError(f"a video's name ends in .mp4 or .gif, unlike {request.name}")
    shapes = {(len(scene), rate_of(scene)) for scene in scenes(request)}
    if not shapes:
        raise InputError("these sessions hold no such Atari play to film")
    panes, rate = map(max, zip(*shapes, strict=True))
    source = f"-f rawvideo -pix_fmt rgb24 -s {panes * WIDTH}x{HEIGHT} -r {rate} -i -"
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *source.split(), *encoding.split()]
    with subprocess.Popen(
        [*command, f"file:{out}"], bufsize=0, stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as ffmpeg:
        assert ffmpeg.stdin is not None
        with suppress(OSError):  # if it has ended, its own message says why
            for scene in scenes(request):
                for frame in retimed(frames(scene, panes, request.clip), rate_of(scene), rate):
                    ffmpeg.stdin.write(frame.data)
        complaint = ffmpeg.communicate()[1].decode(errors="replace").strip()
    if ffmpeg.returncode or complaint:
        raise StorageError(f"cannot write {request.name}: {complaint.rpartition(': ')[2]}")


def scenes(request: ExportRequest) -> Iterator[list[Episode]]:
    """What is on screen together. A watched game's takeovers are part of its panes."""
    for path in request.sessions:
        filmed = (x for x in episodes_in(path) if "takeover" not in x.name)
        for number, together in groupby(filmed, lambda episode: episode.number):
            if request.clip is None or request.clip[0] == number:
                yield list(together)


def rate_of(scene: Sequence[Episode]) -> int:
    return frame_rate(scene[0].tape.cartridge.game)


def retimed(pictures: Iterator[Bytes], own_rate: int, rate: int) -> Iterator[Bytes]:
    """A PAL game in one film with faster ones shows every fifth picture twice."""
    for n, picture in enumerate(pictures):
        yield from repeat(picture, (n + 1) * rate // own_rate - n * rate // own_rate)


def frames(
    scene: Sequence[Episode], panes: int, clip: tuple[int, int, int] | None
) -> Iterator[Bytes]:
    first, last = min(x.first_frame for x in scene), max(x.tape.play.end for x in scene)
    if clip:
        last = max(first, min(last, clip[2]))
        first = min(max(first, clip[1]), last)
    screens = [held(replace(x, first_frame=first).observations()) for x in scene]
    screens += [repeat(np.zeros((HEIGHT, WIDTH, 3), np.uint8))] * (panes - len(scene))
    for pictures in islice(zip(*screens, strict=True), last - first + 1):
        yield np.hstack([x[np.arange(HEIGHT) * len(x) // HEIGHT] for x in pictures])


def held(pictures: Iterator[Bytes]) -> Iterator[Bytes]:
    """A game that ends sooner keeps its last picture."""
    for picture in pictures:
        yield picture
    yield from repeat(picture)
