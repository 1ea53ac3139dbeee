"""A recorded run as a table, with a row for each step."""

import numpy as np

from kheplab.control.run import Run
from kheplab.formats.files import PathLike, replacing
from kheplab.robot.body import SENSOR_NAMES

WHOLE_COLUMNS = [*SENSOR_NAMES, "left", "right", "bumped"]
HEADER = ",".join(["step", "x", "y", "heading_degrees", *WHOLE_COLUMNS]) + "\n"
ROW = "%d,%.4f,%.4f,%.4f" + ",%d" * len(WHOLE_COLUMNS) + "\n"
ROWS_AT_ONCE = 10_000


def write_trace(run: Run, path: PathLike) -> None:
    run.check_traced()
    with replacing(path) as file:
        file.write(HEADER.encode())
        for first in range(0, len(run.trace), ROWS_AT_ONCE):
            part = run.trace[first : first + ROWS_AT_ONCE]
            pose = [part["x"], part["y"], np.degrees(part["heading"])]
            rest = [*part["proximity"].T, *part["light"].T, part["left"], part["right"]]
            columns = [first + np.arange(len(part)), *pose, *rest, part["bumped"]]
            rows = zip(*(column.tolist() for column in columns), strict=True)
            file.write("".join(ROW % row for row in rows).encode())
