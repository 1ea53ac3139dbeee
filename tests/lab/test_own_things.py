"""Users' own controllers and maps, the light-driven controllers, and MP4."""

from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import kheplab as kl
from kheplab.plots import video

SCRIPT = """
import kheplab as kl

def step(readings):
    return 5, 5

def broken(readings):
    return 1 / 0

def two(proximity, light): return 0, 0

class Counter:
    def __init__(self): self.left, self.events = 99, []
    def load(self, path): self.left = int(path.read_text())
    def command(self, text): self.events.append(text); return "heard " + text
    def reset(self): self.events.append("reset")
    def start(self): self.events.append("start")
    def stop(self): self.events.append("stop")
    def save(self, path): path.write_text(" ".join(self.events))
    def step(self, readings):
        if not self.left:
            raise kl.Stop
        self.left -= 1
        print("chatter")
        return 1, 1
"""


@pytest.fixture
def script(folder):
    Path("mi robot.py").write_text(SCRIPT)


def test_a_function_is_a_controller(kheplab, script):
    run = kheplab("drive 'mi robot.py:step' -w empty --pose 200,500,0 --no-noise --steps 8 --json")
    assert run["final_pose"]["x"] == 220
    assert kheplab("react 'mi robot.py' 0 0 0 0 0 0 0 0 --json")["action"] == "forward"
    assert kheplab("score 'mi robot.py' --runs 2 --steps 5 --json")[0]["speed"] > 0


def test_a_class_has_its_hooks_called_in_order_and_can_end_the_run(kheplab, script):
    Path("state").write_text("7")
    run = kheplab("drive 'mi robot.py:Counter' --load state --command 'go on' --save log --json")
    assert (run["steps"], Path("log").read_text()) == (7, "go on reset start stop")
    rows = kheplab("drive 'mi robot.py:Counter' --load state --robots 2 --json")
    assert [row["steps"] for row in rows] == [7, 7]
    assert "heard hello" in kheplab("drive 'mi robot.py:Counter' --command hello").out


def test_its_exception_is_shown_with_its_own_traceback(kheplab, script):
    message = kheplab("drive 'mi robot.py:broken'", status=1).err
    assert 'mi robot.py", line 8, in broken\n    return 1 / 0' in message
    assert message.count("File ") == 1
    Path("typo.py").write_text("def step(readings)\n")
    assert "SyntaxError" in kheplab("drive typo.py", status=1).err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("drive 'mi robot.py:stpe'", "Did you mean step"),
        ("drive 'mi robot.py:two'", "one argument"),
        ("drive gone.py", "no such file"),
        ("drive 'mi robot.py' --save it", "no method save"),
        ("drive classic --save it.robot", "like `hebbian`"),
        ("drive classic --weights-plot it.png", "no plastic links"),
        ("export 'mi robot.py' -o it.c", "not Python code"),
    ],
)
def test_a_mistake_gets_its_cure(kheplab, script, command, cause):
    assert cause in kheplab(command, status=1).err


def drawing():
    dark = np.zeros((60, 90), bool)
    dark[10, 5:70] = dark[20:50, 33] = True
    return dark


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "LA", "RGBA", "I;16", "clear palette"])
def test_a_map_in_any_colour_mode(folder, mode):
    dark = drawing()
    picture = Image.fromarray(np.where(dark, 40, 220).astype(np.uint8))
    if mode in ("LA", "RGBA"):  # black everywhere, but clear where there is no wall
        picture = Image.fromarray(np.dstack([0 * dark, 255 * dark]).astype(np.uint8)).convert(mode)
    elif mode == "I;16":
        picture = Image.fromarray(np.where(dark, 9_000, 60_000).astype(np.uint16))
    elif mode == "clear palette":
        picture = Image.fromarray(dark.astype(np.uint8))
        picture.putpalette([0, 0, 0, 90, 0, 0])
        picture.info["transparency"] = 0
    else:
        picture = picture.convert(mode, dither=Image.Dither.NONE)
    picture.save("map.png")
    assert kl.load_world("map.png", scale=2).grid.tolist() == dark.tolist()


def test_the_scale_sizes_the_map_and_thin_walls_survive(kheplab):
    Image.fromarray(~drawing()).save("map.png")
    kheplab("world convert map.png map.json --scale 10")
    assert kl.load_world("map.json").grid.tolist() == np.kron(drawing(), np.ones((5, 5))).tolist()
    shrunk = drawing().reshape(12, 5, 18, 5).any(axis=(1, 3))
    assert kl.load_world("map.png", scale=0.4).grid.tolist() == shrunk.tolist()
    assert kl.load_world("map.png", scale=3).grid[15:17, 30].all()
    assert "--scale" in kheplab("drive classic -w map.png", status=1).err


@pytest.mark.parametrize(
    ("colour", "cause"), [("black", "all wall"), ("yellow", "all free"), (None, "cannot be read")]
)
def test_a_map_with_nothing_on_it_is_an_error(folder, colour, cause):
    Image.new("RGB", (50, 50), colour or "red").save("map.png")
    if colour is None:
        Path("map.png").write_text("not a picture")
    with pytest.raises(kl.FileError, match=cause):
        kl.load_world("map.png", scale=2)


@pytest.mark.parametrize("side", [-100, 100])
def test_one_controller_comes_to_rest_by_a_lamp_and_the_other_turns_away(side):
    def distances(name):
        world, start = kl.World([kl.Lamp(500, 500 + side)]), (250, 500, 0)
        trace = kl.drive(kl.load_controller(name), world, pose=start, steps=400, seed=1).trace
        return np.hypot(trace["x"] - 500, trace["y"] - 500 - side)

    assert distances("light-seeking")[-100:].max() < 70
    assert distances("light-fleeing")[:90].min() > 130


def test_a_film_can_be_mp4(kheplab):
    kheplab("drive classic --steps 30 --video it.mp4")
    with av.open("it.mp4") as film:
        frames = [frame.to_image() for frame in film.decode(video=0)]
    assert (len(frames), frames[0].size) == (30, video.SIZE)
    assert frames[0] != frames[-1]


def test_annotations_may_name_what_only_a_type_checker_imports(folder):
    Path("typed.py").write_text("def step(readings: Readings) -> Speeds:\n    return 5, 5\n")
    Path("plain.py").write_text("def step(readings):\n    return 5, 5\n")
    typed, plain = (kl.load_controller(f"{name}.py:step") for name in ("typed", "plain"))
    world = kl.load_world("empty")
    assert (
        kl.drive(typed, world, steps=9, seed=1).final_pose
        == kl.drive(plain, world, steps=9, seed=1).final_pose
    )
