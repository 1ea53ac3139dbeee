"""A world from a picture: what is dark is wall."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from kheplab.checks import number, whole_number
from kheplab.errors import FileError
from kheplab.formats.files import PathLike, as_path, blaming, file_error, read_bytes
from kheplab.i18n import _
from kheplab.robot.objects import CELL
from kheplab.robot.world import Grid, World, grid_shape

MOST_PIXELS = 80_000_000


def read_world_image(path: PathLike, scale: float | None) -> World:
    """`scale` is in mm for each pixel. A cell is occupied if any dark pixel reaches into it."""
    if scale is None:
        message = _(
            "a picture needs its scale, in mm for each pixel: "
            "kheplab world convert {path} world.json --scale 2",
            path=path,
        )
        raise file_error(path, message)
    scale = number("scale", scale, 0.01)
    data = io.BytesIO(read_bytes(path))  # from a file, Pillow reserves any length that it is told
    try:
        with Image.open(data) as picture, blaming(path):
            grid_shape(picture.width * scale, picture.height * scale)
            whole_number(_("the number of pixels"), picture.width * picture.height, 1, MOST_PIXELS)
            dark = _dark(ImageOps.exif_transpose(picture))
    except FileError:
        raise
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as problem:
        why = str(problem).replace(f" {data}", "")
        raise file_error(path, _("cannot be read: {why}.", why=why)) from None
    grid = _in_cells(_in_cells(dark, scale).T, scale).T
    if grid.all() or not grid.any():
        found = _("all wall") if grid.all() else _("all free")
        message = _(
            "this map comes out {found}. Draw dark walls on a light or clear floor.", found=found
        )
        raise file_error(path, message)
    return World.from_grid(grid, name=as_path(path).stem)


def _dark(picture: Image.Image) -> Grid:
    """Darker than mid-grey when laid on white paper."""
    if picture.mode.startswith("I"):  # 16 bits, which `convert` would clip and not scale
        levels = np.asarray(picture)
        return np.asarray((levels < 2**15) & (levels != picture.info.get("transparency", -1)))
    paper = Image.new("RGBA", picture.size, "white")
    return np.asarray(Image.alpha_composite(paper, picture.convert("RGBA")).convert("L")) < 128


def _in_cells(pixels: NDArray[np.bool_], scale: float) -> Grid:
    """Rows of pixels as rows of cells."""
    edges = np.round(np.arange(np.ceil(round(len(pixels) * scale / CELL, 6)) + 1) * CELL / scale, 6)
    firsts, lasts = np.floor(edges[:-1]).astype(int), np.ceil(edges[1:]).astype(int) - 1
    return np.asarray(
        np.logical_or.reduceat(pixels, firsts) | pixels[np.minimum(lasts, len(pixels) - 1)]
    )
