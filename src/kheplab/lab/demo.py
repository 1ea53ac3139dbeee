"""The classic recipe from end to end: teach, score, drive, and draw it all."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kheplab.control.evaluation import evaluate
from kheplab.control.run import drive
from kheplab.control.scores import Scores
from kheplab.errors import Interrupted
from kheplab.formats.by_name import save
from kheplab.formats.files import fresh_paths
from kheplab.i18n import _
from kheplab.lab.recipe import Taught, teach
from kheplab.plots.figures import save_figure
from kheplab.plots.lesson import lesson_figure
from kheplab.plots.video import save_video
from kheplab.robot.world import World
from kheplab.work import Progress

FILMED_STEPS = 1_200


class DemoFiles(NamedTuple):
    controller: Path
    patterns: Path
    figure: Path
    video: Path

    @classmethod
    def new_in(cls, folder: Path) -> DemoFiles:
        return cls(
            *fresh_paths(folder, ["controller.json", "patterns.csv", "figure.png", "drive.gif"])
        )


@dataclass(frozen=True)
class Demo:
    taught: Taught
    scores: Scores


def run_demo(world: World, seed: int, files: DemoFiles, stage: Callable[[str], Progress]) -> Demo:
    """`stage` is told of each stage as it starts. After Ctrl-C, what was learned is saved."""
    try:
        taught = teach(seed=seed, progress=stage(_("Teaching")))
    except Interrupted as stop:
        if stop.partial.training.sweeps:
            save(stop.partial.controller, files.controller)
        raise
    save(taught.controller, files.controller)
    save(taught.situations, files.patterns)
    scores = evaluate(taught.controller, world, seed=seed, progress=stage(_("Scoring")))
    run = drive(taught.controller, world, steps=FILMED_STEPS, seed=seed)
    drawing = stage(_("Drawing"))
    save_figure(lesson_figure(taught.training, run), files.figure)
    save_video(run, files.video, drawing)
    return Demo(taught, scores)
