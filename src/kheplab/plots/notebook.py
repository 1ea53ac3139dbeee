"""The pictures that a notebook shows for our objects, each as the bytes of a PNG file."""

import io

from kheplab.control.run import Run
from kheplab.network.network import Network
from kheplab.plots.architecture import architecture_figure
from kheplab.plots.figures import new_figure, png_of
from kheplab.plots.lesson import draw_path
from kheplab.plots.world_picture import world_picture
from kheplab.robot.world import World

WORLD_PIXELS = 400
RUN_SIZE = (6.4, 6.8)  # inches


def world_png(world: World) -> bytes:
    world_picture(world, WORLD_PIXELS).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def network_png(network: Network) -> bytes:
    return png_of(architecture_figure(network))


def run_png(run: Run) -> bytes:
    figure = new_figure(*RUN_SIZE)
    draw_path(figure.add_subplot(), run)
    return png_of(figure)
