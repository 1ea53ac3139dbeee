"""The built-in worlds. Each is 1 m square, so that it can also be saved as a `.world` file."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from kheplab.i18n import _
from kheplab.robot.objects import BRICK_WIDTH, Brick, Cork, Lamp, Thing, Wall

type Point = tuple[float, float]


class Design(NamedTuple):
    description: str
    furniture: Callable[[], list[Thing]]  # all but the outer walls
    start_area: tuple[float, float, float, float] | None = None


def designs() -> dict[str, Design]:
    return {
        "empty": Design(_("four walls and nothing else"), list),
        "room": Design(_("a furnished room with wide passages"), _room),
        "apartment": Design(_("four rooms joined by doors"), _apartment),
        "arena": Design(_("twelve loose walls at all angles"), _arena),
        "round": Design(_("a circular pen around an island"), _round),
        "loop": Design(_("a closed corridor with bends both ways"), _loop, (60, 300, 160, 700)),
        "maze": Design(_("a maze with dead ends"), _maze),
        "forest": Design(_("rows of corks, which sensors barely see"), _forest),
        "clutter": Design(_("scattered bricks and corks with tight gaps"), _clutter),
        "lamps": Design(_("three lamps, and screens that cast shadows"), _lamps),
        "deceptive": Design(
            _("a maze whose goal lies behind a dead end"), _deceptive, (480, 880, 520, 920)
        ),
    }


def walls(*corners: Point, thickness: float = BRICK_WIDTH, rounded: bool = False) -> list[Thing]:
    """A wall from each corner to the next."""
    return [Wall(*start, *end, thickness, rounded) for start, end in pairwise(corners)]


def outer_walls(width: float = 1000, height: float = 1000) -> list[Thing]:
    near, right, bottom = BRICK_WIDTH / 2, width - BRICK_WIDTH / 2, height - BRICK_WIDTH / 2
    return walls((near, near), (right, near), (right, bottom), (near, bottom), (near, near))


def _circle(x: float, y: float, radius: float, sides: int = 48) -> list[Point]:
    angles = (math.tau * (corner + 0.5) / sides for corner in range(sides + 1))
    return [(round(x + radius * math.cos(a)), round(y + radius * math.sin(a))) for a in angles]


def _room() -> list[Thing]:
    return [
        Wall(260, 270, 340, 270, thickness=110),
        Wall(700, 690, 740, 650, thickness=120),
        *walls((640, 10), (640, 250), (780, 250)),
        *walls((10, 560), (190, 560)),
        *walls((400, 990), (400, 780)),
        *walls((830, 990), (990, 830)),
        Brick(490, 500, 45),
        Brick(210, 790, 120),
        Cork(850, 440),
    ]


def _apartment() -> list[Thing]:
    return [
        *walls((420, 10), (420, 160)),
        *walls((420, 340), (420, 440), (260, 440)),
        *walls((10, 440), (90, 440)),
        *walls((420, 440), (580, 440), (580, 680)),
        *walls((580, 860), (580, 990)),
        *walls((580, 560), (720, 560)),
        *walls((900, 560), (990, 560)),
        Wall(690, 240, 760, 240, thickness=90),
        Wall(270, 720, 270, 760, thickness=100),
    ]


def _arena() -> list[Thing]:
    ends = [
        (150, 160, 300, 160),
        (480, 10, 480, 180),
        (680, 150, 820, 230),
        (10, 380, 170, 380),
        (340, 330, 420, 460),
        (600, 370, 740, 420),
        (870, 540, 990, 540),
        (170, 580, 240, 710),
        (440, 650, 590, 600),
        (740, 700, 740, 840),
        (200, 870, 340, 840),
        (530, 830, 530, 990),
    ]
    return [Wall(*wall) for wall in ends]


def _round() -> list[Thing]:
    pen = walls(*_circle(500, 500, 600), thickness=240, rounded=True)
    return [*pen, Wall(500, 500, 500, 500, thickness=240, rounded=True)]


def _loop() -> list[Thing]:
    return [
        *walls((240, 750), (240, 250), (760, 250), (760, 750), thickness=100, rounded=True),
        Wall(290, 340, 710, 340, thickness=100),
        Wall(500, 610, 500, 990, thickness=80, rounded=True),
        Wall(-10, 100, 100, -10, thickness=80),
        Wall(900, -10, 1010, 100, thickness=80),
        Wall(-10, 900, 100, 1010, thickness=80),
        Wall(900, 1010, 1010, 900, thickness=80),
        *walls((390, 1010), (500, 900), (610, 1010), thickness=80),
    ]


def _maze() -> list[Thing]:
    # Corners of a 6 by 6 grid of cells, as (column, row).
    runs = [
        [(1, 0), (1, 2), (2, 2)],
        [(2, 1), (4, 1), (4, 2)],
        [(3, 1), (3, 3), (1, 3), (1, 4)],
        [(5, 0), (5, 1)],
        [(6, 2), (5, 2), (5, 3), (4, 3), (4, 4), (2, 4)],
        [(0, 5), (2, 5)],
        [(3, 4), (3, 5)],
        [(4, 6), (4, 5), (5, 5), (5, 4)],
    ]
    lines = [10, 174, 336, 500, 664, 826, 990]
    return [wall for run in runs for wall in walls(*[(lines[i], lines[j]) for i, j in run])]


def _forest() -> list[Thing]:
    return [
        Cork(125 + 150 * column + 75 * (row % 2), 110 + 130 * row)
        for row in range(7)
        for column in range(6 - row % 2)
    ]


def _clutter() -> list[Thing]:
    # A sunflower's spiral looks scattered, but leaves no clumps and no clearings.
    golden_angle = math.pi * (3 - math.sqrt(5))
    things: list[Thing] = []
    for n in range(85):
        radius = 70 * math.sqrt(n + 0.5)
        x = round(500 + radius * math.cos(n * golden_angle))
        y = round(500 + radius * math.sin(n * golden_angle))
        if 45 < x < 955 and 45 < y < 955:
            things.append(Brick(x, y, n * 47 % 180) if n % 3 else Cork(x, y))
    return things


def _lamps() -> list[Thing]:
    return [
        Lamp(200, 200),
        Lamp(790, 380),
        Lamp(400, 800),
        *walls((340, 150), (340, 300)),
        *walls((700, 520), (860, 520)),
        *walls((260, 680), (420, 640)),
        Cork(690, 300),
    ]


def _deceptive() -> list[Thing]:
    # The way to the unlit lamp starts by leading away from it, round the foot of the funnel.
    return [
        Lamp(500, 110, lit=False),
        *walls((300, 830), (300, 520), (440, 260), (560, 260), (700, 520), (700, 990)),
        *walls((10, 620), (170, 620)),
        *walls((300, 520), (150, 420)),
        *walls((10, 250), (200, 250)),
        *walls((370, 390), (330, 130)),
        *walls((700, 520), (990, 400)),
    ]
