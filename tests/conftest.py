import json
import os
import shlex
import signal

import pytest
from hypothesis import settings

import kheplab as kl
from kheplab import tlearn_command
from kheplab.cli import main

os.environ["KHEPLAB_LANG"] = "en"
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def classic():
    return kl.load_controller("classic")


@pytest.fixture(scope="session")
def arena():
    return kl.load_world("arena")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def tlearn(folder, capsys):
    """Runs the command, checks its exit status, and gives what it printed."""

    def run(line, status=0):
        try:
            tlearn_command.main(shlex.split(line))
            found = 0
        except SystemExit as end:
            found = end.code
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run


@pytest.fixture
def kheplab(folder, capsys):
    def run(command, status=0):
        with pytest.raises(SystemExit) as end:
            main(shlex.split(command))
        printed = capsys.readouterr()
        assert end.value.code == status, printed.err
        return json.loads(printed.out) if "--json" in command else printed

    return run


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and the tests that send one would wait for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)
