"""Past a limit, a file is refused before memory is spent on it."""

import tracemalloc
from pathlib import Path

import pytest
from format_samples import SAMPLES
from PIL import Image

import kheplab as kl
from kheplab.formats import limits, world_image
from kheplab.formats.tlearn.pattern_files import read_data

CF = "NODES: nodes = {} inputs = {} outputs = 1 output node is 1 CONNECTIONS: groups = 0 {}"
WORLD = '{"format": "kheplab-world", "version": 1, %s}'
CASES = {
    "nodes": ("net.cf", lambda: CF.format(999999999, 1, ""), "to 100,000, not 999999999\\.$"),
    "links": ("net.cf", lambda: CF.format(9000, 9000, "1-9000 from i1-i9000"), "links"),
    "lines of a .cf": ("net.cf", lambda: "\n" * 1_000_001, "1,000,000 lines"),
    "patterns": ("net.data", lambda: "localist 99999999 1", "to 10,000,000"),
    "neurons": ("it.network", lambda: "999999999,1,2", "to 100,000"),
    "rows": ("table.csv", lambda: "\r" * 5_000_001, "5,000,000 lines"),
    "columns": ("table.csv", lambda: "fruta" + ",x" * 100_000, "line 1.*columns"),
    "a row": ("table.csv", lambda: "x,fruta\n" + "1," * 1_000_001, "line 2.*characters"),
    "an experiment": ("study.toml", lambda: "#" * 1_000_001, "1 MB"),
    "digits": ("study.toml", lambda: "seeds = " + "9" * 5000, "not valid TOML"),
    "area": ("world.json", lambda: WORLD % '"width": 99999, "height": 99999', "400 m²"),
    "lists": ("world.json", lambda: "[]," * 1_000_001, "keys and lists"),
    "faults": ("world.json", lambda: WORLD % f'"objects": {[0] * 300_000}', r"objects\.0"),
}


@pytest.mark.parametrize(("name", "text", "cause"), CASES.values(), ids=CASES)
def test_a_refusal_takes_little_memory(folder, name, text, cause):
    Path(name).write_text(text(), newline="")
    tracemalloc.start()
    try:
        with pytest.raises(kl.FileError, match=cause):
            SAMPLES[name].content(name)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 50_000_000


def test_values_are_counted_before_they_are_read(folder):
    Path("it.data").write_text("distributed 9999999 0")
    with pytest.raises(kl.FileError, match=r"line 1: the number of values.*100,000,000"):
        read_data("it.data", 15)


def test_a_picture_is_measured_before_it_is_unpacked(folder, monkeypatch):
    monkeypatch.setattr(world_image, "MOST_PIXELS", 99)
    Image.new("1", (10, 10)).save("it.png")
    with pytest.raises(kl.FileError, match="pixels"):
        kl.load_world("it.png", scale=2)


def test_what_is_too_large_to_open_is_saved_with_a_notice(folder, classic, monkeypatch):
    monkeypatch.setattr(limits, "MOST_JSON_VALUES", 10)
    with pytest.warns(kl.Notice, match="cannot open it again"):
        kl.save(classic, "it.json")
    assert Path("it.json").exists()


def test_a_command_that_runs_out_of_memory_says_so(kheplab, monkeypatch):
    def exhaust(*_arguments, **_options):
        raise MemoryError

    monkeypatch.setattr(kl, "load_world", exhaust)
    assert "not enough memory" in kheplab("world convert arena it.json", status=1).err
