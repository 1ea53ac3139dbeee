"""Outlines in SVG's notation, which serve the world's canvas and the close-up alike."""

from collections.abc import Iterable

from kheplab.plots.sketch import Point
from kheplab.ui.markup import path


class Shapes(list[tuple[str, str, float]]):
    """Each is an outline, a colour and a line's width, or 0 to fill it. It is a `Pen`."""

    def line(self, points: Iterable[Point], colour: str, width: float) -> None:
        self.append((path([*points]), colour, width))

    def polygon(self, points: Iterable[Point], colour: str) -> None:
        self.append((path([*points], closed=True), colour, 0))

    def disc(self, centre: Point, radius: float, colour: str, width: float = 0) -> None:
        arc = f"a{radius:.1f} {radius:.1f} 0 1 0 "
        start = f"M{centre[0] - radius:.1f} {centre[1]:.1f}"
        self.append((f"{start}{arc}{2 * radius:.1f} 0{arc}{-2 * radius:.1f} 0", colour, width))
