"""Smooth drawing with Pillow, whose own shapes have jagged edges."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from PIL import Image, ImageDraw, ImageFont

from kheplab.plots import colours

type Point = tuple[float, float]

FINE = 2  # shapes are drawn this many times larger, then reduced


class Pen(Protocol):
    def line(self, points: Iterable[Point], colour: str, width: float) -> None: ...
    def polygon(self, points: Iterable[Point], colour: str) -> None: ...
    def disc(self, centre: Point, radius: float, colour: str) -> None: ...


class Sketch:
    """Draws on a picture that is FINE times too large. Lengths are in final pixels."""

    def __init__(self, picture: Image.Image, corner: Point = (0, 0)) -> None:
        self.picture, self._corner = picture, corner
        self._pen = ImageDraw.Draw(picture)

    def part(self, left: int, top: int, right: int, bottom: int) -> Sketch:
        """A copy of a rectangle, which keeps this sketch's coordinates."""
        box = (FINE * left, FINE * top, FINE * right, FINE * bottom)
        return Sketch(self.picture.crop(box), (left, top))

    def line(self, points: Iterable[Point], colour: str, width: float) -> None:
        self._pen.line(self._fine(points), colour, round(FINE * width), joint="curve")

    def polygon(self, points: Iterable[Point], colour: str) -> None:
        self._pen.polygon(self._fine(points), colour)

    def disc(self, centre: Point, radius: float, colour: str) -> None:
        self._pen.circle(self._fine([centre])[0], FINE * radius, colour)

    def finished(self) -> Image.Image:
        return self.picture.reduce(FINE)

    def _fine(self, points: Iterable[Point]) -> list[Point]:
        return [(FINE * (x - self._corner[0]), FINE * (y - self._corner[1])) for x, y in points]


def write(
    picture: Image.Image,
    place: Point,
    text: str,
    size: int,
    colour: str = colours.INK,
    *,
    align: float = 0.5,
    bold: bool = False,
) -> None:
    """Put text on a finished picture. `align` is 0 to start at `place`, and 1 to end there."""
    mask = _lettering(text, size, bold)
    picture.paste(colour, (round(place[0] - align * mask.width), round(place[1] - size)), mask)


@lru_cache(maxsize=2048)
def _lettering(text: str, size: int, bold: bool) -> Image.Image:
    font = _font(size, bold)
    mask = Image.new("L", (int(font.getlength(text)) + 2, 2 * size))
    ImageDraw.Draw(mask).text((1, size), text, 255, font, anchor="lm")
    return mask


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    # Matplotlib's typeface has the accents that Pillow's lacks, and matches the figures.
    package = find_spec("matplotlib")
    fonts = Path(str(package and package.origin)).parent / "mpl-data" / "fonts" / "ttf"
    return ImageFont.truetype(fonts / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"), size)
