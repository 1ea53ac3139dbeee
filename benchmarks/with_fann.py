"""FANN in float, with incremental training and the linear error function: plain backpropagation."""

import ctypes
import ctypes.util
import tempfile
from ctypes import c_float, c_uint, c_void_p
from functools import partial
from pathlib import Path

from benchmarks.worker import ELMAN, MOMENTUM, RATE, SWEEPS, Setting, Workload, serve

INCREMENTAL, LINEAR_ERROR, SIGMOID = 0, 0, 3
STEEPNESS = 0.5  # FANN's sigmoid doubles it


def prepare(setting: Setting) -> dict[str, Workload]:
    fann = ctypes.CDLL(ctypes.util.find_library("floatfann") or "libfloatfann.so.2")
    fann.fann_create_standard_array.restype = fann.fann_read_train_from_file.restype = c_void_p

    def train(sizes: list[int], data: c_void_p, patterns: int) -> int:
        network = c_void_p(fann.fann_create_standard_array(3, (c_uint * 3)(*sizes)))
        fann.fann_set_training_algorithm(network, INCREMENTAL)
        fann.fann_set_train_error_function(network, LINEAR_ERROR)
        for layer in "hidden", "output":
            getattr(fann, f"fann_set_activation_function_{layer}")(network, SIGMOID)
            getattr(fann, f"fann_set_activation_steepness_{layer}")(network, c_float(STEEPNESS))
        fann.fann_set_learning_rate(network, c_float(RATE))
        fann.fann_set_learning_momentum(network, c_float(MOMENTUM))
        fann.fann_randomize_weights(network, c_float(-1), c_float(1))
        passes = SWEEPS // patterns
        fann.fann_train_on_data(network, data, passes, 0, c_float(-1))  # no reports, no early stop
        fann.fann_destroy(network)
        return passes * patterns

    workloads: dict[str, Workload] = {}
    with tempfile.TemporaryDirectory() as folder:
        for shape, (inputs, targets) in setting["patterns"].items():
            sizes, path = [int(size) for size in shape.split("-")], Path(folder, shape)
            if shape == ELMAN:  # FANN has no delays, so its context is more inputs, which stay put
                sizes[0], inputs = sizes[0] + sizes[1], [row + [0.5] * sizes[1] for row in inputs]
            rows = [
                [len(inputs), sizes[0], sizes[-1]],
                *map(list.__add__, inputs, targets, strict=True),
            ]
            path.write_text("\n".join(" ".join(map(str, row)) for row in rows))
            data = c_void_p(fann.fann_read_train_from_file(bytes(path)))
            workloads[shape] = partial(train, sizes, data, len(inputs))
    return workloads


if __name__ == "__main__":
    serve(prepare)
