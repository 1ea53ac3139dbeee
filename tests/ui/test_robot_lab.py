import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import kheplab as kl

DATA = Path(__file__).parents[1] / "data"
START = 607, 481  # where a new user finds the robot
MARKUP = "<img src=x onerror=alert(1)>{{1+1}}"


def position(user):
    text = user.page.locator(".position").inner_text().replace(",", "")
    return tuple(map(int, re.findall(r"\d+", text)))  # step, x, y, degrees


def run_script(user):
    exec(user.script(), names := {})
    return names


def test_teach_get_stuck_rewind_relabel_and_score(visit):
    user = visit()
    rows = user.page.locator(".situations tbody tr")
    expect(rows).to_have_count(11)
    user.press("Train")
    user.sees("all learned in 15,103 sweeps")
    user.press("Train")  # a second training is no correction, so the guide stays where it is
    expect(user.seen("button", "Stop")).to_be_visible()
    expect(user.seen("button", "Train")).to_be_visible()
    user.sees("3/6")
    user.press("neuron h1")
    user.sees("logistic(")
    user.press("Let it drive")
    user.page.locator(".q-slider[tabindex], .q-slider [tabindex]").first.press("ArrowRight")

    user.sees("Stuck, step 593")
    user.sees("9. front-left")
    expect(user.page.locator(".mark.stuck")).to_have_count(1)
    first = user.page.locator("[data-score='now coverage']").inner_text()
    user.page.locator(".mark.contact").click()
    user.sees("Contact, step 66")
    user.page.keyboard.press("ArrowLeft")
    user.sees("Step 65")
    user.seen("slider", "Timeline").press("ArrowLeft")
    user.sees("Step 64")
    x, y = position(user)[1:3]
    user.drag((x, y), (x + 3, y))  # a click that slips
    user.press("Next mishap")
    user.press("Next mishap")
    user.sees("Stuck, step 593")

    user.press("Turn right")
    expect(user.page.locator("[data-score='now coverage']")).to_have_text(
        re.compile(rf"^(?!{first})\d+%")
    )
    expect(user.page.locator("[data-score='before coverage']")).to_have_text(first)
    shown = {
        who: user.page.locator(f"[data-score='{who} coverage']").inner_text()
        for who in ("before", "now", "braitenberg")
    }
    assert int(shown["now"][:-1]) > int(shown["before"][:-1]) + 10
    user.sees("6/6")
    user.press("One step")
    user.tab("Teach")
    expect(rows).to_have_count(12)

    names = run_script(user)
    assert (
        f"{kl.evaluate(names['controller'], names['world'], seed=1).coverage.mean():.0%}"
        == shown["now"]
    )
    assert np.allclose(names["live"].poses[0, :2], position(user)[1:3], atol=0.5)
    saved = kl.load_controller(user.download("controller.json"))
    assert np.array_equal(saved.weights, names["controller"].weights)
    for name in "controller.c", "patterns.csv", "world.world", "run.csv", "run.gif", "lesson.png":
        assert user.download(name).stat().st_size > 200


def test_drag_turn_drive_by_keys_and_build_a_table(visit):
    user = visit()
    user.choose("World", "Empty")
    user.sees("Empty")
    user.drag(position(user)[1:3], (500, 0))  # into the wall, so it stops beside it
    expect(user.page.locator(".position")).to_contain_text("y 49")
    user.sees("2/6")
    _step, x, y, degrees = position(user)
    knob = x + 68 * np.cos(np.radians(degrees)), y - 68 * np.sin(np.radians(degrees))
    user.drag(knob, (x, 2))
    expect(user.page.locator(".position")).to_contain_text(re.compile(r"· (89|90|91)°"))
    expect(user.page.locator(".proximity").nth(2)).to_have_text("1023")

    user.item("Table", "An empty table").click()
    user.press("Turn left")
    user.sees("No row says what to do in open space")
    user.press("Forward")
    user.sees("Rows 1 and 2 look alike")
    user.press("Remove row 2")
    user.press("Add one")
    expect(user.page.locator(".advice")).to_have_count(0)
    user.type("row 1, left", "0,2")
    expect(user.field("row 1, left")).to_have_value("0.2")
    user.type("row 1, s0", "2000")
    user.sees("from 0 to 1023")
    expect(user.field("row 1, s0")).not_to_have_value("2000")
    user.type("row 1, label", MARKUP)
    user.tab("Rewind and fix")
    user.sees(MARKUP)
    user.tab("Teach")

    user.page.get_by_text("Record while driving").click()
    user.page.locator("canvas").focus()
    user.page.keyboard.down("ArrowLeft")
    expect(user.page.locator(".situations tbody tr").nth(4)).to_be_visible()
    user.page.keyboard.up("ArrowLeft")
    user.sees("Arrow keys")
    expect(user.seen("button", "Run")).to_be_visible()
    names = run_script(user)
    assert names["labels"][0] == MARKUP
    assert round(np.degrees(names["live"].poses[0, 2])) % 360 == position(user)[3]


def test_edit_save_and_open_files(visit, server):
    user = visit()
    user.choose("World", "Empty")
    user.tab("Edit the world")
    user.press("Wall")
    user.drag((100, 800), (300, 800))
    user.sees("Wall: x 20")
    user.press("Brick")
    user.page.mouse.click(*user.point(800, 200))
    user.sees("Brick: x")
    user.page.keyboard.press("e")
    user.sees("15°")
    user.press("Move")
    user.drag((800, 200), (800, 100))
    user.sees(re.compile(r"y (9\d|10\d) mm"))
    user.press("Delete (Del)")
    user.sees("No object is chosen")
    user.page.keyboard.press("Control+z")
    user.type("Name of the world", "../escape")
    user.press("Save")
    user.sees("cannot be the name of a file")
    user.type("Name of the world", "patio")
    user.press("Save")
    user.sees("Saved as patio.json")
    *_walls, wall, brick = kl.load_world(server.workspace / "patio.json").objects
    assert (wall.length, brick.degrees) == (pytest.approx(200, abs=5), 15)
    assert not [*server.workspace.parent.glob("escape*")]

    opener = user.seen("button", "Open a file…")
    user.upload(opener, {"my.py": b"open('ran', 'w')"})
    user.sees("my.py: the robot lab opens")
    user.upload(opener, {"cut.world": (DATA / "yard.world").read_bytes()[:500]})
    user.sees("cut.world")
    user.upload(opener, {"huge.csv": bytes(21_000_000)})
    user.sees("under 20 MB")
    user.upload(opener, {n: (DATA / n).read_bytes() for n in ("yard.world", "wanderer.network")})
    user.sees("wanderer.network")
    user.choose("Robots", "3")
    user.press("Run")
    expect(user.page.locator(".position")).to_contain_text(re.compile(r"Step \d\d"))
    user.press("Pause")
    names = run_script(user)
    assert len(names["live"].poses) == 3
    assert names["world"].grid.tobytes() == kl.load_world(DATA / "yard.world").grid.tobytes()
    files = {path.name for path in server.workspace.iterdir() if path.is_file()}
    assert files == {"patio.json", "yard.world", "wanderer.network"}


def test_evolve_watch_stop_and_keep(visit, server):
    user = visit()
    user.tab("Evolve")
    user.choose("Task", "Avoid obstacles")
    user.sees("Loop")
    user.type("Seed", "2")  # seed 1's population settles on driving backward, which scores less
    user.press("Start evolving")
    user.sees(re.compile(r"best fitness 0\.[78]"))
    user.sees("Evolved")
    expect(user.seen("button", "Pause")).to_be_visible()
    user.press("Stop")
    user.press("Keep the champion")
    user.sees("Saved as champion.json")
    champion = kl.load_controller(server.workspace / "champion.json")
    assert kl.load_task("avoid").evaluate(champion, seed=1) > 0.6


def test_work_survives_and_tabs_keep_apart(visit, server):
    first = visit()
    first.type("row 1, label", "mío")
    first.press("Train")
    first.sees("all learned")
    first.choose("World", "Maze")
    first.press("One step")
    first.sees("Step 1")
    first.page.reload()
    expect(first.field("row 1, label")).to_have_value("mío")
    first.sees("Step 1")

    second = visit()
    expect(second.field("row 1, label")).to_have_value("ahead")
    second.choose("World", "Room")
    second.item("My work", re.compile("^robot$")).click()
    second.sees("open in another tab")
    first.sees("Maze")
    second.page.close()
    first.press("One step")  # the work that changed last is the one that opens next time
    first.sees("Step 2")
    place = position(first)[1:]
    first.page.wait_for_timeout(2000)
    first.page.close()

    server.stop(subprocess.Popen.kill)
    server.start()
    again = visit()
    expect(again.field("row 1, label")).to_have_value("mío")
    again.sees("all learned")
    assert position(again)[1:] == place
    again.open("My work", "robot-2")
    again.sees("Room")


def test_each_browser_has_its_language(visit):
    spanish, english = visit(locale="es-MX"), visit()
    spanish.type("fila 1, s0", "mucho")
    spanish.sees("debe ser un número")
    english.type("row 1, s0", "much")
    english.sees("must be a number")
    assert spanish.page.locator("html").get_attribute("lang") == "es"
    spanish.seen("link", "English").click()
    spanish.sees("Let it drive")
    spanish.seen("link", "Network lab").click()
    spanish.sees("Digit pad")


def test_a_real_robot_by_its_port(visit):
    command = [sys.executable, "-m", "kheplab", "emulate", "--pose", "400,55,90", "-w", "empty"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as emulator:
        try:
            user, port = visit(), emulator.stdout.readline().strip()
            user.press("Connect a real robot")
            user.type("Port", "spy://loop?file=log")
            user.press("Connect")
            user.sees("is not a serial port")
            user.type("Port", port)
            user.press("Connect")
            user.sees("A real robot is on")
            expect(user.page.locator(".proximity").nth(2)).to_have_text("1023")
            user.press("Run")
            expect(user.page.locator(".proximity").nth(2)).to_have_text(re.compile(r"^\d$"))
            user.page.close()
            with kl.Khepera(port) as robot:  # the emulator takes it once the workbench has gone
                assert robot.command("E", values=2) == [0, 0]
        finally:
            emulator.kill()
