import asyncio
import shutil
from pathlib import Path

import numpy as np
import pytest

import kheplab as kl
from kheplab.desk import robot, watch
from kheplab.desk.office import Office
from kheplab.desk.robot import RobotDesk
from kheplab.desk.robot_script import robot_script
from kheplab.desk.workspace import Workspace

DATA = Path(__file__).parents[1] / "data"
pytestmark = pytest.mark.filterwarnings("ignore::kheplab.errors.Notice")


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "SLOW_FRAME", 0)
    return asyncio.run(Office(Workspace(tmp_path / 'it\'s "here"')).desk_for(RobotDesk, "tab"))


def reopened(desk):
    assert desk.write(desk.snapshot())
    return RobotDesk(desk.workspace, desk.name)


async def do_something(desk, luck):
    driving, editing = desk.driving, desk.editing
    x, y = luck.uniform(-50, 1050, 2).tolist()
    match int(luck.integers(12)):
        case 0:
            await desk.open(str(luck.choice([*desk.shelf.controllers(), "lamps", "maze"])))
        case 1:
            driving.place(x, y, luck.uniform(-9, 9))
        case 2:
            driving.scatter(int(luck.integers(1, 5)))
        case 3:
            editing.tool = str(luck.choice(["brick", "wall", "lamp", "move", "erase"]))
            editing.press(x, y)
            editing.point_at(y, x)
            editing.release()
        case 4:
            desk.rewind(int(luck.integers(driving.live.steps + 1)))
        case 5:
            await desk.correct(str(luck.choice(["left", "right"])))
        case 6:
            desk.steer(["ArrowUp", "ArrowLeft"][: luck.integers(1, 3)])
            desk.step()
            desk.steer([])
        case 7:
            desk.travel_worlds(-1)
        case 8:
            await desk.open("hebbian")
        case _:
            driving.rewind(None)
            driving.live.advance(int(luck.integers(300)))
    desk.run(False)


@pytest.mark.parametrize("seed", range(4))
def test_after_anything_the_script_repeats_the_screen_and_the_desk_reopens(desk, seed, monkeypatch):
    monkeypatch.setattr(kl, "evaluate", lambda *_arguments, **_options: None)  # only printed

    async def session():
        luck = np.random.default_rng(seed)
        for _action in range(25):
            await do_something(desk, luck)
            desk.moment()
            again = reopened(desk)
            exec(robot_script(desk), names := {})
            assert np.array_equal(names["live"].poses, desk.driving.poses)
            assert np.array_equal(again.driving.poses, desk.driving.live.poses)
            assert np.array_equal(again.worlds.now.grid, desk.worlds.now.grid)
            assert np.array_equal(again.driving.learned(0).weights, desk.driving.learned(0).weights)
            assert again.teaching.table.labels == desk.teaching.table.labels

    asyncio.run(session())


def test_the_clock_runs_with_nobody_drawing_and_rewinds_when_stuck(desk):
    async def run():
        desk.state.pace = 0
        desk.run()
        while desk.is_running:
            await asyncio.sleep(0)

    asyncio.run(run())
    assert desk.driving.past.incident_at(desk.driving.cursor).kind == "stuck"
    assert desk.state.tab == "rewind"


@pytest.mark.parametrize("task", ["avoid-v1", "maze-v1"])
def test_an_evolution_is_repeated_by_its_script_and_kept(desk, task, monkeypatch):
    monkeypatch.setattr(robot, "GENERATION_TIME", 1e-3)
    desk.state.evolving.generations = 3

    async def evolve():
        await desk.choose_task(task)
        await desk.evolve()
        desk.run(False)

    asyncio.run(evolve())
    again = reopened(desk)
    exec(robot_script(again), names := {})
    assert np.array_equal(names["controller"].weights, desk.driving.driver.weights)
    assert again.evolved.record == desk.evolved.record and len(again.evolved.record.best) == 3
    assert desk.keep_champion() in desk.shelf.controllers()


def test_a_correction_relabels_what_would_contradict_it(desk):
    teaching = desk.teaching
    readings = kl.Readings(teaching.table.proximity[3] + 20, np.full(8, 500))
    assert teaching.correct(readings, "left", "mine") == [3]
    assert teaching.table.contradictions() == {} and len(teaching.table) == 12
    teaching.tables.travel(-1)
    assert teaching.table.targets[3].tolist() == [0.9, 0.9]


def test_edited_work_is_kept_as_a_file_when_something_takes_its_place(desk):
    desk.edit_world(desk.worlds.now.adding(kl.Lamp(100, 100)))
    desk.teaching.remove(0)
    asyncio.run(desk.open("maze"))
    desk.use("", kl.classic_situations())
    asyncio.run(desk.open("room"))
    assert desk.workspace.names([".json", ".csv"]) == ["clutter-edited.json", "patterns.csv"]
    assert desk.shelf.get("clutter-edited.json").lamps == [kl.Lamp(100, 100)]
    assert len(desk.shelf.get("patterns.csv")) == 10


def test_an_edit_moves_the_robot_aside_or_is_refused(desk):
    x, y, _heading = desk.driving.poses[0]
    desk.edit_world(desk.worlds.now.adding(kl.Brick(x, y)))
    assert 20 < np.hypot(*(desk.driving.poses[0, :2] - (x, y))) < 100
    before = desk.worlds.now
    with pytest.raises(kl.InputError, match="no free space"):
        desk.edit_world(before.adding(kl.Wall(500, 500, 500, 500, thickness=1000)))
    assert desk.worlds.now is desk.driving.world is before


def test_uploads_are_kept_only_if_all_can_be_read(desk):
    good = {"RedNeuronal": (DATA / "RedNeuronal").read_bytes()}
    with pytest.raises(kl.FileError, match=r"bad\.json"):
        asyncio.run(desk.receive(good | {"bad.json": b"{"}))
    assert desk.state.driver == "classic" and not desk.workspace.names([".red"])
    asyncio.run(desk.receive(good))
    assert reopened(desk).state.driver == "RedNeuronal.red"
    desk.workspace.path("RedNeuronal.red").unlink()
    assert "no such file" in reopened(desk).news[0][0]


def test_a_desk_of_version_1_opens(tmp_path):
    shutil.copytree(DATA / "workspace_v1", tmp_path / "work")
    desk = RobotDesk(Workspace(tmp_path / "work"), "robot")
    assert (desk.state.driver, len(desk.teaching.table), desk.news) == ("taught", 12, [])
    assert desk.worlds.now.lamps and desk.teaching.before and len(desk.driving.poses) == 2
