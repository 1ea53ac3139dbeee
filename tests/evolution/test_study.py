import csv
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import psutil
import pytest

import kheplab as kl
from kheplab.lab.study.results import median_and_interval
from kheplab.lab.study.study import shipped_experiments

HEAD = 'format = "kheplab-experiment"\nversion = 1\n'
MIXED = """
title = "<script>ñ"
seeds = 8
test = { worlds = ["round", "data/own.json"], runs = 2, steps = 500 }

[[condition]]
method = "train"
source = "data/or.csv"
targets = ["y"]
sweeps = 500
vary.hidden = [0, 2]

[[condition]]
name = "=taught"
method = "teach"
sweeps = 2000

[[condition]]
method = "evolve"
task = "avoid"
fitness = "data/my.py:fitness"
population = 32
generations = 12

[[condition]]
method = "fixed"
controller = "braitenberg"
"""


@pytest.fixture
def mixed(folder):
    (folder / "in/data").mkdir(parents=True)
    kl.save(kl.random_world(5), "in/data/own.json")
    (folder / "in/data/or.csv").write_text("a;b;y\n0;0;no\n0;1;yes\n1;0;yes\n")
    (folder / "in/data/my.py").write_text("def fitness(scores):\n    return scores.speed\n")
    (folder / "in/mixed.toml").write_text(HEAD + MIXED, "utf-16", newline="\r\n")
    return folder / "in/mixed.toml"


def finished(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("runs/*[0-9].json")}


def tables(folder):
    return [(folder / name).read_bytes() for name in ("results.csv", "summary.csv")]


def test_a_study_writes_tidy_tables_a_manifest_and_a_report(mixed, kheplab, folder):
    summaries = kheplab(f"study {mixed} --json")
    out = folder / "mixed-study"
    rows = [*csv.DictReader((out / "results.csv").open(encoding="utf-8-sig"))]
    assert {row["condition"] for row in rows} == {
        "hidden 0",
        "hidden 2",
        "'=taught",
        "evolve",
        "fixed",
    }
    [row] = [r for r in rows if [*r.values()][:5] == ["'=taught", "", "3", "round", "speed"]]
    taught = kl.teach(seed=3, sweeps=2000).controller
    scores = kl.evaluate(taught, kl.load_world("round"), runs=2, steps=500, seed=3)
    assert float(row["value"]) == scores.speed.mean()
    for one in summaries:
        key = [one["condition"].replace("=", "'="), one["set"], one["measure"]]
        values = [
            float(r["value"]) for r in rows if [r["condition"], r["set"], r["measure"]] == key
        ]
        assert one["runs"] == 8 and one["low"] <= one["median"] == np.median(values) <= one["high"]
    manifest, report = (
        json.loads((out / "manifest.json").read_text()),
        (out / "report.html").read_text(),
    )
    assert (
        manifest["seeds"] == [*range(1, 9)] and manifest["machines"][0]["numpy"] == np.__version__
    )
    assert "<script>" not in report and report.count("-network.json") == 32


def test_a_killed_study_goes_on_and_neither_loses_nor_repeats_a_run(mixed, folder):
    command = [sys.executable, "-m", "kheplab", "study", mixed, "-o", "cut"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while len(finished(folder / "cut")) < 8:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    before = finished(folder / "cut")
    study = kl.Study(mixed, "cut")
    assert 0 < len(study.waiting) == 40 - len(before)
    study.run()
    assert before.items() <= finished(folder / "cut").items()
    kl.Study(mixed, "whole").run(threads=1)
    assert tables(folder / "cut") == tables(folder / "whole")

    mixed.write_text(HEAD + MIXED.replace("seeds = 8", "seeds = 9").replace("2000", "2001"))
    assert len(kl.Study(mixed, "cut").waiting) == 5 + 8
    (folder / "in/data/or.csv").write_text("a;b;y\n0;0;no\n0;1;no\n1;0;yes\n")
    assert len(kl.Study(mixed, "cut").waiting) == 5 + 8 + 16
    mixed.write_text(mixed.read_text().replace("population", 'test_worlds = ["maze"]\npopulation'))
    assert len(kl.Study(mixed, "cut").waiting) == 5 + 8 + 16 + 8


def test_a_cluster_that_loses_a_worker_gives_the_local_results(mixed, folder):
    from distributed import Client, LocalCluster

    kl.Study(mixed, "local").run()
    study = kl.Study(mixed, "cluster")
    (folder / "in").rename(folder / "gone")  # the workers have none of the files
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with LocalCluster(**options, silence_logs=50) as cluster, Client(cluster) as client:
        processes, killed = client.run(os.getpid), []

        def kill_a_busy_worker(done, total):
            busy = [address for address, tasks in client.processing().items() if tasks]
            if done >= 10 and busy and not killed:
                psutil.Process(processes[busy[0]]).kill()
                killed.append(total - done)

        study.run(scheduler=cluster.scheduler_address, progress=kill_a_busy_worker)
    assert killed[0] > 0
    assert tables(folder / "cluster") == tables(folder / "local")


def test_a_lost_scheduler_is_one_plain_message(mixed, folder):
    from distributed import Client

    serve = "-m dask scheduler --host 127.0.0.1 --port 0 --dashboard-address 127.0.0.1:0"
    command = [sys.executable, *serve.split(), "--no-dashboard", "--scheduler-file", "at.json"]
    with ExitStack() as stack:
        scheduler = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(scheduler.kill)
        with Client(scheduler_file="at.json", set_as_default=False, timeout=60) as client:
            command = [sys.executable, "-m", "kheplab", "study", mixed, "--scheduler"]
            study = subprocess.Popen(
                [*command, client.scheduler.address], stderr=subprocess.PIPE, text=True
            )
            stack.callback(stack.enter_context(study).kill)
            while not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)):
                assert study.poll() is None
                time.sleep(0.05)
        scheduler.kill()
        complaint = study.communicate()[1]
    assert study.returncode == 1 and "The cluster failed" in complaint
    assert "Traceback" not in complaint and "ERROR" not in complaint


def test_a_run_that_diverges_is_reported_and_not_tried_again(kheplab, folder):
    condition = '[[condition]]\nmethod = "train"\nsource = "xor"\nvary.rate = [0.3, 1e30]\n'
    (folder / "e.toml").write_text(HEAD + condition)
    assert "diverged" in kheplab("study e.toml").err
    assert kheplab("study e.toml --check --json") == {"runs": 2, "waiting": 0}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed = 3\n[[condition]]", "at seed: there is no such key. Did you mean seeds?"),
        ("seeds = 0\n[[condition]]", "at seeds: it must be at least 1"),
        ("", "at condition: this key is needed"),
        ("[condition]", "at condition: it must be a list"),
        (
            "[test]\nworld = []\n[[condition]]",
            "at test.world: there is no such key. Did you mean worlds?",
        ),
        ("[[condition]]\nmethod = evolve", "line 4"),
        ("[[condition]]\nname = 'a'", "condition 1, method must be one of train, teach"),
        (
            "[[condition]]\nmethod = 'evolve'\npoplation = 9",
            "condition 1, poplation: there is no such key. Did you mean population?",
        ),
        (
            "[[condition]]\nmethod = 'evolve'\nhidden = true",
            "hidden: it must be a whole number. Found True",
        ),
        ("[[condition]]\nmethod = 'evolve'\nworlds = 'maze'", "worlds: it must be a list"),
        ("[[condition]]\nmethod = 'evolve'\nworlds = ['mase']", "built-in names are"),
        ("[[condition]]\nmethod = 'evolve'\nmemory = 'long'", "condition 1: memory must be one of"),
        (
            "[[condition]]\nmethod = 'evolve'\nstart = 'classic'\nhidden = 2",
            "hidden is for a new network",
        ),
        ("[[condition]]\nmethod = 'teach'\nvary.rate = [0.1, -1]", "rate must be at least 0"),
        (
            "[[condition]]\nmethod = 'teach'\nrate = 1\nvary.rate = [2]",
            "rate: it is also under vary",
        ),
        (
            "[[condition]]\nmethod = 'teach'\n" * 2,
            "condition 2, name: 'teach' is the name of an earlier",
        ),
        ("[[condition]]\nmethod = 'train'\nsource = 'xor'\nrule = 'bptt'", "BPTT needs"),
        ("[[condition]]\nmethod = 'train'\nsource = 'xor'\ntest = 'digits'", "digits.data"),
        ("test.worlds = ['gone.json']\n[[condition]]\nmethod = 'teach'", "at test.worlds: "),
    ],
)
def test_a_mistake_is_named_before_any_work(kheplab, folder, text, words):
    (folder / "e.toml").write_text(HEAD + text)
    assert words in kheplab("study e.toml", 1).err
    assert os.listdir(folder) == ["e.toml"]  # noqa: PTH208


@pytest.mark.parametrize("name", shipped_experiments())
def test_the_shipped_experiments_are_sound(name, folder):
    assert kl.Study(name).waiting


def test_the_interval_covers_the_true_median_about_as_often_as_it_says():
    samples = np.random.default_rng(0).exponential(size=(200, 30))
    intervals = np.array([median_and_interval(sample.tolist())[1:] for sample in samples])
    assert 0.9 <= np.mean((intervals[:, 0] < np.log(2)) & (np.log(2) < intervals[:, 1])) <= 0.99
