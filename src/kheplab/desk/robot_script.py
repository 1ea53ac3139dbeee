"""The robot lab's screen as a Python script. Users' text goes in through `repr` alone."""

from collections.abc import Iterator

from kheplab.control.situations import Situations
from kheplab.desk import evolving
from kheplab.desk.driving import carried_file
from kheplab.desk.robot import EVOLVED, TAUGHT, WORLD_FILE, RobotDesk
from kheplab.desk.teaching import BEFORE_FILE, is_classic
from kheplab.i18n import _
from kheplab.lab.controllers import CONTROLLERS


def robot_script(desk: RobotDesk) -> str:
    world = desk.built_in_name or str(desk.file(WORLD_FILE))
    parts = (
        ["import kheplab as kl"],
        _evolution(desk, desk.evolved)
        if desk.evolved and desk.state.driver == EVOLVED
        else _teaching(desk),
        [f"world = kl.load_world({world!r})", f"controller = {_driver(desk)}"],
        _real_run(desk.link.port) if desk.link else _run(desk),
        _scores(desk),
    )
    return "\n\n".join("\n".join(part) for part in parts) + "\n"


def _teaching(desk: RobotDesk) -> Iterator[str]:
    taught = desk.teaching.taught
    options = (desk.state.taught_with if taught else desk.state.teaching).model_dump()
    if taught and not taught.training.converged:
        options["sweeps"] = taught.training.sweeps
    table = taught.situations if taught else desk.teaching.table
    if not len(table):
        yield "# " + _("The table is empty. Capture a few situations first.")
        return
    yield from _table(table)
    arguments = ", ".join(f"{name}={value!r}" for name, value in options.items())
    yield f"taught = kl.teach(\n    situations, {arguments}\n)"


def _evolution(desk: RobotDesk, evolved: evolving.Evolved) -> Iterator[str]:
    options, world = evolved.record.options, str(desk.file(evolving.WORLD_FILE))
    runs = evolving.runs_in_one_world(options.task)
    yield f"task = kl.load_task({options.task!r}, {world!r}, runs={runs})"
    yield f"start = {_loaded(desk, evolving.START_FILE)}"
    search = f"optimiser={options.optimiser!r}, seed={options.seed}"
    yield f"evolution = kl.Evolution(task, start, {search})"
    yield f"for generation in range({len(evolved.record.best)}):\n    evolution.step()"


def _table(table: Situations) -> Iterator[str]:
    if is_classic(table):
        yield "situations = kl.classic_situations()"
        return
    yield "# " + _("A label, the readings, and the targets for the left and the right wheel.")
    yield "rows = ["
    for row in zip(
        table.labels, table.readings.astype(int).tolist(), table.targets.tolist(), strict=True
    ):
        yield f"    {row!r},"
    yield "]\nlabels, readings, targets = zip(*rows)"
    yield "situations = kl.Situations.from_readings(readings, targets, labels)"


def _driver(desk: RobotDesk) -> str:
    name = desk.state.driver
    if name == EVOLVED and desk.evolved:
        return "evolution.champion()" if desk.evolved.record.is_champion else "evolution.best"
    if name == TAUGHT and desk.teaching.taught:
        is_latest = desk.driving.driver is desk.teaching.taught.controller
        return "taught.controller" if is_latest else _loaded(desk, BEFORE_FILE)
    return (
        f"kl.load_controller({name if name in CONTROLLERS else str(desk.workspace.path(name))!r})"
    )


def _run(desk: RobotDesk) -> Iterator[str]:
    driving, state = desk.driving, desk.state
    drivers = [
        "controller" if driver is driving.driver else _loaded(desk, carried_file(robot))
        for robot, driver in enumerate(driving.drivers)
    ]
    if hand := driving.hand:
        yield "# " + _("What the arrow keys did: left, right, and for how many steps.")
        yield f"moves = {hand.moves!r}"
        yield "keys = ((left, right) for left, right, steps in moves for _ in range(steps))"
        drivers[hand.robot] = "lambda readings: next(keys)"
    yield "poses = [  # x, y, " + _("heading in radians")
    yield from (f"    {tuple(pose)!r}," for pose in driving.starts.tolist())
    yield "]"
    options = f"poses=poses, seed={state.seed}, noise={state.noise}"
    yield f"live = kl.LiveRun([{', '.join(drivers)}], world, {options})"
    yield f"live.advance({driving.shown_step})"
    yield "print(live.poses)"


def _real_run(port: str) -> Iterator[str]:
    yield f"kl.drive_real(controller, {port!r})"


def _scores(desk: RobotDesk) -> Iterator[str]:
    if desk.teaching.before and desk.state.driver == TAUGHT:
        yield f"before = {_loaded(desk, BEFORE_FILE)}"
        yield 'print("before", kl.evaluate(before, world, seed=1))'
    yield 'print("now", kl.evaluate(controller, world, seed=1))'
    yield 'print("braitenberg", kl.evaluate(kl.load_controller("braitenberg"), world, seed=1))'


def _loaded(desk: RobotDesk, name: str) -> str:
    return f"kl.load_controller({str(desk.file(name))!r})"
