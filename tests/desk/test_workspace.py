import asyncio
import sys
from types import SimpleNamespace

import pytest

import kheplab as kl
from kheplab.desk import importing
from kheplab.desk.office import Office
from kheplab.desk.robot import RobotDesk
from kheplab.desk.shelf import Shelf
from kheplab.desk.typed import typed_number
from kheplab.desk.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    kl.save(kl.load_world("maze"), tmp_path / "outside.json")
    return Workspace(tmp_path / "work")


@pytest.mark.parametrize(
    "name", ["../outside.json", "..", "a/b.json", "..\\outside.json", "C:x", "", ".x", "a\0"]
)
def test_a_path_outside_the_workspace_is_refused(workspace, tmp_path, name):
    shelf, before = Shelf(workspace), {*tmp_path.rglob("*")}
    for attempt in (
        lambda: shelf.get(name),
        lambda: shelf.get(str(tmp_path / "outside.json")),
        lambda: shelf.keep(kl.load_world(), name),
        lambda: shelf.receive({name: (tmp_path / "outside.json").read_bytes()}),
        lambda: importing.workspace_files(workspace, name),
        lambda: RobotDesk(workspace, name),
    ):
        with pytest.raises(kl.InputError, match="cannot be the name"):
            attempt()
    assert {*tmp_path.rglob("*")} == before


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_a_link_that_leads_outside_is_neither_listed_nor_followed(workspace, tmp_path):
    for name in "link.json", "net.data":
        (workspace.folder / name).symlink_to(tmp_path / "outside.json")
    (workspace.folder / "net.cf").write_text("NODES:")
    assert "link.json" not in Shelf(workspace).worlds()
    with pytest.raises(kl.InputError, match="leads out"):
        Shelf(workspace).get("link.json")
    with pytest.raises(kl.InputError, match="leads out"):
        importing.workspace_files(workspace, "net.cf")


def test_code_is_never_run(workspace, tmp_path):
    (workspace.folder / "my.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name in "my.py", "my.py:step":
        with pytest.raises(kl.InputError):
            Shelf(workspace).get(name)
    assert not (tmp_path / "ran").exists()


def test_no_file_is_replaced_and_none_is_kept_twice(workspace):
    names = [workspace.add("a.csv", content) for content in (b"1", b"2", b"1", b"2")]
    assert names == ["a.csv", "a-2.csv", "a.csv", "a-2.csv"]


def test_a_damaged_desk_is_reported_and_left_as_it_is(workspace):
    (damaged := workspace.folder / "robot-lab/robot/desk.json").parent.mkdir(parents=True)
    damaged.write_text('{"format": "kheplab-robot-desk", "version": 2}')
    desk = asyncio.run(Office(workspace).desk_for(RobotDesk, "tab"))
    assert desk.name == "robot-2" and "newer kheplab" in desk.news[0][0]
    assert '"version": 2' in damaged.read_text()


def test_tabs_and_other_workbenches_get_other_desks(workspace):
    async def names():
        office, other = Office(workspace), Office(workspace)
        first = await office.desk_for(RobotDesk, "a")
        first.holder = SimpleNamespace(is_present=True)
        desks = [await office.desk_for(RobotDesk, tab) for tab in "abc"]  # b leaves at once
        return [desk.name for desk in (*desks, await other.desk_for(RobotDesk, "a"))]

    assert asyncio.run(names()) == ["robot", "robot-2", "robot-2", "robot-3"]


def test_a_desk_that_was_only_looked_at_does_not_come_before_work(workspace):
    async def latest():
        office = Office(workspace)
        first = await office.desk_for(RobotDesk, "a")
        first.holder = SimpleNamespace(is_present=True)
        first.teaching.remove(0)
        first.write(first.snapshot())
        await office.desk_for(RobotDesk, "b")
        return office.names(RobotDesk)

    assert asyncio.run(latest()) == ["robot", "robot-2"]


def test_a_failure_to_save_is_told_once_and_made_good_later(workspace):
    desk = asyncio.run(Office(workspace).desk_for(RobotDesk, "tab"))
    desk.file("patterns.csv").unlink()
    desk.file("patterns.csv").mkdir()
    desk.teaching.remove(0)
    assert not desk.write(desk.snapshot()) and not desk.write(desk.snapshot())
    assert len(desk.news) == 1
    desk.file("patterns.csv").rmdir()
    assert desk.write(desk.snapshot())
    assert len(kl.load_situations(desk.file("patterns.csv"))) == 10


@pytest.mark.parametrize(
    ("text", "whole", "number"),
    [("0,2", False, 0.2), (" .2 ", False, 0.2), ("1,250", False, 1.25), ("−3", False, -3)]
    + [(text, True, 20_000) for text in ("20.000", "20,000", "20 000", "2e4", "20000,0")],
)
def test_numbers_as_they_are_typed(text, whole, number):
    assert typed_number("field", text, -10, 1e6, whole) == number
