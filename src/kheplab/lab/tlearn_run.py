"""One run of the `tlearn` command: train or test a project, and leave the original's files."""

import os
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import number
from kheplab.errors import DivergedError, FileError, Interrupted, Notice
from kheplab.formats.files import check_writable, file_error, write_text
from kheplab.formats.tlearn.project import Project, member
from kheplab.formats.tlearn.results import (
    check_weights_fit,
    read_weights,
    write_error_log,
    write_weights,
)
from kheplab.i18n import _
from kheplab.network.result import TrainingResult
from kheplab.network.settings import Settings
from kheplab.network.tlearn_random import TlearnRandom
from kheplab.network.trainer import Trainer, divergence

LOG_INTERVAL = 2  # seconds, at least, between writings of the error log


@dataclass
class TlearnOptions:
    sweeps: int
    settings: dict[str, Any] = field(default_factory=dict)  # those of `train`
    unix: bool = True  # the edition, which decides the random draws and some of the files
    weights: str | None = None
    seed: int | None = None
    bias_offset: float = 0
    checkpoint_every: int = 0
    learn: bool = True
    verify: bool = False
    probe: bool = False


def run_tlearn(project: Project, options: TlearnOptions, show: Callable[[str], object]) -> None:
    """`show` is given the listings. After Ctrl-C, `Interrupted.partial` is the weights' file."""
    settings = Settings().changed(**options.settings)
    settings = settings if options.learn else settings.changed(rate=0)
    _check(project, options, settings)
    probed = project.configuration.selected if options.probe else ()
    trainer, earlier = _trainer(project, options, settings, probed)
    every = options.checkpoint_every * options.learn

    def save_weights(keep_existing: bool = False) -> Path | None:
        if not options.learn:
            return None
        result = trainer.result()
        path = Path(f"{project.root}.{earlier + result.sweeps}.wts")
        if not (keep_existing and path.exists()):
            write_weights(result.network, path, earlier + result.sweeps)
        return path

    def save_log() -> None:
        if settings.log_every:
            write_error_log(trainer.result(), f"{project.root}.err")

    def update_log() -> float:
        """Returns when to do so again: people watch this file grow."""
        started = time.monotonic()
        with suppress(FileError):  # Windows replaces no file that a program is reading
            save_log()
        return started + LOG_INTERVAL + 50 * (time.monotonic() - started)

    if options.learn and options.unix:
        write_text(f"{project.root}.pid", f"{os.getpid()}\n")
    if not earlier and (every or not options.unix):
        save_weights(keep_existing=bool(options.weights))
    log_due = update_log()
    try:
        while trainer.busy:
            total = earlier + trainer.done
            trainer.advance(trainer.done + every - total % every if every else trainer.goal)
            if trainer.diverged:
                raise DivergedError(divergence(settings))
            show(_listing(trainer.sweeper.watched, len(probed), settings))
            if every and trainer.busy and (earlier + trainer.done) % every == 0:
                save_weights()
            if time.monotonic() > log_due:
                log_due = update_log()
        save_weights()
    except KeyboardInterrupt:
        raise Interrupted(save_weights(keep_existing=not trainer.done)) from None
    except BrokenPipeError:
        save_weights()
        raise
    finally:
        save_log()


def _trainer(
    project: Project, options: TlearnOptions, settings: Settings, probed: tuple[int, ...]
) -> tuple[Trainer, int]:
    """Ready to start, and the sweeps that its weights have had."""
    seed = options.seed
    if seed is None or (seed == 0 and options.unix):
        seed = time.time_ns() % 2**31
    draws, topology, earlier = TlearnRandom(seed, options.unix), project.topology, 0
    if options.weights:
        network, earlier = read_weights(options.weights, topology)
    else:
        offset = number(_("the bias offset"), options.bias_offset, -1e30, 1e30)
        network = draws.network(topology, project.configuration.weight_limit, offset)
        if not options.learn:
            warnings.warn(_("Without -l, this tests random weights."), Notice, stacklevel=2)
    trainer = Trainer(
        [TrainingResult(network, settings=settings)],
        project.patterns,
        options.sweeps,
        order=draws.order(len(project.patterns)) if settings.order == "random" else None,
        watch=[*probed, *(topology.outputs if options.verify else ())],
    )
    return trainer, earlier


def _check(project: Project, options: TlearnOptions, settings: Settings) -> None:
    """Fail before the work, and not after it."""
    root, topology = project.root, project.topology
    settings.check_fit(topology)
    if project.stamped is None and (
        options.learn or settings.log_every or settings.teacher_forcing
    ):
        raise file_error(member(root, ".teach"), _("there is no such file."))
    if options.probe and not project.configuration.selected:
        message = _(
            "a probe lists the selected nodes. Under SPECIAL:, add a line like selected = 1"
        )
        raise file_error(member(root, ".cf"), message)
    if options.learn:
        check_weights_fit(topology, member(root, ".cf"))
        check_writable(f"{root}.{options.sweeps}.wts")
    if settings.log_every:
        check_writable(f"{root}.err")


def _listing(watched: NDArray[np.float32], probed: int, settings: Settings) -> str:
    """From (sweeps, ticks or copies, probed nodes and then outputs): probe lines, then verify's."""
    if not watched.size:
        return ""
    probes, outputs = watched[:, :, :probed], watched[:, :, probed:]
    if settings.copies > 1:
        probes = probes[:, :1]
    else:
        outputs = outputs[:, -1:]
    lines = [probed] * probes.shape[1] + [outputs[0].size]
    template = "".join("%7.3f\t" * values + "\n" for values in lines if values)
    table = np.hstack([part.reshape(len(watched), part[0].size) for part in (probes, outputs)])
    return (template * len(table)) % (*table.ravel().tolist(),)
