"""Projects trained and tested by the original tlearn, run again through our command."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import SHARED

CASES = sorted(SHARED.glob("tlearn/*/case.json"))
pytestmark = pytest.mark.skipif(not CASES, reason="tlearn's cases are not in ../shared/data/tlearn")


def assert_close(found, path, skip=0):
    """Line for line, and within 1e-3 (and the rounding of that figure to binary)."""
    tables = [
        np.loadtxt(text.splitlines()[skip:], ndmin=2) for text in (found, Path(path).read_text())
    ]
    np.testing.assert_allclose(*tables, atol=1e-3 + 1e-12, rtol=0, strict=True)


@pytest.mark.parametrize("source", CASES, ids=lambda path: path.parent.name)
def test_the_same_numbers_as_the_original(source, folder, tlearn):
    shutil.copytree(source.parent, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    folder.chmod(0o700)
    case = json.loads(source.read_text())

    assert tlearn(case["train_args"]).out == ""
    weights = Path(f"{case['root']}.{case['final_sweeps']}.wts").read_text()
    assert_close(weights, "final.wts", skip=1)
    assert weights.splitlines()[:4] == Path("final.wts").read_text().splitlines()[:4]
    assert_close(Path(f"{case['root']}.err").read_text(), "train.err")

    listings = {
        "verify.txt": "-V",
        "probe.txt": "-P",
        "verify_unfolded.txt": f"-V -Z {case['copies']}",
    }
    for name, flags in listings.items():
        if Path(name).exists():
            listing = tlearn(f"{case['test_args']} {flags}").out
            assert_close(listing, name)
            assert [*map(len, listing.split("\n"))] == [
                *map(len, Path(name).read_text().split("\n"))
            ]
