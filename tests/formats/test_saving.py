"""A full disk or a kill in the middle of any save leaves the older file whole."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import pytest
from samples import OWN

import kheplab as kl
from kheplab.formats.report_csv import write_report

resource = pytest.importorskip("resource")
ROOM = 3  # bytes


def project():
    return kl.load_project(OWN / "elman")


def training():
    return kl.train(project().network(1), project().patterns, sweeps=8, log_every=2)


def run():
    return kl.drive(kl.load_controller("rule"), kl.load_world("arena"), steps=2, seed=1)


def report():
    return kl.verify(project().network(1), project().patterns), project().patterns


def classic():
    return kl.load_controller(OWN / "controller_v1.json")


WRITERS = {
    name: (cache(make), write)
    for names, make, write in [
        ("world.json it.world", partial(kl.load_world, OWN / "yard.world"), kl.save),
        ("controller.json it.red", classic, kl.save),
        ("it.robot it.network", partial(kl.load_controller, OWN / "wanderer.network"), kl.save),
        ("patterns.csv", kl.classic_situations, kl.save),
        ("network.json it.cf it.wts", lambda: project().network(1), kl.save),
        ("model.json it.err", training, kl.save),
        ("it.data it.teach it.reset", lambda: project().patterns, kl.save),
        ("it.codes", partial(kl.Codes.one_hot, "ab"), kl.save),
        ("trace.csv", run, kl.save),
        ("report.csv", report, lambda parts, path: write_report(*parts, path)),
        ("it.gif it.mp4", run, kl.save_video),
        ("world.png", partial(kl.load_world, "arena"), kl.save_picture),
        ("it.png it.svg it.pdf", lambda: kl.error_figure(training()), kl.save_figure),
        ("it.c it.py it.js it.onnx", classic, kl.export),
    ]
    for name in names.split()
}
EXTRAS = {"it.mp4": "av", "it.onnx": "onnx"}


@contextmanager
def full_disk():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk(folder, name):
    pytest.importorskip(EXTRAS.get(name, "kheplab"))
    make, write = WRITERS[name]
    write(make(), name)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(kl.FileError, match="cannot be written: File too large"), full_disk():
        write(make(), name)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_kill(folder):
    Path("it.csv").write_text("precious")
    script = f"""if True:
        import resource, signal
        from kheplab.formats.files import write_text
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # which ends the process as it writes
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, ({ROOM}, {ROOM}))
        write_text("it.csv", "something new")
    """
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -signal.SIGXFSZ
    assert Path("it.csv").read_text() == "precious"
