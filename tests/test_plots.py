import numpy as np
import pytest
from matplotlib.patches import FancyArrowPatch
from PIL import Image, ImageColor
from samples import random_network, random_patterns

import kheplab as kl
from kheplab.plots import colours, video


def is_colour(picture, colour):
    return (np.array(picture.convert("RGB")) == ImageColor.getrgb(colour)).all(axis=-1)


def test_a_picture_shows_the_grid_cell_for_cell(folder):
    world = kl.World([kl.Brick(200, 100, 30), kl.Cork(400, 200)], width=600, height=300)
    kl.save_picture(world, "it.png", pixels=300)
    with Image.open("it.png") as picture:
        drawn = is_colour(picture, colours.WALL) | is_colour(picture, colours.CORK)
    np.testing.assert_array_equal(drawn[1:-1, 1:-1], world.grid[1:-1, 1:-1])


def test_the_last_frame_has_one_robot_where_the_run_ended_and_its_trail(folder, classic, arena):
    run = kl.drive(classic, arena, steps=90, seed=1)
    kl.save_video(run, "it.gif")
    with Image.open("it.gif") as film:
        assert film.n_frames == 90
        film.seek(89)
        stage = film.crop((video.BORDER,) * 2 + (video.BORDER + video.SIDE,) * 2)
    body = np.argwhere(is_colour(stage, colours.BODY))[:, ::-1] * 1000 / video.SIDE
    assert 25 < np.hypot(*(body - run.final_pose[:2]).T).max() < 35
    assert is_colour(stage, colours.TRAIL).sum() > 50


@pytest.mark.parametrize("steps", [1, 5000])
def test_any_run_in_any_shape_of_world_can_be_filmed(folder, classic, steps, monkeypatch):
    monkeypatch.setattr(video, "MOST_FRAMES", 10)
    kl.save_video(kl.drive(classic, kl.World(width=70, height=3000), steps=steps, seed=1), "it.gif")
    with Image.open("it.gif") as film:
        assert film.n_frames == min(steps, 11)


def test_the_figure_plots_the_real_numbers(folder, arena):
    taught = kl.teach()
    run = kl.drive(taught.controller, arena, steps=50, seed=1)
    figure = kl.lesson_figure(taught.training, run)
    axes = {axes.get_label(): axes for axes in figure.axes}
    np.testing.assert_array_equal(axes["error"].lines[0].get_ydata(), taught.training.rms_log)
    np.testing.assert_array_equal(axes["path"].lines[0].get_xdata()[:-1], run.trace["x"])
    areas = np.array(
        [square.get_extents().width ** 2 for square in axes["weights"].collections[1].get_paths()]
    )
    sizes = np.abs(taught.controller.weights)
    np.testing.assert_allclose(areas / areas.max(), sizes / sizes.max(), atol=1e-6)
    kl.save_figure(figure, "it.svg")
    assert "<svg" in (folder / "it.svg").read_text()


def test_a_large_hinton_diagram_keeps_the_bias_wide_enough_to_see():
    network = kl.Network.layered(200, 90, 10, seed=1)
    axes = kl.weights_figure(network).axes[0]
    picture = axes.images[0].get_array()
    np.testing.assert_array_equal(picture[:90, :201], network.weights[: 90 * 201].reshape(90, 201))
    assert picture.mask[:90, 201:].all()
    left, right = axes.get_xlim()
    assert (min(line.get_xdata()[0] for line in axes.lines) - left) / (right - left) >= 8 / 298


def test_a_few_inputs_and_outputs_can_be_read_beside_many_nodes(folder):
    network = kl.Network.layered(3, 2000, 2, seed=1)
    links = network.topology
    negative = (links.senders == 2) | (links.receivers == links.outputs[1])
    figure = kl.weights_figure(network.with_weights(np.where(negative, -1, 1)))
    kl.save_figure(figure, "it.png")
    axes, pixels = figure.axes[0], np.asarray(Image.open("it.png").convert("RGB"), int)
    across, down = (
        {
            label.get_text(): tick
            for label, tick in zip(side.get_ticklabels(), side.get_ticklocs(), strict=True)
        }
        for side in (axes.xaxis, axes.yaxis)
    )

    def is_negative(x, y):
        right, up = (axes.transData + figure.transFigure.inverted()).transform((x, y))
        red, _green, blue = pixels[int((1 - up) * len(pixels)), int(right * pixels.shape[1])]
        return red > blue

    assert [is_negative(across[name], 500) for name in ("bias", "i1", "i2", "i3")] == [0, 0, 1, 0]
    assert is_negative(1000, down["2002"]) and not is_negative(1000, down["2002"] - 60)


def test_the_diagram_has_an_arrow_for_each_link_or_a_count_for_each_bundle():
    axes = kl.architecture_figure(kl.load_project("xor").network(1)).axes[0]
    assert sum(isinstance(patch, FancyArrowPatch) for patch in axes.patches) == 6
    axes = kl.architecture_figure(kl.load_project("letters").network(1)).axes[0]
    assert sorted(int(text.get_text()) for text in axes.texts[4:]) == [10, 40, 40, 100]


@pytest.mark.parametrize("seed", [0, 3, 11])
def test_any_graph_can_be_drawn(seed):
    network = random_network(seed)
    patterns = random_patterns(network, 70)
    activity = network.probe(patterns, range(network.topology.first_node, network.topology.units))
    for figure in (
        kl.architecture_figure(network),
        kl.activations_figure(network, patterns),
        kl.components_figure(kl.principal_components(activity)),
    ):
        assert figure.axes[0].get_title("left")
    leaves = kl.cluster_figure(kl.cluster(activity, ["x"] * 70)).axes[0].get_yticklabels()
    assert sum(1 + int(leaf.get_text()[1:].strip(" (+)") or 0) for leaf in leaves) == 70
