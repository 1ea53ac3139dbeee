"""The robot lab's desk: a world, robots that drive in it, and what they are being taught."""

import asyncio
import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from kheplab.control.controller import NetworkController
from kheplab.control.incidents import STUCK_STEPS, incidents
from kheplab.control.situations import Situations
from kheplab.desk.base import Desk
from kheplab.desk.clock import Clock
from kheplab.desk.driving import Driving, Hand, Moment
from kheplab.desk.editing import Editing
from kheplab.desk.history import History
from kheplab.desk.link import Link
from kheplab.desk.shelf import Item, Shelf, built_in_world, check_size
from kheplab.desk.teaching import Teaching, empty_table
from kheplab.desk.watch import Watch
from kheplab.desk.workspace import Workspace, name_from
from kheplab.errors import InputError, KheplabError, Notice
from kheplab.formats.by_name import read_controller, read_world, save
from kheplab.formats.json_networks import load_model
from kheplab.formats.json_schema import RobotDeskEntry
from kheplab.formats.pattern_csv import load_situations
from kheplab.i18n import _
from kheplab.lab.recipe import Taught, classic_situations, teach
from kheplab.lab.worlds import designs
from kheplab.robot.body import Readings
from kheplab.robot.world import World

TAUGHT = "taught"  # as the name of a driver
WORLD_FILE, TABLE_FILE, BEFORE_FILE = "world.json", "patterns.csv", "before.json"
TAUGHT_FILES = "taught.json", "taught-training.json", "taught-patterns.csv"
HAND_PACE = 25  # steps a second
RUN_UP = 40  # steps before the trouble, from which the robot tries again
PASSES_A_FRAME = 20


class RobotDesk(Desk[RobotDeskEntry]):
    LAB, FIRST_NAME, STATE = "robot-lab", "robot", RobotDeskEntry

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        state, self.shelf = self.state, Shelf(workspace)
        known = state.world in designs()
        self.worlds = History(
            built_in_world(state.world or "") if known else read_world(self.file(WORLD_FILE))
        )
        self.teaching = self._saved_teaching()
        self.driving = Driving(state, self.worlds.now, self._saved_driver())
        self.editing = Editing(lambda: self.worlds.now, self.edit_world)
        self.link: Link | None = None
        self._clock = Clock(self._advance, lambda: self.pace)
        self._was_stuck = False
        self._filed = WeakKeyDictionary[World | Situations, str]()  # as opened or saved, by name

    @classmethod
    def furnish(cls, folder: Path) -> None:
        save(classic_situations(), folder / TABLE_FILE)

    # Running

    @property
    def is_running(self) -> bool:
        return self.link.running if self.link else self._clock.is_running

    @property
    def is_moving(self) -> bool:
        return self.is_running or self.link is not None or super().is_moving

    @property
    def pace(self) -> int:
        return HAND_PACE if self.hand and self.hand.speeds != (0, 0) else self.state.pace

    @property
    def hand(self) -> Hand | None:
        return self.link.hand if self.link else self.driving.hand

    def moment(self) -> Moment:
        return self.link.moment if self.link else self.driving.moment()

    def run(self, on: bool = True) -> None:
        if self.link:
            self.link.running = on
        elif on:
            self.driving.rewind(None)
            self._clock.start()
        else:
            self._clock.stop()

    def step(self) -> None:
        self.run(False)
        if self.link:
            self.link.steps_owed = 1
        elif self.driving.cursor is None:
            self._advance(1)
        else:
            self.driving.rewind(self.driving.cursor + 1)

    def rewind(self, step: int | None) -> None:
        self.run(False)
        self.driving.rewind(step)

    def skip(self, direction: int) -> None:
        """To the mishap before the step that is shown (-1), or after it (1)."""
        shown = self.driving.shown_step
        moments = [incident.moment for incident in self.driving.past.incidents][::direction]
        if ahead := [moment for moment in moments if (moment - shown) * direction > 0]:
            self.rewind(ahead[0])

    def drive_from_here(self) -> None:
        self.driving.restart()
        self.run()

    def take_by_hand(self) -> None:
        if self.link:
            self.link.hand = self.link.hand or Hand(0)
        else:
            self.driving.take_by_hand()

    def steer(self, keys: Collection[str]) -> None:
        """The arrow keys that are held down. They take over from the driver."""
        if keys:
            self.take_by_hand()
        if hand := self.hand:
            hand.hold(keys)
            if keys and not self.is_running:
                self.step()  # so that the shortest tap does something
            self.run(
                bool(keys) or (self.is_running and not self.link and len(self.driving.drivers) > 1)
            )

    def leave(self) -> None:
        self.disconnect()
        self.run(False)
        self.steer(())

    def _advance(self, steps: int) -> None:
        live, focus = self.driving.live, self.driving.focus
        live.advance(steps)
        if self.teaching.is_recording:
            for step in live.trace(focus, min(steps, HAND_PACE)):
                readings = Readings(step["proximity"], step["light"])
                self._record(Moment(readings, (step["left"], step["right"]), False, None))
        if self.state.pauses_when_stuck and not self.hand:
            recent = incidents(live.trace(focus, STUCK_STEPS))
            was_stuck, self._was_stuck = self._was_stuck, any(one.kind == "stuck" for one in recent)
            if self._was_stuck and not was_stuck:
                self.rewind(self.driving.past.incidents[-1].moment)
                self.state.tab, self.revision = "rewind", self.revision + 1

    def _record(self, moment: Moment) -> None:
        if self.teaching.is_recording and self.teaching.record(moment.readings, moment.speeds):
            self.revision += 1

    # A real robot

    async def connect(self, port: str, baud: int) -> None:
        self.leave()
        self.driving.rewind(None)
        self.link = await asyncio.to_thread(Link, port.strip(), baud, self.driving.driver)
        self._following = asyncio.create_task(self._follow(self.link))

    def disconnect(self) -> None:
        if self.link:
            self.link.close()
        self.link = None

    async def _follow(self, link: Link) -> None:
        loop = asyncio.get_running_loop()
        try:
            await asyncio.to_thread(
                link.follow, lambda moment: loop.call_soon_threadsafe(self._record, moment)
            )
        except KheplabError as problem:
            self.report(_("{why} If the robot still moves, switch it off.", why=problem))
        finally:
            link.close()
            self.link = None if self.link is link else self.link

    # Worlds, drivers and tables

    async def open(self, name: str) -> None:
        """Something on the shelf, or the taught network."""
        if name == TAUGHT and self.teaching.taught:
            self.use(name, self.teaching.taught.controller)
        else:
            self.use(name, await asyncio.to_thread(self.shelf.get, name))

    async def receive(self, files: Mapping[str, bytes]) -> None:
        for name, item in (await asyncio.to_thread(self.shelf.receive, files)).items():
            self.use(name, item)

    def use(self, name: str, item: Item) -> None:
        if isinstance(item, World):
            self._put_by(self.worlds.now, f"{name_from(self.worlds.now.name)}-edited.json")
            self.driving.scatter(len(self.driving.drivers), item)
            self.worlds.push(item)
            self.editing.choose_none()
        elif isinstance(item, Situations):
            self._put_by(self.teaching.table, TABLE_FILE)
            self.teaching.use(item)
        else:
            self.driving.use_driver(item)
            self.state.driver = name
            if self.link:
                self.link.driver, self.link.hand = item, None
        if name and not isinstance(item, NetworkController):
            self._filed[item] = name

    def edit_world(self, world: World) -> None:
        check_size(world)
        self.driving.use_world(world)
        self.worlds.push(world)

    def travel_worlds(self, steps: int) -> None:
        self.worlds.travel(steps)
        self.editing.choose_none()
        self.driving.use_world(self.worlds.now)

    def save_world(self, stem: str, suffix: str) -> str:
        world = replace(self.worlds.now, name=stem.strip())
        name = self.shelf.keep(world, stem.strip().removesuffix(suffix) + suffix)
        self._filed[self.worlds.now] = name
        return name

    @property
    def built_in_name(self) -> str | None:
        """Of the world, unless it is a file or has been edited."""
        world = self.worlds.now
        return (
            world.name if world.name in designs() and world is built_in_world(world.name) else None
        )

    @property
    def world_name(self) -> str | None:
        """On the shelf, if it is there as it is now."""
        name = self._filed.get(self.worlds.now)
        return self.built_in_name or (name if name in self.shelf.worlds() else None)

    def _put_by(self, item: World | Situations, name: str) -> None:
        """What the user has made is kept as a file before something else takes its place."""
        if isinstance(item, World):
            is_theirs = not self.built_in_name
        else:
            is_theirs = len(item) > 0 and not is_classic(item)
        if is_theirs and item not in self._filed:
            message = _("What was there is kept as {name}.", name=self.shelf.keep(item, name))
            warnings.warn(message, Notice, stacklevel=2)

    # Teaching

    async def train(self) -> None:
        table, options, teaching = (
            self.teaching.table,
            self.state.teaching.model_copy(),
            self.teaching,
        )
        if not len(table):
            raise InputError(_("The table is empty. Capture a few situations first."))
        watch: Watch[Taught] = Watch(slow_motion=True)
        training = partial(
            teach,
            table,
            **options.model_dump(),
            checkpoint=watch.checkpoint,
            checkpoint_every=PASSES_A_FRAME * len(table),
            progress=watch.progress,
        )
        taught = await self.watched(watch, training)
        teaching.before = teaching.taught.controller if teaching.taught else None
        teaching.taught, self.state.taught_with = taught, options
        if self.state.driver == TAUGHT and not self.hand:
            self.use(TAUGHT, taught.controller)

    async def correct(self, reaction: str) -> None:
        """Teach the right reaction to the moment that is shown, and try again from just before."""
        driving, teaching = self.driving, self.teaching
        self.check_idle()
        self.run(False)
        before, live, shown = driving.driver, driving.live, driving.cursor
        step = driving.shown_step
        rows = teaching.correct(self.moment().readings, reaction, _("step {n}", n=step))
        if rows:
            numbers = ", ".join(str(row + 1) for row in rows[:10])
            message = _(
                "Rows that said otherwise now have this reaction too: {rows}.", rows=numbers
            )
            warnings.warn(message, Notice, stacklevel=2)
        driving.rewind(step - RUN_UP)
        run_up = driving.poses
        driving.rewind(shown)
        await self.train()
        assert teaching.taught
        teaching.before = before
        self.use(TAUGHT, teaching.taught.controller)
        if driving.world is live.world and len(run_up) == len(driving.drivers):
            driving.restart(run_up)
        self.run(bool(self.holder and self.holder.is_present and not self.link))

    # Saving

    def snapshot(self) -> dict[str, Any]:
        state, teaching, driving = self.state, self.teaching, self.driving
        state.world, state.poses = self.built_in_name, [*map(tuple, driving.live.poses.tolist())]
        taught = teaching.taught
        parts = (taught.controller, taught.training, taught.situations) if taught else ()
        carried = {
            carried_file(robot): driver
            for robot, driver in enumerate(driving.drivers)
            if driver is not driving.driver
        }
        return {
            **({} if state.world else {WORLD_FILE: self.worlds.now}),
            TABLE_FILE: teaching.table if len(teaching.table) else None,
            BEFORE_FILE: teaching.before,
            **dict(zip(TAUGHT_FILES, parts, strict=False)),
            **carried,
            **super().snapshot(),
        }

    def _saved_teaching(self) -> Teaching:
        table, before = self.file(TABLE_FILE), self.file(BEFORE_FILE)
        teaching = Teaching(load_situations(table) if table.exists() else empty_table())
        controller, training, situations = paths = [*map(self.file, TAUGHT_FILES)]
        if all(path.exists() for path in paths):
            teaching.taught = Taught(
                read_controller(controller),
                load_situations(situations),
                load_model(training).training,
                self.state.taught_with.tolerance,
            )
        teaching.before = read_controller(before) if before.exists() else None
        return teaching

    def _saved_driver(self) -> NetworkController:
        if self.state.driver == TAUGHT and self.teaching.taught:
            return self.teaching.taught.controller
        try:
            if isinstance(driver := self.shelf.get(self.state.driver), NetworkController):
                return driver
        except KheplabError as problem:  # its file may have been taken away
            self.report(problem)
        self.state.driver = "classic"
        return teach().controller


def carried_file(robot: int) -> str:
    """It holds a Hebbian network as it was when the present run began."""
    return f"robot-{robot + 1}.json"


def is_classic(table: Situations) -> bool:
    classic = classic_situations()
    return np.array_equal(table.readings, classic.readings) and np.array_equal(
        table.targets, classic.targets
    )
