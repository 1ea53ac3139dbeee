"""The `.world` files of Khepera Simulator 2.0: a header, a grid of bits and a list of objects."""

import math
import re
import warnings
from collections.abc import Iterator
from itertools import dropwhile, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import shown
from kheplab.errors import GridNotice, Notice
from kheplab.formats.files import PathLike, blaming, file_error, read_text, write_text
from kheplab.formats.limits import DESCRIPTION
from kheplab.i18n import _
from kheplab.robot.objects import (
    BRICK_LENGTH,
    BRICK_WIDTH,
    CELL,
    Brick,
    Cork,
    Lamp,
    Thing,
    Unknown,
    Wall,
)
from kheplab.robot.world import MOST_OBJECTS, Grid, World

SIDE = 500  # cells
BANDS = 16  # of 32 columns each; a word is one row of one band, lowest bit on the left
WORDS = BANDS * SIDE
FIELDS = 5  # of an object: code, x, y, degrees, and whether more follow
BRICK, LIT_LAMP, CORK, UNLIT_LAMP = range(4)
EDITOR_LINES = "brick\n0\nlamp\n0\ncork\n0\n"  # the editor's angle for each kind of object
HEADER = re.compile(r"\s*([01])\s*,\s*-?\d+[\s,]*")
LONGEST = 16 * WORDS + 50 * MOST_OBJECTS  # characters

type Field = tuple[int, str]  # its line, and its text


def read_world_file(path: PathLike) -> World:
    """The world with its stored grid. A `GridNotice` tells if its objects say otherwise."""
    text = read_text(path, DESCRIPTION)
    if len(text) > LONGEST:
        raise file_error(path, _("the file has more than {n:,} objects.", n=MOST_OBJECTS))
    lines = enumerate(re.sub(r"#.*", "", text).split("\n"), 1)
    # The editor's own lines have no comma, and say nothing about the world. Nor does a title.
    kept = ((number, line) for number, line in lines if "," in line)
    lines_of_values = [*dropwhile(lambda pair: not re.match(r"\s*\d+\s*,", pair[1]), kept)]
    header = HEADER.fullmatch(lines_of_values[0][1]) if lines_of_values else None
    if not header:
        raise file_error(path, _("a .world file starts with a line such as 1,0; this does not."))
    fields = [
        (number, text)
        for number, line in lines_of_values[1:]
        for text in re.findall(r"[^,\s]+", line)
    ]
    grid = _grid(path, fields[:WORDS])
    objects = list(_objects(path, fields[WORDS:], expected=header[1] == "1"))
    with blaming(path):
        world = World.from_grid(grid, objects, name=Path(path).stem, shadows=False)

    unexplained, missing = (
        0 if cells is None else cells.sum() for cells in (world.base, world.gaps)
    )
    if unexplained or missing:
        message = _(
            "{path}: the stored grid, which is used, differs from the objects: {unexplained:,} "
            "occupied cells have no object, and {missing:,} cells under objects are free. "
            "A new scan (kheplab world rescan) makes the grid from the objects.",
            path=path,
            unexplained=unexplained,
            missing=missing,
        )
        warnings.warn(message, GridNotice, stacklevel=4)
    return world


def write_world_file(world: World, path: PathLike) -> None:
    """The grid is written exactly. The format has no walls, so bricks stand in for them."""
    if world.grid.shape != (SIDE, SIDE):
        raise file_error(
            path,
            _(
                "a .world file is always 1000 × 1000 mm, and this world is {width} × {height}. "
                "Save it as .json.",
                width=world.width,
                height=world.height,
            ),
        )
    padded = np.pad(world.grid, [(0, 0), (0, 32 * BANDS - SIDE)])
    words = np.packbits(padded, axis=1, bitorder="little").view("<u4").T.ravel()
    # Khepera Simulator only lights the lamps at the head of the list.
    things = sorted(world.objects, key=lambda thing: not (isinstance(thing, Lamp) and thing.lit))
    records = [record for thing in things for record in _records(thing, world.grid)]
    lines = (
        f"{code},{int(x)},{int(y)},{round(degrees)},{int(number < len(records))}\n"
        for number, (code, x, y, degrees) in enumerate(records, 1)
    )
    grid = "".join(f"{word:x}," for word in words)
    write_text(path, f"{int(bool(records))},0\n{EDITOR_LINES}{grid}{''.join(lines)}")

    has_walls = any(isinstance(thing, Wall) for thing in world.objects)
    if has_walls or world.start_area or (world.shadows and world.lamps):
        message = _(
            "{path}: the grid is exact, but a .world file lists walls as bricks and holds no start "
            "area or shadows. A .json file keeps everything.",
            path=path,
        )
        warnings.warn(message, Notice, stacklevel=3)


def _grid(path: PathLike, fields: list[Field]) -> Grid:
    if len(fields) < WORDS:
        raise file_error(
            path,
            _(
                "the file is truncated: its grid has {found} of {wanted} words.",
                found=len(fields),
                wanted=WORDS,
            ),
        )
    for line, text in fields:
        if not re.fullmatch("[0-9a-fA-F]{1,16}", text):
            message = _("the grid must be hexadecimal words, not {value}.", value=shown(text))
            raise file_error(path, message, line)
    # 64-bit machines wrote words with the top bit copied upward.
    words = np.array([int(text, 16) & 0xFFFFFFFF for _line, text in fields], "<u4")
    rows = words.reshape(BANDS, SIDE).T.copy().view(np.uint8)
    return np.unpackbits(rows, axis=1, count=SIDE, bitorder="little").astype(bool)


def _objects(path: PathLike, fields: list[Field], expected: bool) -> Iterator[Thing]:
    first = 0
    while expected:
        record, first = fields[first : first + FIELDS], first + FIELDS
        if len(record) < FIELDS:
            raise file_error(path, _("the file is truncated: its list of objects has no end."))
        line, texts = record[0][0], [text for _line, text in record]
        whole = all(re.fullmatch(r"[-+]?\d{1,10}", text) for text in texts)
        if not whole or record[-1][0] != line or int(texts[-1]) not in (0, 1):
            message = _(
                "an object is five whole numbers, code,x,y,degrees,more, after a grid of exactly "
                "8000 words; found {value}.",
                value=shown(",".join(text for number, text in record if number == line)),
            )
            raise file_error(path, message, line)
        code, x, y, degrees, more = map(int, texts)
        with blaming(path, line):
            yield _thing(code, x, y, degrees)
        expected = bool(more)
    if fields[first:]:
        message = _(
            "{path}: the list of objects has ended by line {line}; the rest is ignored.",
            path=path,
            line=fields[first][0],
        )
        warnings.warn(message, Notice, stacklevel=4)


def _thing(code: int, x: int, y: int, degrees: int) -> Thing:
    if code == BRICK:
        return Brick(x, y, degrees)
    if code in (LIT_LAMP, UNLIT_LAMP):
        return Lamp(x, y, lit=code == LIT_LAMP)
    return Cork(x, y) if code == CORK else Unknown(code, x, y, degrees)


def _records(thing: Thing, grid: Grid) -> Iterator[tuple[int, float, float, float]]:
    match thing:
        case Brick(x, y, degrees):
            yield BRICK, x, y, degrees
        case Cork(x, y):
            yield CORK, x, y, 0
        case Lamp(x, y, lit):
            yield LIT_LAMP if lit else UNLIT_LAMP, x, y, 0
        case Unknown(code, x, y, degrees):
            yield code, x, y, degrees
        case Wall(x1, y1):
            (dx, dy), length = thing.direction, thing.length
            degrees = math.degrees(math.atan2(dy, dx)) % 360
            for along, across in product(
                length / 2 + _brick_centres(length + thing.thickness, BRICK_LENGTH),
                _brick_centres(thing.thickness, BRICK_WIDTH),
            ):
                x, y = x1 + along * dx - across * dy, y1 + along * dy + across * dx
                if (
                    min(x, y) >= 0
                    and max(x, y) < SIDE * CELL
                    and grid[int(y / CELL), int(x / CELL)]
                ):
                    yield BRICK, x, y, degrees


def _brick_centres(span: float, brick: float) -> NDArray[np.float64]:
    """Evenly spaced about 0, so that bricks of this size cover the span."""
    reach = max(span - brick, 0) / 2
    return np.linspace(-reach, reach, math.ceil(span / brick))
