"""The robot lab's desk: a world, robots that drive in it, and what they are being taught."""

import asyncio
import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from kheplab.control.controller import NetworkController
from kheplab.control.incidents import STUCK_STEPS, incidents
from kheplab.control.situations import Situations
from kheplab.control.together import LiveRun
from kheplab.desk.base import Desk
from kheplab.desk.clock import Clock
from kheplab.desk.driving import Driving, Hand, Moment
from kheplab.desk.editing import Editing
from kheplab.desk.evolving import GENERATION_TIME, Evolved, evolve, task_in
from kheplab.desk.history import History
from kheplab.desk.link import Link
from kheplab.desk.shelf import Item, Shelf, built_in_world, check_size
from kheplab.desk.teaching import TABLE_FILE, Teaching, is_classic
from kheplab.desk.watch import Watch
from kheplab.desk.workspace import Workspace, name_from
from kheplab.errors import InputError, KheplabError, Notice
from kheplab.formats.by_name import read_world, save
from kheplab.formats.json_schema import RobotDeskEntry
from kheplab.i18n import _
from kheplab.lab.recipe import Taught, classic_situations, teach
from kheplab.lab.tasks import tasks
from kheplab.lab.worlds import designs
from kheplab.robot.body import Readings
from kheplab.robot.world import World

TAUGHT, EVOLVED = "taught", "evolved"  # as the names of drivers
WORLD_FILE = "world.json"
TURN_AT_THE_WHEEL = 2  # seconds that the best of a generation drives for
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
        self.teaching = Teaching.saved(self.file, state.taught_with.tolerance)
        self.evolved = Evolved.saved(self.file, state.evolved)
        self.driving = Driving(state, self.worlds.now, self._saved_driver())
        self.driving.take_up_learning(self.file)
        self.editing = Editing(lambda: self.worlds.now, self.edit_world)
        self.link: Link | None = None
        self._clock = Clock(self._advance, lambda: self.pace)
        self._stuck_in: LiveRun | None = None  # the run, while the robot in focus is stuck
        self._saved_worlds: set[str] = set()  # the names that the user has given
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
        if self.state.pauses_when_stuck and not self.hand and self.state.tab != "evolve":
            recent = incidents(live.trace(focus, STUCK_STEPS))
            was_stuck = self._stuck_in is live
            self._stuck_in = live if any(one.kind == "stuck" for one in recent) else None
            if self._stuck_in and not was_stuck:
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
        """Something on the shelf, or a network that was made here."""
        if own := self.own_drivers.get(name):
            self.use(name, own)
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
        """It replaces only a file that it has itself saved under that name."""
        world = replace(self.worlds.now, name=stem.strip())
        name = stem.strip().removesuffix(suffix) + suffix
        if name in self._saved_worlds:
            save(world, self.workspace.path(name))
        else:
            self._saved_worlds.add(name := self.shelf.keep(world, name))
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
        teaching.before, teaching.is_corrected = before, True
        self.use(TAUGHT, teaching.taught.controller)
        if driving.world is live.world and len(run_up) == len(driving.drivers):
            driving.restart(run_up)
        self.run(bool(self.holder and self.holder.is_present and not self.link))

    # Evolving

    async def choose_task(self, name: str) -> None:
        """It brings its own world along, unless the one here is the user's."""
        self.state.evolving.task, homes = name, tasks()[name].worlds
        if self.built_in_name and self.built_in_name not in homes:
            await self.open(homes[0])

    async def evolve(self) -> None:
        world, options = self.worlds.now, self.state.evolving.model_copy()
        task_in(world, options)  # a world that does not suit it is refused at once
        self.check_idle()
        watch: Watch[Evolved] = Watch(True, frame=GENERATION_TIME)
        self.run(self.is_running or not self.link)
        showing = asyncio.create_task(self._show_the_best(watch))
        try:
            evolved = await self.watched(
                watch, partial(evolve, world, self.driving.driver, options, watch)
            )
        finally:
            showing.cancel()
        self._show(evolved)

    def keep_champion(self) -> str:
        name = self.shelf.keep(champion := self.own_drivers[EVOLVED], "champion.json")
        self.use(name, champion)
        return name

    async def _show_the_best(self, watch: Watch[Evolved]) -> None:
        while True:
            self._show(watch.latest)
            await asyncio.sleep(TURN_AT_THE_WHEEL if watch.latest else GENERATION_TIME)

    def _show(self, evolved: Evolved | None) -> None:
        """It takes the wheel, but never of a real robot unasked."""
        if not evolved:
            return
        self.evolved, self.revision = evolved, self.revision + 1
        if not self.link:
            is_stuck = any(one.kind == "stuck" for one in self.driving.past.incidents)
            self.use(EVOLVED, evolved.controller)
            if is_stuck or evolved.record.is_champion:
                self.driving.reset()

    # Saving

    def snapshot(self) -> dict[str, Any]:
        state, teaching, driving = self.state, self.teaching, self.driving
        state.world, state.poses = self.built_in_name, [*map(tuple, driving.live.poses.tolist())]
        state.evolved = self.evolved and self.evolved.record
        return {
            **({} if state.world else {WORLD_FILE: self.worlds.now}),
            **(self.evolved.files() if self.evolved else {}),
            **teaching.files(),
            **driving.files(),
            **super().snapshot(),
        }

    @property
    def own_drivers(self) -> dict[str, NetworkController]:
        made = {TAUGHT: self.teaching.taught, EVOLVED: self.evolved}
        return {name: one.controller for name, one in made.items() if one}

    def _saved_driver(self) -> NetworkController:
        if own := self.own_drivers.get(self.state.driver):
            return own
        try:
            if isinstance(driver := self.shelf.get(self.state.driver), NetworkController):
                return driver
        except KheplabError as problem:  # its file may have been taken away
            self.report(problem)
        self.state.driver = "classic"
        return teach().controller
