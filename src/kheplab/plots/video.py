"""A recorded run as an animated GIF."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from PIL import Image, ImageColor

from kheplab.checks import instance
from kheplab.control.run import Run
from kheplab.formats.files import PathLike, replacing, suffix_of
from kheplab.plots import colours, dashboard
from kheplab.plots.robot_drawing import REACH, RobotDrawing
from kheplab.plots.sketch import FINE, Sketch
from kheplab.plots.world_picture import world_picture
from kheplab.work import Progress

SUFFIXES = [".gif"]
MOST_FRAMES = 400  # a longer run is sped up
FRAME_TIME, LAST_FRAME_TIME = 40, 2000  # ms
SIDE, BORDER = dashboard.HEIGHT, 16  # pixels
SIZE = (SIDE + dashboard.WIDTH + 3 * BORDER, SIDE + 2 * BORDER)
UNCHANGED = 255  # the transparent colour


def save_video(run: Run, path: PathLike, progress: Progress | None = None) -> None:
    """Write the robot, its trail and its sensors' activity as a GIF file."""
    instance("run", run, Run)
    suffix_of(path, SUFFIXES)
    run.check_traced()
    stride = math.ceil(len(run.trace) / MOST_FRAMES)
    steps = [*range(0, len(run.trace) - 1, stride), len(run.trace) - 1]
    frames = _frames(run, steps, progress)
    with replacing(path) as file:
        next(frames).save(
            file,
            "GIF",
            save_all=True,
            append_images=frames,
            duration=[FRAME_TIME] * (len(steps) - 1) + [LAST_FRAME_TIME],
            loop=0,
            transparency=UNCHANGED,
            disposal=1,
            optimize=False,
        )


def _frames(run: Run, steps: list[int], progress: Progress | None) -> Iterator[Image.Image]:
    """Each frame after the first holds only what changed, which keeps the file small."""
    floor = world_picture(run.world, FINE * SIDE)
    scale = SIDE / max(run.world.width, run.world.height)
    stage = Sketch(Image.new("RGB", (FINE * SIZE[0], FINE * SIZE[1]), colours.PAPER))
    left, top = (BORDER + (SIDE - side // FINE) // 2 for side in floor.size)
    stage.picture.paste(floor, (FINE * left, FINE * top))
    path = np.column_stack([left + scale * run.trace["x"], top + scale * run.trace["y"]])
    contacts, panel, palette = (
        np.cumsum(run.trace["bumped"]),
        dashboard.Dashboard(len(path)),
        _palette(),
    )

    def indexed(picture: Image.Image) -> Image.Image:
        return picture.quantize(palette=palette, dither=Image.Dither.NONE)

    screen, shown = indexed(stage.finished()), None
    for frame, step in enumerate(steps):
        since = steps[max(frame - 1, 0)]
        walked, bumps = path[since : step + 1], run.trace["bumped"][since : step + 1]
        stage.line(walked.tolist(), colours.TRAIL, 1.5)
        for place in np.unique(walked[bumps].round(), axis=0).tolist():
            stage.disc(place, 2.5, colours.CONTACT)

        # Only the surroundings of the robot's last place and its new one are drawn again.
        corner = (walked.min(axis=0) - REACH * scale - 4).astype(int).tolist()
        part = stage.part(*corner, *(walked.max(axis=0) + REACH * scale + 5).astype(int).tolist())
        entry, bumped = run.trace[step], bool(bumps.any())
        robot = RobotDrawing(path[step].tolist(), entry["heading"], scale)
        robot.activity(part, entry["proximity"].tolist())
        robot.body(part, bumped)
        robot.nose(part)
        screen.paste(indexed(part.finished()), corner)
        readout = panel.picture(step, entry, bumped, contacts[step])
        screen.paste(indexed(readout), (SIDE + 2 * BORDER, BORDER))

        pixels = np.asarray(screen)
        changes = Image.fromarray(np.where(pixels == shown, UNCHANGED, pixels) if frame else pixels)
        changes.putpalette([*(palette.getpalette() or []), 255, 0, 255])
        shown = pixels
        yield changes
        if progress:
            progress(frame + 1, len(steps))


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
