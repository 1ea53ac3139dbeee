"""`kheplab demo` and `kheplab teach`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import kheplab as kl
from kheplab import defaults
from kheplab.cli.options import AsJson, Seed, WorldName
from kheplab.cli.output import print_json, print_scores, print_table, progress_bar, say
from kheplab.console import warn
from kheplab.i18n import _
from kheplab.shell import quoted

if TYPE_CHECKING:
    from kheplab.lab.recipe import Taught

MOST_ROWS = 40  # of a longer table, only the worst are printed


def demo(
    seed: Seed = defaults.CLASSIC_SEED,
    out: Annotated[
        Path, Option(help=_("The folder for the results. No file in it is overwritten."))
    ] = Path("kheplab-demo"),
    world: WorldName = defaults.WORLD,
    as_json: AsJson = False,
) -> None:
    with progress_bar() as stage:
        stage(_("Starting"))
        from kheplab.lab.demo import DemoFiles, run_demo

        files = DemoFiles.new_in(out)
        try:
            result = run_demo(kl.load_world(world), seed, files, stage)
        except KeyboardInterrupt:
            if files.controller.exists():
                warn(_("Stopped. What was learned is in {path}.", path=files.controller))
            raise

    runs, steps = defaults.SCORED_RUNS, defaults.SCORED_STEPS
    scores = {"controller": files.controller.name, "world": world, "runs": runs, "steps": steps}
    scores |= result.scores.summary()
    if as_json:
        lesson = _lesson_fields(result.taught)
        print_json({"seed": seed, **lesson, "scores": scores, "files": files._asdict()})
        return
    say(_("1. What the network was taught, and what it answers"), "bold")
    _print_lesson(result.taught)
    say()
    say(_("2. How it drives: {runs} runs of {steps} steps", runs=runs, steps=steps), "bold")
    print_scores([scores])
    say()
    say(_("3. Files"), "bold")
    say(_("{path}: the robot driving", path=files.video))
    say(_("{path}: the error curve, the weights and the path", path=files.figure))
    say(_("{path}: the controller", path=files.controller))
    say(_("{path}: the table, to edit and teach again", path=files.patterns))
    say()
    command = f"kheplab drive {quoted(files.controller.as_posix())} -w clutter --video hard.gif"
    say(_("Next, see where it fails: {command}", command=command))


def teach(
    out: Annotated[
        Path, Option("--out", "-o", help=_("The controller to write: .json, .red or RedNeuronal."))
    ],
    patterns: Annotated[
        Path | None, Argument(help=_("A CSV file of situations; the classic table by default."))
    ] = None,
    seed: Seed = defaults.CLASSIC_SEED,
    two_level: Annotated[
        bool, Option("--two-level", help=_("Full speed forward above 0.75, else backward."))
    ] = False,
    hidden: Annotated[int, Option(help=_("Hidden nodes."))] = defaults.HIDDEN,
    rate: Annotated[float, Option(help=_("The learning rate."))] = defaults.RATE,
    momentum: Annotated[
        float, Option(help=_("The share of a weight's last change that is repeated."))
    ] = defaults.MOMENTUM,
    tolerance: Annotated[
        float, Option(help=_("Stop once every pattern's error is below this; 0 never stops early."))
    ] = defaults.TOLERANCE,
    sweeps: Annotated[
        int | None, Option(help=_("The most patterns to present; by default a million or more."))
    ] = None,
    as_json: AsJson = False,
) -> None:
    from kheplab.formats.by_name import check_saveable

    situations = kl.load_situations(patterns) if patterns else None
    settings: dict[str, Any] = {"seed": seed, "hidden": hidden, "two_level": two_level}
    settings |= {"rate": rate, "momentum": momentum, "tolerance": tolerance}
    with progress_bar() as stage:
        progress = stage(_("Teaching"))
        check_saveable(kl.teach(situations, sweeps=0, **settings).controller, out)
        try:
            taught = kl.teach(situations, sweeps=sweeps, progress=progress, **settings)
        except kl.Interrupted as stop:
            if stop.partial.training.sweeps:
                kl.save(stop.partial.controller, out)
                warn(_("Stopped. What was learned is in {path}.", path=out))
            raise
    kl.save(taught.controller, out)

    if as_json:
        print_json({"seed": seed, **_lesson_fields(taught), "controller": out})
    else:
        _print_lesson(taught)
        say(_("Wrote {path}", path=out))


def _lesson_fields(taught: Taught) -> dict[str, Any]:
    situations = taught.situations
    columns = {
        "label": situations.labels,
        "readings": situations.readings.astype(int).tolist(),
        "target": situations.targets.tolist(),
        "answer": taught.answers.tolist(),
        "error": taught.errors.tolist(),
    }
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    training = taught.training
    return {"sweeps": training.sweeps, "converged": training.converged, "patterns": rows}


def _print_lesson(taught: Taught) -> None:
    situations, answers, errors = taught.situations, taught.answers, taught.errors
    missed = errors >= (taught.tolerance or float("inf"))
    rows = [
        [
            situations.labels[row] or row + 1,
            " ".join(f"{reading:3.0f}" for reading in situations.readings[row]),
            "{:.2f} {:.2f}".format(*situations.targets[row]),
            "{:.2f} {:.2f}".format(*answers[row]) + " *" * int(missed[row]),
        ]
        for row in sorted((-errors).argsort()[:MOST_ROWS])
    ]
    sensors = " ".join(f"{name:>3}" for name in situations.sensor_names)
    print_table([_("situation"), sensors, _("target L R"), _("answer L R")], rows, words=4)
    if len(rows) < len(situations):
        say(_("These are the {a} worst of {b} patterns.", a=len(rows), b=len(situations)))
    figures = {"sweeps": taught.training.sweeps, "worst": errors.max()}
    say(_("After {sweeps} sweeps, the largest error of a pattern is {worst:.6f}.", **figures))
    if missed.any():
        warn(
            _(
                "Patterns not within the tolerance of {tolerance:g} (*): {count}. Look for similar "
                "readings with different targets, or try a lower --rate, another --seed "
                "or another number of --hidden nodes.",
                tolerance=taught.tolerance,
                count=missed.sum(),
            )
        )
    elif taught.tolerance:
        say(_("Every pattern is within the tolerance of {value:g}.", value=taught.tolerance))
