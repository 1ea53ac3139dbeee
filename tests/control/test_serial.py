"""The serial protocol, from both ends, on this computer's loopback and pseudo-terminals."""

import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import pytest

import kheplab as kl
from kheplab.control import emulator, real_robot

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(real_robot, "QUIET", (0.02, 0.02, 0))


@contextmanager
def emulating(*options):
    command = [sys.executable, "-m", "kheplab", "emulate", "--lockstep", "--seed", "3", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.mark.parametrize("link", ["--tcp=0", pytest.param("--pty", marks=posix_only)])
def test_classic_drives_the_emulator_as_it_drives_the_simulator(kheplab, classic, arena, link):
    run = kl.drive(classic, arena, steps=200, seed=3)
    with emulating(link) as port:
        assert kheplab(f"drive classic --port {port} --steps 200 --json")["steps"] == 200
        with kl.Khepera(port) as robot:
            assert robot.counters == tuple(
                int(6.25 * run.trace[side].sum()) for side in ("left", "right")
            )
            assert robot.command("E", values=2) == [0, 0]
    assert link == "--pty" or port.startswith("socket://127.0.0.1:")


class Faulty(kl.Emulator):
    """Gives each of `faults`, by number of command, in place of its reply."""

    def __init__(self, world, faults):
        super().__init__(kl.Simulation(world, seed=3), lockstep=True)
        self.faults, self.heard = faults, []

    def answer(self, line):
        self.heard.append(line)
        fault = self.faults(len(self.heard))
        if fault == "drop":
            raise ConnectionResetError
        return super().answer(line) if fault is None else fault


@contextmanager
def serving(robot, link, connections=2):
    """A thread that ends with the block, unlike the emulator's own endless service."""

    def send_unless_silent(send):
        return lambda reply: reply.startswith(b"silent") or send(reply)

    if link == "pty":
        import os
        import tty

        ours, theirs = os.openpty()
        tty.setraw(theirs)

        def serve():
            with suppress(OSError):
                robot.converse(
                    lambda n: os.read(ours, n),
                    send_unless_silent(lambda data: os.write(ours, data)),
                )
            os.close(ours)

        port, close = os.ttyname(theirs), lambda: os.close(theirs)
    else:
        server = socket.create_server(("127.0.0.1", 0))
        server.settimeout(2)

        def serve():
            with server, suppress(OSError):
                for _ in range(connections):
                    with server.accept()[0] as client, suppress(ConnectionError):
                        robot.converse(client.recv, send_unless_silent(client.sendall))

        port, close = f"socket://127.0.0.1:{server.getsockname()[1]}", lambda: None
    threading.Thread(target=serve, daemon=True).start()
    try:
        yield port
    finally:
        close()


LINKS = ["tcp", pytest.param("pty", marks=posix_only)]


@pytest.mark.parametrize("link", LINKS)
def test_a_banner_and_garbled_replies_are_got_past(classic, arena, link):
    faults = {
        1: "\r\nROM of minirobot KHEPERA\r\nSerial mode\r\na",
        3: "n,1,2,3",
        4: "n,1,2,3,4,5,6,7,9999",
        9: "#%!",
        12: "silent",
    }
    robot = Faulty(arena, faults.get)
    with serving(robot, link) as port:
        assert kl.drive_real(classic, port, steps=30) == 30
    assert robot.heard[:6] == ["A,3800,800,100"] * 2 + ["N"] * 3 + ["O"]
    assert robot.simulation.pose == kl.drive(classic, arena, steps=30, seed=3).final_pose
    assert robot.heard[-1] == "D,0,0"


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize(
    ("fault", "cause"), [("silent", "does not answer"), ("???", r"answers '\?\?\?' to N")]
)
def test_three_failures_end_the_run_and_stop_the_motors(classic, arena, link, fault, cause):
    robot = Faulty(arena, lambda number: fault if number in (8, 9, 10) else None)
    with serving(robot, link) as port, pytest.raises(kl.LinkError, match=cause):
        kl.drive_real(classic, port)
    assert robot.heard[7:] == ["N", "N", "N", "D,0,0"]


def test_after_a_dropped_link_it_calls_back_to_stop_the_motors(classic, arena):
    robot = Faulty(arena, {8: "drop"}.get)
    with serving(robot, "tcp") as port, pytest.raises(kl.LinkError, match="was lost"):
        kl.drive_real(classic, port)
    assert (robot.heard[-1], robot.speeds) == ("D,0,0", (0, 0))


@pytest.mark.parametrize("link", LINKS)
def test_a_link_that_is_gone_for_good_warns_that_the_robot_may_run_on(classic, arena, link):
    robot = Faulty(arena, lambda number: "drop" if number >= 8 else None)
    with (
        serving(robot, link, connections=1) as port,
        pytest.warns(kl.Notice, match="Switch the robot off"),
        pytest.raises(kl.LinkError, match="was lost"),
    ):
        kl.drive_real(classic, port)


@pytest.mark.parametrize("ending", [KeyboardInterrupt, ZeroDivisionError])
def test_the_motors_stop_whatever_ends_the_run(arena, ending):
    robot = Faulty(arena, {}.get)

    def controller(_readings):
        if len(robot.heard) > 9:
            raise ending
        return 99, -3.6

    with serving(robot, "tcp") as port, pytest.raises(ending):
        kl.drive_real(controller, port)
    assert (robot.heard[3], robot.heard[-1]) == ("D,10,-4", "D,0,0")


@posix_only
def test_ctrl_c_cannot_cut_short_the_stopping_of_the_motors(classic, arena):
    def faults(number):
        if number == 7:  # the first D,0,0, which is lost
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return {7: "silent"}.get(number)

    robot = Faulty(arena, faults)

    def controller(readings):
        if len(robot.heard) > 5:
            raise kl.Stop
        return classic(readings)

    with serving(robot, "tcp") as port:
        kl.drive_real(controller, port)
    assert (robot.heard[6:], robot.speeds) == (["D,0,0"] * 2, (0, 0))


@pytest.mark.parametrize("has_started", [False, True])
def test_nor_can_one_that_comes_as_the_stopping_begins(arena, monkeypatch, has_started):
    robot, start = Faulty(arena, {}.get), threading.Thread.start

    def interrupted_once(thread):
        monkeypatch.setattr(threading.Thread, "start", start)
        if has_started:
            start(thread)
        raise KeyboardInterrupt

    with serving(robot, "tcp") as port:
        try:
            with kl.Khepera(port) as khepera:
                khepera.step(5, 5)
                monkeypatch.setattr(threading.Thread, "start", interrupted_once)
        except KeyboardInterrupt:
            pytest.fail("Ctrl-C cut the stopping short")
    assert (robot.heard[1:], robot.speeds) == (["D,5,5", "D,0,0"], (0, 0))


@posix_only
def test_a_device_serves_one_program_at_a_time(arena):
    with serving(Faulty(arena, {}.get), "pty") as port, kl.Khepera(port) as robot:
        with pytest.raises(kl.LinkError, match="Cannot open"):
            kl.Khepera(port)
        assert robot.counters == (0, 0)


def test_nothing_is_saved_if_the_robot_was_never_reached(kheplab, folder):
    assert (
        "Cannot open" in kheplab("drive hebbian --port no-such-port --save it.robot", status=1).err
    )
    assert not [*folder.iterdir()]


@posix_only
def test_killing_the_command_stops_the_motors(arena):
    driving = threading.Event()
    robot = Faulty(arena, lambda number: driving.set() if number == 20 else None)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = f"socket://127.0.0.1:{server.getsockname()[1]}"
        command = [
            sys.executable,
            "-m",
            "kheplab",
            "drive",
            "braitenberg",
            "--port",
            port,
            "--steps",
            "999999999",
        ]
        with subprocess.Popen(command) as process, server.accept()[0] as client:
            threading.Thread(
                target=lambda: driving.wait() and process.send_signal(signal.SIGTERM), daemon=True
            ).start()
            with suppress(ConnectionError):
                robot.converse(client.recv, client.sendall)
    assert (process.returncode, robot.heard[-1]) == (130, "D,0,0")


def test_each_command_and_its_malformed_kin():
    robot = kl.Emulator(kl.Simulation(kl.World(), (500, 500, 0), noise=False), lockstep=True)
    exchanges = {
        "A,1,2,3": "a",
        "B": "b,0,0",
        "G,100,2147483647": "g",
        "D,-4,127": "d",
        "E": "e,-4,10",
        "H": "h,75,-2147483587",
        "N": "n" + ",3" * 8,
        "O": "o" + ",500" * 8,
    }
    assert {line: robot.answer(line) for line in exchanges} == exchanges
    for line in (
        "",
        "n",
        "X",
        "D,1",
        "D,1,2,3",
        "D,1,x",
        "D,1.5,2",
        "D,200,0",
        "N,",
        "NN",
        "G,1,99999999999",
    ):
        assert robot.answer(line).startswith("z,")
    assert robot.simulation.steps == 1

    received, replies = iter([b"E\rB\r", b"\nE", b"\n" + b"x" * 9999, b"\n", b""]), []
    robot.converse(lambda _size: next(received), replies.append)
    assert replies == [b"e,-4,10\r\n", b"b,0,0\r\n", b"e,-4,10\r\n", b"z,Protocol error\r\n"]


def test_in_real_time_the_robot_goes_on_between_commands(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(emulator.time, "monotonic", lambda: now[0])
    robot = kl.Emulator(kl.Simulation(kl.World(), (500, 500, 0), noise=False))
    robot.answer("D,5,5")
    now[0] += 2
    assert robot.answer("H") == "h,1000,1000"  # a unit of speed is a pulse in 10 ms
    assert robot.simulation.pose.x == 580  # and 8 mm/s
