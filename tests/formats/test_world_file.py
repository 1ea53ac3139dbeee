import numpy as np
import pytest
from samples import OWN, REFERENCE, needs_reference, read_grid

import kheplab as kl

YARD = (OWN / "yard.world").read_text()
NAMES = "T avoid braitenberg chaos circle first home lamp lamp2 maze summer teach test2 test3"


def near_lamps(world):
    """The cells that a lamp's icon covers when Khepera Simulator scans."""
    rows, columns = np.indices(world.grid.shape)
    near = np.zeros_like(world.grid)
    for lamp in world.lamps:
        near |= (abs(rows - lamp.y // 2) <= 8) & (abs(columns - lamp.x // 2) <= 8)
    return near


@needs_reference
@pytest.mark.parametrize("name", NAMES.split())
def test_real_worlds_load_rescan_and_round_trip(name, folder):
    world = kl.load_world(REFERENCE / f"worlds/{name}.world")
    np.testing.assert_array_equal(
        world.grid, read_grid(REFERENCE / f"golden/grids/{name}_stored.png")
    )
    assert_scans_to(world, name)
    for path in "copy.world", "copy.json":
        kl.save(world, path)
        copy = kl.load_world(path)
        np.testing.assert_array_equal(copy.grid, world.grid)
        assert (set(copy.objects), copy.shadows) == (set(world.objects), False)


@needs_reference
def test_bricks_scan_as_in_khepera_simulator_at_every_angle():
    assert_scans_to(kl.load_world(REFERENCE / "golden/grids/footprints.world"), "footprints")


def assert_scans_to(world, name):
    ours, theirs = world.rescanned().grid, read_grid(REFERENCE / f"golden/grids/{name}_scan.png")
    assert not (ours & ~theirs).any()
    assert not (theirs & ~ours & ~near_lamps(world)).any()


def test_the_yard_loads_to_its_stored_grid():
    world = kl.load_world(OWN / "yard.world")
    np.testing.assert_array_equal(world.grid, read_grid(OWN / "yard_stored.png"))
    assert (world.name, len(world.lamps), world.shadows) == ("yard", 3, False)


def test_the_user_is_told_when_grid_and_objects_differ(folder, recwarn):
    scanned = kl.World([kl.Cork(100, 100)])
    kl.save(scanned, "scanned.world")
    kl.load_world("scanned.world")
    assert not recwarn
    kl.save(kl.World.from_grid(np.zeros((500, 500)), scanned.objects), "stale.world")
    with pytest.warns(kl.GridNotice, match="61 cells under objects are free"):
        assert not kl.load_world("stale.world").grid.any()


def test_walls_become_bricks_and_lamps_come_first(folder):
    world = kl.load_world("lamps").adding(kl.Wall(500, 500, 600, 400, thickness=150))
    with pytest.warns(kl.Notice, match="shadows"):
        kl.save(world, "lamps.world")
    copy = kl.load_world("lamps.world")
    np.testing.assert_array_equal(copy.grid, world.grid)
    assert list(copy.objects[:3]) == world.lamps
    assert (copy.rescanned().grid & world.grid).sum() > 0.97 * world.grid.sum()


def test_a_world_with_no_objects_round_trips(folder):
    grid = np.random.default_rng(0).random((500, 500)) < 0.5
    kl.save(kl.World.from_grid(grid), "noise.world")
    np.testing.assert_array_equal(kl.load_world("noise.world").grid, grid)


def test_only_one_size_fits_the_format(folder):
    with pytest.raises(kl.FileError, match=r"always 1000.*\.json"):
        kl.save(kl.World(width=2000), "wide.world")
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    "data",
    [
        YARD.replace("\n", "\r\n").encode("utf-8-sig"),
        YARD.replace("\n", "\r").encode("utf-16"),
        YARD.upper().replace(",", ", ").replace("\n", " \n\n").encode(),
        YARD.replace(",ffffffff,", ",ffffffffffffffff,").strip().encode(),
    ],
    ids=["windows", "utf-16", "retyped", "64-bit"],
)
def test_other_ways_of_saving_read_the_same(folder, data):
    (folder / "YARD.WORLD").write_bytes(data)
    world, clean = kl.load_world("YARD.WORLD"), kl.load_world(OWN / "yard.world")
    assert world.objects == clean.objects
    np.testing.assert_array_equal(world.grid, clean.grid)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a shopping list", "starts with"),
        (YARD[:5000], "truncated: its grid"),
        (YARD[: YARD.rindex("\n", 0, -1)], "truncated: its list"),
        (YARD[:-6], "truncated: its list"),
        (YARD.replace("ffffffff", "fffffffg", 1), "line 8.*hexadecimal"),
        (YARD.replace("ffffffff,", "", 1), "line 8.*exactly 8000"),
        (YARD.replace("2,880,880", "2,88O,880"), r"line \d+.*five whole"),
        (YARD.replace("2,880,880", "2,8800000,880"), r"line \d+: Cork.x"),
    ],
    ids=range(9),
)
def test_a_bad_file_names_its_cause(folder, text, cause):
    (folder / "bad.world").write_text(text)
    with pytest.raises(kl.FileError, match=rf"bad\.world.*{cause}"):
        kl.load_world("bad.world")
