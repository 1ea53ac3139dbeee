"""`kheplab train`."""

import re
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import kheplab as kl
from kheplab import defaults
from kheplab.cli.options import AsJson, CodesFile, Resets, Targets, in_panel, listed
from kheplab.cli.output import figure_or_dash, print_json, print_table, progress_bar, say
from kheplab.console import warn
from kheplab.i18n import _
from kheplab.shell import quoted

if TYPE_CHECKING:
    from kheplab.lab.course import Course

MOST_ROWS = 40


TABLE, RUN, LEARNING, TIME = _("Tables"), _("The run"), _("Learning"), _("Sequences")


def train(
    source: Annotated[
        str, Argument(help=_("A tlearn project, a .csv file, or a name from `kheplab examples`."))
    ],
    out: Annotated[
        Path | None,
        Option("--out", "-o", help=_("The .json or .wts file to write; by default a new one.")),
    ] = None,
    target: Targets = None,
    hidden: Annotated[
        str | None,
        in_panel(
            TABLE,
            _(
                "Hidden nodes: 6, or 6,4 for two layers, or 0. By default {n}.",
                n=defaults.TABLE_HIDDEN,
            ),
        ),
    ] = None,
    classes: Annotated[
        list[str] | None, in_panel(TABLE, _("A column whose numbers stand for classes."))
    ] = None,
    ignore: Annotated[list[str] | None, in_panel(TABLE, _("A column to leave out."))] = None,
    sweeps: Annotated[
        int | None, in_panel(RUN, _("Patterns to present in all; by default 50,000 or 100 passes."))
    ] = None,
    seed: Annotated[
        int, Option(help=_("The same seed gives the same result."), rich_help_panel=RUN)
    ] = 1,
    seeds: Annotated[
        int, in_panel(RUN, _("Train this many networks, from --seed on, each to its own file."))
    ] = 1,
    validation: Annotated[
        str | None,
        in_panel(RUN, _("Patterns to watch but not learn: a file, or a share such as 0.2.")),
    ] = None,
    checkpoint_every: Annotated[
        int | None, in_panel(RUN, _("Save after every so many sweeps."))
    ] = None,
    resume: Annotated[
        bool, in_panel(RUN, _("Go on exactly from where the -o file stopped."), "--resume")
    ] = False,
    weights: Annotated[
        Path | None, in_panel(RUN, _("Start from the weights in this file."))
    ] = None,
    log_every: Annotated[
        int | None, in_panel(RUN, _("Sweeps in an entry of the error log."))
    ] = None,
    stop_below: Annotated[
        float | None, in_panel(RUN, _("Stop at an entry whose RMS error is below this."))
    ] = None,
    tolerance: Annotated[
        float | None, in_panel(RUN, _("Stop once every pattern's error is below this."))
    ] = None,
    threads: Annotated[int | None, in_panel(RUN, _("By default, all the cores."))] = None,
    rate: Annotated[
        float | None,
        in_panel(LEARNING, _("The learning rate; by default {n}.", n=defaults.TRAINING_RATE)),
    ] = None,
    momentum: Annotated[
        float | None, in_panel(LEARNING, _("By default {n}.", n=defaults.MOMENTUM))
    ] = None,
    order: Annotated[
        str | None,
        in_panel(LEARNING, _("sequential (for projects), shuffled (for tables) or random.")),
    ] = None,
    loss: Annotated[str | None, in_panel(LEARNING, _("squared or cross-entropy."))] = None,
    update_every: Annotated[
        int | None, in_panel(LEARNING, _("Sweeps between changes of the weights."))
    ] = None,
    rule: Annotated[str | None, in_panel(TIME, _("backprop, rtrl or bptt."))] = None,
    copies: Annotated[int | None, in_panel(TIME, _("Copies of the network for BPTT."))] = None,
    ticks: Annotated[int | None, in_panel(TIME, _("Steps on each pattern."))] = None,
    blank_inputs: Annotated[
        bool, in_panel(TIME, _("No inputs after the first tick."), "--blank-inputs")
    ] = False,
    blank_targets: Annotated[
        bool, in_panel(TIME, _("No targets after the first tick."), "--blank-targets")
    ] = False,
    teacher_forcing: Annotated[
        bool, in_panel(TIME, _("Outputs send their targets."), "--teacher-forcing")
    ] = False,
    reset: Resets = None,
    codes: CodesFile = None,
    as_json: AsJson = False,
) -> None:
    from kheplab.lab.course import Course, CourseOptions

    given = {
        "rate": rate, "momentum": momentum, "order": order, "loss": loss,
        "update_every": update_every, "log_every": log_every,
        "stop_below": stop_below, "tolerance": tolerance,
        "rule": rule or ("bptt" if copies and copies > 1 else None), "copies": copies,
        "ticks": ticks, "blank_inputs": blank_inputs or None,
        "blank_targets": blank_targets or None, "teacher_forcing": teacher_forcing or None,
    }  # fmt: skip
    options = CourseOptions(
        source, out, targets=listed(target), classes=listed(classes), ignore=listed(ignore),
        hidden=_layers(hidden), codes=codes, resets=reset, validation=validation,
        seed=seed, seeds=seeds, weights=weights, resume=resume, sweeps=sweeps,
        settings={name: value for name, value in given.items() if value is not None},
    )  # fmt: skip
    course = Course(options)
    try:
        with progress_bar() as stage:
            models = course.run(checkpoint_every, threads, stage(_("Training")))
    except (kl.Interrupted, kl.DivergedError) as stop:
        if stop.partial:
            paths = ", ".join(map(str, stop.partial[:3])) + ", ..." * (len(stop.partial) > 3)
            warn(_("Stopped. What was learned is in {path}.", path=paths))
        raise

    rows = [_summary(course, position, model) for position, model in enumerate(models)]
    if as_json:
        print_json({"patterns": len(course.patterns), "runs": rows})
    else:
        _print_course(course, models[0])
        _print_runs(rows)


def _layers(text: str | None) -> list[int] | None:
    if text is None:
        return None
    if not re.fullmatch(r"\s*\d{1,9}([-, ]+\d{1,9})*\s*", text):
        raise kl.InputError(_("--hidden takes sizes such as 6 or 6,4, not {value}.", value=text))
    return [size for size in map(int, re.findall(r"\d+", text)) if size]


def _summary(course: Course, position: int, model: kl.Model) -> dict[str, Any]:
    training, report = model.training, kl.verify(model, course.patterns)
    row: dict[str, Any] = {
        "seed": course.seeds[position],
        "sweeps": training.sweeps,
        "converged": training.converged,
    }
    row |= {"rms": report.rms, "accuracy": report.accuracy}
    if course.validation:
        report = kl.verify(model, course.validation)
        row |= {"validation_rms": report.rms, "validation_accuracy": report.accuracy}
        row["best_sweeps"] = training.best_sweeps
    return row | {"file": course.paths[position]}


def _print_course(course: Course, model: kl.Model) -> None:
    topology, settings = model.network.topology, model.training.settings
    counts = {"inputs": topology.inputs, "nodes": topology.nodes, "links": topology.links}
    say(_("Inputs: {inputs:,}, nodes: {nodes:,}, links: {links:,}", **counts))
    counts = {
        "a": len(course.patterns),
        "b": len(course.validation or ()),
        "c": len(course.patterns.resets),
    }
    say(_("Patterns: {a:,}, for validation: {b:,}, resets: {c:,}", **counts))
    say(
        _(
            "Rate {rate:g}, momentum {momentum:g}, order {order}, loss {loss}, rule {rule}",
            **vars(settings),
        )
    )
    if model.fields.inputs:
        say()
        sides = zip((_("input"), _("target")), model.fields, strict=True)
        rows = [[field.name, role, _reading(field)] for role, side in sides for field in side]
        rows[MOST_ROWS // 2 : -MOST_ROWS // 2] = [["..."]] * (len(rows) > MOST_ROWS)
        print_table([_("column"), _("role"), _("read as")], rows, words=3)
    say()


def _reading(field: kl.Field) -> str:
    if field.codes:
        labels = field.codes.labels
        return _("{n} classes", n=len(labels)) + ": " + shorten(", ".join(labels), 60)
    return _("a number") if (field.offset, field.scale) == (0, 1) else _("a number, scaled")


def _print_runs(rows: list[dict[str, Any]]) -> None:
    columns = {
        "seed": (_("seed"), "d"),
        "sweeps": (_("sweeps"), "d"),
        "rms": (_("RMS error"), ".4f"),
        "accuracy": (_("accuracy"), ".1%"),
        "validation_rms": (_("validation RMS"), ".4f"),
        "validation_accuracy": (_("accuracy"), ".1%"),
        "best_sweeps": (_("best at"), "d"),
    }
    columns = {key: column for key, column in columns.items() if rows[0].get(key) is not None}
    best = sorted(rows, key=lambda row: row.get("validation_rms") or row["rms"] or 0)[:MOST_ROWS]
    cells = (
        [row["file"], *(figure_or_dash(row[key], form) for key, (_name, form) in columns.items())]
        for row in sorted(best, key=lambda row: row["seed"])
    )
    print_table([_("file"), *(name for name, _form in columns.values())], cells)
    if len(rows) > len(best):
        say(_("These are the best {a} of {b}; --json lists them all.", a=len(best), b=len(rows)))
    say()
    say(
        _(
            "Next: kheplab test {path}, or kheplab inspect {path}",
            path=quoted(best[0]["file"].as_posix()),
        )
    )
