"""A recorded run as a film."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from kheplab.control.run import Run, traced_runs
from kheplab.extras import require
from kheplab.formats.files import PathLike, replacing, suffix_of
from kheplab.plots import colours, dashboard
from kheplab.plots.robot_drawing import REACH, RobotDrawing
from kheplab.plots.sketch import FINE, Sketch
from kheplab.plots.world_picture import world_picture
from kheplab.work import Progress

SUFFIXES = [".gif", ".mp4"]
MOST_FRAMES, MOST_MP4_FRAMES = 400, 3_000  # a longer run is sped up
FRAME_TIME, LAST_FRAME_TIME = 40, 2000  # ms
SIDE, BORDER = dashboard.HEIGHT, 16  # pixels
SIZE = (SIDE + dashboard.WIDTH + 3 * BORDER, SIDE + 2 * BORDER)
UNCHANGED = 255  # the transparent colour


def save_video(runs: Run | Sequence[Run], path: PathLike, progress: Progress | None = None) -> None:
    """Film a run, or robots that drove together, as GIF or MP4. The panel shows the first robot."""
    runs, suffix = traced_runs(runs), suffix_of(path, SUFFIXES)
    length = max(len(run.trace) for run in runs)
    stride = math.ceil(length / (MOST_FRAMES if suffix == ".gif" else MOST_MP4_FRAMES))
    steps = [*range(0, length - 1, stride), length - 1]
    with replacing(path) as file:
        if suffix == ".gif":
            palette = _palette()
            indexed = partial(Image.Image.quantize, palette=palette, dither=Image.Dither.NONE)
            _write_gif(file, _frames(runs, steps, indexed, progress), len(steps), palette)
        else:
            _write_mp4(file, _frames(runs, steps, Image.Image.copy, progress))


def _frames(
    runs: Sequence[Run],
    steps: list[int],
    finish: Callable[[Image.Image], Image.Image],
    progress: Progress | None,
) -> Iterator[Image.Image]:
    """One picture, painted over for each frame. `finish` gives a part of it its final colours."""
    world, traces = runs[0].world, [_or_standing(run) for run in runs]
    floor, scale = world_picture(world, FINE * SIDE), SIDE / max(world.width, world.height)
    stage = Sketch(Image.new("RGB", (FINE * SIZE[0], FINE * SIZE[1]), colours.PAPER))
    left, top = (BORDER + (SIDE - side // FINE) // 2 for side in floor.size)
    stage.picture.paste(floor, (FINE * left, FINE * top))
    paths = [
        np.column_stack([left + scale * trace["x"], top + scale * trace["y"]]) for trace in traces
    ]
    contacts, panel = np.cumsum(traces[0]["bumped"]), dashboard.Dashboard(steps[-1] + 1)

    screen = finish(stage.finished())
    for frame, step in enumerate(steps):
        robots: list[tuple[RobotDrawing, Any, bool]] = []
        walks = []
        for trace, path in zip(traces, paths, strict=True):
            now = min(step, len(trace) - 1)
            since = min(steps[max(frame - 1, 0)], now)
            walked, bumps = path[since : now + 1], trace["bumped"][since : now + 1]
            if not robots:  # trails of several robots would hide everything
                stage.line(walked.tolist(), colours.TRAIL, 1.5)
                for place in np.unique(walked[bumps].round(), axis=0).tolist():
                    stage.disc(place, 2.5, colours.CONTACT)
            drawing = RobotDrawing(path[now].tolist(), trace["heading"][now], scale)
            robots.append((drawing, trace[now], bool(bumps.any())))
            walks.append(walked)

        # Only the surroundings of the robots' last places and their new ones are drawn again.
        walked = np.concatenate(walks)
        corner = (walked.min(axis=0) - REACH * scale - 4).astype(int).tolist()
        part = stage.part(*corner, *(walked.max(axis=0) + REACH * scale + 5).astype(int).tolist())
        for drawing, entry, _bumped in robots:
            drawing.activity(part, entry["proximity"].tolist())
        for drawing, _entry, bumped in robots:
            drawing.body(part, bumped)
            drawing.nose(part)
        screen.paste(finish(part.finished()), corner)
        readout = panel.picture(step, *robots[0][1:], contacts[min(step, len(contacts) - 1)])
        screen.paste(finish(readout), (SIDE + 2 * BORDER, BORDER))
        yield screen
        if progress:
            progress(frame + 1, len(steps))


def _or_standing(run: Run) -> NDArray[Any]:
    """The trace; or one entry, for a robot that stopped before its first step."""
    if len(run.trace):
        return run.trace
    entry = np.zeros(1, run.trace.dtype)
    entry["x"], entry["y"], entry["heading"] = run.final_pose
    return entry


def _write_gif(
    file: BinaryIO, frames: Iterator[Image.Image], count: int, palette: Image.Image
) -> None:
    def changes() -> Iterator[Image.Image]:
        """Each frame after the first holds only what changed, which keeps the file small."""
        shown = None
        for pixels in map(np.asarray, frames):
            frame = Image.fromarray(
                pixels if shown is None else np.where(pixels == shown, UNCHANGED, pixels)
            )
            frame.putpalette([*(palette.getpalette() or []), 255, 0, 255])
            shown = pixels
            yield frame

    next(rest := changes()).save(
        file,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=[FRAME_TIME] * (count - 1) + [LAST_FRAME_TIME],
        loop=0,
        transparency=UNCHANGED,
        disposal=1,
        optimize=False,
    )


def _write_mp4(file: BinaryIO, frames: Iterator[Image.Image]) -> None:
    av = require("av", "video")
    with av.open(file, "w", format="mp4") as film:
        stream = film.add_stream("h264", rate=1000 // FRAME_TIME, options={"preset": "veryfast"})
        codec = stream.codec_context
        (codec.width, codec.height), codec.pix_fmt = SIZE, "yuv420p"
        for frame in frames:
            film.mux(stream.encode(av.VideoFrame.from_image(frame)))
        film.mux(stream.encode())


def _palette() -> Image.Image:
    """The colours in use, and the blends that smooth edges make of them."""
    pure = [ImageColor.getrgb(colour) for colour in colours.SOLID]
    # Pillow looks colours up coarsely, and would take a blend of two close ones for either.
    distinct = [(a, b) for a, b in combinations(pure, 2) if math.dist(a, b) > 50]
    blends = [np.linspace(a, b, 5)[1:-1] for a, b in distinct]
    glow = np.linspace(ImageColor.getrgb(colours.FLOOR), ImageColor.getrgb(colours.GLOW), 24)
    table = np.resize(np.vstack([pure, glow, *blends]), (UNCHANGED, 3))
    palette = Image.new("P", (1, 1))
    palette.putpalette(table.round().astype(np.uint8).tobytes())
    return palette
