import os

import pytest
from hypothesis import settings

import kheplab as kl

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
