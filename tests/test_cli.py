import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import OWN, read_table

import kheplab as kl
from kheplab.lab import demo, recipe


def test_the_demo_does_the_whole_job_and_overwrites_nothing(kheplab, classic, monkeypatch):
    monkeypatch.setattr(demo, "FILMED_STEPS", 20)
    printed = kheplab("demo").out
    assert "Every pattern is within the tolerance" in printed
    assert all(label in printed for label in kl.classic_situations().labels)
    first = {path: path.read_bytes() for path in Path("kheplab-demo").iterdir()}
    assert sorted(path.suffix for path in first) == [".csv", ".gif", ".json", ".png"]
    assert kl.load_controller("kheplab-demo/controller.json").network == classic.network

    report = kheplab("demo --seed 5 --json")
    assert report["converged"]
    assert report["scores"]["speed"] > 0.7
    assert all(path.read_bytes() == data for path, data in first.items())
    assert kl.load_controller(report["files"]["controller"]).network != classic.network


def test_teach_then_react(kheplab):
    kheplab(f"teach '{OWN / 'patterns.csv'}' -o mine.json --seed 4 --two-level")
    assert kl.load_controller("mine.json").network == kl.teach(seed=4).controller.network
    reaction = kheplab("react mine.json 0 0 100 200 850 500 0 0 --json")
    assert (reaction["left"], reaction["right"], reaction["action"]) == (-10, 10, "turn left")
    assert "left wheel 5, right wheel 5: forward" in kheplab("react rule 0 0 0 0 0 0 0 0").out


def test_teach_points_at_patterns_that_it_could_not_learn(kheplab):
    kl.save(
        kl.Situations([[0] * 8] * 2, [(0.9, 0.9), (0.1, 0.9)], labels=["[red]a", "b"]), "clash.csv"
    )
    printed = kheplab("teach clash.csv -o mine.json --sweeps 1000")
    assert "[red]a" in printed.out
    assert "not within the tolerance" in printed.err


def test_drive_writes_its_trace_and_video(kheplab):
    report = kheplab(
        "drive rule -w empty --pose 500,500,90 --no-noise --steps 20 "
        "--trace t.csv --video v.gif --json"
    )
    assert report["final_pose"] == pytest.approx({"x": 500, "y": 450, "degrees": 90})
    trace = read_table("t.csv")
    assert trace["y"].tolist() == [500 - 2.5 * step for step in range(20)]
    assert set(trace[["heading_degrees", "s0", "l7", "left", "bumped"]].tolist()) == {
        (90, 3, 500, 5, 0)
    }
    with Image.open("v.gif") as film:
        assert film.n_frames == 20


def test_score_is_evaluate_for_each_controller_and_world(kheplab):
    rows = kheplab(
        "score classic rule --world maze --world clutter --runs 5 --steps 200 --seed 3 --json"
    )
    assert [(row["controller"], row["world"]) for row in rows[1:3]] == [
        ("classic", "clutter"),
        ("rule", "maze"),
    ]
    for row in rows:
        controller, world = kl.load_controller(row["controller"]), kl.load_world(row["world"])
        expected = kl.evaluate(controller, world, runs=row["runs"], steps=row["steps"], seed=3)
        assert expected.summary().items() <= row.items()
    assert kheplab("score rule -w all --steps 5").out.count("rule") == len(
        kheplab("world list --json")
    )


def test_the_world_commands(kheplab):
    assert "maze" in kheplab("world list").out
    kheplab("world picture maze -o maze.png --pixels 200")
    with Image.open("maze.png") as picture:
        assert picture.size == (200, 200)
    kheplab("world convert maze maze.world")
    assert "differs from the objects" in kheplab("world convert maze.world -o maze.json").err
    np.testing.assert_array_equal(kl.load_world("maze.json").grid, kl.load_world("maze").grid)
    assert not kheplab("world rescan maze.world fresh.json").err
    assert kl.load_world("fresh.json").gaps is None


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("drive gone.json", "gone.json: there is no such file"),
        ("drive classic --pose 5,5,0", "inside a wall"),
        ("drive classic --pose 5,5", "X,Y,DEGREES"),
        ("drive classic --pose nan,5,0", "NaN"),
        ("drive classic --video it.avi --trace t.csv", ".gif"),
        ("score classic --runs 0", "runs must be"),
        ("react classic 1 2 3", "8 readings, not 3"),
        ("react classic 0 0 0 -5 0 0 0 0", "s3 must be"),
        ("teach -o it.json --rate -1", "rate must be at least 0"),
        ("teach -o it.json --rate 1e30", "diverged"),
        ("teach -o it.doc --sweeps 99999999999 --tolerance 0", "must end in"),
        ("teach -o RedNeuronal --two-level", "holds only"),
        ("world convert maze", "Name one file"),
    ],
)
def test_errors_name_their_cause_and_write_nothing(kheplab, folder, command, cause):
    printed = kheplab(command, status=1)
    assert cause in printed.err
    assert not printed.out
    assert not list(folder.iterdir())


def test_ctrl_c_keeps_what_was_learned(kheplab, monkeypatch):
    def press_ctrl_c(done, _total):
        if done:
            signal.raise_signal(signal.SIGINT)

    def train(*arguments, **settings):
        return kl.train(*arguments, **{**settings, "progress": press_ctrl_c})

    monkeypatch.setattr(recipe, "train", train)
    printed = kheplab("teach -o it.json --sweeps 99999999999 --tolerance 0", status=130)
    assert "What was learned is in it.json" in printed.err
    assert (
        kl.load_controller("it.json").network.errors(kl.classic_situations().patterns()).max()
        < 0.001
    )


@pytest.mark.parametrize(
    ("language", "words"), [("en", "Compare controllers"), ("es", "Compara controladores")]
)
def test_help_speaks_the_users_language_and_imports_no_numba(language, words):
    command = [sys.executable, "-X", "importtime", "-m", "kheplab", "--help"]
    environment = os.environ | {"KHEPLAB_LANG": language, "PYTHONUTF8": "1"}
    done = subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", check=True
    )
    assert words in done.stdout
    assert "numba" not in done.stderr
    assert "numpy" not in done.stderr
