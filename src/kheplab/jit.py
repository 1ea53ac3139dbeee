"""How kheplab's kernels are compiled: `@kernel` is called from Python, `@helper` from kernels.

No fast-math flag is set, so the compiler keeps the order of operations, and a run comes out the
same whether it is computed alone or in a vector beside others.
"""

import hashlib
import logging
import math
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
import platformdirs
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import DTypeLike, NDArray

from kheplab.i18n import _
from kheplab.plain_loops import PlainLoops

type Record = Any  # one element of a structured array; kernels reach its fields as attributes

KERNEL_SOURCES = (
    "jit.py",
    "plain_loops.py",
    "simd/*.py",
    "network/*.py",
    "robot/*.py",
    "control/*.py",
)
CACHE_LINE = 64  # bytes
OPTIONS = {
    "fastmath": False,
    "error_model": "numpy",  # no check before each division
    "_nrt": False,  # kernels own no memory, so they need no reference counts
    "no_cfunc_wrapper": True,
    "pipeline_class": PlainLoops,
}

_entry_points: dict[Callable[..., Any], Callable[..., Any]] = {}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` at its first call, keep the code on disk, and run it without the GIL."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_folder())
    try:
        return cast(Function, numba.njit(nogil=True, cache=True, **OPTIONS)(function))
    except RuntimeError:  # no folder can be written to, so every run compiles
        return cast(Function, numba.njit(nogil=True, **OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call `function`, and inline it there. From Python it runs as written."""
    return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))


def bind[Result](
    compiled: Callable[..., Result], *first: Any, floats: int = 0
) -> Callable[..., Result]:
    """A kernel with its first arguments fixed, and then so many floats still to come.

    An ordinary call spends a microsecond on finding its arguments' types, which is more than a
    step takes. Here that is done once, so every binding of a kernel must have the same types.
    """
    if compiled not in _entry_points:
        signature = (*map(numba.typeof, first), *[numba.float64] * floats)
        _entry_points[compiled] = cast(Any, compiled).compile(signature)
    return partial(_entry_points[compiled], *first)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line: a vector that straddles two takes twice as long."""
    memory = np.zeros(np.dtype(dtype).itemsize * math.prod(shape) + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % CACHE_LINE)


@cache
def _cache_folder() -> Path:
    # Numba notices neither an edit to a helper in another file nor a changed option.
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for pattern in KERNEL_SOURCES:
        for source in sorted(Path(__file__).parent.glob(pattern)):
            digest.update(source.read_bytes())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("kheplab", appauthor=False)
    return Path(root, digest.hexdigest()[:16])


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run, once."""

    told = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("kheplab.") and not self.told:
            self.told = True
            logging.getLogger("kheplab").warning(
                _("Compiling for this computer. It takes some seconds, the first time only.")
            )

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
