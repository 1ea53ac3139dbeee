"""A recorded run as a table, with a row for each step."""

from collections.abc import Sequence

import numpy as np

from kheplab.control.run import Run, traced_runs
from kheplab.formats.files import PathLike, replacing
from kheplab.robot.body import SENSOR_NAMES

WHOLE_COLUMNS = [*SENSOR_NAMES, "left", "right", "bumped"]
HEADER = ",".join(["step", "x", "y", "heading_degrees", *WHOLE_COLUMNS]) + "\n"
ROW = "%d,%.4f,%.4f,%.4f" + ",%d" * len(WHOLE_COLUMNS) + "\n"
ROWS_AT_ONCE = 10_000


def write_trace(runs: Run | Sequence[Run], path: PathLike) -> None:
    """Several robots follow one another, each with its number, from 1, in a first column."""
    runs = traced_runs(runs)
    with replacing(path) as file:
        file.write(("robot," * (len(runs) > 1) + HEADER).encode())
        for robot, run in enumerate(runs, 1):
            template = f"{robot}," * (len(runs) > 1) + ROW
            for first in range(0, len(run.trace), ROWS_AT_ONCE):
                part = run.trace[first : first + ROWS_AT_ONCE]
                pose = [part["x"], part["y"], np.degrees(part["heading"])]
                rest = [*part["proximity"].T, *part["light"].T, part["left"], part["right"]]
                columns = [first + np.arange(len(part)), *pose, *rest, part["bumped"]]
                rows = zip(*(column.tolist() for column in columns), strict=True)
                file.write("".join(template % row for row in rows).encode())
