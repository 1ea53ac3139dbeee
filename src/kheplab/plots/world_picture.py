"""A world as a picture. It is drawn from the grid, so it shows just what the robot meets."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from kheplab.checks import instance, whole_number
from kheplab.formats.files import PathLike, replacing, suffix_of
from kheplab.plots import colours
from kheplab.robot.arena import LAMP_RANGE
from kheplab.robot.objects import CELL, LAMP_RADIUS, Cork, Lamp
from kheplab.robot.world import Grid, World

GLOW_RAYS = 720
MOST_PIXELS = 8_000  # along a side


def world_picture(world: World, pixels: int = 1000) -> Image.Image:
    """An RGB picture with `pixels` along its longer side."""
    instance("world", world, World)
    scale = whole_number("pixels", pixels, 16, MOST_PIXELS) / max(world.width, world.height)
    size = max(1, round(world.width * scale)), max(1, round(world.height * scale))
    picture = Image.new("RGB", size, colours.FLOOR)

    for lamp in world.lamps:
        if lamp.lit:
            _paint_glow(picture, world, lamp, scale)
    corks = world.covered_by(thing for thing in world.objects if isinstance(thing, Cork))
    picture.paste(colours.WALL, mask=_mask(world.grid & ~corks, size))
    picture.paste(colours.CORK, mask=_mask(world.grid & corks, size))
    pen = ImageDraw.Draw(picture)
    for lamp in world.lamps:
        fill = colours.LAMP if lamp.lit else colours.FAINT
        pen.circle((lamp.x * scale, lamp.y * scale), LAMP_RADIUS * scale, fill, colours.MUTED)
    pen.rectangle((0, 0, size[0] - 1, size[1] - 1), outline=colours.WALL)
    return picture


def save_picture(world: World, path: PathLike, pixels: int = 1000) -> None:
    """Write the world as a PNG file."""
    suffix_of(path, [".png"])
    picture = world_picture(world, pixels)
    with replacing(path) as file:
        picture.save(file, "PNG")


def _mask(cells: Grid, size: tuple[int, int]) -> Image.Image:
    return Image.fromarray(cells * np.uint8(255)).resize(size, Image.Resampling.HAMMING)


def _paint_glow(picture: Image.Image, world: World, lamp: Lamp, scale: float) -> None:
    """As far as the lamp can be sensed: up to its range, or to the obstacles that shade it."""
    x, y, radius = lamp.x * scale, lamp.y * scale, LAMP_RANGE * scale
    left, top = int(max(x - radius, 0)), int(max(y - radius, 0))
    columns = np.arange(left, min(x + radius, picture.width))
    rows = np.arange(top, min(y + radius, picture.height))[:, np.newaxis]
    distance = np.hypot(columns - x, rows - y) / scale
    glow = np.maximum(1 - distance / LAMP_RANGE, 0) ** 1.5
    if world.shadows:
        ray = np.rint(np.arctan2(rows - y, columns - x) / (2 * np.pi) * GLOW_RAYS).astype(int)
        glow *= distance < _ray_lengths(world, lamp)[ray]
    if glow.size:
        picture.paste(colours.GLOW, (left, top), Image.fromarray((255 * glow).astype(np.uint8)))


def _ray_lengths(world: World, lamp: Lamp) -> NDArray[np.int64]:
    angles = np.linspace(0, 2 * np.pi, GLOW_RAYS, endpoint=False)[:, np.newaxis]
    lengths = np.arange(LAMP_RANGE + 1)  # mm
    rows = ((lamp.y + lengths * np.sin(angles)) // CELL).clip(0, world.grid.shape[0] - 1)
    columns = ((lamp.x + lengths * np.cos(angles)) // CELL).clip(0, world.grid.shape[1] - 1)
    ended = world.grid[rows.astype(int), columns.astype(int)] | (lengths == LAMP_RANGE)
    return np.argmax(ended, axis=1)
